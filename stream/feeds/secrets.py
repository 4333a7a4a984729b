"""Finds the secrets in a feed's address and headers, and keeps them out of whatever is shown or published."""

import base64
import functools
import html
import math
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import pairwise
from urllib.parse import quote, unquote, urlsplit

from classifier.formats.bundled import FOLDER
from stream.feeds.addresses import public_link

MASK = "***"
# These two decide which parameters `unsigned` removes, and so articles' ids. They must never change.
_SECRET_NAME = re.compile(
    r"token|secret|passw|credential|signature|cookie|authoriz|(?:api|access).?key", re.I
)
# Under these names a plain word may be only a topic, as in `?key=markets`, and must stay in articles' text.
_DOUBTFUL_NAME = re.compile(r"(?:^|[_.-])(?:key|auth|pass|pwd?|sig|jwt|private|session(?:.?id)?)$", re.I)
_PUBLIC_HEADERS = {"user-agent", "accept", "accept-language", "referer", "origin"}
_UNLIKE_A_TOPIC = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[^\W_]{14}|\d{8}")
# What follows one of these is what the feed is about, which its articles are bound to repeat.
_SUBJECT = re.compile(
    r"(?:q|query|search|keywords?|term|tags?|categor(?:y|ies)|topics?|section|author|compan(?:y|ies)"
    r"|symbols?|tickers?|isin|quotes?|stocks?)",
    re.IGNORECASE,
)
#: From this length, an opaque part is a token whatever it is called or looks like.
_LONG = 16
#: Anything shorter would be guessed at once, and would also match ordinary text.
_SHORTEST = 6
_LONGEST_NUMBER = 20
_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile(r"(?=.*\d)(?=.*[a-f])[\da-f]{8,}", re.IGNORECASE)
# Addresses are full of these, which no language would spell so.
_JARGON = re.compile(r"rss|xml|html?|json|php|aspx?|https?|www|news|feeds?")
# One case or a capital for each word, as in `airbnb`, `ExxonMobil` and `JPMorgan`.
_NAME = re.compile(r"[a-z]{1,10}|[A-Z]{1,10}|[A-Z]{1,3}[a-z]{2,14}(?:[A-Z][a-z]{2,14})?")
_ODDEST_NAME = -8
_VOWELS = "aeiouy"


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
                if hidden := _hidden_in(name, value, name) if value.strip("=") else _hidden_in("", pair, ""):
                    self._parts.add(pair)
                    values |= hidden if _is_named_secret(name, value) else _unlike_names(hidden) or {pair}
                if value and (_SECRET_NAME.search(name) or _DOUBTFUL_NAME.search(name)):
                    self._parts.add(pair)
                    self._credentials |= {pair, value} if len(value) >= _SHORTEST else {pair}
                    values.add(pair)
            for folder, segment in pairwise(parts.path.split("/")):
                if hidden := _hidden_in("", segment, folder):
                    self._parts.add(segment)
                    values |= _unlike_names(hidden)
        for name, value in (headers or {}).items():
            if name.lower() not in _PUBLIC_HEADERS and (hidden := _hidden_in(name, value, "")):
                values |= {*hidden, value.rpartition(" ")[2], *_login_in(value)}
        # A page may repeat a secret with its escapes undone, inside another address, or in a script.
        values |= set(map(unquote, values))
        values |= {spelling for value in values for spelling in _spellings(value)}
        self._values = sorted((v for v in values if len(v) >= _SHORTEST), key=len, reverse=True)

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


def _hidden_in(name: str, value: str, label: str) -> set[str]:
    """The value if it is a secret, and what of it an article may repeat alone, as in `feed-TOKEN.xml`.

    Its `label` is its parameter's name, or the folder that it is in.
    """
    plain = unquote(value)
    pieces = {*re.findall(r"[\w-]+", plain), *re.findall(r"[^\W_]{12,}", plain)}
    found = set(filter(is_opaque, pieces))
    if _is_named_secret(name, value):
        return found | {value}
    if (_SUBJECT.fullmatch(label) or plain.startswith("@")) and all(len(piece) < _LONG for piece in found):
        return set()
    return found | {value} if found or is_opaque(plain) else found


