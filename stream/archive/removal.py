"""Retention, and removing a publisher on purpose."""

import time
from datetime import timedelta
from itertools import islice

from msgspec import Struct

from classifier.errors import InputError
from stream.archive.filter import Filter
from stream.archive.interface import Archive
from stream.archive.values import host_of
from stream.records.label import withdrawal_message
from stream.topics import Topics

_BATCH = 500
_MOST_PUBLISHERS = 100_000


class Purged(Struct, frozen=True):
    publisher: str
    articles: int
    labels: int


def expire(archive: Archive, retention: timedelta) -> int:
    """Remove one batch of the unlabelled articles that were stored longer ago, and say how many."""
    before = archive.clock.now() - retention.total_seconds()
    with archive.writing() as writer:
        overdue = archive.overdue(before, _BATCH)
        for id in overdue:
            writer.remove(id)
        writer.forget_history(before)
    return len(overdue)


def expire_all(archive: Archive, retention: timedelta) -> None:
    while expire(archive, retention):
        pass


def purge(archive: Archive, topics: Topics, name: str, *, dry_run: bool = False) -> Purged:
    """Remove a publisher's articles for good, and withdraw their labels, which carry the text."""
    if not (publisher := host_of(name.strip())):
        raise InputError("name a publisher by its host, such as example.com")
    if not archive.total("publisher", publisher):
        hosts = (total.value for total in archive.totals("publisher", _MOST_PUBLISHERS))
        near = ", ".join(sorted(host for host in hosts if publisher in host)[:5])
        raise InputError(f"the archive has no articles from {publisher}" + (near and f"; it has {near}"))
    articles = labels = 0
    own = (found.event.id for found in archive.search_all(Filter().narrowed("publisher", publisher)))
    while ids := list(islice(own, _BATCH)):
        labelled = [id for id in ids if archive.label(id)]
        articles, labels = articles + len(ids), labels + len(labelled)
        if dry_run:
            continue
        with archive.writing() as writer:
            for id in labelled:
                writer.put_label(id, None)
            for id in ids:
                writer.remove(id, "purged")
            writer.remember("purges", archive.purges() | {publisher: time.time()})
            topics.publish([withdrawal_message(topics.names, id) for id in labelled])
    return Purged(publisher, articles, labels)
