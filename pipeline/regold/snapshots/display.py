"""A snapshot's HTML representation in a notebook."""

from collections.abc import Iterable, Mapping
from html import escape

import pyarrow as pa
import pyarrow.compute as pc

from regold.metrics import Drift, format_headline
from regold.records import Status
from regold.snapshots.arrays import to_string_array

_MAX_ROW_COUNT = 10
_MAX_CELL_LENGTH = 200
_STATUS_ORDER = ("changed", "disputed", "unverified", "failed", "confirmed", "timeless")
_HEADER = ("Question", "Status", "Original answers", "Answers", "Evidence")


def render_snapshot_html(snapshot_id: str, counts: Mapping[Status, int], metrics: Drift, table: pa.Table) -> str:
    """The counts, and the first rows in `_STATUS_ORDER`."""
    order = pc.sort_indices(pc.index_in(table["status"], to_string_array(*_STATUS_ORDER)))
    columns = table.select(["question", "status", "original_answers", "answers", "evidence"])
    rows = [
        (
            row["question"],
            row["status"],
            "; ".join(row["original_answers"][:3]),
            "; ".join(row["answers"][:3]),
            "".join(f"{page['title']}: {page['quote']}" for page in row["evidence"][:1]),
        )
        for row in columns.take(order[:_MAX_ROW_COUNT]).to_pylist()
    ]
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    # The classes stop Jupyter from typesetting the text between two dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(snapshot_id)}</b><br>{format_headline(counts)}<br>'
        f"{summary}. DDS among resolved rows: {metrics.dds}.</p>"
        f"<table><thead>{_render_row('th', _HEADER)}</thead>"
        f"<tbody>{''.join(_render_row('td', row) for row in rows)}</tbody></table>"
        f"<p>{len(rows)} of {table.num_rows:,} rows. <code>to_pandas()</code> returns all.</p></div>"
    )


def _render_row(tag: str, cells: Iterable[str]) -> str:
    texts = (cell if len(cell) <= _MAX_CELL_LENGTH else f"{cell[:_MAX_CELL_LENGTH]}…" for cell in cells)
    return f"<tr>{''.join(f'<{tag} style="text-align: left">{escape(text)}</{tag}>' for text in texts)}</tr>"
