"""A benchmark's yearly usage, such as citations or downloads, from the user's table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from regold.console import print_notice
from regold.errors import InputError
from regold.tables import find_column, format_cell, read_rows

_MEASURES = ("citations", "downloads", "count", "usage", "uses")
_MISSING_VALUES = ("", "-", "na", "n/a", "nan")
_INTEGER = re.compile(r"(\d{1,15})(?:[.,]0{1,2})?|([1-9]\d{0,2}(?:[,.'’\s]\d{3}){1,4})(?:[.,]0{1,2})?")


class Usage(NamedTuple):
    measure: str
    years: dict[int, int]


def read_usage(path: Path, benchmarks: Sequence[str]) -> dict[str, Usage]:
    """Rows of `year`, a count and `benchmark`, which one benchmark can do without; or a column for each benchmark."""
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    measure = None
    for location, cells in read_rows(path, expected_columns=("year",)):
        year_column = find_column(cells, ("year",))
        if not year_column:
            raise InputError(f"{location}: no `year` column among {', '.join(cells)}")
        if any(format_cell(cell).strip().lower() in ("total", "sum") for cell in cells.values()):
            continue
        written = format_cell(cells[year_column]).strip()
        if not re.fullmatch(r"(?:19|20)\d\d(?:[.,]0+)?", written):
            raise InputError(f"{location}: {written!r} is not a year. Write all four digits")
        year, measure = int(written[:4]), find_column(cells, _MEASURES)
        for name, cell in _get_counts(location, cells, measure, benchmarks).items():
            if format_cell(cell).strip().lower() in _MISSING_VALUES:
                continue
            if year in counts[name]:
                raise InputError(f"{location}: {name} already has a count for {year}. Keep one row a year")
            counts[name][year] = _parse_integer(location, format_cell(cell).strip())
    known = [name for name in benchmarks if name in counts]
    if not known:
        raise InputError(f"{path} has no count for {', '.join(benchmarks)}. It names: {', '.join(counts) or 'nothing'}")
    if others := sorted(counts.keys() - known):
        print_notice(f"{path}: leaving out {', '.join(others)}, which the report does not cover")
    return {name: Usage((measure or "usage").strip().lower(), dict(sorted(counts[name].items()))) for name in known}


def _get_counts(location: str, cells: dict[str, Any], measure: str | None, benchmarks: Sequence[str]) -> dict[str, Any]:
    named = find_column(cells, ("benchmark", "name", "dataset"))
    if measure and named:
        name = format_cell(cells[named]).strip()
        if not name:
            raise InputError(f"{location}: name the benchmark in every row")
        return {find_column(benchmarks, (name,)) or name: cells[measure]}
    if measure and len(benchmarks) > 1:
        raise InputError(f"{location}: add a `benchmark` column, since the report covers {', '.join(benchmarks)}")
    if measure:
        return {benchmarks[0]: cells[measure]}
    if wide := {name: cells[column] for name in benchmarks if (column := find_column(cells, (name,)))}:
        return wide
    raise InputError(f"{location}: no `citations`, `downloads` or `count` column among {', '.join(cells)}")


def _parse_integer(location: str, text: str) -> int:
    if re.fullmatch(r"\d(?:\.\d+)?E\+?[01]?\d", text, re.IGNORECASE):
        return round(float(text))
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise InputError(f"{location}: {text!r} may be {text[:-4]} or {text.replace('.', '')}. Write digits only")
    found = _INTEGER.fullmatch(text)
    if not found:
        raise InputError(f"{location}: {text!r} is not a whole number")
    return int(re.sub(r"\D", "", found[1] or found[2]))
