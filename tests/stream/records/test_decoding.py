import json
from datetime import UTC, datetime

import msgspec
import pytest

from classifier.errors import InputError
from stream.records.article import decode_article
from stream.records.dead import decode_dead_letter
from stream.records.event import decode_event
from stream.records.label import decode_label
from tests.support.events import event

LETTER = {"schema": 1, "article": None, "cause": "crash", "detail": "", "topic": "t", "original": ""}
LETTER |= {"partition": 0, "offset": 0, "size": 0}


@pytest.fixture(
    params=[
        (lambda value: decode_article(value)[0], "published"),
        (lambda value: decode_article(value)[0], "first_seen"),
        (decode_label, "time"),
        (decode_label, "published"),
        (decode_dead_letter, "failed"),
        *((decode_event, field) for field in ("published", "first_seen", "tagged")),
    ]
)
def read_time(request):
    decode, field = request.param
    fields = msgspec.to_builtins(event("a")) | LETTER | {"sectors": []}
    return lambda text: getattr(decode(json.dumps(fields | {field: text}).encode()), field)


@pytest.mark.parametrize("text", ["2026-05-04T08:00:00Z", "2026-05-04T10:00:00+02:00", "2026-05-04 08:00:00"])
def test_every_time_is_read_in_utc(read_time, text):
    assert read_time(text) == datetime(2026, 5, 4, 8, tzinfo=UTC)
    assert read_time(text).tzinfo is UTC


@pytest.mark.parametrize("text", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:00:00-02:00"])
def test_a_time_beyond_the_calendar_is_named(read_time, text):
    with pytest.raises(InputError, match="out of range"):
        read_time(text)
