"""Finds the secrets in a feed's address and headers, and keeps them out of whatever is shown or published."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote, urlsplit

from stream.feeds.addresses import public_link

MASK = "***"
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|cookie|authoriz|(?:api|access).?key", re.I
)
# Under these names a plain word may be only a topic, as in `?key=markets`, and must stay in articles' text.
_DOUBTFUL_NAME = re.compile(r"(?:^|[_.-])(?:key|auth|pass|pwd?|sig|jwt|private|session(?:.?id)?)$", re.I)
# A shorter value would also match ordinary text.
_SHORTEST_IN_TEXT = 6


def _is_secret_anywhere(name: str, value: str) -> bool:
    if _SECRET_NAME.search(name):
        return True
    if _DOUBTFUL_NAME.search(name):
        return re.search(r"[A-Za-z]\d|\d[A-Za-z]|[^\W_]{14}|\d{8}", value) is not None
    return not name.lower().endswith("id") and _looks_random(value)


def _looks_random(text: str) -> bool:
    """A UUID, or a long run in which letters and digits keep alternating."""
    runs = re.findall(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", text)
    return any(len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) >= 4 for run in runs)


class Secrets:
    def __init__(self, urls: Iterable[str], headers: Mapping[str, str] | None = None) -> None:
        self._pairs: set[str] = set()
        # Only what is named as a secret leaves a link. A merely random value may choose the article.
        self._credentials: set[str] = set()
        self._segments: set[str] = set()
        # A path's random part may be a public channel's id, so it is secret only in the feed's own folder.
        self._folders: list[str] = []
        values = set()
        for parts in map(urlsplit, set(urls)):
            values.add(parts.password or "")
            for pair in filter(None, parts.query.split("&")):
                name, _, value = pair.partition("=")
                if _is_secret_anywhere(name if value else "", value or name):
                    self._pairs.add(pair)
                    values.add(value or name)
                if value and (_SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name)):
                    self._pairs.add(pair)
                    self._credentials |= {pair, value} if len(value) >= _SHORTEST_IN_TEXT else {pair}
                    values.add(pair)
            for segment in filter(_looks_random, parts.path.split("/")):
                self._segments.add(segment)
                self._folders.append(parts.path[: parts.path.index(segment)] + segment)
        for name, value in (headers or {}).items():
            if _is_secret_anywhere(name, value):
                values |= {value, value.rpartition(" ")[2]}
        # A page may repeat a secret with its escapes undone, or inside another address.
        values |= set(map(unquote, values))
        values |= {quote(value, safe="", errors="replace") for value in values}
        self._values = sorted((v for v in values if len(v) >= _SHORTEST_IN_TEXT), key=len, reverse=True)

    def masked(self, url: str) -> str:
        """The feed's address, fit to be shown."""
        if not (self._pairs or self._segments):
            return public_link(url)
        parts = urlsplit(public_link(url))
        query = "&".join(
            re.sub(r"(?<==).+|^[^=]+$", MASK, pair, count=1) if pair in self._pairs else pair
            for pair in parts.query.split("&")
        )
        path = "/".join(MASK if part in self._segments else part for part in parts.path.split("/"))
        return parts._replace(path=path, query=query).geturl()

    def unsigned(self, link: str) -> str:
        """An article's link without the credentials that the publisher copied into it."""
        if not self._credentials:
            return public_link(link)
        parts = urlsplit(public_link(link))
        pairs = parts.query.split("&")
        kept = [pair for pair in pairs if self._credentials.isdisjoint((pair, pair.partition("=")[2]))]
        return parts._replace(query="&".join(kept)).geturl()

    def scrub(self, text: str) -> str:
        for folder in self._folders:
            text = text.replace(folder, f"{folder.rpartition('/')[0]}/{MASK}")
        for value in self._values:
            text = text.replace(value, MASK)
        return text

    def scrub_page(self, page: bytes) -> bytes:
        if not (self._values or self._folders):
            return page
        return self.scrub(page.decode(errors="surrogateescape")).encode(errors="surrogateescape")
