"""Tagging archived articles again, and publishing what changed as revisions."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from classifier import Tagger
from stream.archive import Archive, catch_up, publish_revisions
from stream.records.article import Article
from stream.records.event import Event
from stream.topics import Topics
from stream.worker.events import SNIPPET_CHARACTERS, Content, tag_contents

_BATCH = 200


class Retagged(Struct, frozen=True):
    """One batch. Each pair is an article's event before and after."""

    articles: int
    changed: list[tuple[Event, Event]]
    #: Left alone, because a person corrected them or the archive does not hold their whole text.
    corrected: int
    abridged: int


def retag(
    archive: Archive, topics: Topics, tagger: Tagger, since: datetime, dry_run: bool
) -> Iterator[Retagged]:
    catch_up(archive, topics)
    events = (event for _, event in archive.articles(since=since))
    while batch := list(islice(events, _BATCH)):
        free = [e for e in batch if not ((label := archive.label(e.id)) and label.source == "correction")]
        tagged = zip(free, _tag_again(tagger, free), strict=True)
        whole = [(old, new) for old, new in tagged if not _is_abridged(old, new)]
        changed = [(old, new) for old, new in whole if _substance(old) != _substance(new)]
        if not dry_run:
            olds = {old.id: old for old, _ in changed}
            changed = [
                (olds[e.id], e) for e in publish_revisions(archive, topics, [new for _, new in changed])
            ]
        yield Retagged(len(batch), changed, len(batch) - len(free), len(free) - len(whole))


def _is_abridged(old: Event, new: Event) -> bool:
    """Its feed lets events carry a snippet or no text, so it was tagged on more than is stored."""
    return len(old.text) <= SNIPPET_CHARACTERS + 1 and old.fingerprint not in ("", new.fingerprint)


def _tag_again(tagger: Tagger, events: list[Event]) -> list[Event]:
    contents = [
        (
            Article(
                id=e.id,
                url=e.url,
                first_seen=e.first_seen,
                feed=e.feed,
                backfill=e.backfill,
                categories=e.categories,
            ),
            Content(e.title, e.text, e.text_source, e.language, e.published, e.canonical),
        )
        for e in events
    ]
    tagged = zip(events, tag_contents(tagger, contents), strict=True)
    return [replace(new, publisher=old.publisher, revision=old.revision) for old, new in tagged]


def _substance(event: Event) -> object:
    """A score that has merely moved is no news to a subscriber."""
    return (
        event.status,
        {sector.id for sector in event.sectors},
        {
            (
                c.id,
                c.known,
                c.parent,
                frozenset(c.tickers),
                frozenset(c.identifiers.items()),
                c.known and c.name,
            )
            for c in event.companies
        },
        {
            (a.type, a.status, a.amount, a.jobs, frozenset(a.companies), frozenset(a.roles.items()))
            for a in event.activities
        },
        set(event.countries),
    )
