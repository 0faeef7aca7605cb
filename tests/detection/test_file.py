import json

import pandas as pd
import pytest
from click.testing import CliRunner

import regold
from regold.cli.main import main
from regold.errors import InputError
from regold.tables import read_rows, write_rows

ROWS = [
    {"id": "007", "question": "Who is the mayor of Montréal?", "answer": "NA"},
    {"id": "008", "question": "Who wrote Middlemarch?", "answer": "George Eliot"},
    {"id": "009", "question": "Who is the mayor of Montréal?", "answer": "None"},
]
DECISIONS = [True, False, True]
MARKED = [row | {"time_sensitive": decision} for row, decision in zip(ROWS, DECISIONS, strict=True)]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_detect(*arguments):
    return CliRunner().invoke(main, ["detect", *arguments])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"])
def test_output_preserves_rows_and_columns(tmp_path, suffix):
    write_rows(f"in{suffix}", ROWS)
    result = run_detect(f"in{suffix}", "--out", "out.jsonl")
    assert (result.exit_code, result.stdout) == (0, "2 of 3 questions are time-sensitive. Wrote out.jsonl\n")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()] == MARKED


def test_output_file_is_optional(tmp_path):
    write_rows("in.csv", ROWS)
    assert regold.detect("in.csv") == MARKED
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_dataframe_is_accepted():
    assert regold.detect(pd.DataFrame(ROWS)) == MARKED


def test_existing_labels_are_overwritten():
    write_rows("in.csv", [row | {"time_sensitive": not row["time_sensitive"]} for row in MARKED])
    assert regold.detect("in.csv") == MARKED


@pytest.mark.parametrize(
    ("out", "expected_messages"), [("./in.csv", "would be overwritten"), ("out.pdf", "cannot write")]
)
def test_invalid_output_is_rejected_before_detection(out, expected_messages):
    class FailingDetector:
        def detect(self, questions):
            pytest.fail("detection ran")

    write_rows("in.csv", ROWS)
    with pytest.raises(InputError, match=expected_messages):
        regold.detect("in.csv", out, detector=FailingDetector())
    assert [row.cells for row in read_rows("in.csv")] == ROWS


def test_excel_csv_is_parsed(tmp_path):
    text = "My quiz;\r\n;\r\nNo;Question \r\n1;Who is the mayor of Montréal?\r\n;\r\n2;Who wrote Middlemarch?\r\n"
    (tmp_path / "in.csv").write_bytes(text.encode("utf-8-sig"))
    assert [(row["No"], row["time_sensitive"]) for row in regold.detect("in.csv")] == [("1", True), ("2", False)]


def test_question_column_option_overrides_default():
    write_rows("in.csv", [{"question": "1", "Frage": row["question"]} for row in ROWS])
    assert run_detect("in.csv", "--out", "out.jsonl", "--question-column", "frage").exit_code == 0
    assert [row.cells["time_sensitive"] for row in read_rows("out.jsonl")] == DECISIONS


def test_custom_detector_is_used():
    class KeywordDetector:
        def detect(self, questions):
            return ["wrote" in question for question in questions]

    write_rows("in.csv", ROWS)
    assert [row["time_sensitive"] for row in regold.detect("in.csv", detector=KeywordDetector())] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected_messages"),
    [
        ("in.csv", "question\n", ["in.csv", "no rows"]),
        ("in.csv", "Frage,answer\nWho?,x\n", ["in.csv", "'Frage'", "--question-column"]),
        ("in.csv", "question,answer\nWho?,x\n ,y\n", ["in.csv", "3", "fill it in"]),
        ("in.jsonl", '{"question": "Who?"}\n{"answer": "x"}\n', ["in.jsonl, line 2", "fill it in"]),
        ("in.jsonl", '{"question": ["Who?"]}\n', ["in.jsonl, line 1", "not text"]),
        ("in.jsonl", '{"question": "Who \\ud83d?"}\n', ["in.jsonl, line 1"]),
    ],
)
def test_invalid_input_gives_one_line_and_preserves_output(tmp_path, name, text, expected_messages):
    (tmp_path / name).write_text(text)
    (tmp_path / "out.jsonl").write_text("earlier")
    result = run_detect(name, "--out", "out.jsonl")
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert [part for part in expected_messages if part not in line] == []
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
