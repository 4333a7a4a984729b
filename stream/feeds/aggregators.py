"""Takes an aggregator's credits out of an entry, where they would be read as companies in the news."""

import re
from urllib.parse import urlsplit

from msgspec.structs import replace

from classifier.sites import site_of
from stream.feeds.addresses import is_opaque_wrapper, origin_of
from stream.feeds.parsing.entries import Document, Entry, plain_title

_SEPARATORS = tuple(f" {mark} " for mark in "-–—|")
# A list of reports, each a link followed by its publisher in small type.
_CREDITED_LINK = re.compile(r"<(a|font)\b[^<>]*>(?:[^<]|<(?!/?(?:a|font)\b))*+</\1>", re.IGNORECASE)


class Credits:
    def __init__(self, document: Document, feed_url: str) -> None:
        self._feed_title, self._site = document.title, _site(feed_url)
        self._several = len({entry.source for entry in document.entries} - {""}) > 1

    def without(self, entry: Entry) -> Entry:
        title = _without_credit(_without_credit(entry.title, entry.source), self._feed_title)
        summary = entry.summary
        if entry.source and (
            plain_title(summary) in (f"{title} {entry.source}", entry.title)
            or not re.search(r"\w", plain_title(re.sub("<[^<>]*>", "", _CREDITED_LINK.sub("", summary))))
        ):
            summary = ""
        return replace(entry, title=title, summary=summary)

    def publisher(self, entry: Entry) -> str | None:
        """Where the link leads only to the aggregator: the source's host, or else its name."""
        link = entry.link or ""
        wrapped = is_opaque_wrapper(link)
        if not entry.source or not (wrapped or _site(link) in ("", self._site)):
            return None
        if _site(entry.source_url) not in ("", _site(link)):
            return (urlsplit(entry.source_url).hostname or "").removeprefix("www.")[:256]
        credited = wrapped or (self._several and self.without(entry).title != entry.title)
        return entry.source[:256] if credited else None


def _without_credit(title: str, name: str) -> str:
    start = len(title) - len(name)
    is_credited = (
        name
        and start > 0
        and title.endswith(_SEPARATORS, 0, start)
        and title[start:].casefold() == name.casefold()
    )
    return title[: start - 3] if is_credited else title


def _site(url: str) -> str:
    return site_of(origin[0]) if (origin := origin_of(url)) else ""
