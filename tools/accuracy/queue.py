"""The share of the remaining changes that the top of the review queue reaches, beside a random order."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from hashlib import sha256
from math import ceil
from typing import Any, NamedTuple

from regold.metrics import UNRESOLVED, compute_rate
from regold.reviews.queue import sort_queue
from regold.snapshots.format import Row


class QueueScore(NamedTuple):
    unresolved_count: int
    reviewed_count: int
    change_count: int
    """Unresolved rows that are labelled `changed`."""
    reached_count: int

    @property
    def random_recall(self) -> float:
        """The exact expectation over random orders."""
        return self.reviewed_count / self.unresolved_count if self.unresolved_count else 0.0

    @property
    def max_recall(self) -> float:
        """The recall of a perfect order, which is below 1 if the changes outnumber the reviewed rows."""
        return min(1.0, self.reviewed_count / self.change_count) if self.change_count else 0.0


def score_queue(
    cases: Sequence[Mapping[str, Any]], rows: Sequence[Mapping[str, Any]], share: float = 0.25
) -> QueueScore:
    """`rows` is parallel to the labelled `cases`: dumped snapshot rows or drift results."""
    unresolved = [
        _create_row(index, case, row)
        for index, (case, row) in enumerate(zip(cases, rows, strict=True))
        if row["status"] in UNRESOLVED
    ]
    # Case files are grouped by label, so ties must not keep the file's order.
    unresolved.sort(key=lambda row: sha256(row.question.encode()).digest())
    is_change = [cases[int(row.id)]["expected"] == "changed" for row in sort_queue(unresolved)]
    reviewed_count = ceil(share * len(unresolved))
    return QueueScore(len(unresolved), reviewed_count, sum(is_change), sum(is_change[:reviewed_count]))


def measure_queue(
    name: str, cases: Sequence[Mapping[str, Any]], rows: Sequence[Mapping[str, Any]]
) -> Iterator[tuple[str, str, str]]:
    """One line of the accuracy table."""
    score = score_queue(cases, rows)
    yield (
        f"{name}: remaining changes in the top {score.reviewed_count} of {score.unresolved_count} unresolved rows",
        str(compute_rate(score.reached_count, score.change_count)),
        f"random order: {score.random_recall:.1%}; perfect order: {score.max_recall:.1%}",
    )


def _create_row(index: int, case: Mapping[str, Any], row: Mapping[str, Any]) -> Row:
    fields = {"question": case["question"], "original_answers": case["answers"], "time_sensitive": True}
    return Row.model_validate({**fields, "as_of": date.min, "snapshot": "", **row, "id": str(index)})
