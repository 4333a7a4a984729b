"""Finding articles, newest first."""

import time
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from stream.archive.keys import END, PER_DAY, PER_WEEK, key_at
from stream.archive.query import parse_query
from stream.archive.store import Archive
from stream.archive.terms import ALL, Facet, facet_word, week_word
from stream.records.event import Event

#: So many articles are searched in one step, and before any time limit applies.
STRETCH = 100_000


class Filter(Struct, frozen=True, kw_only=True):
    """An article must pass all of it."""

    words: str = ""
    facets: tuple[Facet, ...] = ()
    since: datetime | None = None
    #: Exclusive.
    until: datetime | None = None


class Found(Struct, frozen=True):
    key: int
    event: Event
    story: str | None
    #: Articles in its story, itself included.
    story_size: int


class Results(Struct, frozen=True):
    found: list[Found]
    #: The `before` of the next page, if there may be one.
    next: int | None
    #: Time ran out before the page was full.
    cut_short: bool = False


def search(
    archive: Archive, filter: Filter, *, before: int = END, limit: int = 50, seconds: float | None = None
) -> Results:
    """One page. A search that is still short of it after `seconds` says how far back it got."""
    deadline = None if seconds is None else time.monotonic() + seconds
    low = key_at(filter.since) if filter.since else 0
    high = min(before, key_at(filter.until) if filter.until else END)
    keys: list[int] = []
    wanted, unwanted = parse_query(filter.words)
    wanted += map(facet_word, filter.facets)
    if not wanted and not unwanted:
        sql = "SELECT key FROM articles WHERE key >= ? AND key < ? ORDER BY key DESC LIMIT ?"
        keys = [key for (key,) in archive.db.execute(sql, (low, high, limit + 1))]
    else:
        sql = "SELECT rowid FROM words(?) WHERE rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?"
        for start, end, bound, searched in _stretches(archive, low, high):
            if deadline and searched >= STRETCH and time.monotonic() > deadline:
                return Results(load(archive, keys[:limit]), end, cut_short=True)
            expression = _expression(wanted + bound, unwanted)
            rows = archive.db.execute(sql, (expression, start, end, limit + 1 - len(keys)))
            keys += [key for (key,) in rows]
            if len(keys) > limit:
                break
    return Results(load(archive, keys[:limit]), keys[limit - 1] if len(keys) > limit else None)


def search_all(archive: Archive, filter: Filter, before: int = END) -> Iterator[Found]:
    cursor: int | None = before
    while cursor is not None:
        results = search(archive, filter, before=cursor, limit=500)
        yield from results.found
        cursor = results.next


def load(archive: Archive, keys: list[int]) -> list[Found]:
    sql = """SELECT key, event, story, coalesce(size, 1) FROM articles JOIN events USING (key)
             LEFT JOIN stories ON stories.id = story WHERE key = ?"""
    rows = (row for key in keys for row in archive.db.execute(sql, (key,)).fetchall())
    return [Found(key, archive.unpack(blob), story, size) for key, blob, story, size in rows]


def find(archive: Archive, id: str) -> Found | None:
    return next(iter(load(archive, [archive.scalar("SELECT key FROM articles WHERE id = ?", id)])), None)


def least_certain(archive: Archive, limit: int, after: str | None = None) -> list[Found]:
    """The review queue: unlabelled articles that are no reprints, from the one after this id on."""
    place = archive.db.execute("SELECT uncertainty, key FROM articles WHERE id = ?", (after,)).fetchone()
    uncertainty, key = place or (2, END)
    queue = """SELECT key FROM articles INDEXED BY articles_to_review
               WHERE NOT labelled AND uncertainty > 0 AND relation IS NOT 'reprint' AND {}
               ORDER BY uncertainty DESC, key DESC LIMIT ?"""
    rows = archive.db.execute(
        queue.format("uncertainty = ? AND key < ?"), (uncertainty, key, limit)
    ).fetchall()
    rows += archive.db.execute(queue.format("uncertainty < ?"), (uncertainty, limit - len(rows)))
    return load(archive, [key for (key,) in rows])


def _expression(wanted: list[str], unwanted: list[str]) -> str:
    if not unwanted:
        return " AND ".join(wanted)
    return f"({' AND '.join(wanted) or facet_word(ALL)}) NOT ({' OR '.join(unwanted)})"


def _stretches(archive: Archive, low: int, high: int) -> Iterator[tuple[int, int, list[str], int]]:
    """Ranges of keys, newest first, each with its bounding words and the articles in those before.

    The index stops at a lower key only on finding a match below it. A week's word stops it in time.
    """
    weeks = archive.db.execute(
        "SELECT day / 7, sum(articles) FROM days WHERE kind = ? AND day <= ? GROUP BY 1 ORDER BY 1 DESC",
        (ALL[0], high // PER_DAY),
    ).fetchall()
    total, searched = sum(articles for _, articles in weeks), 0
    for week, articles in weeks:
        if high <= low:
            return
        if total - searched <= STRETCH:
            yield low, high, [], searched
            return
        start = week * PER_WEEK
        yield max(start, low), high, [week_word(start)], searched
        high, searched = start, searched + articles
