from itertools import count

import pytest

from regold import console


@pytest.mark.parametrize(("seconds_per_item", "expected_counts"), [(4, [3, 6, 7]), (1, [])])
def test_redirected_progress_is_logged_at_intervals(seconds_per_item, expected_counts, monkeypatch, capsys):
    monkeypatch.setattr(console, "monotonic", count(0, seconds_per_item).__next__)
    assert list(console.track_progress(range(7), "Retrieving", 7)) == list(range(7))
    output = capsys.readouterr()
    assert output.out == "" and output.err.splitlines() == [
        f"Retrieving: {done} of 7 after 0:00:{done * seconds_per_item}" for done in expected_counts
    ]
