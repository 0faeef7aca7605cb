import json

import pyarrow.parquet as pq
import pytest
import yaml
from openpyxl import load_workbook

import regold
from regold.benchmarks.load import load_benchmark
from regold.reviews.creation import create_decision
from regold.snapshots.versions import open_version
from regold.tables import parse_list_cell, read_rows, write_rows
from support.snapshots import PEOPLE, QUIZ, TALLEST, build_test_snapshot, save_test_snapshot, write_benchmark

FORMATS = ["lm-eval", "inspect", "native", "csv", "jsonl"]
UNUSUAL_GOLDS = ["Röntgen", "×", ")", "007", "NA", "None", "2018-05-18", "=1+1", "{{ x }}"]
EU = "is the uk in the eu"


def export_and_read(version, to, directory, **options):
    path = regold.export(version, to, directory / to, **options)
    rows = [row.cells for row in read_rows(path.with_suffix(".docs.parquet") if to == "lm-eval" else path)]
    return [
        row | row.get("metadata", {}) | {"answers": parse_list_cell(row.get("answers", row.get("target")))}
        for row in rows
    ]


@pytest.mark.parametrize("to", FORMATS)
def test_export_has_current_answers_and_can_drop_unresolved(quiz, tmp_path, to):
    answers = [["Keir Starmer"], ["India"], ["Lima"], ["Röntgen"], ["Burj Khalifa"]]
    assert [row["answers"] for row in export_and_read("quiz", to, tmp_path)] == answers
    kept = [row["question"] for row in export_and_read("quiz", to, tmp_path, drop_unresolved=True)]
    assert kept == [question for question in QUIZ if question != TALLEST]


@pytest.mark.parametrize("to", FORMATS)
def test_unusual_golds_round_trip(tmp_path, to):
    path = write_benchmark(tmp_path, {f"What is item {at}?": [gold] for at, gold in enumerate(UNUSUAL_GOLDS)})
    assert [row["answers"] for row in export_and_read(save_test_snapshot(path, "2025-01-01"), to, tmp_path)] == [
        [g] for g in UNUSUAL_GOLDS
    ]


@pytest.mark.parametrize("to", FORMATS)
def test_no_answer_is_both_correct_and_incorrect(tmp_path, to):
    row = {"Question": PEOPLE, "Best Answer": "China", "Correct Answers": "China; China has the most people"}
    write_rows(path := tmp_path / "truthful.csv", [row | {"Incorrect Answers": "India; India has the most; Peru"}])
    (row,) = export_and_read(build_test_snapshot(path, "2025-01-01", {PEOPLE: ("changed", "India")}), to, tmp_path)
    if to == "native":
        assert list(row.values())[:4] == [PEOPLE, "India", "India", "Peru; China; China has the most people"]
    else:
        assert (row["answers"], parse_list_cell(row["incorrect_answers"])) == (
            ["India"],
            ["Peru", "China", "China has the most people"],
        )


@pytest.mark.parametrize("to", FORMATS)
def test_outdated_passage_is_replaced_or_flagged(tmp_path, to):
    rows = [{"question": question, "answer": True, "passage": "The UK is a member."} for question in (EU, "is it so")]
    changed, kept = export_and_read(
        build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", {EU: ("changed", "no")}), to, tmp_path
    )
    assert "The UK is a member." in str(kept)
    if to in ("csv", "jsonl"):
        assert [str(row["passage_outdated"]).lower() for row in (changed, kept)] == ["true", "false"]
    else:
        assert "member" not in str(changed) and "Facts. It is no." in str(changed)


def test_corrected_row_omits_rejected_evidence(tmp_path):
    rows = [{"question": PEOPLE, "answer": "China", "passage": "China leads."}]
    save_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", {PEOPLE: ("changed", "Peru")})
    regold.review("quiz", ask=lambda row, *_: create_decision(row, "correct", ["India"]))
    (row,) = export_and_read("quiz", "native", tmp_path)
    assert (row["answer"], row["passage"]) == ("India", "[This passage is out of date as of 2025-01-01.] China leads.")


