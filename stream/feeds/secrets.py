"""Finds the secrets in a feed's address and headers, and keeps them out of whatever is shown or published."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote, urlsplit

from stream.feeds.addresses import public_link

MASK = "***"
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|session|cookie|authoriz|apikey|accesskey|feedkey"
    r"|(?:^|[_.-])(?:key|auth|pass|pwd?|sig|code|jwt|hash|private)$",
    re.IGNORECASE,
)
# A shorter value would also match ordinary text.
_SHORTEST_IN_TEXT = 6


def _looks_random(text: str) -> bool:
    """A UUID, or a long run in which letters and digits keep alternating."""
    runs = re.findall(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", text)
    return any(len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", run)) >= 4 for run in runs)


class Secrets:
    def __init__(self, urls: Iterable[str], headers: Mapping[str, str] | None = None) -> None:
        self._pairs: set[str] = set()
        self._segments: set[str] = set()
        # A path's random part may be a public channel's id, so it is secret only in the feed's own folder.
        self._folders: list[str] = []
        values = set()
        for parts in map(urlsplit, set(urls)):
            values.add(parts.password or "")
            for pair in filter(None, parts.query.split("&")):
                name, _, value = pair.partition("=")
                unnamed = not name.lower().endswith("id") and _looks_random(value or name)
                if unnamed or (value and _SECRET_NAME.search(name)):
                    self._pairs.add(pair)
                    values.add(value or name)
            for segment in filter(_looks_random, parts.path.split("/")):
                self._segments.add(segment)
                self._folders.append(parts.path[: parts.path.index(segment)] + segment)
        for name, value in (headers or {}).items():
            if _SECRET_NAME.search(name) or _looks_random(value):
                values |= {value, value.rpartition(" ")[2]}
        values |= set(map(unquote, values))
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
        if not (self._pairs or self._values):
            return public_link(link)
        parts = urlsplit(public_link(link))
        kept = [
            pair
            for pair in parts.query.split("&")
            if pair not in self._pairs and pair.partition("=")[2] not in self._values
        ]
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
        return self.scrub(page.decode("latin-1")).encode("latin-1")
