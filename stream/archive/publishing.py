"""Publishing labels and revisions."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec.structs import replace

from classifier.errors import InputError
from classifier.results import SectorTag
from stream.archive.intake import catch_up
from stream.archive.store import Archive
from stream.archive.writing import writing
from stream.records.event import Event
from stream.records.label import Label, label_message
from stream.records.sectors import sector_headers
from stream.topics import Message, Topics

if TYPE_CHECKING:
    from classifier.taxonomy import Taxonomy

#: The stage of a sector that a person chose.
CORRECTION = "correction"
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
        held = ((event, archive.get(event.id)) for event in batch)
        revisions = [replace(event, revision=old.revision + 1) for event, old in held if old]
        topics.publish([_revision_message(topics, revision) for revision in revisions])
        with writing(archive) as writer:
            for revision in revisions:
                writer.put(revision)
        published += revisions
    return published


def correct(archive: Archive, topics: Topics, taxonomy: "Taxonomy", id: str, sectors: Iterable[str]) -> Event:
    """Say what all of an article's sectors are. The label and the revision are published together."""
    if (event := archive.get(id)) is None:
        raise InputError(f"there is no article {id} in the archive")
    chosen = set(sectors)
    for sector in sorted(chosen - set(taxonomy.ids) - {tag.id for tag in event.sectors}):
        raise InputError(f"there is no sector {sector}")
    revision = replace(with_sectors(event, chosen, taxonomy), revision=event.revision + 1)
    now = datetime.now(UTC)
    label = Label(
        id=id,
        title=event.title,
        text=event.text,
        sectors=tuple(tag.id for tag in revision.sectors),
        batch=f"console-{now:%Y-%m-%d}",
        time=now,
        published=event.published,
    )
    topics.publish([label_message(topics.names, label), _revision_message(topics, revision)])
    # Stored directly, since the archive may be a long way behind the topics.
    with writing(archive) as writer:
        writer.put_label(id, label)
        writer.put(revision)
    return revision


def with_sectors(event: Event, sectors: Iterable[str], taxonomy: "Taxonomy") -> Event:
    """The event as a correction leaves it. Sectors that were predicted keep their stages and evidence."""
    tags = {tag.id: tag for tag in event.sectors}
    chosen = set(sectors)
    chosen |= taxonomy.with_parents(id for id in chosen if id in taxonomy)
    for id in chosen - tags.keys():
        if id in taxonomy:
            tags[id] = SectorTag(id, taxonomy[id].level, taxonomy[id].name, 1.0, (), ())
    confirmed = tuple(
        replace(tags[id], score=1.0, stages=tuple(dict.fromkeys([*tags[id].stages, CORRECTION])))
        for id in sorted(chosen & tags.keys())
    )
    return replace(event, sectors=confirmed, status="tagged" if confirmed else "no_sector", uncertainty=0.0)


def settle(archive: Archive, topics: Topics, taxonomy: "Taxonomy") -> int:
    """Make the topics agree with a batch of the corrections, and say how many.

    The archive must have caught up. Other clients' corrections get their revision, as does one that a
    retagging raced with.
    """
    displaced = archive.db.execute("SELECT id FROM labels WHERE displaced LIMIT ?", (_BATCH,)).fetchall()
    if labels := [label for (id,) in displaced if (label := archive.label(id))]:
        topics.publish([label_message(topics.names, label) for label in labels])
    if rows := archive.db.execute("SELECT seq, id FROM labels WHERE unsettled LIMIT 100").fetchall():
        pairs = [
            (event, label) for _, id in rows if (event := archive.get(id)) and (label := archive.label(id))
        ]
        revised = [(event, with_sectors(event, label.sectors, taxonomy)) for event, label in pairs]
        publish_revisions(archive, topics, [new for old, new in revised if new != old])
        with writing(archive):
            archive.db.executemany("UPDATE labels SET unsettled = 0 WHERE seq = ?", [row[:1] for row in rows])
    return len(rows)


def _revision_message(topics: Topics, event: Event) -> Message:
    headers = sector_headers(tag.id for tag in event.sectors)
    return Message(topics.names.revisions, event.id.encode(), msgspec.json.encode(event), headers)


def _batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    rest = iter(items)
    while batch := list(islice(rest, _BATCH)):
        yield batch
