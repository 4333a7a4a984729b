"""An article that is ready to be published, and what is kept of it to compare with later ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from struct import pack, unpack
from urllib.parse import urlsplit
from zlib import crc32

from msgspec import Struct
from turbohtml import unescape

from classifier.english.unfinished import is_counter, is_stub
from classifier.sites import site_of
from stream.feeds.addresses import article_id, digest, origin_of
from stream.feeds.identity.window import EntryDigest, is_timed
from stream.feeds.pages.fetched import ArticlePages
from stream.feeds.pages.runs import MOST_RUNS, SHORTEST_PROSE, prose, text_runs
from stream.records.article import Article

#: From so many characters a text stands alone. A shorter one may be a column's standing description.
WHOLE_TEXT = 400
_WORD = re.compile(r"\d+|\w{4,}")
_BREAK = re.compile(r"<(?:/p|br|/li|/div)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
# A number, or several words in the last part of the path.
_OWN_ADDRESS = re.compile(r"\d|[-_][^/?_-]*[-_][^/?]*/?\?")


class ArticleDigest(Struct, frozen=True, array_like=True):
    """Enough of an article to compare it with a later one, in a few hundred bytes."""

    entry: EntryDigest
    #: Two bytes for each run of the text, and for each word of the headline.
    runs: bytes
    headline: bytes
    from_page: bool
    is_stub: bool
    #: Whether the runs are the article's alone, and not all its page's.
    is_exact: bool


class Draft:
    def __init__(self, article: Article, entry_digest: EntryDigest, page: ArticlePages | None = None) -> None:
        """With no page, the feed's own text stands in."""
        self.article, self.entry_digest, self._page = article, entry_digest, page
        self.feed = article.feed.id if article.feed else ""
        self.from_page = page is not None
        self.headline_words = _WORD.findall(article.title.casefold())
        text = "" if page else _plain(max(article.content, article.summary, key=len))
        #: All the runs of its page or entry.
        self.runs = page.first.runs if page else text_runs(text or article.title)
        self.is_stub = page.is_unfinished if page else is_stub(text)
        self.is_summary = not page and len(text) < WHOLE_TEXT
        self._site = _publisher(article)
        claim = page.canonical if page else None
        #: The id of the address that its page claims, where that can be one article's.
        self.canonical = article_id(claim) if claim and _is_one_articles(claim, article.url) else None
        path = "" if is_timed(entry_digest) else urlsplit(article.url or "").path
        is_known_by_entry = entry_digest.text and (page or self.is_summary)
        #: A digest of all that its entry says. A bare headline has none, and a whole text needs none.
        self.entry_mark = (
            self._mark(entry_digest.headline, entry_digest.text, str(entry_digest.published), path)
            if is_known_by_entry
            else ""
        )

    @cached_property
    def own_runs(self) -> list[str]:
        """Those of the article itself; none if its page is a wall. Finding them in a page is costly."""
        return list(filterfalse(is_counter, self._page.own_runs() if self._page else self.runs))

    @property
    def digest(self) -> ArticleDigest:
        is_exact = self._is_read and bool(self.own_runs)
        runs = packed(self.own_runs if is_exact else self.runs)
        return ArticleDigest(
            self.entry_digest, runs, packed(self.headline_words), self.from_page, self.is_stub, is_exact
        )

    def text_marks(self) -> Iterator[str]:
        """Digests of which a copy on the same site is likely to share one."""
        if self.from_page:
            yield self._mark("headline", self.entry_digest.headline)
            yield self._mark("opening", max(prose(self.runs)[:5], key=len, default=self.article.id))
        # Asked last, since a comparison on another mark may have had the page read.
        if self._is_read and not self.is_summary:
            yield self._mark("text", *self.own_runs)

    @property
    def _is_read(self) -> bool:
        return self._page is None or self._page.first.is_read

    def _mark(self, *parts: str) -> str:
        return digest(self._site, *parts)[:16] if self.article.url else ""


def _is_one_articles(canonical: str, url: str | None) -> bool:
    """`/read.php` is not, if it is claimed by `/read.php?id=7`. `/news/a` is, if claimed by `/amp/news/a`."""
    claimed, own = urlsplit(canonical), urlsplit(url or "")
    if site_of(claimed.hostname or "") != site_of(own.hostname or ""):
        return False
    if _OWN_ADDRESS.search(f"{claimed.path}?{claimed.query}"):
        return True
    path, own_path = claimed.path.strip("/"), own.path.replace("/amp", "").strip("/")
    return path == own_path != "" and own.query in ("", "amp", "amp=1")


def _publisher(article: Article) -> str:
    # Without its path, the address is one that has been parsed before.
    host, port = origin_of("/".join((article.url or "").split("/", 3)[:3])) or ("", 0)
    return site_of(article.publisher or host) + ("" if port in (80, 443) else f":{port}")


def _plain(markup: str) -> str:
    """Rougher than a worker's reading, and ten times as fast."""
    text = _TAG.sub("", _BREAK.sub("\n", markup)) if "<" in markup else markup
    return unescape(text).strip()


def hashes(runs: Sequence[str]) -> list[int]:
    """Odd for prose, and even for the rest. The end of a very long text counts as one run."""
    if len(runs) > MOST_RUNS:
        runs = [*runs[:MOST_RUNS], "".join(runs[MOST_RUNS:])]
    return [crc32(run.encode(errors="replace")) & 0xFFFE | (len(run) >= SHORTEST_PROSE) for run in runs]


def packed(runs: Sequence[str]) -> bytes:
    kept = hashes(runs)
    return pack(f"<{len(kept)}H", *kept)


def unpacked(kept: bytes) -> tuple[int, ...]:
    return unpack(f"<{len(kept) // 2}H", kept)
