"""The options that a table reader takes, and the metadata that it records for writing the table back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from regold.records import Record

type NumberedRows = Iterator[tuple[int, dict[str, Any]]]
type HeaderInference = Callable[[list[list[str]]], list[str] | None]


class NestingLevel(Record):
    """A JSON object that groups rows, as a SQuAD article or paragraph does."""

    key: str
    """The key of its list of children."""
    columns: dict[str, str]
    """For each of its other fields, the column that it is copied to."""


class Wrapper(Record):
    """The JSON structure that encloses the rows."""

    key: str | None
    """The key of the list of rows; null if the document is itself a list."""
    fields: dict[str, Any]
    """The other fields, such as a version, except those longer than 10,000 characters."""
    row_counts: dict[str, int] = {}
    """The length of each list, if the document has several, such as `dev` and `test`."""
    levels: list[NestingLevel] = []
    """Outermost first."""


@dataclass(frozen=True)
class ReadOptions:
    expected_columns: Sequence[str] = ()
    """Any of these identifies the header row, the sheet, or the list of rows in a JSON object."""
    infer_header: HeaderInference | None = None
    """Given the first rows of a spreadsheet, returns column names if those rows include no header."""


@dataclass
class TableMetadata:
    """A reader sets these fields before it yields the first row."""

    unit: str = "row"
    """What the row numbers count: `row` or `line`."""
    has_header: bool = True
    is_delimited: bool = False
    """Cells may have the apostrophe that escapes a formula."""
    wrapper: Wrapper | None = None
    schema: Any = None
    """The `pyarrow.Schema` of a typed source. Annotating that type would import pyarrow."""
