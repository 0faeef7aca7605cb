"""One benchmark's drift from date to date, on a common set of rows."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from regold.metrics import RESOLVED, Rate, compute_rate
from regold.snapshots.format import Snapshot

MIN_TREND_ROW_COUNT = 10


class Trend(NamedTuple):
    dates: list[date]
    rates: list[Rate]
    rows: int
    """Resolved at every date. On any others, a change in what was resolved would look like drift."""
    gold_date: date | None

    @property
    def has_enough_rows(self) -> bool:
        return self.rows >= MIN_TREND_ROW_COUNT


def compute_trend(snapshots: Sequence[Snapshot]) -> Trend:
    """The snapshots are in the order of their dates."""
    statuses = [
        dict(zip(s.active_table["id"].to_pylist(), s.active_table["status"].to_pylist(), strict=True))
        for s in snapshots
    ]
    common = [row for row in statuses[0] if all(status_by_id.get(row) in RESOLVED for status_by_id in statuses)]
    gold_dates = set(snapshots[-1].table["gold_date"].to_pylist())
    return Trend(
        dates=[snapshot.manifest.as_of for snapshot in snapshots],
        rates=[
            compute_rate(sum(status_by_id[row] == "changed" for row in common), len(common))
            for status_by_id in statuses
        ],
        rows=len(common),
        gold_date=gold_dates.pop() if len(gold_dates) == 1 else None,
    )
