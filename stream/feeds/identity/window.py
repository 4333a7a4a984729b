"""Gives each entry of a document its article id. Pure: the last poll's window goes in, the next comes out.

An article is its link. GUIDs serve only to recognise an entry whose link has changed, and an entry's
own words only where a link is missing, has changed, or leads to several entries.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import astuple, replace

from stream.feeds.addresses import digest, is_home_page, normalise
from stream.feeds.parsing.entries import Entry

# News is edited for hours. After this long, a new date under an old link may be a new article's.
_LATER = 12 * 3600
# A shorter summary may be a column's standing description.
_TELLING_SUMMARY = 60


class EntryDigest(Struct, frozen=True, array_like=True):
    """An entry as its feed shows it, in short digests, so that an edit is noticed."""

    headline: str = ""
    text: str = ""
    published: int | None = None
    updated: str = ""
    #: Empty where the GUID is missing, or is only the link again.
    guid: str = ""

    def differs_from(self, other: "EntryDigest") -> bool:
        """Not by the GUID alone, which some feeds change at every poll."""
        return astuple(self)[:-1] != astuple(other)[:-1]


def is_later(old: EntryDigest, new: EntryDigest) -> bool:
    return old.published is not None and new.published is not None and new.published - old.published >= _LATER


class Window(Struct, frozen=True, array_like=True):
    """What a feed held at its last poll. It outlasts the record of seen ids, so old entries stay old."""

    #: Each article's id, with the marks by which its entry can be recognised under another link.
    marks: dict[str, list[str]] = {}
    #: Digests of the links that lead to several entries.
    shared: frozenset[str] = frozenset()
    entries: dict[str, EntryDigest] = {}


#: How an entry differs from the last window's. One that is `reissued` has a new headline and a later date.
Change = Literal["new", "edited", "reissued"]


class Identified(Struct, frozen=True):
    id: str
    entry: Entry
    #: False where the link leads to a page of many entries, which would be the wrong text for this one.
    has_page: bool
    entry_digest: EntryDigest
    change: Change = "new"


def identify(feed_id: str, entries: Sequence[Entry], last: Window) -> tuple[list[Identified], Window]:
    """The entries that are new or edited since the last window, oldest first, and the new window."""
    entries = [entry for entry in entries if entry.link or entry.title or _text(entry)]
    if not entries:
        return [], last
    keys = [normalise(entry.link) if entry.link else "" for entry in entries]
    shared = _shared_links(entries, keys, last.shared)
    # An anchor such as `#top`, which several entries have, does not tell them apart.
    shared |= _shared_links(entries, list(map(_with_anchor, entries, keys)), last.shared)
    found, marks = _own_ids_and_marks(feed_id, entries, keys, shared)
    digests = [item.entry_digest for item in found]
    appearances = _appearances(keys, digests)

    own_ids = [item.id for item in found]
    relinked = _is_relinked(own_ids, appearances, last)
    evidence = [
        its_marks + appearance if relinked or is_timed(shown) else its_marks
        for its_marks, appearance, shown in zip(marks, appearances, digests, strict=True)
    ]
    ids = _recognised(own_ids, evidence, last)

    oldest_first = dict(zip(ids[::-1], found[::-1], strict=True))
    window = Window(
        marks={id: own + more for id, own, more in zip(ids, marks, appearances, strict=True)},
        shared=frozenset(map(digest, shared)),
        entries={id: item.entry_digest for id, item in oldest_first.items()},
    )
    return list(filter(None, (_changed(id, item, last) for id, item in oldest_first.items()))), window


def _own_ids_and_marks(
    feed_id: str, entries: Sequence[Entry], keys: Sequence[str], shared: set[str]
) -> tuple[list[Identified], list[list[str]]]:
    """Each entry under the id that it has if it is new, and its marks, the strongest first."""
    digests = list(map(_digest_of, entries))
    guids, texts = Counter(entry.guid for entry in entries), Counter(shown.text for shown in digests)
    found, all_marks = [], []
    for entry, key, shown in zip(entries, keys, digests, strict=True):
        text, anchored = _text(entry), _with_anchor(entry, key)
        if anchored and anchored not in shared:
            id_by_entry = digest(key, _anchor(entry))
        else:
            id_by_entry = digest(
                key or feed_id, entry.title, entry.published.isoformat() if entry.published else text
            )
        owns_link = bool(key) and key not in shared
        id = digest(key) if owns_link else id_by_entry
        has_page = owns_link or (entry.link is not None and not text and not is_home_page(key))
        found.append(Identified(id, entry, has_page, shown))

        words = digest(entry.title, text)
        marks = [id_by_entry, digest(key, words)]
        # With one entry, nothing shows whether all get the same GUID; a real one has a number in it.
        if entry.guid and guids[entry.guid] == 1 and (len(entries) > 1 or any(map(str.isdigit, entry.guid))):
            marks.append(digest("guid", entry.guid, words))
            if entry.published or not owns_link:
                marks.append(digest(entry.guid, str(entry.published)))
            if texts[shown.text] == 1 and len(text) >= _TELLING_SUMMARY:
                marks.append(digest("text", entry.guid, shown.text))
        if owns_link:
            marks.append(id)
        all_marks.append([mark[:12] for mark in marks])
    return found, all_marks


def _is_relinked(own_ids: Sequence[str], appearances: Sequence[list[str]], last: Window) -> bool:
    """Where all links are new and most entries are not, the site has changed its links."""
    if not last.marks.keys().isdisjoint(own_ids):
        return False
    known = {mark for marks in last.marks.values() for mark in marks}
    return sum(not known.isdisjoint(appearance) for appearance in appearances) > max(1, len(own_ids) / 2)


def _changed(id: str, item: Identified, last: Window) -> Identified | None:
    if id not in last.marks:
        return item
    old, new = last.entries.get(id), item.entry_digest
    if old is None or not new.differs_from(old):
        return None
    reissued = is_later(old, new) and old.headline != new.headline
    return replace(item, id=id, change="reissued" if reissued else "edited")


def _digest_of(entry: Entry) -> EntryDigest:
    published = int(entry.published.timestamp()) if entry.published else None
    guid = "" if "://" in entry.guid and entry.guid.partition("#")[0] in (entry.link or "") else entry.guid
    text = entry.summary + entry.content + entry.episode_notes
    return EntryDigest(_short(entry.title), _short(text), published, _short(entry.updated), _short(guid))


def _short(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}" if text else ""


def is_timed(entry_digest: EntryDigest) -> bool:
    """A bare date is shared by all of a day's notices. In another zone it is a round time."""
    return bool(entry_digest.published and entry_digest.published % (86400 if entry_digest.text else 900))


