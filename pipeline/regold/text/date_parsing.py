"""Parse a date option or spreadsheet cell."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

lazy from dateutil import parser

from regold.errors import InputError

_SPREADSHEET_EPOCH = date(1899, 12, 30)


def get_today() -> date:
    return datetime.now(UTC).date()


def parse_date(value: object) -> date:
    """Raises `InputError` if `value` is incomplete or ambiguous."""
    if isinstance(value, datetime):
        return (value.astimezone(UTC) if value.tzinfo else value).date()
    if isinstance(value, date):
        return value
    text = str(value).strip()
    try:
        return _parse_text(text)
    except ValueError, OverflowError:
        raise InputError(f"{text[:40]!r} is not a date; write it as YYYY-MM-DD") from None


@lru_cache(maxsize=4096)
def _parse_text(text: str) -> date:
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(float(text)))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    if dotted := re.match(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})\b", text):  # Dotted dates are always day-first.
        return date(*map(int, dotted.group(3, 2, 1)))
    if len(text) > 40 or not re.search(r"\d{4}", text):
        raise ValueError(text)

    # The parser fills in missing parts from its default, so two defaults agree only on a complete date.
    one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    if one != other or (text[:4].isdigit() and re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", text)):
        raise ValueError(text)
    if not text[:4].isdigit() and parser.parse(text, dayfirst=True) != one:
        raise InputError(f"{text!r} could be day/month or month/day; write it as YYYY-MM-DD")
    return parse_date(one)
