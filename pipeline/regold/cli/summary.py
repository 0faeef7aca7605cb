"""The table that ends a run."""

import shlex
from pathlib import Path

from rich.table import Table

from regold.cli.terminal import create_result_console, format_printable
from regold.metrics import format_headline
from regold.records import Status
from regold.snapshots.format import Snapshot, to_rows
from regold.snapshots.store import Store

_EXAMPLE_COUNT = 5
_BY_CONFIDENCE = ("confidence", "descending")
_STATUS_DESCRIPTIONS: dict[Status, str] = {
    "changed": "the fact changed, and the answer is replaced",
    "confirmed": "the evidence supports the gold",
    "disputed": "contradicted, but nothing shows a change; gold kept",
    "unverified": "no trustworthy, fresh evidence; gold kept",
    "failed": "a service failed; gold kept",
    "timeless": "not time-sensitive, so not looked up",
}


def print_summary(snapshot: Snapshot, store: Path | None, out: Path | None = None) -> None:
    console = create_result_console()
    manifest = snapshot.manifest
    console.print(f"\n{manifest.id}", style="bold")
    console.print(format_headline(manifest.counts), end="\n\n")
    counts, digits = manifest.counts, len(f"{snapshot.table.num_rows:,}")
    for status, description in _STATUS_DESCRIPTIONS.items():
        if counts[status] or status != "failed":
            console.print(f"  {status:<10} {counts[status]:>{digits},}  {description}")
    if manifest.reviewed:
        console.print(f"\nReviewed: {manifest.reviewed:,} (errata {manifest.errata:,}, dropped {manifest.dropped:,}).")
    if reopened_count := snapshot.table.num_rows - snapshot.table["recheck_reason"].null_count:
        console.print(f"Back in the review queue, for newer evidence or an old verification: {reopened_count:,}.")
    console.print(f"\n{_format_drift(snapshot)}", soft_wrap=True)
    if counts["changed"]:
        console.print()
        console.print(_build_example_table(snapshot))
    if out:
        console.print(f"\nWrote {out}", soft_wrap=True)
    console.print("\nNext:")
    store_argument = f" --store {shlex.quote(str(store))}" if Store(store).root != Store().root else ""
    for command in _suggest_commands(snapshot):
        console.print(f"  regold {command}{store_argument}", soft_wrap=True)


def _format_drift(snapshot: Snapshot) -> str:
    dds = snapshot.manifest.metrics.dds
    if dds.value is None:
        return "DDS: none, since no row is resolved."
    lower, upper = dds.bounds or (0, 0)
    bounds = f"; the unresolved rows allow {lower:.1%} to {upper:.1%}" if lower != upper else ""
    return f"DDS among resolved rows: {dds}{bounds}."


def _build_example_table(snapshot: Snapshot) -> Table:
    table = Table("question", "old answer", "new answer", "source", box=None, padding=(0, 0, 0, 2))
    for row in to_rows(snapshot.filter_by_status("changed").sort_by([_BY_CONFIDENCE]).slice(0, _EXAMPLE_COUNT)):
        source = row.evidence[0].title if row.evidence else "review"
        cells = (row.question, "".join(row.original_answers[:1]), row.answers[0], source)
        table.add_row(*(format_printable(cell, 90) for cell in cells))
    return table


def _suggest_commands(snapshot: Snapshot) -> list[str]:
    manifest = snapshot.manifest
    version = f"{manifest.name}@{manifest.as_of}"
    examples = snapshot.filter_by_status("changed", "disputed").select(["id", "status", "confidence"])
    example_ids = examples.sort_by([("status", "ascending"), _BY_CONFIDENCE])["id"]
    is_reopened = snapshot.table["recheck_reason"].null_count < snapshot.table.num_rows
    return [
        *([f"show {version} {example_ids[0]}"] if len(example_ids) else []),
        *([f"review {version}"] if len(example_ids) or is_reopened else []),
        *([f"review {version} --status unresolved --limit 50"] if manifest.counts["unverified"] else []),
        *([f"diff {manifest.parent.rpartition('.')[0]} {version}"] if manifest.parent else []),
        f"report {manifest.name} --out report.html",
        f"export {version} --to native --out {manifest.name}-{manifest.as_of}.jsonl",
    ]
