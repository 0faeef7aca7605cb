"""The geometry of the report's charts, in percent of the plot area. The templates draw them as HTML and SVG."""

import math
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from regold.evaluation.results import Scores
from regold.metrics import Rate
from regold.reporting.trend import Trend

_MAX_YEAR_TICK_COUNT = 6


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float


class DriftChart(NamedTuple):
    points: list[Point]
    origin: float | None
    """The x of the gold date, at which drift is 0."""
    maximum: float
    year_ticks: list[tuple[float, int]]
    bars: list[tuple[float, float, float]]
    """The x, width and height of each year's usage."""
    max_usage: int


class GapBar(NamedTuple):
    name: str
    tag: Rate
    start: float
    end: float
    low: float
    high: float


def _round_up(value: float) -> float:
    """Round up to 1, 2, 4, 6 or 8 times a power of ten, so that half of it is a round tick too."""
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value - 1e-12)


def _to_fractional_year(day: date) -> float:
    return day.year + (day.timetuple().tm_yday - 1) / 366


def compute_drift_chart(trend: Trend, usage: Mapping[int, int]) -> DriftChart:
    rates = trend.rates if trend.has_enough_rows else []
    years = list(map(_to_fractional_year, trend.dates))
    origin = _to_fractional_year(trend.gold_date) if trend.gold_date and rates else None
    span = [*years, *(year + side for year in usage for side in (0, 1)), origin or years[0]]
    first, last = math.floor(min(span)), math.floor(max(span) + 1)
    maximum = _round_up(max([0.01, *(rate.high or 0 for rate in rates)]))
    max_usage = round(_round_up(max([2, *usage.values()])))

    def scale_x(year: float) -> float:
        return round(100 * (year - first) / (last - first), 2)

    def scale_y(share: float | None) -> float:
        return round(100 - 100 * (share or 0) / maximum, 2)

    step = math.ceil((last - first + 1) / _MAX_YEAR_TICK_COUNT)
    return DriftChart(
        points=[
            Point(scale_x(year), *map(scale_y, (rate.value, rate.low, rate.high)))
            for year, rate in zip(years, rates, strict=False)
        ],
        origin=scale_x(origin) if origin else None,
        maximum=maximum,
        year_ticks=[(scale_x(year), year) for year in range(first, last + 1, step)],
        bars=[(scale_x(y + 0.1), scale_x(first + 0.8), round(100 * n / max_usage, 2)) for y, n in usage.items()],
        max_usage=max_usage,
    )


def compute_gap_bars(models: Mapping[str, Scores]) -> list[GapBar]:
    """Zero is at 50, and the largest gap comes first."""
    tags = sorted(
        ((name, one.tag) for name, one in models.items() if one.tag.n), key=lambda item: -(item[1].value or 0)
    )
    limit = max([0.01, *(abs(end or 0) for _, tag in tags for end in (tag.low, tag.value, tag.high))])

    def scale(value: float | None) -> float:
        return round(50 + 50 * (value or 0) / limit, 2)

    return [
        GapBar(name, tag, min(50, scale(tag.value)), max(50, scale(tag.value)), scale(tag.low), scale(tag.high))
        for name, tag in tags
    ]
