"""EMR, TAG and Cohen's kappa, each with its 95% interval.

An unresolved row without a grade is None. Its outcome is unknown, so it widens the bounds.
"""

from collections.abc import Sequence
from math import sqrt

from regold.evaluation.outcomes import Grade
from regold.metrics import Z_95, Rate, compute_rate


def compute_emr(resolved: Sequence[Grade], unresolved: Sequence[Grade | None] = ()) -> Rate:
    """The share that is right today, and wrong by the original gold."""
    gained = sum(grade.penalised for grade in resolved)
    bounds = _compute_bounds(gained, gained + _count_possible_gains(unresolved), len(resolved) + len(unresolved))
    return compute_rate(gained, len(resolved)).model_copy(update={"bounds": bounds})


def compute_tag(resolved: Sequence[Grade], unresolved: Sequence[Grade | None] = ()) -> Rate:
    """Accuracy on the refreshed gold minus accuracy on the original.

    Both scorings grade the same answers, so the interval is one for paired proportions (Bonett and Price, 2012).
    """
    n = len(resolved)
    gained = sum(grade.penalised for grade in resolved)
    lost = sum(grade.outcome == "outdated" for grade in resolved)
    may_lose = sum(grade is None or grade.original for grade in unresolved)
    bounds = _compute_bounds(
        gained - lost - may_lose, gained - lost + _count_possible_gains(unresolved), n + len(unresolved)
    )
    if not n:
        return compute_rate(0, 0).model_copy(update={"bounds": bounds})
    up, down = (gained + 1) / (n + 2), (lost + 1) / (n + 2)
    margin = Z_95 * sqrt((up + down - (up - down) ** 2) / (n + 2))
    low, high = max(-1, up - down - margin), min(1, up - down + margin)
    return Rate(value=(gained - lost) / n, n=n, low=low, high=high, bounds=bounds)


def compute_kappa(grades: Sequence[Grade]) -> Rate:
    """One minus the disagreement between the two scorings, over the disagreement that chance would give.

    The interval is Cohen's, with Wilson's limits for the disagreement: his own shrink to a point when there is none.
    """
    n = len(grades)
    before, after = sum(grade.original for grade in grades), sum(grade.refreshed for grade in grades)
    by_chance = (before * (n - after) + after * (n - before)) / max(n, 1) ** 2
    if not by_chance:
        return Rate(value=None, n=n, low=None, high=None)
    differing = compute_rate(sum(grade.original != grade.refreshed for grade in grades), n)
    value, low, high = (
        max(-1, 1 - (share or 0) / by_chance) for share in (differing.value, differing.high, differing.low)
    )
    return Rate(value=value, n=n, low=low, high=high)


def _count_possible_gains(unresolved: Sequence[Grade | None]) -> int:
    """On an unresolved row, any attempt that the original gold rejects could be the current answer."""
    return sum(grade is None or grade.outcome == "wrong" for grade in unresolved)


def _compute_bounds(minimum: int, maximum: int, n: int) -> tuple[float, float] | None:
    return (minimum / n, maximum / n) if n else None
