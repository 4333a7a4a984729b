import os
import time

from hypothesis import given
from hypothesis import strategies as st

from stream.home.clock import HomeClock

DAY = 86_400


def clock_on(home, day):
    return HomeClock(home, lambda: day * DAY)


@given(st.lists(st.sampled_from([-4000, -400, -30, 30, 400]), max_size=6))
def test_single_runs_with_a_wrong_clock_are_two_days_out_at_most_and_leave_no_trace(tmp_path_factory, errors):
    home = tmp_path_factory.mktemp("home")
    clock_on(home, 20_000).now()
    for error in errors:
        wrong = clock_on(home, 20_000 + error)
        assert wrong.now() <= 20_002 * DAY
        assert wrong.stamp() >= 19_998 * DAY
        right = clock_on(home, 20_000)
        assert right.now() == right.stamp() == 20_000 * DAY


def test_after_a_long_pause_it_catches_up_and_nothing_new_seems_old_meanwhile(tmp_path):
    clock_on(tmp_path, 0).now()
    for day in range(60, 120):
        clock = clock_on(tmp_path, day)
        assert clock.stamp() == day * DAY
    assert clock.now() == 119 * DAY


def test_a_home_from_before_it_had_a_clock_starts_from_when_it_was_last_written(tmp_path):
    (tmp_path / "log.db").touch()
    os.utime(tmp_path / "log.db", (now := time.time(), now))
    assert HomeClock(tmp_path, lambda: now + 400 * DAY).now() < now + 3 * DAY
