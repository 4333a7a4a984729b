"""Events made by hand."""

from datetime import UTC, datetime, timedelta

import msgspec

from classifier.results import ActivityTag, CompanyTag, SectorTag
from stream.records.event import Event, FeedRef
from stream.topics import Message

NOW = datetime.now(UTC).replace(microsecond=0)


def company(name, salience=0.9, descriptors=(), mentions=None):
    id = name.lower().replace(" ", "-")
    return CompanyTag(id, name, True, tuple(mentions or [name]), tuple(descriptors), salience, (), {})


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
        activities=tuple(ActivityTag(activity, 0.9, ()) for activity in activities),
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