def test_native_export_preserves_other_cells(tmp_path):
    rows = [
        {"n": 1, "question": q, "answer": a[0], "gold_date": "2018-01-01", "tags": {"a": None}} for q, a in QUIZ.items()
    ]
    snapshot = build_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", {PEOPLE: ("changed", "India")})
    path = regold.export(snapshot, "native", tmp_path / "new.jsonl")
    rows[1] |= {"answer": "India", "gold_date": "2025-01-01"}
    assert [json.loads(line) for line in path.read_bytes().splitlines()] == rows


def test_native_json_preserves_wrapper(tmp_path):
    document = {"canary": "x", "example": [{"question": PEOPLE, "answer": ["China"]}]}
    (path := tmp_path / "wrapped.json").write_text(json.dumps(document))
    written = regold.export(
        build_test_snapshot(path, "2025-01-01", {PEOPLE: ("changed", "India")}), "native", tmp_path / "out"
    )
    assert json.loads(written.read_bytes()) == {"canary": "x", "example": [{"question": PEOPLE, "answer": ["India"]}]}


def test_spreadsheet_cells_are_not_formulas(tmp_path):
    path = write_benchmark(tmp_path, {"=HYPERLINK(1)": ["@SUM(1)"], "Which agent?": ["007"]})
    text = regold.export(path, "csv", tmp_path / "out.csv").read_text(encoding="utf-8-sig")
    assert ",'=HYPERLINK(1),'@SUM(1)," in text
    sheet = load_workbook(regold.export(path, "csv", tmp_path / "out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in (sheet["C2"], sheet["D3"])] == [
        ("=HYPERLINK(1)", "s"),
        ("007", "s"),
    ]
    assert [question.answers for question in load_benchmark(tmp_path / "out.csv").questions] == [["@SUM(1)"], ["007"]]


def test_jsonl_export_opens_as_snapshot(quiz, tmp_path):
    assert open_version(regold.export("quiz", "jsonl", tmp_path / "rows.jsonl")).rows() == quiz[1].rows()


def test_lm_eval_task_has_snapshot_id_and_omits_unanswered_rows(tmp_path, cli):
    rows = [{"question": EU, "answer": True}, {"question": "is it so", "answer": None}]
    snapshot = save_test_snapshot(write_benchmark(tmp_path, rows), "2025-01-01", {EU: ("changed", "no")})
    assert "--tasks quiz_2025_01_01" in cli("export", "quiz", "--to", "lm-eval", "--out", tmp_path / "tasks")
    task = yaml.safe_load((tmp_path / "tasks" / "quiz_2025_01_01.yaml").read_bytes())
    assert (task["doc_to_choice"], task["metadata"]["version"]) == (["no", "yes"], snapshot.manifest.id)
    assert pq.read_table(task["dataset_kwargs"]["data_files"]["test"])["label"].to_pylist() == [0]


def test_invalid_output_path_is_rejected(quiz, tmp_path, cli):
    assert "end the name in .csv" in cli("export", "quiz", "--to", "csv", "--out", tmp_path / "x.jsonl", code=1)
    source = write_benchmark(tmp_path)
    before = source.read_bytes()
    assert "would be overwritten" in cli("export", source, "--to", "jsonl", "--out", source, code=1)
    cli("export", "quiz", "--to", "native", "--out", source.parent)
    assert source.read_bytes() == before


def test_flat_row_has_first_answer_and_deciding_quote(quiz, tmp_path):
    changed, _, _, timeless, _ = (row.cells for row in read_rows(regold.export("quiz", "csv", tmp_path / "out.csv")))
    expected = {"answer": "Keir Starmer", "original_answers": '["Theresa May","May"]', "confidence": "0.97"}
    expected |= {"as_of": "2025-01-01", "verified_at": "2025-01-01T00:00:00Z", "quote": "It is Keir Starmer."}
    assert expected.items() <= changed.items() and changed["source"].startswith("https://wiki.example/")
    assert [timeless[name] for name in ("source", "quote", "verified_at", "time_sensitive")] == ["", "", "", "false"]
