from datetime import UTC, datetime, time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.errors import InputError
from stream.watches.watch import Daily, read_daily


@pytest.mark.parametrize(
    ("at", "zone", "daily"),
    [
        ("7:30", "london", "07:30 Europe/London"),
        ("6 PM", "New York", "18:00 America/New_York"),
        ("12.15am", "utc", "00:15 UTC"),
        ("0730", "Asia/Kolkata", "07:30 Asia/Kolkata"),
    ],
)
def test_a_time_is_read_as_people_type_it(at, zone, daily):
    assert str(read_daily(at, zone)) == daily


@pytest.mark.parametrize(
    ("at", "zone"), [("25:00", "UTC"), ("13pm", "UTC"), ("soon", "UTC"), ("7:75", "UTC"), ("7", "IST")]
)
def test_a_wrong_time_or_zone_is_refused(at, zone):
    with pytest.raises(InputError):
        read_daily(at, zone)


@given(st.times(), st.sampled_from([datetime(2026, 3, 27, tzinfo=UTC), datetime(2026, 10, 23, tzinfo=UTC)]))
def test_a_briefing_is_due_once_a_day_when_the_clocks_change(at, start):
    daily = Daily(time(at.hour, at.minute), "Europe/London")
    due = [daily.next_after(start.timestamp())]
    for _ in range(4):
        assert daily.next_after(due[-1] - 1) == due[-1]
        due.append(daily.next_after(due[-1]))
    assert all((later - earlier) / 3600 in (23, 24, 25) for earlier, later in pairwise(due))
