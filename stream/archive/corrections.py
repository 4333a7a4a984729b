"""Correcting an article's sectors, and taking that back."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from classifier.errors import InputError
from classifier.results import SectorTag
from stream.archive.interface import Archive, ArchiveError, Writer
from stream.archive.publishing import revision_message
from stream.archive.results import Step
from stream.records.event import Event, Status
from stream.records.label import Label, label_message, withdrawal_message
from stream.topics import Topics

if TYPE_CHECKING:
    from classifier.model.file import Model
    from classifier.taxonomy import Taxonomy

#: The stage of a sector that a person chose.
CORRECTION = "correction"
_SETTLED_AT_ONCE = 100


class ConflictError(InputError):
    """The article has changed since the revision that the person saw."""

    def __init__(self, current: Event) -> None:
        super().__init__(f"the article has changed meanwhile, and is now at revision {current.revision}")
        self.current = current


def correct(
    archive: Archive,
    topics: Topics,
    taxonomy: "Taxonomy",
    id: str,
    sectors: Iterable[str],
    revision: int | None = None,
) -> Event:
    """Say what all of an article's sectors are. `revision` is the one that was on screen."""

    def corrected(writer: Writer, event: Event) -> Step:
        chosen = set(sectors)
        if unknown := chosen - set(taxonomy.ids) - {tag.id for tag in event.sectors}:
            raise InputError(f"there is no sector {min(unknown)}")
        writer.push_step(id, _step(event, archive.label(id)))
        event, now = with_sectors(event, chosen, taxonomy), datetime.now(UTC)
        label = Label(
            id=id,
            title=event.title,
            text=event.text,
            sectors=tuple(tag.id for tag in event.sectors),
            batch=f"console-{now:%Y-%m-%d}",
            time=now,
            published=event.published,
        )
        return _step(event, label)

    return _revise(archive, topics, id, revision, corrected)


def undo(archive: Archive, topics: Topics, id: str, revision: int | None = None) -> Event:
    """Put the sectors and the label back as they were before the last `correct` or `revert`."""

    def earlier(writer: Writer, _: Event) -> Step:
        if not (step := archive.last_step(id)):
            raise InputError("the article has no correction to undo")
        writer.pop_step(id)
        return step

    return _revise(archive, topics, id, revision, earlier)


def revert(archive: Archive, topics: Topics, model: "Model", id: str, revision: int | None = None) -> Event:
    """Withdraw the label, and go back to the model's answer."""

    def predicted(writer: Writer, event: Event) -> Step:
        steps = [_step(event, archive.label(id)), *archive.steps(id)]
        if not steps[0].label and not _is_corrected(steps[0]):
            raise InputError("the article has the model's answer already")
        writer.push_step(id, steps[0])
        kept = next((step for step in steps if not _is_corrected(step)), None)
        return replace(kept, label=None) if kept else _predict(model, event)

    return _revise(archive, topics, id, revision, predicted)


def settle(archive: Archive, topics: Topics, taxonomy: Callable[[], "Taxonomy"]) -> int:
    """Make the topics agree with a batch of the corrections, and say how many.

    The archive must have caught up. Other clients' corrections get their revision, as do articles that
    were tagged again after theirs.
    """
    if labels := archive.displaced(_SETTLED_AT_ONCE):
        topics.publish([label_message(topics.names, label) for label in labels])
    if not archive.unsettled(1):
        return 0
    sectors = taxonomy()
    with archive.writing() as writer:
        waiting, revisions = archive.unsettled(_SETTLED_AT_ONCE), []
        for event, is_published in waiting:
            label = archive.label(event.id)
            new = (
                with_sectors(event, label.sectors, sectors) if label and label.source == CORRECTION else event
            )
            if new != event:
                writer.put(new := replace(new, revision=event.revision + 1))
            if new != event or not is_published:
                revisions.append(revision_message(topics, new))
            writer.mark_settled(event.id)
        if revisions:
            topics.publish(revisions)
    return len(waiting)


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


def _revise(
    archive: Archive, topics: Topics, id: str, seen: int | None, decide: Callable[[Writer, Event], Step]
) -> Event:
    """The label and the revision are published together, and last of all: a failure leaves no trace."""
    published = None
    try:
        # Stored directly, since the archive may be a long way behind the topics.
        with archive.writing() as writer:
            if (event := archive.get(id)) is None:
                raise InputError(f"there is no article {id} in the archive")
            if seen not in (None, event.revision):
                raise ConflictError(event)
            step = decide(writer, event)
            revised = replace(event, sectors=step.sectors, status=step.status, uncertainty=step.uncertainty)
            revised = replace(revised, revision=event.revision + 1)
            messages = [label_message(topics.names, step.label)] if step.label else []
            # No import replaces a correction, so that is withdrawn first.
            if not step.label or step.label.source != CORRECTION:
                messages.insert(0, withdrawal_message(topics.names, id))
                writer.put_label(id, None)
            writer.put_label(id, step.label)
            writer.put(revised)
            topics.publish([*messages, revision_message(topics, revised)])
            published = revised
    except ArchiveError:
        # Once it is on the topics it stands, and the archive will read it there.
        if published is None:
            raise
        return published
    return revised


def _step(event: Event, label: Label | None) -> Step:
    return Step(event.sectors, event.status, event.uncertainty, label)


def _is_corrected(step: Step) -> bool:
    by_stage = any(CORRECTION in sector.stages for sector in step.sectors)
    return by_stage or bool(step.label and step.label.source == CORRECTION)


def _predict(model: "Model", event: Event) -> Step:
    """For a correction that came from another client or release, and so left no step."""
    from classifier.tagger import Item, Origin, Tagger

    origin = Origin(event.feed.id if event.feed else "", event.url or "", event.categories)
    (tagging,) = Tagger(model).tag_many([Item(event.title, event.text, event.language, origin)])
    untagged: Status = "no_sector" if event.language == model.language else "other_language"
    return Step(tagging.sectors, "tagged" if tagging.sectors else untagged, tagging.uncertainty, None)
