import errno
import json
import os
import shutil
import subprocess

import pytest

import regold
from regold.errors import InputError, RegoldError
from regold.snapshots.store import Store
from regold.tables import read_rows, write_rows
from support.reviews import get_verdict, load_row, record_decision
from support.snapshots import PEOPLE, PERU, TALLEST, UK, save_test_snapshot, save_two_snapshots, write_benchmark


def fill_sheet(path, decisions, **options):
    """Write the queue to `path`, with `decisions` by question."""
    regold.review("quiz", out=path, **options)
    rows = [row.cells for row in read_rows(path)]
    column = next(name for name in rows[0] if name.startswith("decision"))
    write_rows(path, [row | {column: decisions.get(row["question"], ""), "reviewer": path.stem} for row in rows])
    return path


def append_line(line):
    path = Store().get_reviews_path("quiz")
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{line if isinstance(line, str) else json.dumps(line)}\n")
    return path


def test_second_sheet_does_not_overwrite_the_first(quiz, tmp_path, cli):
    first = fill_sheet(tmp_path / "first.csv", {UK: "accept", PEOPLE: "accept"})
    second = fill_sheet(tmp_path / "second.csv", {UK: "confirm", PEOPLE: "accept", TALLEST: "reject"})
    cli("review", "quiz", "--from", first)
    output = cli("review", "quiz", "--from", second, code=1)
    assert "second.csv, row 3 contradicts" in output and "against accept 'Keir Starmer' by first" in output
    assert (get_verdict(UK)[0], get_verdict(TALLEST)[0]) == ("changed", "unverified")
    cli("review", "quiz", "--from", second, "--again")
    assert get_verdict(UK)[0] == "confirmed"
    lines = Store().get_reviews_path("quiz").read_text()
    assert (lines.count('"first"'), lines.count('"second"')) == (2, 3)
    assert "contradicts" in cli("review", "quiz", "--from", first, code=1)


def test_sheet_that_showed_a_decision_may_replace_it(quiz, tmp_path):
    record_decision("quiz", UK, "accept")
    regold.review("quiz", sheet=fill_sheet(tmp_path / "again.csv", {UK: "drop"}, again=True))
    assert load_row(UK).is_dropped


@pytest.mark.parametrize("has_common_file", [True, False])
def test_branches_that_review_different_rows_merge(tmp_path, monkeypatch, has_common_file):
    def run_git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def commit_decisions(branch, *decisions):
        run_git("switch", "-c", branch, "base")
        shutil.rmtree(Store().root)
        save_two_snapshots(tmp_path)
        for decision in decisions:
            record_decision("quiz", *decision)
        run_git("add", "reviews")
        run_git("commit", "-m", branch)

    monkeypatch.setenv("REGOLD_STORE", str(tmp_path / "snapshots"))
    save_two_snapshots(tmp_path)
    if has_common_file:
        regold.review("quiz", sheet=[{"question": question, "decision": "accept"} for question in (UK, PEOPLE)])
    run_git("init", "-b", "base")
    run_git("add", "reviews" if has_common_file else "quiz.jsonl")
    run_git("commit", "-m", "base")
    commit_decisions("one", (UK, "confirm"), (PERU, "drop"))
    commit_decisions("two", (PEOPLE, "correct", ["Nigeria"]), (TALLEST, "accept"))
    run_git("merge", "--no-edit", "one")
    expected = ["Theresa May", "Nigeria", "Röntgen", "Jeddah Tower"]
    assert [answers[0] for answers in regold.load("quiz")["answers"]] == expected


@pytest.mark.parametrize(
    "line",
    [
        {"question": PERU.lower(), "decision": "correct", "answer": "Cusco", "as_of": "2025-01-01"},
        {"question": PERU, "proposed": "x", "decision": "correct", "answers": ["Cusco"], "as_of": "2024-06-01"},
        {"question": PERU, "proposed": "Cusco", "decision": "accept", "as_of": "2025-01-01", "schema_version": 1},
    ],
)
def test_hand_written_line_is_applied_and_kept(quiz, line):
    record_decision("quiz", UK, "accept")
    path = append_line(line)
    assert regold.load("quiz")[2]["answers"] == ["Cusco"]
    record_decision("quiz", PEOPLE, "accept")
    assert json.dumps(line) in path.read_text()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ({"question": "Capital of Peru?", "decision": "drop"}, "no row has the question or id 'Capital of Peru?'"),
        ({"question": PERU, "id": "3", "decision": "drop"}, "`id` must be that of the question's row"),
        ({"question": PERU, "decision": "correct"}, "`correct` requires `answers`"),
        ({"question": PERU, "decision": "fix"}, "decision: Input should be"),
        ({"question": PERU, "decision": "drop", "as_of": "2026-01-01"}, "the latest snapshot is of 2025-01-01"),
        ({"question": PERU, "decision": "drop", "coment": "x"}, "coment: Extra inputs"),
        ({"question": PEOPLE, "decision": "reject", "proposed": "Indi"}, "it rejects 'Indi', which is not proposed"),
        ({"question": UK, "decision": "drop"}, "contradicts"),
        ("{'question': 'x'}", "expected one JSON object"),
        ("<<<<<<< HEAD", "unresolved Git conflict"),
    ],
)
def test_invalid_line_is_refused_by_its_number(quiz, cli, line, expected):
    record_decision("quiz", UK, "accept")
    append_line(line if isinstance(line, str) else {"as_of": "2025-01-01"} | line)
    (message,) = cli("review", "quiz", code=1).splitlines()
    assert "quiz.jsonl, line 2" in message and expected in message


def test_copied_line_with_another_question_is_refused(quiz):
    record_decision("quiz", UK, "drop")
    append_line(json.loads(Store().get_reviews_path("quiz").read_text()) | {"question": PERU})
    with pytest.raises(InputError, match=r"line 2: the id \w+ belongs to"):
        regold.load("quiz")


def test_decision_on_a_removed_question_does_not_stop_a_refresh(quiz, tmp_path, capsys):
    record_decision("quiz", UK, "accept")
    save_test_snapshot(write_benchmark(tmp_path, {PERU: ["Lima"]}), "2025-01-01")
    assert "line 1 is not applied" in capsys.readouterr().err


@pytest.mark.parametrize("failing_write", range(4))
def test_full_disk_is_named_and_loses_no_saved_decision(quiz, monkeypatch, failing_write):
    record_decision("quiz", UK, "accept")
    writes = iter(range(99))

    def sync_file(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(os, "fsync", sync_file)
    with pytest.raises(RegoldError, match=r"cannot save .*: No space left on device"):
        record_decision("quiz", PEOPLE, "drop")
    assert regold.review("quiz").snapshot.manifest.reviewed == (2 if failing_write else 1)
