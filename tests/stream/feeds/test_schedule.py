from hypothesis import given
from hypothesis import strategies as st

from stream.feeds import schedule
from stream.feeds.schedule import DAY, HOUR

chances = st.floats(0, 1)


def wait(**changes):
    usual = {"usual": 300, "fixed": None, "gap": None, "quiet_for": 0, "hint": 0, "chance": 0.5}
    return schedule.after_success(**usual | changes)


def test_the_interval_follows_the_feeds_pace():
    assert [wait(gap=gap) for gap in (5, 60, HOUR, 4 * HOUR, 7 * DAY)] == [60, 120, 300, 600, 1800]
    assert wait(gap=5, quiet_for=DAY) == 1800


@given(st.floats(0, 1e9), st.floats(0, 1e9), st.floats(0, 1e9), chances)
def test_a_hint_is_honoured_up_to_six_hours_unless_the_operator_fixed_the_interval(gap, quiet, hint, chance):
    seconds = wait(gap=gap, quiet_for=quiet, hint=hint, chance=chance)
    assert max(54, min(hint, 6 * HOUR)) <= seconds <= 6.61 * HOUR
    assert wait(fixed=30, gap=gap, hint=hint, chance=chance) == 30


def test_failures_double_the_wait_with_jitter_up_to_six_hours():
    def after(failures, chance=0.5, retry_after=0):
        return schedule.after_failure(interval=300, failures=failures, retry_after=retry_after, chance=chance)

    assert [after(n) for n in (1, 2, 3, 10_000)] == [300, 600, 1200, 6 * HOUR]
    assert after(1, 0) < after(1, 1)
    assert after(1, 0, retry_after=DAY) == DAY


def test_a_page_is_given_up_after_its_last_retry_or_a_long_retry_after():
    tries = [schedule.next_try(schedule.PAGE_RETRIES, attempts, 0, 0) for attempts in range(1, 6)]
    assert tries == [10, 60, 300, 1200, None]
    assert [schedule.next_try(schedule.PAGE_RETRIES, 1, asked, 0) for asked in (90, DAY)] == [90, None]


def test_silence_is_judged_against_the_feeds_own_pace():
    assert not schedule.is_silent(HOUR, 3 * DAY)
    assert schedule.is_silent(HOUR, 5 * DAY)
    assert not schedule.is_silent(7 * DAY, 10 * DAY)
    assert schedule.is_silent(None, 15 * DAY)
