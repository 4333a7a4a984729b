"""Retention, and removing a publisher on purpose."""

import json
import time
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from classifier.errors import InputError
from stream.archive.filters import read_filter
from stream.archive.keys import key_at, seconds
from stream.archive.store import Archive
from stream.archive.terms import facet_word
from stream.archive.writing import writing
from stream.records.label import withdrawal_message
from stream.topics import Topics

if TYPE_CHECKING:
    from stream.settings import Settings

_BATCH = 500


class Purged(Struct, frozen=True):
    publisher: str
    articles: int
    labels: int


def remembered(archive: Archive, settings: "Settings", name: str) -> timedelta:
    """A period to keep. A command run without the daemons' settings must not remove what they keep."""
    period: timedelta = getattr(settings, name)
    last_given = archive.state(f"{name}_days")
    if name not in settings.model_fields_set:
        return max(period, timedelta(days=last_given))
    if period.days != last_given:
        archive.set_state(f"{name}_days", period.days)
    return period


def expire(archive: Archive, retention: timedelta) -> int:
    """Remove one batch of the unlabelled articles that were first seen longer ago, and say how many."""
    now = datetime.now(UTC)
    before = now - min(retention, now - datetime.fromtimestamp(0, UTC))
    sql = "SELECT key FROM articles WHERE key < ? AND first_seen < ? AND NOT labelled LIMIT ?"
    with writing(archive) as writer:
        rows = archive.db.execute(sql, (key_at(before), seconds(before), _BATCH)).fetchall()
        for (key,) in rows:
            writer.remove(key)
    return len(rows)


def expire_all(archive: Archive, retention: timedelta) -> None:
    while expire(archive, retention):
        pass


def purge(archive: Archive, topics: Topics, name: str, *, dry_run: bool = False) -> Purged:
    """Remove a publisher's articles and withdraw their labels, which carry the text."""
    if not (named := read_filter(archive, [("publisher", name)]).facets):
        raise InputError("name a publisher by its host, such as example.com")
    ((_, publisher),) = named
    word = facet_word(("publisher", publisher))
    own = "FROM words(?) JOIN articles ON key = words.rowid"
    articles, labels = archive.db.execute(f"SELECT count(*), sum(labelled) {own}", (word,)).fetchone()
    if not articles:
        sql = "SELECT value FROM totals WHERE kind = 'publisher' AND instr(value, ?) LIMIT 5"
        near = ", ".join(value for (value,) in archive.db.execute(sql, (publisher,)))
        raise InputError(f"the archive has no articles from {publisher}" + (near and f"; it has {near}"))
    sql = f"SELECT key, id, labelled {own} LIMIT ?"
    while not dry_run and (rows := archive.db.execute(sql, (word, _BATCH)).fetchall()):
        labelled = [id for _, id, has_label in rows if has_label]
        topics.publish([withdrawal_message(topics.names, id) for id in labelled])
        with writing(archive) as writer:
            for id in labelled:
                writer.put_label(id, None)
            for key, _, _ in rows:
                writer.remove(key)
            archive.set_state("purges", json.dumps(archive.purges() | {publisher: time.time()}))
    return Purged(publisher, articles, labels)
