"""A table of any format, as one passage per row, in which each cell has its column's name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from regold.documents.document import Passage
from regold.documents.marked_text import (
    BREAK,
    ITEM,
    LINK_END,
    LINK_START,
    MAX_PASSAGE_LENGTH,
    UNRENDERED,
    build_fields,
    build_passage,
    split_sentences,
    strip_markers,
)
from regold.documents.outline import join_sections

MAX_COLUMN_COUNT = 100
_MAX_NAME_LENGTH = 150
_MAX_EXPANSION = 40
"""The ratio of output to input size past which spans and column names are no longer repeated."""
_LINE_SEPARATOR = re.compile(f"[{BREAK}{ITEM}]")
_BREAK_IN_LINK = re.compile(f"{BREAK}(?=[^{LINK_START}{LINK_END}]{{0,200}}{LINK_END})")


@dataclass(eq=False)
class Cell:
    text: str
    is_header: bool = False
    row_span: int = 1
    column_span: int = 1


def build_table_passages(section: str, rows: Sequence[Sequence[Cell]]) -> list[Passage]:
    """Return the passages of `rows`, in order."""
    passages: list[Passage] = []
    column_names: list[str] = []
    group_name, is_in_header = "", False
    rows = [row for row in rows if row]
    last_data_index = max((i for i, row in enumerate(rows) if not all(cell.is_header for cell in row)), default=0)
    remaining_length = _MAX_EXPANSION * sum(len(cell.text) + 20 for row in rows for cell in row)
    for index, row in enumerate(_expand_spans(rows)):
        if remaining_length < 0:
            return [*passages, build_passage("row", section, "", UNRENDERED)]
        remaining_length -= sum(len(cell.text) + 1 for cell in dict.fromkeys(row))
        is_header = all(cell.is_header or not cell.text.strip() for cell in row) and any(c.is_header for c in row)
        if is_header:
            names = [strip_markers(cell.text[:2000])[:_MAX_NAME_LENGTH] for cell in row]
            if len(row) > 1 and row[0] is row[-1] and index <= last_data_index:
                group_name = names[0]
                continue
            if names == column_names:
                continue
            # A row of header cells after the data holds totals.
            if index <= last_data_index and not (passages and names[0].lower().startswith("total")):
                column_names = _merge_names(column_names if is_in_header else [], names)
                is_in_header = True
                continue
        is_in_header = False
        row_section = join_sections(section, group_name)
        if not column_names and len(row) == 2 and row[0].is_header and not row[1].is_header:
            label = strip_markers(row[0].text).removesuffix(":")
            passages += build_fields(row_section, label, _LINE_SEPARATOR.split(row[1].text))
        else:
            cells = [row[0].text, *("" if cell is previous else cell.text for previous, cell in pairwise(row))]
            passages += build_rows(row_section, column_names, cells)
            remaining_length -= sum(len(name) for name, cell in zip(column_names, cells, strict=False) if cell)
    return passages


def build_rows(section: str, column_names: Sequence[str], cells: Sequence[str]) -> list[Passage]:
    """Return one passage, or for a row past `MAX_PASSAGE_LENGTH` several that each start with the first cell."""
    named_cells = zip_longest(column_names[: len(cells)], cells, fillvalue="")
    pairs = [(f"{name}: " if name else "", text) for name, cell in named_cells if (text := _join_lines(cell))]
    text = " | ".join(prefix + text for prefix, text in pairs)
    if len(text) <= MAX_PASSAGE_LENGTH or len(strip_markers(text)) <= MAX_PASSAGE_LENGTH:
        return [build_passage("row", section, "", text)] if text else []
    key = "".join(pairs.pop(0)) if len(strip_markers(pairs[0][1])) <= _MAX_NAME_LENGTH and len(pairs) > 1 else ""
    capacity = MAX_PASSAGE_LENGTH - len(strip_markers(key)) - 3
    parts = [prefix + part for prefix, text in pairs for part in _split_cell(text, capacity - len(prefix))]
    chunks = _pack_parts(parts, " | ", capacity)
    return [build_passage("row", section, "", f"{key} | {chunk}" if key else chunk) for chunk in chunks]


def _split_cell(text: str, capacity: int) -> list[str]:
    parts = [part for sentence in split_sentences(text) for part in re.split("(?<=;) ", sentence)]
    return _pack_parts(parts, " ", capacity)


def _pack_parts(parts: list[str], separator: str, capacity: int) -> list[str]:
    chunks: list[list[str]] = []
    length = 0
    for part in parts:
        part_length = len(strip_markers(part)) + len(separator)
        if not chunks or length + part_length > capacity:
            chunks.append([])
            length = 0
        chunks[-1].append(part)
        length += part_length
    return [separator.join(chunk) for chunk in chunks]


def _join_lines(cell: str) -> str:
    """Join a cell's lines with "; " where they are list items, and with a space where one value wraps."""
    if BREAK not in cell and ITEM not in cell:
        return cell.strip()
    lines = [line.strip() for line in _LINE_SEPARATOR.split(_BREAK_IN_LINK.sub(" ", cell)) if line.strip()]
    parts = lines[:1]
    for previous, line in pairwise(lines):
        ends_value = previous[-1].isalnum() or previous[-1] in f")%{LINK_END}"
        starts_value = line[0].isupper() or line[0].isdecimal() or line[0] == LINK_START
        is_wrapped_name = previous.isalpha() and line.isalpha()
        parts += ["; " if ends_value and (ITEM in cell or (starts_value and not is_wrapped_name)) else " ", line]
    return "".join(parts)


def _merge_names(parent_names: list[str], names: list[str]) -> list[str]:
    pairs = zip_longest(parent_names, names, fillvalue="")
    return [
        (parent if parent.endswith(name) else f"{parent} {name}".strip())[:_MAX_NAME_LENGTH] for parent, name in pairs
    ]


def _expand_spans(rows: Sequence[Sequence[Cell]]) -> Iterator[list[Cell]]:
    """Repeat each cell in every row and column that it spans."""
    spans: dict[int, tuple[Cell, int]] = {}
    for row_index, row in enumerate(rows):
        spans = {column: span for column, span in spans.items() if span[1] > row_index}
        cells = {column: cell for column, (cell, _) in spans.items()}
        column = 0
        for cell in row:
            while column in cells:
                column += 1
            if column >= MAX_COLUMN_COUNT:
                cells[MAX_COLUMN_COUNT] = Cell(UNRENDERED, cell.is_header)
                break
            for _ in range(min(cell.column_span or 1, MAX_COLUMN_COUNT - column)):
                cells[column] = cell
                if cell.row_span > 1:
                    spans[column] = (cell, row_index + cell.row_span)
                column += 1
        yield [cells.get(column) or Cell("") for column in range(max(cells) + 1)]
