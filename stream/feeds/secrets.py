"""Finds the secrets in a feed's address and headers, and keeps them out of whatever is shown or published."""

import html
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote, urlsplit

from stream.feeds.addresses import public_link
from stream.feeds.opaque import SHORTEST, is_opaque

MASK = "***"
# These two decide which parameters `unsigned` removes, and so articles' ids. They must never change.
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|cookie|authoriz|(?:api|access).?key", re.I
)
# Under these names a plain word may be only a topic, as in `?key=markets`, and must stay in articles' text.
_DOUBTFUL_NAME = re.compile(r"(?:^|[_.-])(?:key|auth|pass|pwd?|sig|jwt|private|session(?:.?id)?)$", re.I)
_PUBLIC_HEADERS = {"user-agent", "accept", "accept-language", "referer", "origin"}
_UNLIKE_A_TOPIC = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[^\W_]{14}|\d{8}")


def _hidden_in(name: str, value: str) -> set[str]:
    """The value if it is a secret, and what of it an article may repeat alone, as in `feed-TOKEN.xml`."""
    plain = unquote(value)
    pieces = {*re.findall(r"[\w-]+", plain), *re.findall(r"[^\W_]{12,}", plain)}
    found = set(filter(is_opaque, pieces))
    named = _SECRET_NAME.search(name) or (_DOUBTFUL_NAME.search(name) and _UNLIKE_A_TOPIC.search(value))
    return found | {value} if found or named or is_opaque(plain) else found


class Secrets:
    """A part of an address is secret if it is named so, or is not plainly a word or a number."""

    def __init__(self, urls: Iterable[str], headers: Mapping[str, str] | None = None) -> None:
        #: The pairs of the query and the segments of the path that are not shown.
        self._parts: set[str] = set()
        # Only what is named as a secret is left out of an id. Another value may choose the article.
        self._credentials: set[str] = set()
        values = set()
        for parts in map(urlsplit, set(urls)):
            values.add(parts.password or "")
            for pair in filter(None, parts.query.split("&")):
                name, _, value = pair.partition("=")
                # With no name, `=` is a token's padding.
                if hidden := _hidden_in(name, value) if value.strip("=") else _hidden_in("", pair):
                    self._parts.add(pair)
                    values |= hidden
                if value and (_SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name)):
                    self._parts.add(pair)
                    self._credentials |= {pair, value} if len(value) >= SHORTEST else {pair}
                    values.add(pair)
            for segment in parts.path.split("/"):
                if hidden := _hidden_in("", segment):
                    self._parts.add(segment)
                    values |= hidden
        for name, value in (headers or {}).items():
            if name.lower() not in _PUBLIC_HEADERS and (hidden := _hidden_in(name, value)):
                values |= {*hidden, value.rpartition(" ")[2]}
        # A page may repeat a secret with its escapes undone, inside another address, or in a script.
        values |= set(map(unquote, values))
        values |= {
            spelling
            for value in values
            for spelling in (
                quote(value, safe="", errors="replace"),
                html.escape(value),
                value.replace("/", "\\/"),
            )
        }
        self._values = sorted((v for v in values if len(v) >= SHORTEST), key=len, reverse=True)

    def masked(self, url: str) -> str:
        """The feed's address, fit to be shown."""
        if not self._parts:
            return public_link(url)
        parts = urlsplit(public_link(url))
        query = "&".join(
            re.sub(r"(?<==).+|^[^=]+=*$", MASK, pair, count=1) if pair in self._parts else pair
            for pair in parts.query.split("&")
        )
        path = "/".join(MASK if part in self._parts else part for part in parts.path.split("/"))
        return parts._replace(path=path, query=query).geturl()

    def unsigned(self, link: str) -> str:
        """An article's link as its id is made from it: without the credentials that were copied into it."""
        if not self._credentials:
            return public_link(link)
        parts = urlsplit(public_link(link))
        pairs = parts.query.split("&")
        kept = [pair for pair in pairs if self._credentials.isdisjoint((pair, pair.partition("=")[2]))]
        return parts._replace(query="&".join(kept)).geturl()

    def shown(self, link: str) -> str:
        """An article's link as it is published. Without a secret parameter, it may still open."""
        if (link := self.unsigned(link)) == self.scrub(link):
            return link
        parts = urlsplit(link)
        kept = [pair for pair in parts.query.split("&") if pair == self.scrub(pair)]
        return self.scrub(parts._replace(query="&".join(kept)).geturl())

    def scrub(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MASK)
        return text

    def scrub_page(self, page: bytes) -> bytes:
        for value in (value.encode(errors="replace") for value in self._values):
            # A PDF finds its parts by their offsets.
            page = page.replace(value, b"*" * (len(value) if page.startswith(b"%PDF") else len(MASK)))
        return page
