from datetime import UTC, datetime, timedelta

import pytest

from classifier.formats.dates import read_date
from classifier.formats.zones import is_misreading, publisher_country

WINTER, SUMMER = datetime(2026, 1, 12, 9, tzinfo=UTC), datetime(2026, 7, 13, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "time",
    [
        *("14:30 IST", "17:00 SGT", "17:00 HKT", "18:00 KST", "22:00 NZDT", "11:00 EET", "11:00 MEST"),
        *("11:00 SAST", "4:00 a.m. ET", "1:00am PT", "09:00 UT", "10:00 GMT+1", "10:00 (CET)", "9:00"),
    ],
)
def test_a_zone_is_read_by_its_name(time):
    assert read_date(f"Mon, 12 Jan 2026 {time}") == WINTER


def test_a_zone_without_a_season_follows_summer_time():
    assert read_date("July 13, 2026 5:00 AM ET") == SUMMER


@pytest.mark.parametrize(
    ("time", "url", "language"),
    [
        ("10:00 IST", "https://news.example.ie/rss", ""),
        ("14:30 IST", "https://example.com/ab.ie", "en_IN"),
        ("17:00 CST", "https://example.com", "zh"),
        ("03:00 CST", "https://example.com", "en-us"),
    ],
)
def test_the_publisher_settles_a_name_with_two_meanings(time, url, language):
    assert read_date(f"13 July 2026 {time}", country=publisher_country(url, language)) == SUMMER


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2024", "no day"),
        ("March 2024", "no day"),
        ("13 July", "year"),
        ("45000", ""),
        ("04/05/2026", "day or month first"),
        ("13 July 2026 10:00 IST", "Indian or Irish"),
        ("13 July 2026 10:00 XYZT", "XYZT"),
        ("2026-07-13 10:00 +9900", ""),
    ],
)
def test_nothing_is_guessed(text, cause):
    with pytest.raises(ValueError, match=cause or None):
        read_date(text)


def test_a_caller_may_settle_the_order_or_accept_a_period():
    assert (
        read_date("12/01/2026 9:00", day_first=True) == read_date("1/12/2026 9:00", day_first=False) == WINTER
    )
    assert read_date("2026-07", partial=True) == datetime(2026, 7, 1, tzinfo=UTC)


def test_a_misread_zone_is_told_from_another_time():
    assert is_misreading(read_date("12 Jan 2026 11:00 IST"), WINTER)
    assert not is_misreading(WINTER - timedelta(hours=1), WINTER)