def _appearances(keys: Sequence[str], digests: Sequence[EntryDigest]) -> list[list[str]]:
    """For each entry that looks like no other, a mark of how it looks. With no time, it includes the path."""
    marks = [
        digest(
            shown.headline, shown.text, str(shown.published), "" if is_timed(shown) else key.partition("?")[0]
        )
        for key, shown in zip(keys, digests, strict=True)
    ]
    counts = Counter(marks)
    return [[mark[:12]] if counts[mark] == 1 else [] for mark in marks]


def _recognised(own_ids: Sequence[str], marks: Sequence[list[str]], last: Window) -> list[str]:
    """Each entry's id in the last window, or else its own."""
    # A mark cannot claim an article that is still here under its own link: that GUID was reused.
    if not (unclaimed := last.marks.keys() - own_ids):
        return list(own_ids)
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
    headings = len({(entry.title, _anchor(entry) if _text(entry) else "") for entry in group})
    texts = {_text(entry) for entry in group}
    return headings > 2 or (headings == 2 and (len(texts) > 1 or texts == {""}))


def _with_anchor(entry: Entry, key: str) -> str:
    return f"{key}#{anchor}" if (anchor := _anchor(entry)) else ""


def _text(entry: Entry) -> str:
    return entry.summary or entry.content


def _anchor(entry: Entry) -> str:
    anchor = (entry.link or "").partition("#")[2]
    return "" if "=" in anchor else anchor
