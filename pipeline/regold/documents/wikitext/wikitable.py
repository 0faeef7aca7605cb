"""The lines between `{|` and `|}`, parsed into cells."""

import re

from regold.documents.document import Passage
from regold.documents.hidden_markup import HIDDEN_STYLE
from regold.documents.marked_text import BREAK, ITEM, UNRENDERED, strip_markers
from regold.documents.outline import join_sections
from regold.documents.table_rows import Cell, build_table_passages

_SPAN = re.compile(r"""(row|col)span\s*=\s*["']?\s*(\d{1,4})""", re.IGNORECASE)
_CELL_SEPARATOR = re.compile(r"\|\|")
_HEADER_SEPARATOR = re.compile(r"\|\||!!")
# Templates such as {{yes}} supply the bar that ends the attributes, so the wikitext has none.
_ATTRIBUTES = re.compile(
    r"""(?:\s*+(?:(?:row|col)span\s*=\s*\d+|(?:(?:row|col)span|style|class|v?align|bgcolor|scope|width|height|id"""
    r"""|data-sort-\w+)\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s\x07]*+));?)*+""",
    re.IGNORECASE,
)


def parse_table(lines: list[str], section: str) -> list[Passage]:
    caption = ""
    rows: list[list[tuple[Cell, list[str]]]] = [[]]
    is_row_hidden = False
    for line in lines:
        if line.startswith("|-"):
            rows.append([])
            is_row_hidden = bool(HIDDEN_STYLE.search(line))
        elif line.startswith("|+"):
            caption = strip_markers(parse_cell(line[2:]).text)[:300]
        elif line.startswith(("|", "!")):
            is_header = line[0] == "!"
            for source in (_HEADER_SEPARATOR if is_header else _CELL_SEPARATOR).split(line[1:]):
                cell = parse_cell(source, is_header=is_header)
                is_hidden = is_row_hidden or ("=" in source and HIDDEN_STYLE.search(source))
                rows[-1].append((cell, [] if is_hidden else [cell.text]))
        elif rows[-1]:
            if parts := rows[-1][-1][1]:
                parts.append(ITEM + line.lstrip("*#:;") if line[0] in "*#" else BREAK + line.lstrip(":;"))
        elif line == UNRENDERED and len(rows) > 1:
            # A template between two row separators renders a row.
            rows[-1].append((Cell(line), [line]))
    for row in rows:
        for cell, parts in row:
            cell.text = "".join(parts)
    return build_table_passages(join_sections(section, caption), [[cell for cell, _ in row] for row in rows])


def parse_cell(source: str, *, is_header: bool = False) -> Cell:
    if "=" not in source and "|" not in source:
        return Cell(source, is_header)
    attributes, separator, text = source.partition("|")
    if not separator:
        attributes, text = "", source
    if match := _ATTRIBUTES.match(text):
        attributes, text = attributes + match[0], text[match.end() :]
        if "|" in text and not text.partition("|")[0].strip(f" {UNRENDERED}"):
            text = text.partition("|")[2]
    spans = {axis.lower(): int(count) for axis, count in _SPAN.findall(attributes)}
    return Cell(text.replace("|", " "), is_header, spans.get("row", 1), spans.get("col", 1))
