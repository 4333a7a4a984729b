"""Gives each entry of a document its article id. Pure: the last poll's window goes in, the next comes out.

An article is its link. GUIDs serve only to recognise an entry whose link has changed, and an entry's
own words only where a link is missing or leads to several entries.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from stream.feeds.addresses import digest, is_home_page, normalise
from stream.feeds.entries import Entry


class Window(Struct, frozen=True, array_like=True):
    """What a feed held at its last poll. It outlasts the record of seen ids, so old entries stay old."""

    #: Each article's id, with the marks by which its entry can be recognised under another link.
    marks: dict[str, list[str]] = {}
    #: Digests of the links that lead to several entries.
    shared: frozenset[str] = frozenset()


class Identified(Struct, frozen=True):
    id: str
    entry: Entry
    #: False where the link leads to a page of many entries, which would be the wrong text for this one.
    has_page: bool


def identify(feed_id: str, entries: Sequence[Entry], last: Window) -> tuple[list[Identified], Window]:
    """The entries that the last window did not hold, and the new window."""
    entries = [entry for entry in entries if entry.link or entry.title or _text(entry)]
    if not entries:
        return [], last
    keys = [normalise(entry.link) if entry.link else "" for entry in entries]
    shared = _shared_links(entries, keys, last.shared)
    anchored = [
        f"{key}#{anchor}" if (anchor := _anchor(e)) else "" for e, key in zip(entries, keys, strict=True)
    ]
    shared |= _shared_links(entries, anchored, last.shared)
    guids = Counter(entry.guid for entry in entries)
    found, marks = [], []
    for entry, key, spot in zip(entries, keys, anchored, strict=True):
        alone = bool(key) and key not in shared
        # An anchor such as `#top`, which several entries have, does not tell them apart.
        own_id = (
            digest(key, _anchor(entry)) if spot and spot not in shared else _own_id(key or feed_id, entry)
        )
        has_page = alone or (entry.link is not None and not _text(entry) and not is_home_page(key))
        found.append(Identified(digest(key) if alone else own_id, entry, has_page))
        # With one entry, nothing shows whether all get the same GUID; a real one has a number in it.
        trusted = guids[entry.guid] == 1 and (len(entries) > 1 or any(map(str.isdigit, entry.guid)))
        marks.append([own_id[:12], *_marks(key, entry, trusted and bool(entry.guid), alone)])

    ids = _recognised([item.id for item in found], marks, last)
    fresh = {id: item for id, item in zip(ids[::-1], found[::-1], strict=True) if id not in last.marks}
    return list(fresh.values()), Window(dict(zip(ids, marks, strict=True)), frozenset(map(digest, shared)))


def _recognised(own_ids: Sequence[str], marks: Sequence[list[str]], last: Window) -> list[str]:
    """Each entry's id in the last window, or else its own."""
    # A mark cannot claim an article that is still here under its own link: that GUID was reused.
    unclaimed = last.marks.keys() - own_ids
    bearers: dict[str, list[str]] = defaultdict(list)
    for id, its_marks in last.marks.items():
        for mark in its_marks if id in unclaimed else ():
            bearers[mark].append(id)
    ids = list(own_ids)
    for strongest in (1, None):
        for place, its_marks in enumerate(marks):
            for mark in its_marks[:strongest]:
                while ids[place] not in last.marks and bearers[mark]:
                    if (id := bearers[mark].pop()) in unclaimed:
                        unclaimed.remove(id)
                        ids[place] = id
    return ids


def _shared_links(entries: Sequence[Entry], keys: Sequence[str], before: frozenset[str]) -> set[str]:
    # Links that differ in tracking parameters are one article's, whatever their titles.
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry, key in zip(entries, keys, strict=True):
        if key and entry.link:
            groups[key, entry.link.partition("#")[0]].append(entry)
    return {
        key
        for (key, _), group in groups.items()
        if (len(group) > 1 and _are_distinct(group))
        or (before and digest(key) in before)
        or is_home_page(key)
    }


def _are_distinct(group: Sequence[Entry]) -> bool:
    """Two entries with one link and one text are an article listed again under a new headline."""
    faces = len({(entry.title, _anchor(entry) if _text(entry) else "") for entry in group})
    texts = {_text(entry) for entry in group}
    return faces > 2 or (faces == 2 and (len(texts) > 1 or texts == {""}))


def _own_id(place: str, entry: Entry) -> str:
    return digest(place, entry.title, entry.published.isoformat() if entry.published else _text(entry))


def _marks(key: str, entry: Entry, guid_trusted: bool, alone: bool) -> list[str]:
    words = digest(entry.title, _text(entry))
    marks = [digest(key, words)]
    if guid_trusted:
        marks.append(digest("guid", entry.guid, words))
        if entry.published or not alone:
            marks.append(digest(entry.guid, str(entry.published)))
    return [mark[:12] for mark in marks]


def _text(entry: Entry) -> str:
    return entry.summary or entry.content


def _anchor(entry: Entry) -> str:
    anchor = (entry.link or "").partition("#")[2]
    return "" if "=" in anchor else anchor
