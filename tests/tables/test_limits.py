"""Each of these files is small, and would fill the memory or take hours if it were read."""

import gzip
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regold.errors import InputError
from regold.tables import limits, read_rows, write_rows

MEGABYTE = 1 << 20
VALIDATE_WITH_RLIMITS = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from regold.cli.main import main
main(["validate", sys.argv[1]])
"""


def run_validate_with_limits(path):
    run = subprocess.run([sys.executable, "-c", VALIDATE_WITH_RLIMITS, path], capture_output=True, text=True)
    assert run.returncode == 1 and run.stderr.count("\n") == 1, run.stderr
    return run.stderr


def write_modified_workbook(path, sheet):
    write_rows(plain := path.with_name("plain.xlsx"), [{"question": "A?", "answer": "b"}])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, sheet(content) if name.endswith("sheet1.xml") else content)
    return path


def test_gzip_bomb_is_rejected(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b" " * MEGABYTE) * 1000)
    assert "more than 128 MB, which is the limit" in run_validate_with_limits(path)


def test_overlong_line_is_rejected(tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a" * MEGABYTE) * 100)
    assert "line 1: longer than the limit" in run_validate_with_limits(path)


def test_parquet_dictionary_bomb_is_rejected(tmp_path):
    repeated = pa.DictionaryArray.from_arrays(pa.array([0] * 3000, pa.int32()), ["a" * 8 * MEGABYTE])
    pq.write_table(pa.table({"question": repeated}), path := tmp_path / "a.parquet", store_schema=False)
    assert "more than 2,048 MB, which is the limit" in run_validate_with_limits(path)


def test_parquet_row_count_is_limited(tmp_path):
    pq.write_table(pa.table({"question": pa.nulls(limits.MAX_ROW_COUNT + 1)}), path := tmp_path / "a.parquet")
    with pytest.raises(InputError, match="past the limit of 5,000,000 rows"):
        next(read_rows(path))


def test_xml_entity_expansion_is_rejected(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    start = f'<!DOCTYPE w [<!ENTITY e0 "ha">{entities}]><worksheet'.encode()
    path = write_modified_workbook(
        tmp_path / "a.xlsx", lambda xml: xml.replace(b"<worksheet", start).replace(b"A?", b"&e10;")
    )
    assert "not a readable workbook" in run_validate_with_limits(path)


def test_deep_nesting_is_rejected(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"question": ' + "[" * 100_000)
    with pytest.raises(InputError, match="line 1: nested more than 200 levels"):
        next(read_rows(path))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("blank.jsonl", '{"a": 1}' + "\n" * 200),
        ("rows.json", "[" + "{}," * 200 + "{}]"),
        ("blank.csv", "a,b" + "\n" * 200),
        ("wide.csv", ",".join(f"c{n}" for n in range(100)) + "\nx" * 20),
    ],
)
def test_empty_rows_and_cells_count_towards_limits(tmp_path, monkeypatch, name, text):
    monkeypatch.setattr(limits, "MAX_ROW_COUNT", 100)
    monkeypatch.setattr(limits, "MAX_CELL_COUNT", 1000)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="past the limit of 100 rows or 1,000 cells"):
        list(read_rows(tmp_path / name))


def test_workbook_row_index_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_COUNT", 100)
    path = write_modified_workbook(tmp_path / "a.xlsx", lambda xml: xml.replace(b'<row r="2"', b'<row r="2000000000"'))
    with pytest.raises(InputError, match="past the limit of 100 rows"):
        list(read_rows(path))
