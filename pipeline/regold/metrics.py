"""Rates, and the Dataset Drift Score."""

from collections.abc import Mapping
from math import sqrt

from pydantic import Field

from regold.records import Record, Status

RESOLVED: tuple[Status, ...] = ("confirmed", "changed")
UNRESOLVED: tuple[Status, ...] = ("disputed", "unverified", "failed")
Z_95 = 1.959963984540054


class Rate(Record):
    """A proportion with its denominator and confidence interval."""

    value: float | None
    """Null when `n` is 0."""
    n: int = Field(ge=0)
    low: float | None
    """The 95% interval."""
    high: float | None
    bounds: tuple[float, float] | None = None
    """The minimum and maximum of the proportion over all possible outcomes of the unresolved rows."""

    def __str__(self) -> str:
        if self.value is None:
            return "none (0 rows)"
        interval = f" (95% interval {self.low:.1%} to {self.high:.1%})" if self.low is not None else ""
        return f"{self.value:.1%} of {self.n:,}{interval}"


class Drift(Record):
    """The drift metrics of a snapshot."""

    dds: Rate
    """The Dataset Drift Score among resolved rows: `changed` over `confirmed` and `changed`."""
    dds_paper: Rate
    """The paper's variant, which counts `disputed` as drift."""


def compute_rate(count: int, n: int, unresolved: int = 0) -> Rate:
    """`count` of `n`, with the Wilson score interval, which is valid for small `n` and at 0% or 100%."""
    total_count = n + unresolved
    bounds = (count / total_count, (count + unresolved) / total_count) if total_count else None
    if n == 0:
        return Rate(value=None, n=0, low=None, high=None, bounds=bounds)
    centre = (count + Z_95**2 / 2) / (n + Z_95**2)
    half_width = Z_95 * sqrt(count * (n - count) / n + Z_95**2 / 4) / (n + Z_95**2)
    low, high = centre - half_width if count else 0.0, centre + half_width if count < n else 1.0
    return Rate(value=count / n, n=n, low=low, high=high, bounds=bounds)


def compute_drift(counts: Mapping[Status, int]) -> Drift:
    changed, disputed = counts["changed"], counts["disputed"]
    resolved, unresolved = _sum_counts(counts, RESOLVED), _sum_counts(counts, UNRESOLVED)
    return Drift(
        dds=compute_rate(changed, resolved, unresolved),
        dds_paper=compute_rate(changed + disputed, resolved + disputed, unresolved - disputed),
    )


def format_headline(counts: Mapping[Status, int]) -> str:
    unresolved = _sum_counts(counts, UNRESOLVED)
    changed = f"At least {counts['changed']:,} of {sum(counts.values()):,} questions changed"
    return f"{changed}, and {unresolved:,} {'is' if unresolved == 1 else 'are'} unresolved."


def _sum_counts(counts: Mapping[Status, int], statuses: tuple[Status, ...]) -> int:
    return sum(counts[status] for status in statuses)