def _is_named_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name) or (_DOUBTFUL_NAME.search(name) and _UNLIKE_A_TOPIC.search(value)))


def _unlike_names(values: set[str]) -> set[str]:
    """Those that can be taken out of articles. An address is masked at less doubt than a text is cut."""
    return {value for value in values if len(value) >= _LONG or not _may_be_a_name(unquote(value))}


def _login_in(header: str) -> set[str]:
    """A login as a page may repeat it: before a host's name, or alone if it is a token."""
    scheme, _, encoded = header.partition(" ")
    with suppress(ValueError):
        if scheme == "Basic":
            login = base64.b64decode(encoded).decode()
            return {f"{login}@", *_unlike_names(set(filter(is_opaque, login.split(":", 1))))}
    return set()


def _spellings(value: str) -> set[str]:
    escaped = quote(value, safe="", errors="replace")
    spellings = {escaped, re.sub(r"%\w\w", lambda escape: escape[0].lower(), escaped)}
    spellings |= {html.escape(value), value.replace("/", "\\/")}
    return spellings | {value.lower(), value.upper()} if len(value) >= _LONG else spellings


@functools.lru_cache(4096)
def is_opaque(part: str) -> bool:
    """Whether a path segment or a parameter's value is anything but plainly words and numbers."""
    runs = _RUN.findall(unicodedata.normalize("NFKD", part).encode("ascii", "ignore").decode())
    if len(joined := "".join(runs)) < _SHORTEST:
        return False
    if joined.isdigit():
        return max(map(len, runs)) > _LONGEST_NUMBER
    if _HEXADECIMAL.fullmatch(joined):
        return True
    scores = list(map(_wordiness, runs))
    # A short word may be spelt oddly. The longer a part, the more plainly it must be words.
    needed = min(max(map(len, runs)) / 2 - 7, 4)
    return sum(scores) < needed - len(runs) // 2 or min(scores) < -8


def _may_be_a_name(part: str) -> bool:
    """Whether an opaque part is written as names are, and is no more oddly spelt than some of them."""
    runs = _RUN.findall(part)
    return all(map(_NAME.fullmatch, runs)) and sum(map(_wordiness, runs)) > _ODDEST_NAME


def _wordiness(run: str) -> float:
    """The log-odds that a run of letters and digits is words, as against random."""
    pieces = _PIECE.findall(run)
    # `BusinessNews2` changes case or kind now and then, and a token all the time.
    score = -sum(2.5 if len(piece) < 3 else 0.5 for piece in pieces) if len(pieces) > 1 else 0.0
    odds = _letter_odds()
    for piece in pieces:
        words = _JARGON.split(piece.lower()) if piece.isalpha() else [piece]
        score += 2 * (len(words) - 1) + sum(odds.get(pair, 0.0) for word in words for pair in pairwise(word))
    return score


@functools.cache
def _letter_odds() -> dict[tuple[str, str], float]:
    """How much likelier than chance each letter is after another, in the starter's terms."""
    text = (FOLDER / "terms.tsv").read_text("utf-8").lower()
    pairs = Counter(pair for word in set(re.findall("[a-z]+", text)) for pair in pairwise(word))
    odds = {}
    for first in string.ascii_lowercase:
        total = sum(pairs[first, second] for second in string.ascii_lowercase)
        for second in string.ascii_lowercase:
            # Other languages differ from English, but they too alternate vowels and consonants.
            alternates = (first in _VOWELS) != (second in _VOWELS)
            elsewhere = (0.1 if first in _VOWELS else 0.5) if alternates else 0.02
            odds[first, second] = math.log(0.85 * 26 * pairs[first, second] / total + elsewhere)
    return odds
