"""Events made by hand."""

import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from classifier.results import ActivityTag, CompanyTag, SectorTag
from stream.archive import open_archive
from stream.archive.grouping import group_all
from stream.records.event import Event, FeedRef
from stream.topics import Message

NOW = datetime.now(UTC).replace(microsecond=0)


def company(name, salience=0.9, descriptors=(), mentions=None, parent=None):
    id = name.lower().replace(" ", "-")
    return CompanyTag(id, name, True, tuple(mentions or [name]), tuple(descriptors), salience, (), {}, parent)


def activity(type, status="announced", **roles):
    """Each role has one company's id."""
    parties = {role: (id,) for role, id in roles.items()}
    return ActivityTag(type, 0.9, tuple(dict.fromkeys(roles.values())), status, parties)


def event(id, *, sectors=(), companies=(), activities=(), hours_ago=1, **fields):
    time = NOW - timedelta(hours=hours_ago)
    publisher = fields.get("publisher", "example.com")
    usual = {
        "schema": 1,
        "revision": 0,
        "status": "tagged" if sectors else "no_sector",
        "url": f"https://{publisher}/{id}",
        "publisher": publisher,
        "feed": FeedRef("f1", "Example wire"),
        "title": f"Article {id}",
        "text": "",
        "text_source": "page",
        "language": "en",
        "published": time,
        "first_seen": time,
        "tagged": time,
        "backfill": False,
        "countries": (),
        "fingerprint": "",
        "model": "test",
    }
    return Event(
        id=id,
        sectors=tuple(SectorTag(s, 1 + ("." in s), s.title(), 0.8, ("svm",), ("word",)) for s in sectors),
        companies=tuple(company(c) if isinstance(c, str) else c for c in companies),
        activities=tuple(ActivityTag(a, 0.9, ()) if isinstance(a, str) else a for a in activities),
        **usual | fields,
    )


def publish(topics, *events):
    names = topics.names
    topics.publish(
        [
            Message(names.revisions if e.revision else names.tagged, e.id.encode(), msgspec.json.encode(e))
            for e in events
        ]
    )


def stories_of(events):
    """Each one's story and relation, by id, when they arrive in this order."""
    with tempfile.TemporaryDirectory() as home, open_archive(Path(home)) as archive:
        with archive.writing() as writer:
            for one in events:
                writer.put(one)
        group_all(archive)
        return {c.id: (c.found.story, c.found.relation) for c in archive.changes(limit=archive.count())}
