"""Whether an article is a copy of one already sent, a newer version of it, or another under its link."""

import html
import re
import zlib
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from classifier.english.unfinished import is_stub
from classifier.sites import site_of
from stream.feeds.addresses import article_id, digest, origin_of
from stream.feeds.identity import Face, is_later
from stream.records.article import Article

#: A live blog changes at every poll, and some feeds change an entry that has not.
MOST_REVISIONS = 10
_MOST_VAIN_LOOKS = 3
#: Sizes of a text, in characters. Below the first, a page says nothing; from the second, a text stands alone.
_SOME_TEXT, _WHOLE_TEXT = 100, 400
# Shorter lines are bylines, counters and "updated 5 minutes ago".
_SHORTEST_PARAGRAPH = 40
_MOST_HASHES = 24
_WORD = re.compile(r"\d+|\w{4,}")
_BREAK = re.compile(r"<(?:/p|br|/li|/div)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
# A number, or several words in the last part of the path.
_OWN_ADDRESS = re.compile(r"\d|[-_][^/?_-]*[-_][^/?]*/?\?")


class Gist(Struct, frozen=True, array_like=True):
    """Enough of an article to compare it with a later one, in about 100 bytes."""

    face: Face
    #: A digest of the text, and two bytes for each of its first paragraphs and of the headline's words.
    text: str
    paragraphs: bytes
    headline: bytes
    from_page: bool
    is_stub: bool


class Sent(Struct, frozen=True, array_like=True):
    """What was last published for a link."""

    id: str
    feed: str
    first_seen: datetime | None
    backfill: bool
    gist: Gist
    version: int = 0
    revisions: int = 0
    #: Edits of the entry, in a row, after which the text was the same.
    vain_looks: int = 0


class PageText(Struct, frozen=True):
    text: str
    canonical: str | None
    #: It says that more is to follow, or a further page has failed for now.
    is_unfinished: bool


class Draft(Struct, frozen=True):
    """An article that is ready to be published, unless it already has been."""

    article: Article
    gist: Gist
    #: A digest that its copies on the same site share.
    mark: str
    #: Whether the mark rests on a real text. A headline and summary may recur within one feed.
    is_sure: bool
    #: The id of the address that its page claims, where that can be one article's.
    canonical: str | None

    @property
    def feed(self) -> str:
        return self.article.feed.id if self.article.feed else ""


def draft_of(article: Article, face: Face, page: PageText | None = None) -> Draft:
    """With no page, the feed's own text stands in."""
    entry_text = _plain(max(article.content, article.summary, key=len))
    text = page.text if page else entry_text
    lines = [line for line in text.split("\n") if len(line) >= _SHORTEST_PARAGRAPH]
    body, words = "\n".join(lines) or text, _WORD.findall(article.title.casefold())
    unfinished = page.is_unfinished if page else is_stub(text)
    gist = Gist(
        face, digest(body or article.title)[:12], _hashes(lines), _hashes(words), bool(page), unfinished
    )
    said = _what_it_says(article, words, body, entry_text)
    is_sure = len(body) >= (_SOME_TEXT if page else _WHOLE_TEXT)
    canonical = page.canonical if page else None
    claimed = article_id(canonical) if canonical and _is_one_articles(canonical, article.url) else None
    mark = digest(_publisher(article), *said)[:16] if article.url and body else ""
    return Draft(article, gist, mark, is_sure, claimed)


def is_copy(sent: Sent, draft: Draft, still_listed: Callable[[], bool]) -> bool:
    """Of an article with the same mark. `still_listed` tells whether that one is still in its feed."""
    old, new = sent.gist, draft.gist
    same_feed = draft.feed == sent.feed
    if same_feed and not draft.is_sure:
        return False
    # Papers that share a site print one agency's text under headlines of their own.
    named_alike = old.face.headline == new.face.headline or old.face.guid == new.face.guid != ""
    if not (named_alike or (same_feed and not still_listed())):
        return False
    # A daily programme's page has one text, and only its entry is new.
    apart = is_later(old.face, new.face) or is_later(new.face, old.face)
    return old.face.text == new.face.text != "" if apart else _is_related(old, new)


def is_same_page(sent: Sent, draft: Draft) -> bool:
    """Of an article with the same canonical address, which some sites give to all their pages."""
    old, new = sent.gist, draft.gist
    if not (old.from_page and new.from_page):
        return old.face.headline == new.face.headline and not is_later(old.face, new.face)
    alike = old.text == new.text or _overlap(old.paragraphs, new.paragraphs) >= 0.8
    return alike and _is_related(old, new) and not is_later(old.face, new.face)


def deserves_a_look(sent: Sent, feed: str, face: Face) -> bool:
    """Whether an entry with a known link may stand for a newer version, or for another article."""
    old = sent.gist.face
    may_revise = sent.revisions < MOST_REVISIONS and sent.vain_looks < _MOST_VAIN_LOOKS
    if feed != sent.feed:
        return may_revise and is_later(old, face)
    return is_later(old, face) or face.headline != old.headline or (may_revise and face.differs_from(old))


def is_another(sent: Sent, draft: Draft) -> bool:
    """Whether the link has been given to a new article."""
    old, new = sent.gist, draft.gist
    later, retitled = is_later(old.face, new.face), old.face.headline != new.face.headline
    reissued = later or old.face.guid != new.face.guid
    unrelated = retitled and not _is_related(old, new)
    kept = old.text == new.text or _overlap(old.paragraphs, new.paragraphs) > 0.5
    if draft.feed != sent.feed:  # Each feed has its own headline, date and GUID for one article.
        return unrelated and later and old.from_page and new.from_page and not kept
    if old.is_stub:
        return unrelated and reissued
    # With no GUID to say so, only the headline shows that it is meant as the same item.
    replaced = reissued or (unrelated and not new.face.guid)
    if old.from_page != new.from_page:
        return retitled and replaced
    return later and retitled and not new.from_page if kept else replaced


def is_newer(sent: Sent, draft: Draft) -> bool:
    """Whether the page has arrived or the text has changed. A summary never replaces a page."""
    old, new = sent.gist, draft.gist
    if draft.feed != sent.feed or sent.revisions >= MOST_REVISIONS:
        return False
    return new.from_page if old.from_page != new.from_page else old.text != new.text


def unchanged(sent: Sent, draft: Draft) -> Sent:
    """What to remember after a look that found nothing new."""
    gist = replace(sent.gist, face=draft.gist.face) if draft.feed == sent.feed else sent.gist
    return replace(sent, gist=gist, vain_looks=sent.vain_looks + (draft.gist.face != sent.gist.face))


def revised(sent: Sent, draft: Draft, now: float) -> Sent:
    # The version is a time, so that it still rises after the home has been restored from a backup.
    version = max(sent.version + 1, int(now))
    return replace(sent, gist=draft.gist, version=version, revisions=sent.revisions + 1, vain_looks=0)


def _what_it_says(article: Article, words: list[str], body: str, entry_text: str) -> list[str]:
    """A whole text that bears out its headline is the article, however the headline is edited."""
    if len(body) >= _WHOLE_TEXT:
        lower = body.casefold()
        absent = [word for word in words if word.removesuffix("s") not in lower]
        if words and len(absent) <= len(words) / 4:
            return [body, *filter(str.isdigit, absent)]
        entry_text = ""
    # With no date and no text but the feed's, the path has to agree too.
    path = urlsplit(article.url or "").path if body == entry_text else ""
    return [body, entry_text, article.title, str(article.published or path)]


def _is_one_articles(canonical: str, url: str | None) -> bool:
    """`/read.php` is not, if it is claimed by `/read.php?id=7`. `/news/a` is, if claimed by `/amp/news/a`."""
    claimed, own = urlsplit(canonical), urlsplit(url or "")
    if _OWN_ADDRESS.search(f"{claimed.path}?{claimed.query}"):
        return True
    return claimed.path.strip("/") in own.path and own.query in (claimed.query, "amp", "amp=1")


def _publisher(article: Article) -> str:
    host, port = origin_of(article.url or "") or ("", 0)
    return site_of(article.publisher or host) + ("" if port in (80, 443) else f":{port}")


def _plain(markup: str) -> str:
    """Rougher than a worker's reading, and ten times as fast."""
    text = _TAG.sub("", _BREAK.sub("\n", markup)) if "<" in markup else markup
    return html.unescape(text).strip()


def _is_related(old: Gist, new: Gist) -> bool:
    return old.face.headline == new.face.headline or _overlap(old.headline, new.headline) >= 1 / 3


def _hashes(parts: Iterable[str]) -> bytes:
    firsts = islice(parts, _MOST_HASHES)
    return b"".join((zlib.crc32(part.encode(errors="replace")) & 0xFFFF).to_bytes(2) for part in firsts)


def _overlap(one: bytes, other: bytes) -> float:
    """The share of the smaller set that is in both."""
    a, b = (set(memoryview(hashes).cast("H")) for hashes in (one, other))
    return len(a & b) / min(len(a), len(b)) if a and b else 0.0
