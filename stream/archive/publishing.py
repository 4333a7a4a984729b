"""Publishing labels and revisions."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from stream.archive.intake import catch_up
from stream.archive.interface import Archive
from stream.records.event import Event
from stream.records.label import Label, label_message
from stream.records.message import sector_headers
from stream.topics import Message, Topics

_BATCH = 200
_T = TypeVar("_T")


def publish_labels(archive: Archive, topics: Topics, labels: Iterable[Label]) -> int:
    """Publish all but the imports that a correction outranks, and say how many."""
    catch_up(archive, topics)
    winners = (new for new in labels if not ((held := archive.label(new.id)) and held.outranks(new)))
    published = 0
    for batch in _batches(winners):
        topics.publish([label_message(topics.names, label) for label in batch])
        published += len(batch)
    catch_up(archive, topics)
    return published


def publish_revisions(archive: Archive, topics: Topics, events: Iterable[Event]) -> list[Event]:
    """Publish and store each as its article's next revision. One no longer archived is left out."""
    published = []
    for batch in _batches(events):
        with archive.writing() as writer:
            held = ((event, archive.get(event.id)) for event in batch)
            revisions = [replace(event, revision=old.revision + 1) for event, old in held if old]
            for revision in revisions:
                writer.put(revision)
            topics.publish([revision_message(topics, revision) for revision in revisions])
        published += revisions
    return published


def revision_message(topics: Topics, event: Event) -> Message:
    headers = sector_headers(tag.id for tag in event.sectors)
    return Message(topics.names.revisions, event.id.encode(), msgspec.json.encode(event), headers)


def _batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch
