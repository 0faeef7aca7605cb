"""The drop-in config and the card, with the real clients against a mock Hub."""

import io
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from datasets import ClassLabel, Dataset, Features, List, Value, load_dataset
from huggingface_hub import DatasetCard

import regold
from regold.benchmarks.load import load_benchmark
from regold.records import Evidence
from regold.tables import read_rows
from regold.workflow.snapshot_builder import build_snapshot
from support.hub import Repo, run_mock_hub
from support.snapshots import PEOPLE, PERU, QUIZ, RAYS, UK, build_test_snapshot, create_result, write_benchmark

REPO = "team/fresh"
FEATURES = Features(
    question=Value("string"),
    choices=List(Value("string")),
    answer=ClassLabel(names=list("ABC")),
    level=Value("int8"),
    meta={"asked": Value("timestamp[ms, tz=UTC]"), "days": List(Value("date32")), "hash": Value("binary")},
    price=Value("decimal128(5, 2)"),
)
META = {"asked": datetime(2020, 1, 2, 3, tzinfo=UTC), "days": [date(2020, 1, 2)], "hash": b"\xff\xfe"}
OTHER_CELLS = {"level": 3, "meta": META, "price": Decimal("1.50")}
SPLIT_ROWS = {
    "test": [{"question": PEOPLE, "choices": ["Peru", "China", "India"], "answer": 1} | OTHER_CELLS],
    "dev": [{"question": PERU, "choices": ["Cusco", "Lima", "Puno"], "answer": 1} | OTHER_CELLS],
}


@pytest.fixture
def hub(tmp_path):
    with run_mock_hub(tmp_path / "hf") as hub:
        yield hub


def upload_source(hub, metadata="license: cc-by-4.0"):
    configs = "".join(f"  - {{split: {split}, path: {split}.parquet}}\n" for split in SPLIT_ROWS)
    files = {"README.md": f"---\n{metadata}\nconfigs:\n- config_name: default\n  data_files:\n{configs}---\n".encode()}
    for split, rows in SPLIT_ROWS.items():
        Dataset.from_list(rows, FEATURES).to_parquet(buffer := io.BytesIO())
        files[f"{split}.parquet"] = buffer.getvalue()
    hub.repos["lab/exam"] = Repo(private=False)
    hub.repos["lab/exam"].create_commit(files)


def build_from_source(source, as_of="2025-01-01", **options):
    benchmark = load_benchmark(source, gold_date="2018-01-01", **options)
    results = [
        create_result(q, as_of, *(("changed", "India") if q.question == PEOPLE else ())) for q in benchmark.questions
    ]
    return build_snapshot(benchmark, results, date.fromisoformat(as_of))


def read_card(hub):
    return DatasetCard(hub.repos[REPO].get_files()["README.md"].decode())


def test_hub_splits_load_from_one_config_with_original_features(hub):
    upload_source(hub)
    results = [regold.publish(build_from_source("lab/exam", split=split), REPO) for split in SPLIT_ROWS]
    regold.publish(build_from_source("lab/exam", "2024-01-01", split="test"), REPO)

    assert [result.native.config for result in results] == ["exam.native"] * 2
    splits = load_dataset(REPO, "exam.native")
    assert {name: split.features for name, split in splits.items()} == dict.fromkeys(SPLIT_ROWS, FEATURES)
    assert splits["dev"].to_list() == SPLIT_ROWS["dev"]
    assert splits["test"].to_list() == [SPLIT_ROWS["test"][0] | {"answer": 2}]
    assert list(load_dataset(REPO, "exam.native", revision=results[0].tag)) == ["test"]


def test_in_memory_dataset_keeps_features_and_split(hub):
    regold.publish(build_from_source(Dataset.from_list(SPLIT_ROWS["test"], FEATURES, split="test"), name="mine"), REPO)
    assert load_dataset(REPO, "mine.native", split="test").features == FEATURES


def test_files_share_a_config_only_if_splits_differ_and_columns_match(hub, tmp_path):
    files = {"quiz-train": QUIZ, "quiz-test": {UK: []}, "quiz": QUIZ, "quiz-dev": [{"q": UK, "a": "May"}]}
    for name, golds in files.items():
        regold.publish(build_test_snapshot(write_benchmark(tmp_path, golds, name), "2025-01-01"), REPO)
    expected = {"quiz.native": ["train", "test"], "quiz.native2": ["train"], "quiz-dev.native": ["dev"]}
    assert {config: list(load_dataset(REPO, config)) for config in expected} == expected


def test_only_benchmark_loads_without_config_name(hub, quiz):
    regold.publish("quiz", REPO)
    assert load_dataset(REPO, split="changed")["snapshot"][0] == quiz[1].manifest.id


@pytest.mark.parametrize(
    ("metadata", "licence", "licence_name", "text"),
    [
        ("license: [cc-by-4.0, mit]", ["cc-by-4.0", "mit"], None, "cc-by-4.0, mit"),
        ("license: other\nlicense_name: lab-terms-2.0", ["other"], "lab-terms-2.0", "lab-terms-2.0"),
    ],
)
def test_card_has_licence_of_hub_dataset(hub, metadata, licence, licence_name, text):
    upload_source(hub, metadata)
    regold.publish(build_from_source("lab/exam"), REPO)
    card = read_card(hub)
    assert (card.data.license, card.data.get("license_name")) == (licence, licence_name)
    assert f"- Licence: {text}\n" in card.text


def test_card_and_drop_in_config_omit_private_host(hub, tmp_path):
    urls = {UK: "https://wiki.corp.example/w/index.php?oldid=1", PEOPLE: "https://en.wikipedia.org/w/index.php?oldid=2"}
    rows = [{"question": question, "answer": "Ann", "source": "https://old.example"} for question in urls]
    outcomes = {
        question: ("changed", "Bo", {"evidence": [Evidence(source="wiki", title="Staff list", url=url, quote="Bo")]})
        for question, url in urls.items()
    }
    regold.publish(build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", outcomes), REPO)

    text_files = [content for path, content in hub.repos[REPO].get_files().items() if not path.endswith(".parquet")]
    assert b"corp.example" not in b"".join(text_files)
    assert "| Staff list |" in read_card(hub).text and urls[PEOPLE] in read_card(hub).text
    assert list(load_dataset(REPO, "quiz.native", split="train")["source"]) == ["Staff list", urls[PEOPLE]]


def test_outputs_omit_dropped_rows_and_apply_errata(hub, quiz, tmp_path, cli):
    (decisions := tmp_path / "decisions.csv").write_text(
        f"question,decision,answer\n{PERU},drop,\n{RAYS},erratum,Tesla\n"
    )
    cli("review", "quiz", "--from", decisions)
    expected = [["Keir Starmer"], ["India"], ["Tesla"], ["Burj Khalifa"]]

    for to in ("native", "jsonl", "inspect"):
        rows = read_rows(regold.export("quiz", to, tmp_path / to))
        assert [row.cells.get("answers") or row.cells["target"] for row in rows] == expected
    result = regold.publish("quiz", REPO)
    assert list(load_dataset(REPO, "quiz", split="full")["answers"]) == expected
    assert list(load_dataset(REPO, "quiz.native", split="train")["answers"]) == expected
    assert len(load_dataset(REPO, "quiz", split="changed")) == 2
    assert "always wrong: 1." in read_card(hub).text and "no answer any more: 1." in read_card(hub).text
    assert regold.pull(f"hf://{REPO}/quiz", store=tmp_path / "other").manifest.id == result.id
