import pytest
from multidict import CIMultiDict

from stream.feeds.http.headers import freshness, retry_after, validators
from stream.feeds.schedule import DAY, HOUR

NOW = "Mon, 04 May 2026 08:00:00 GMT"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Cache-Control": "public, s-maxage=9, max-age=900", "Age": "100"}, 800),
        ({"Cache-Control": "no-cache, max-age=900"}, 0),
        ({"Expires": "Mon, 04 May 2026 09:00:00 GMT", "Date": NOW}, HOUR),
        ({"Expires": "Mon May  4 09:00:00 2026", "Date": NOW, "Age": "600"}, 3000),
        ({"Expires": "Monday, 04-May-26 09:00:00 GMT", "Date": NOW}, HOUR),
        ({"Expires": "-1"}, 0),
        ({"Expires": "86400"}, 0),
        ({"Cache-Control": "max-age=-1", "Expires": "Mon, 04 May 2026 09:00:00 GMT"}, 0),
        (CIMultiDict([("Cache-Control", "max-age=900"), ("cache-control", "no-cache")]), 0),
        (CIMultiDict([("Cache-Control", "max-age=2592000"), ("Cache-Control", "max-age=60")]), 60),
    ],
)
def test_freshness(headers, seconds):
    assert freshness(headers, 0) == seconds


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("120", 120), ("Mon, 04 May 2026 08:05:00 GMT", 300), ("9" * 400, 2 * DAY), ("soon", 0)],
)
def test_retry_after(value, seconds):
    assert retry_after({"Retry-After": value, "Date": NOW}, 0) == seconds


def test_validators_go_back_unchanged_unless_the_date_is_too_fresh_to_trust():
    earlier = "Mon, 04 May 2026 07:59:59 GMT"
    assert validators({"ETag": 'W/"1"', "Last-Modified": earlier, "Date": NOW}) == ('W/"1"', earlier)
    assert validators({"ETag": "\udce9", "Last-Modified": NOW, "Date": NOW}) == (None, None)
