import json
import os
from pathlib import Path
from typing import get_args

import pytest

import regold
from regold.errors import InputError
from regold.records import Status
from regold.snapshots.files import get_manifest_path, write_snapshot
from regold.snapshots.store import Store
from regold.tables import read_rows
from support.predictions import run_cli, write_jsonl
from support.snapshots import save_two_snapshots

ROOT = Path(__file__).parents[2]
PAGE = {"title": "Acme", "text": "CEO: Ann Lee", "timestamp": "2020-01-01"}


@pytest.fixture
def snapshot(tmp_path):
    return save_two_snapshots(tmp_path)[1]


def test_repository_files_are_valid():
    output = [regold.validate(ROOT / path)[0] for path in (".", "data/sample", "data/sample/questions.csv")]
    assert "params.yaml is valid" in output[0] and "revisions" in output[1] and "questions" in output[2]


def test_benchmark_preview_shows_parsed_rows(tmp_path, cli):
    path = write_jsonl(tmp_path / "quiz.jsonl", [{"question": "Who?\x1b[2J", "choices": ["Ann", "Bo"], "answer": 1}])
    assert "--key-format 0-based or --key-format 1-based" in cli("validate", path, code=1)
    assert cli("validate", path, "--key-format", "1-based").splitlines()[1:] == [
        "Columns: question = 'question'; options = 'choices'; key (1-based) = 'answer'",
        "1. 'Who?\\x1b[2J'",
        "   choices: ['Ann', 'Bo']",
        "   answers: ['Ann']",
    ]


def test_snapshot_resolves_from_name_id_and_paths(snapshot, tmp_path):
    rows = Store().get_rows_path(snapshot.manifest.id)
    write_snapshot(snapshot, tmp_path / "out.jsonl")
    for name in ("quiz", snapshot.manifest.id, rows, rows.parent, get_manifest_path(rows), tmp_path / "out.jsonl"):
        result = run_cli("validate", name)
        assert result.exit_code == 0 and f"is valid: {snapshot.manifest.id}" in result.stdout
    assert len(regold.validate(Store().root)) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"status": "stale"}, "line 2: status: 'stale' is not one of"),
        ({"confidence": 2}, "line 2: confidence: 2 is greater than the maximum"),
        ({"evidence": [{"title": "A", "source": "corpus"}]}, r"line 2: evidence\[0\]: 'quote' is a required property"),
        ({"status": "changed", "answers": []}, "line 2: answers: .*non-empty"),
        ({"status": "confirmed", "answers": ["Other"]}, "line 2: `answers` differs from `original_answers`"),
        ({"as_of": "yesterday"}, "line 2: as_of"),
        ({"question": "Edited?"}, "do not match the hash"),
    ],
)
def test_row_error_has_location(snapshot, tmp_path, change, message):
    write_snapshot(snapshot, path := tmp_path / "out.jsonl")
    rows = [row.cells for row in read_rows(path)]
    rows[1] |= change
    with pytest.raises(InputError, match=message):
        regold.validate(write_jsonl(path, rows))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"counts": dict.fromkeys(get_args(Status), 9)}, "`counts` is not what the rows give"),
        ({"as_of": "2001-01-01"}, "as_of must be those in the id"),
        ({"reviewed": "0"}, "reviewed: '0' is not of type 'integer'"),
        ({"schema_version": 3}, "upgrade regold"),
    ],
)
def test_manifest_error_has_location(snapshot, change, message):
    path = get_manifest_path(Store().get_rows_path(snapshot.manifest.id))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"manifest.json.*{message}"):
        regold.validate(Store().root)


def test_store_with_missing_build_is_invalid(snapshot):
    get_manifest_path(rows := Store().get_rows_path(snapshot.manifest.id)).unlink()
    result = run_cli("validate", Store().root)
    assert result.exit_code == 1 and get_manifest_path(rows).name in result.stderr


def test_corpus_error_has_location(tmp_path):
    assert regold.validate(write_jsonl(tmp_path / "a.jsonl", [PAGE, PAGE]))[0].endswith("1 page, 2 revisions")
    write_jsonl(tmp_path / "b.jsonl", [PAGE, PAGE | {"timestamp": "soon"}])
    result = run_cli("validate", tmp_path)
    assert result.exit_code == 1 and "b.jsonl, line 2: timestamp" in result.stderr


def test_document_and_directory_are_validated_as_corpus(tmp_path):
    (path := tmp_path / "acme.md").write_text("# Acme\n\nThe CEO of Acme is Ann Lee.\n")
    os.utime(path, (1e9, 1e9))
    assert [regold.validate(target)[0].rpartition(": ")[2] for target in (path, tmp_path)] == ["1 page, 1 revision"] * 2
