"""Trying a watch's targets with a sample."""

import secrets
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from classifier.errors import InputError
from stream.archive import Archive
from stream.archive.matching import Matcher, Searchable
from stream.background import in_background
from stream.records.event import Event
from stream.records.watch import WatchRecord
from stream.watches.matching import matched_names
from stream.watches.store import Watches
from stream.watches.targets import Target, cause_of, send
from stream.watches.watch import Watch


class SampleResult(Struct, frozen=True):
    target: str
    error: str | None


def send_samples(home: Path, archive: Archive, name: str) -> list[SampleResult]:
    """To all its targets at once: the watch's latest article, or an invented one."""
    with Watches(home) as watches:
        watch, secret, targets = watches.get(name), watches.secret(name), watches.targets(name)
    if not targets:
        raise InputError(f"the watch {watch.name} has no targets")
    id, body = f"test_{secrets.token_hex(12)}", msgspec.json.encode(_sample(archive, watch))

    def attempt(target: Target) -> SampleResult:
        try:
            send(target.url, secret, id, body)
        except Exception as error:
            return SampleResult(target.name, cause_of(error))
        return SampleResult(target.name, None)

    attempts = [in_background(partial(attempt, target)) for target in targets]
    return [attempt.result() for attempt in attempts]


def _sample(archive: Archive, watch: Watch) -> WatchRecord:
    for found in archive.search(watch.filter, limit=1).found:
        if match := Matcher(watch.filter).match(Searchable(found.event, found.relation)):
            event = replace(found.event, title=f"Test: {found.event.title}")
            matched = matched_names(event, match)
            return WatchRecord(watch=watch.name, story=found.story or event.id, matched=matched, event=event)
    now = datetime.now(UTC)
    event = Event(
        schema=1,
        id="0" * 32,
        revision=0,
        status="no_sector",
        url="https://example.com/",
        publisher="example.com",
        feed=None,
        title="Test: this watch reaches you",
        text="Nothing has matched it yet.",
        text_source="page",
        language="en",
        published=now,
        first_seen=now,
        tagged=now,
        backfill=False,
        sectors=(),
        companies=(),
        activities=(),
        countries=(),
        fingerprint="0" * 16,
        model="0" * 12,
    )
    return WatchRecord(watch=watch.name, story=event.id, matched=(), event=event)
