"""xlsx tables."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

lazy from openpyxl import Workbook, load_workbook
lazy from openpyxl.cell import WriteOnlyCell

from regold.console import print_notice
from regold.errors import InputError
from regold.tables.cells import format_cell
from regold.tables.grid import HEADER_SEARCH_ROW_COUNT, find_header, map_cells_to_columns
from regold.tables.limits import MAX_WORKBOOK_BYTES, check_size
from regold.tables.metadata import NumberedRows, ReadOptions, TableMetadata

_MAX_CELL_LENGTH = 32_767
_ESCAPED_CHARACTER = re.compile(r"_x([\dA-Fa-f]{4})_")
_CHARACTER_TO_ESCAPE = re.compile(r"[\0-\b\v-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4})")
_FORMAT_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
    r"|(?P<digits>(?i:general)|[0#?@][0#?.,]*(?:[Ee][-+]0+|/[?\d]+)?|\.[0#?]+)|(?P<literal>.)"
)


def read_workbook(path: Path, options: ReadOptions, metadata: TableMetadata) -> NumberedRows:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()), MAX_WORKBOOK_BYTES)
        with warnings.catch_warnings(action="ignore"):  # They concern styles and extensions, which are unused.
            workbook = load_workbook(path, read_only=True, data_only=True)
        with closing(workbook):
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            scores = [
                find_header(list(islice(_read_sheet(sheet), HEADER_SEARCH_ROW_COUNT)), options.expected_columns)[0][:2]
                for sheet in sheets
            ]
            sheet = sheets[scores.index(max(scores))]
            if options.expected_columns and scores.count(max(scores)) > 1:
                print_notice(f"{path}: reading only the sheet {sheet.title!r}; to read another, move it to the front")
            yield from map_cells_to_columns(path, _read_sheet(sheet), options, metadata)
    except (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not a readable workbook ({error}); save it again, with no password") from None


def write_workbook(path: Path, columns: list[list[str]]) -> None:
    rows = [[_CHARACTER_TO_ESCAPE.sub(_escape_character, text) for text in row] for row in zip(*columns, strict=True)]
    for row_number, row in enumerate(rows, 1):
        if max(map(len, row), default=0) > _MAX_CELL_LENGTH:
            raise InputError(f"row {row_number} has a cell longer than a workbook allows; write .csv or .jsonl instead")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.freeze_panes = "A2"
    for row in rows:
        cells = [WriteOnlyCell(sheet, text) for text in row]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"  # The text format also applies to later edits.
        sheet.append(cells)
    workbook.save(path)


def _escape_character(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"


def _read_sheet(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # The declared dimensions are often wrong.
    return (list(map(_format_workbook_cell, cells)) for cells in sheet.iter_rows())


def _format_workbook_cell(cell: Any) -> str:
    """Return the displayed text where the number format changes the meaning of the value: 25%, 007, May 2018."""
    value = cell.value
    if value is None or cell.data_type == "e":  # An error, such as #REF!, is not a value.
        return ""
    if isinstance(value, str):
        return _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if isinstance(value, bool):
        return format_cell(value).upper()
    if isinstance(value, int | float):
        return _format_number(value, cell.number_format)
    return _format_temporal(value, re.sub(r'\[[^hms].*?\]|".*?"|\\.', "", cell.number_format.lower()))


def _format_temporal(value: date | time | timedelta, number_format: str) -> str:
    if isinstance(value, date) and re.search("[dy]|mmm", number_format):
        if "d" not in number_format:
            return format(value, " ".join(code for part, code in (("m", "%B"), ("y", "%Y")) if part in number_format))
        return f"{value.day} {value:%B}" if "y" not in number_format else format_cell(value)
    if isinstance(value, datetime):
        value = value.time()
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if not isinstance(value, timedelta):
        return format_cell(value)
    minutes, seconds = divmod(value.total_seconds(), 60)
    seconds_text = f":{seconds:06.3f}".rstrip("0").rstrip(".") if "s" in number_format else ""
    if "h" not in number_format:
        return f"{minutes:.0f}{seconds_text}"
    hours, minutes = divmod(int(minutes), 60)
    if "am/pm" in number_format:
        return f"{hours % 12 or 12}:{minutes:02}{seconds_text} {'AM' if hours < 12 else 'PM'}"
    return f"{hours}:{minutes:02}{seconds_text}"


class _NumberFormat(NamedTuple):
    prefix: str
    placeholders: str
    suffix: str
    exponent: int
    """The power of ten that scales the value: 2 for each percent sign, and -3 for each trailing comma."""


def _format_number(value: float, number_format: str) -> str:
    """Apply the scale, literal text and zero padding of the format, but not its rounding or digit grouping."""
    prefix, placeholders, suffix, exponent = _parse_number_format(number_format)
    magnitude = abs(value)
    digits = str(magnitude) if isinstance(value, int) and not exponent else f"{magnitude * 10**exponent:.15g}"
    if "/" in placeholders:
        fraction = Fraction(magnitude).limit_denominator(1000)
        whole, remainder = divmod(fraction, 1) if " " in placeholders else (0, fraction)
        digits = " ".join(str(part) for part in (whole, remainder) if part) or "0"
    elif re.fullmatch(r"0+(?:[- ]0+)*", placeholders) and digits.isdecimal():
        padded = digits.zfill(placeholders.count("0"))
        overflow_length = len(padded) - placeholders.count("0")
        remaining = iter(padded[overflow_length:])
        digits = padded[:overflow_length] + "".join(next(remaining) if c == "0" else c for c in placeholders)
    return f"{'-' * (value < 0)}{prefix.lstrip()}{digits}{suffix.rstrip()}"


@lru_cache(maxsize=256)
def _parse_number_format(number_format: str) -> _NumberFormat:
    """Parse the first section only: the one for negative values may show the sign as parentheses or a colour."""
    prefix = placeholders = suffix = ""
    exponent = 0
    for token in _FORMAT_TOKEN.finditer(number_format[:255]):
        if token[0] == ";":
            break
        if token["digits"]:
            placeholders, suffix = placeholders + suffix + token[0], ""
        else:
            exponent += 2 * (token[0] == "%")
            literal = token[token.lastgroup] if token.lastgroup else ""
            prefix, suffix = (prefix, suffix + literal) if placeholders else (prefix + literal, suffix)
    exponent -= 3 * (len(placeholders) - len(placeholders.rstrip(",")))
    return _NumberFormat(prefix if placeholders else "", placeholders, suffix, exponent)
