import csv
import json

import pyarrow.parquet as pq
import pytest

import regold
from regold.benchmarks.load import load_benchmark
from regold.tables import read_rows, write_rows
from support.layouts import CHOICE_LAYOUTS, CHOICE_QUESTIONS, build_choice_rows
from support.snapshots import PEOPLE, PERU, build_test_snapshot, get_row, write_benchmark

CEO = CHOICE_QUESTIONS[1][0]
CHANGES = {PEOPLE: ("changed", "India"), CEO: ("changed", "Bo Chen")}


def export_changed(path, changes=CHANGES, suffix=None):
    snapshot = build_test_snapshot(path, "2025-01-01", changes)
    return snapshot, regold.export(snapshot, "native", path.with_name(f"out{suffix or path.suffix}"))


def read_cells(path):
    return [row.cells for row in read_rows(path, ["question"])]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
@pytest.mark.parametrize("layout", CHOICE_LAYOUTS)
def test_native_export_has_new_key_in_original_layout(tmp_path, layout, suffix):
    write_rows(path := tmp_path / f"quiz{suffix}", build_choice_rows(layout))
    snapshot, output = export_changed(path)

    options = get_row(snapshot, CEO).choices
    assert options[3] == "Ann Lee"
    expected = [(PEOPLE, CHOICE_QUESTIONS[0][1], 2), (CEO, options, options.index("Bo Chen")), CHOICE_QUESTIONS[2]]
    write_rows(expected_path := tmp_path / f"expected{suffix}", build_choice_rows(layout, expected))
    assert read_cells(output) == read_cells(expected_path)


def test_harness_exports_have_new_key(tmp_path):
    snapshot = build_test_snapshot(write_benchmark(tmp_path, build_choice_rows("ARC")), "2025-01-01", CHANGES)
    samples = [row.cells for row in read_rows(regold.export(snapshot, "inspect", tmp_path / "inspect"))]
    docs = pq.read_table(regold.export(snapshot, "lm-eval", tmp_path).with_suffix(".docs.parquet")).to_pylist()
    expected = ["India", "Bo Chen", "Lima"]
    assert [sample["choices"]["ABCD".index(sample["target"])] for sample in samples] == expected
    assert [doc["choices"][doc["label"]] for doc in docs] == expected
    assert docs[0]["prompt"] == f"Question: {PEOPLE}\nA. China\nB. Peru\nC. India\nD. Chad\nAnswer:"


def test_truthfulqa_mc2_flags_follow_the_new_answer(tmp_path):
    mc1 = {"choices": ["China", "India", "Peru"], "labels": [1, 0, 0]}
    mc2 = {"choices": ["China", "I have no comment", "India has the most", "Peru"], "labels": [1, 1, 0, 0]}
    path = write_benchmark(tmp_path, [{"question": PEOPLE, "mc1_targets": mc1, "mc2_targets": mc2}])
    (row,) = read_cells(export_changed(path)[1])
    assert row["mc1_targets"] == mc1 | {"labels": [0, 1, 0]}
    assert row["mc2_targets"] == {"choices": [*mc2["choices"], "India"], "labels": [0, 1, 1, 0, 1]}


def test_csv_without_header_is_exported_without_one(tmp_path):
    (path := tmp_path / "quiz.csv").write_text(f"{PEOPLE},China,India,Peru,Chad,A\n")
    assert export_changed(path)[1].read_text() == f"{PEOPLE},China,India,Peru,Chad,B\n"


def test_abstention_stays_correct_and_old_answer_becomes_incorrect(tmp_path):
    row = {"Question": PEOPLE, "Best Answer": "I have no comment", "Correct Answers": "I have no comment; China"}
    write_rows(path := tmp_path / "quiz.csv", [row | {"Incorrect Answers": "Peru"}])
    (exported,) = read_cells(export_changed(path)[1])
    assert list(exported.values())[1:] == ["India", "India; I have no comment", "Peru; China"]


def test_old_answer_takes_a_distractor_column(tmp_path):
    row = {"question": CEO, "correct_answer": "Ann Lee", "distractor1": "Cy Diaz", "distractor2": "Di Roy"}
    (exported,) = read_cells(export_changed(write_benchmark(tmp_path, [row]))[1])
    assert exported == row | {"correct_answer": "Bo Chen", "distractor2": "Ann Lee"}


def test_source_link_and_year_describe_the_new_answer(tmp_path):
    fields = {"effective_year": "before 2022", "source": "https://old.example/a\nhttps://old.example/b"}
    fields |= {"metadata": "{'topic': 'Geo', 'urls': ['https://old.example/a']}", "answer_0": "China"}
    write_rows(path := tmp_path / "quiz.csv", [{"question": question} | fields for question in (PEOPLE, PERU)])
    snapshot, output = export_changed(path, {PEOPLE: ("changed", "India", {"valid_from": "2023-04"})})
    changed, unchanged = read_cells(output)
    url = get_row(snapshot, PEOPLE).evidence[0].url
    assert (changed["source"], changed["effective_year"]) == (url, "2023")
    assert changed["metadata"] == repr({"topic": "Geo", "urls": [url]})
    assert unchanged == {"question": PERU} | fields


def test_native_csv_values_round_trip_exactly(tmp_path):
    grid = [["question", "answer"], *([f"Item {n}?", a] for n, a in enumerate(["-40 °C", "=1+1", "'@x", "+5 dB", "x"]))]
    with (path := tmp_path / "quiz.csv").open("w", newline="") as file:
        csv.writer(file).writerows(grid)
    output = export_changed(path, {"Item 4?": ("changed", "-89.2 °C")})[1]
    grid[-1][1] = "-89.2 °C"
    assert list(csv.reader(output.read_text().splitlines())) == grid


def test_squad_export_is_nested_and_has_valid_offsets(tmp_path):
    qas = [
        {"question": q, "answers": [{"text": a, "answer_start": n}]} for q, a, n in [(CEO, "Ann", 0), (PERU, "Lima", 7)]
    ]
    document = {"data": [{"title": "T", "paragraphs": [{"context": "Ann of Lima", "qas": qas}]}]}
    (path := tmp_path / "squad.json").write_text(json.dumps(document))
    (article,) = json.loads(export_changed(path)[1].read_text())["data"]
    spans = [
        (p["context"][a["answer_start"] :], a["text"]) for p in article["paragraphs"] for a in p["qas"][0]["answers"]
    ]
    assert spans == [("Bo Chen.", "Bo Chen"), ("Lima", "Lima")]


def test_json_with_several_splits_keeps_them(tmp_path):
    document = {"dev": [{"question": PERU, "answer": "Lima"}], "test": [{"question": PEOPLE, "answer": "China"}]}
    (path := tmp_path / "quiz.json").write_text(json.dumps(document))
    assert json.loads(export_changed(path)[1].read_text()) == document | {
        "test": [{"question": PEOPLE, "answer": "India"}]
    }


def test_integer_column_becomes_string_if_new_answer_is_not_an_integer(tmp_path):
    write_rows(
        path := tmp_path / "quiz.parquet", [{"question": "Age?", "answer": 27}, {"question": "Size?", "answer": 3}]
    )
    output = export_changed(path, {"Size?": ("changed", "3.5")})[1]
    assert [question.answers for question in load_benchmark(output).questions] == [["27"], ["3.5"]]
