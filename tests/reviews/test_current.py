import shutil
from datetime import date

import pytest

import regold
from regold.benchmarks.load import load_benchmark
from regold.errors import InputError
from regold.reviews.current import check_history, load_current_parent, open_current_version
from regold.snapshots.files import write_snapshot
from regold.snapshots.store import Store
from regold.tables import read_rows
from support.reviews import record_decision
from support.snapshots import PEOPLE, PERU, QUIZ, UK, get_row, write_benchmark


@pytest.fixture
def reviewed(quiz, tmp_path):
    """A colleague's snapshot. The store has their reviews file, and only the builds from before their review."""
    backup = shutil.copytree(Store().root / "quiz", tmp_path / "backup")
    record_decision("quiz@2020-01-01", UK, "correct", ["Boris J. Smith"])
    record_decision("quiz", UK, "reject")
    snapshot = record_decision("quiz", PEOPLE, "reject")
    shutil.rmtree(Store().root / "quiz")
    shutil.copytree(backup, Store().root / "quiz")
    return snapshot


@pytest.mark.parametrize("form", ["name", "date", "object", "file", "directory"])
def test_decisions_that_are_newer_than_the_store_are_applied(quiz, reviewed, tmp_path, form):
    write_snapshot(quiz[1], path := tmp_path / "rows.jsonl")
    directory = Store().get_date_directory("quiz", date(2025, 1, 1))
    version = {"name": "quiz", "date": "quiz@2025-01-01", "object": quiz[1], "file": path, "directory": directory}[form]
    for _ in range(2):
        current = open_current_version(version)
        assert current.manifest.id == reviewed.manifest.id == Store().resolve_version("quiz")
        assert [get_row(current, question).answers for question in (UK, PEOPLE)] == [["Boris J. Smith"], ["China"]]


@pytest.mark.parametrize(
    "read_id",
    [
        lambda: regold.load("quiz")[0]["snapshot"],
        lambda: regold.show("quiz", PEOPLE).row.snapshot,
        lambda: regold.diff("quiz").new,
        lambda: regold.log()[-1].id,
        lambda: load_current_parent(Store(), "quiz", date(2026, 1, 1)).manifest.id,
    ],
    ids=["load", "show", "diff", "log", "parent"],
)
def test_readers_see_the_decisions(reviewed, read_id):
    assert read_id() == reviewed.manifest.id


def test_pinned_build_can_be_loaded_but_not_output(quiz, reviewed):
    assert regold.load(quiz[1].manifest.id)[1]["answers"] == ["India"]
    with pytest.raises(InputError, match=r"ignores decisions in .*quiz.jsonl; omit the hash"):
        open_current_version(quiz[1].manifest.id)
    assert open_current_version(reviewed.manifest.id).manifest.id == reviewed.manifest.id


def test_benchmark_file_stays_as_published(reviewed, tmp_path):
    assert open_current_version(write_benchmark(tmp_path)).manifest.reviewed == 0
    with pytest.raises(InputError, match="has snapshots of its name; review quiz"):
        record_decision(write_benchmark(tmp_path), UK, "drop")


@pytest.mark.parametrize("to", ["native", "csv", "jsonl", "inspect", "lm-eval", "publish"])
def test_no_export_has_a_rejected_answer(reviewed, tmp_path, to):
    out, suffixes = tmp_path / "out", (".parquet",) if to == "lm-eval" else (".jsonl", ".csv")
    regold.publish("quiz", "team/quiz", dry_run=out) if to == "publish" else regold.export("quiz", to, out)
    path = next(file for file in out.rglob("*") if file.suffix in suffixes or file.name == "full.parquet")
    answers = str([row.cells.get("answers") or row.cells["target"] for row in read_rows(path)])
    assert "China" in answers and "India" not in answers and "Keir Starmer" not in answers


@pytest.mark.parametrize("as_of", [date(2019, 1, 1), date(2025, 1, 1), date(2026, 1, 1)])
def test_different_file_with_the_same_name_is_refused_unless_named(quiz, tmp_path, as_of):
    other = {f"Who runs depot {number}?": ["Ann"] for number in range(4)} | {PERU: ["Lima"]}
    benchmark = load_benchmark(write_benchmark(tmp_path, other))
    with pytest.raises(InputError, match=r"shares 1 of its 5 questions with quiz@.*--name"):
        check_history(benchmark, Store(), as_of, is_named=False)
    check_history(benchmark, Store(), as_of, is_named=True)
    for edition in (QUIZ | other, {UK: ["Keir Starmer"]}):
        check_history(load_benchmark(write_benchmark(tmp_path, edition)), Store(), as_of, is_named=False)
