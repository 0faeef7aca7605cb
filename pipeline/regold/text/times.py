"""Find the times of day in a text."""

import re
from typing import NamedTuple

_MINUTES_PER_HALF_DAY = 720
_TIME = re.compile(
    r"(?<![\w:.])(?:(?P<hour>[01]?[0-9]|2[0-4])(?:[:.](?P<minute>[0-5][0-9]))? ?(?P<period>[ap])\.?m\b\.?"
    r"|(?P<hour24>[01]?[0-9]|2[0-4]):(?P<minute24>[0-5][0-9])(?::00)?(?![:.]?[0-9])"
    r"|(?:12 )?(?P<word>noon|midday|midnight)\b)",
    re.IGNORECASE | re.ASCII,
)


class TimeMention(NamedTuple):
    minutes: frozenset[int]
    """The possible minutes since midnight: "5:30" has two, and "5:30 pm" one."""
    start: int
    end: int


def find_times(text: str) -> list[TimeMention]:
    found = []
    for match in _TIME.finditer(text):
        if match["word"]:
            minutes = {0 if match["word"].lower() == "midnight" else _MINUTES_PER_HALF_DAY}
        elif match["period"]:
            offset = _MINUTES_PER_HALF_DAY * (match["period"] in "pP")
            minutes = {int(match["hour"]) % 12 * 60 + int(match["minute"] or 0) + offset}
        else:
            minute = int(match["hour24"]) % 24 * 60 + int(match["minute24"])
            is_ambiguous = match["hour24"][0] != "0" and int(match["hour24"]) <= 12
            minutes = {minute, (minute + _MINUTES_PER_HALF_DAY) % 1440} if is_ambiguous else {minute}
        found.append(TimeMention(frozenset(minutes), *match.span()))
    return found
