"""Record review decisions, and rebuild the snapshots that they affect."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from regold.comparison.history import find_row
from regold.console import print_notice
from regold.errors import InputError
from regold.metrics import UNRESOLVED
from regold.records import Candidate, Status
from regold.reviews.current import apply_recorded_decisions, update_builds
from regold.reviews.decisions import Decision, Submission, add_decisions, read_decisions
from regold.reviews.queue import add_consensus, build_queue
from regold.snapshots.format import Row, Snapshot
from regold.snapshots.store import Store, StorePath
from regold.snapshots.versions import Version, is_plain_benchmark, open_version
from regold.tables import TableSource
lazy from regold.evaluation.join import join_predictions
lazy from regold.evaluation.readers.files import Paths, read_predictions
lazy from regold.reviews.consensus import find_consensus
lazy from regold.reviews.imports import import_decisions
lazy from regold.reviews.sheet import write_sheet

DecisionPrompt = Callable[[Row, int, int], Decision | None]
"""Given a row, its number and the total, returns a decision, or None to skip. `StopIteration` ends the review."""


class ReviewResult(NamedTuple):
    snapshot: Snapshot
    """With every decision applied."""
    decided: int
    waiting: int
    """The number of rows in the queue."""
    file: Path
    """The reviews file."""
    sheet: Path | None
    """The spreadsheet that was written, if there were rows for one."""
    unmatched: list[str]
    """The rows of the imported table that gave no decision."""
    unqueued: int
    """The number of undecided unresolved rows that are not in the queue."""


def review(
    version: Version,
    question: str | None = None,
    *,
    status: Status | Sequence[Status] = (),
    limit: int | None = None,
    predictions: Paths | None = None,
    ask: DecisionPrompt | None = None,
    out: str | os.PathLike[str] | None = None,
    sheet: TableSource | None = None,
    reviewer: str | None = None,
    again: bool = False,
    store: StorePath = None,
) -> ReviewResult:
    """Take decisions from the table `sheet` or from `ask`, or write the queue to a spreadsheet at `out`.

    The queue has the rows with a `status`, or the one row that `question` selects, up to `limit`. `predictions` moves
    up the rows on which models agree against the gold. `again` includes decided rows, and lets `sheet` replace their
    decisions. Decisions make a new build of this date and of each later one that they affect.
    """
    statuses = _check_selection(question, status, limit)
    snapshot_store, original = Store(store), open_version(version, store)
    name = original.manifest.name
    file = snapshot_store.get_reviews_path(name)
    stored_ids = snapshot_store.list_ids(name)
    if stored_ids and original.manifest.id not in stored_ids and is_plain_benchmark(original):
        source = original.manifest.benchmark.source
        raise InputError(f"{source} is a benchmark, and {snapshot_store.root} has snapshots of its name; review {name}")
    snapshot = apply_recorded_decisions(original, snapshot_store)
    consensus = _load_consensus(snapshot, predictions)
    decided_count = 0
    conflicts: list[str] = []
    unmatched: list[str] = []

    def record_decisions(submissions: Iterable[Submission]) -> None:
        nonlocal decided_count
        signed = (
            Submission(decision.model_copy(update={"reviewer": decision.reviewer or reviewer}), visible_review)
            for decision, visible_review in submissions
        )
        result = add_decisions(file, signed, replace=again)
        decided_count += result.saved_count
        conflicts.extend(result.conflicts)

    def store_snapshot(current: Snapshot) -> None:
        """A file or a version on the Hub must be in the store before a sheet can name it or a new build follow it."""
        if current.manifest.id not in snapshot_store.list_ids(name):
            snapshot_store.save_snapshot(current, latest=False)

    def apply_decisions() -> Snapshot:
        is_latest = snapshot.manifest.id in snapshot_store.list_latest_ids(name)
        updated = update_builds(snapshot_store, name, read_decisions(file))
        if is_latest:
            return updated.get(snapshot.manifest.as_of, snapshot)
        store_snapshot(current := apply_recorded_decisions(snapshot, snapshot_store))
        return current

    if sheet is not None:
        submissions, unmatched = import_decisions(sheet, snapshot, snapshot_store)
        for message in unmatched:
            print_notice(f"Unmatched: {message}")
        store_snapshot(snapshot)
        record_decisions(submissions)
        snapshot = apply_decisions()
    written = None
    if out or ask:
        if question is None:
            rows = build_queue(snapshot, statuses, again=again, consensus=consensus)[:limit]
        else:
            rows = [add_consensus(find_row(snapshot, question), consensus)]
        if rows:
            store_snapshot(snapshot)
        written = write_sheet(Path(out), rows) if out and rows else None
    if ask and not out:
        try:
            for number, row in enumerate(rows, 1):
                if decision := ask(row, number, len(rows)):
                    record_decisions([Submission(decision, row.review)])  # At once, in case the process is killed.
        except StopIteration:
            pass
        finally:
            snapshot = apply_decisions() if decided_count else snapshot
    if conflicts:
        raise InputError(
            "\n".join(conflicts) + f"\nThe decisions above are not saved, and the other {decided_count:,} are. "
            "To replace the recorded decisions, run the command with --again"
        )
    queue = build_queue(snapshot, statuses, consensus=consensus)
    queued_ids = {row.id for row in queue}
    unresolved = snapshot.filter_by_status(*UNRESOLVED)
    unqueued_count = len(set(unresolved["id"].filter(unresolved["review"].is_null()).to_pylist()) - queued_ids)
    return ReviewResult(snapshot, decided_count, len(queue), file, written, unmatched, unqueued_count)


def _check_selection(question: str | None, status: Status | Sequence[Status], limit: int | None) -> list[Status]:
    statuses = [status] if isinstance(status, str) else list(status)
    if unknown := [name for name in statuses if name not in (*get_args(Status), "unresolved")]:
        raise InputError(f"there is no status {unknown[0]!r}; choose from {', '.join(get_args(Status))}, unresolved")
    if question is not None and statuses:
        raise InputError("give either a question or a status, not both")
    if limit is not None and limit < 1:
        raise InputError(f"limit is {limit}; it must be at least 1")
    return [one for name in statuses for one in (UNRESOLVED if str(name) == "unresolved" else [name])]


def _load_consensus(snapshot: Snapshot, predictions: Paths | None) -> dict[str, Candidate]:
    if predictions is None or (isinstance(predictions, list | tuple) and not predictions):
        return {}
    rows = snapshot.rows()
    answers_by_model: dict[str, dict[int, str]] = {}
    for run in join_predictions(rows, read_predictions(predictions)):
        if run.answers:
            answers_by_model.setdefault(run.model, run.answers)  # A model has one vote: its first condition's.
    if not answers_by_model:
        raise InputError(f"no prediction is for a question of {snapshot.manifest.id}")
    if len(answers_by_model) == 1:
        print_notice("The predictions are one model's, so they do not change the queue; that takes two or more")
    return find_consensus(rows, answers_by_model)
