"""Mark the time-sensitive questions in a table."""

import os
from pathlib import Path
from typing import Any

from regold.benchmarks.columns import QUESTION_NAMES
from regold.benchmarks.questions import read_question_texts
from regold.detection.classifier import LocalDetector
from regold.detection.detector import Detector
from regold.errors import InputError
from regold.storage.outputs import reject_overwriting_inputs
from regold.tables import TableSource, find_column, write_rows
from regold.tables.cells import format_column_names, list_columns
from regold.tables.delimited import unescape_row
from regold.tables.rows import check_output_suffix, read_table


def detect(
    file: TableSource,
    out: str | os.PathLike[str] | None = None,
    *,
    question_column: str | None = None,
    detector: Detector | None = None,
) -> list[dict[str, Any]]:
    """Return the rows of `file` in order, with `time_sensitive` set, and write them to `out` if it is given."""
    if out is not None:
        check_output_suffix(Path(out))
        reject_overwriting_inputs(Path(out), [file])
    names = [question_column] if question_column else QUESTION_NAMES
    table = read_table(file, names)
    if not table.rows:
        raise InputError(f"{table.name}: no rows; it needs a column of questions and at least one row")
    column_names = list_columns(table.rows)
    if (column := find_column(column_names, names)) is None:
        fix = "name the right one with --question-column"
        raise InputError(f"{table.name}: no column {names[0]!r} among {format_column_names(column_names)}; {fix}")
    labels = (detector or LocalDetector()).detect(read_question_texts(table, column))
    rows = map(unescape_row, table.rows) if table.metadata.is_delimited else table.rows
    labelled_rows = [row | {"time_sensitive": label} for row, label in zip(rows, labels, strict=True)]
    if out is not None:
        write_rows(out, labelled_rows, schema=table.metadata.schema)
    return labelled_rows
