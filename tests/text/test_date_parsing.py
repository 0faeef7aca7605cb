from datetime import date, datetime, timedelta, timezone

import pytest

from regold.errors import InputError
from regold.text.date_parsing import parse_date


@pytest.mark.parametrize(
    "written",
    [
        *("2018-05-18", " 2018-05-18 ", "2018/05/18", "2018-5-18", "20180518", "2018-05-18 00:00:00"),
        *("18/05/2018", "5/18/2018", "18.05.2018", "18 May 2018", "May 18th, 2018", "18-May-2018", "43238"),
        *("2018-05-17T22:00:00-05:00", date(2018, 5, 18)),
        datetime(2018, 5, 19, 1, tzinfo=timezone(timedelta(hours=9))),
    ],
)
def test_a_date_is_read_in_any_clear_spelling(written):
    assert parse_date(written) == date(2018, 5, 18)


@pytest.mark.parametrize("written", ["01/02/2024", "1-2-2024", "01 02 2024", "01/02/2024 10:30", "Mon 01/02/2024"])
def test_a_date_that_could_be_two_is_refused(written):
    with pytest.raises(InputError, match="could be day/month or month/day"):
        parse_date(written)


@pytest.mark.parametrize("written", ["2018", "May 2018", "2018-05", "2018-02-30", "2018/18/05", "5/18/18", "soon", ""])
def test_what_is_no_whole_date_is_refused(written):
    with pytest.raises(InputError, match="is not a date; write it as YYYY-MM-DD"):
        parse_date(written)
