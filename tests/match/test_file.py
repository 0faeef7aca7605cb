import json

import pytest
from click.testing import CliRunner

import regold
from regold.cli.main import main
from regold.tables import read_rows, write_rows

ROWS = [
    {"id": "a", "question": "Who wrote Huckleberry Finn?", "gold": ["Mark Twain", "Samuel Clemens"], "answer": "Twain"},
    {"id": "b", "question": "Which year?", "gold": ["2018"], "answer": "2019"},
    {"id": "c", "question": "Which symbol?", "gold": ["NA"], "answer": "NA"},
    {"id": "d", "question": "Which city?", "gold": ["Paris"], "answer": ""},
    {"id": "e", "question": "Which river?", "gold": [], "answer": "Seine"},
]
VERDICTS = ["same", "different", "same", "different", "undecided"]


def run_cli(*arguments):
    return CliRunner().invoke(main, ["match", *map(str, arguments)])


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "parquet"])
def test_rows_keep_their_order_and_columns_and_gain_a_verdict(tmp_path, suffix):
    pairs, out = tmp_path / f"pairs.{suffix}", tmp_path / f"out.{suffix}"
    write_rows(pairs, ROWS)
    result = run_cli(pairs, "--out", out)
    assert result.stdout == f"2 same, 2 different, 1 undecided. Wrote {out}\n"
    rows = [row.cells for row in read_rows(out)]
    assert [(row["id"], row["verdict"]) for row in rows] == list(zip("abcde", VERDICTS, strict=True))
    assert rows[1]["rule"] == "date"


def test_the_function_takes_other_column_names_and_typed_cells(tmp_path):
    rows = [{"ask": "How many?", "truth": 3, "reply": 3.0}, {"ask": "Is it?", "truth": [False], "reply": True}]
    write_rows(tmp_path / "pairs.json", rows)
    judged = regold.match(tmp_path / "pairs.json", question_column="ask", gold_column="truth", answer_column="reply")
    assert [(row["verdict"], row["probability"]) for row in judged] == [("same", 1), ("different", 0)]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([{"question": "Who?", "answer": "Ada"}], [], "no column 'gold' among 'question', 'answer'"),
        ([ROWS[0], ROWS[1] | {"answer": ["a", "b"]}], [], "line 2: 'answer' is not text"),
        ([ROWS[0] | {"gold": {"text": "Ada"}}], [], "line 1: 'gold' holds an object"),
        (ROWS, ["--gold-column", "answer"], "need a column each"),
        ([], [], "no rows"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_output(tmp_path, rows, options, message):
    pairs, out = tmp_path / "pairs.jsonl", tmp_path / "out.jsonl"
    pairs.write_text("".join(json.dumps(row) + "\n" for row in rows))
    out.write_text("earlier")
    result = run_cli(pairs, "--out", out, *options)
    assert (result.exit_code, result.stderr.count("\n"), out.read_text()) == (1, 1, "earlier")
    assert message in result.stderr


def test_a_table_in_memory_is_judged_on_the_extracted_answers():
    replies = ["<think>Bergen? No.</think>Oslo", "<think>It may be Oslo, but", "Oslo is large.\nAnswer: Bergen"]
    judged = regold.match([{"question": "Which city?", "gold": "Oslo", "answer": reply} for reply in replies])
    assert [(row["extracted_answer"], row["verdict"]) for row in judged] == [
        ("Oslo", "same"), ("", "different"), ("Bergen", "different"),
    ]  # fmt: skip
    assert judged[1]["rule"] == "truncated"


def test_the_input_is_never_overwritten(tmp_path):
    write_rows(pairs := tmp_path / "pairs.jsonl", ROWS)
    assert "would be overwritten" in run_cli(pairs, "--out", pairs).stderr
