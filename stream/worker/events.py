"""From an article and its page to its event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from urllib.parse import urlsplit

import msgspec

from classifier import Tagger
from classifier.formats.zones import is_misreading
from classifier.results import ActivityTag
from classifier.tagger import Item, Origin
from stream.extract import Page, detect_language, extract_page, fragment_text
from stream.extract.pdf import UnreadablePdfError
from stream.records.article import Article, TextPolicy, split_pages
from stream.records.event import Event, Status, TextSource

#: About 30,000 words. It keeps an event within a broker's usual limit of 1 MiB.
MAX_TEXT_CHARACTERS = 200_000
MAX_TITLE_CHARACTERS = 1_000
SNIPPET_CHARACTERS = 300
#: A page with less text than this gives way to a feed entry that says more.
_THIN_PAGE = 400
#: So does any page to an entry that is this many times as long: the page is a paywall's teaser.
_FULLER_ENTRY = 1.5
_NO_PAGE = Page("", "")
#: The content type of an article whose page is its text, a paragraph a line.
PLAIN_TEXT = "text/plain; charset=utf-8"


@dataclass(frozen=True, slots=True)
class Content:
    """The text that an article is tagged on."""

    title: str
    text: str
    source: TextSource
    language: str | None
    published: datetime | None = None
    canonical: str | None = None


def make_events(tagger: Tagger, articles: Sequence[tuple[Article, bytes]]) -> list[Event]:
    """One event an article."""
    return tag_contents(tagger, [(article, read_content(article, page)) for article, page in articles])


def read_content(article: Article, html: bytes) -> Content:
    """The page's text, or the feed entry's where the page is missing, a wall, or a small part of that."""
    page = _read_pages(article, html)
    title = article.title or page.title
    source: TextSource = "page"
    text, language = page.text, page.language
    least = len(text) * (1 if len(text) < _THIN_PAGE else _FULLER_ENTRY)
    entry: tuple[tuple[TextSource, str], ...] = ("feed", article.content), ("summary", article.summary)
    for name, markup in entry:
        if len(markup) > least and len(found := fragment_text(markup)) > least:
            source, text, language, least = name, found, None, len(found)
    if not text and (article.feed or not (html or article.content_type == PLAIN_TEXT)):
        source = "feed"
    language = language or detect_language(f"{title}\n{text}")
    return Content(title, text, source, language, page.published, page.canonical)


def _read_pages(article: Article, html: bytes) -> Page:
    if not html:
        return _NO_PAGE
    try:
        first, *further = (
            extract_page(page, url=article.url, content_type=article.content_type)
            for page in split_pages(article, html)
        )
    except UnreadablePdfError:
        if article.feed is None:
            raise
        return _NO_PAGE
    if first.wall:
        return _NO_PAGE
    if not further:
        return first
    # Each page may repeat the standfirst or a note on the author.
    lines = dict.fromkeys(
        line for page in (first, *further) if not page.wall for line in page.text.split("\n")
    )
    return replace(first, text="\n".join(filter(None, lines)))


def tag_contents(tagger: Tagger, contents: Sequence[tuple[Article, Content]]) -> list[Event]:
    own = tagger.model.language
    items = [
        Item(
            content.title[:MAX_TITLE_CHARACTERS],
            content.text[:MAX_TEXT_CHARACTERS],
            content.language or own,
            Origin(article.feed.id if article.feed else "", article.url or "", article.categories),
        )
        for article, content in contents
    ]
    now = datetime.now(UTC)
    events = []
    for (article, content), item, tagging in zip(contents, items, tagger.tag_many(items), strict=True):
        title, shown = item.title, _shown(item.text, article.text_policy)
        status: Status = "no_sector" if item.text.strip() else "no_text"
        if tagging.sectors or item.language != own:
            status = "tagged" if tagging.sectors else "other_language"
        events.append(
            Event(
                schema=1,
                id=article.id,
                revision=0,
                status=status,
                url=article.url,
                publisher=article.publisher or publisher_of(article.url),
                feed=article.feed,
                title=title,
                text=shown,
                text_source=content.source,
                language=content.language or own,
                published=_published(article.published, content.published),
                first_seen=article.first_seen or now,
                tagged=now,
                backfill=article.backfill,
                sectors=tagging.sectors,
                companies=tagging.companies,
                activities=tuple(_quoting(a, title, shown, article.text_policy) for a in tagging.activities),
                countries=tagging.countries,
                fingerprint=tagging.fingerprint,
                model=tagger.version,
                canonical=content.canonical,
                categories=article.categories,
                descriptors=tagging.descriptors,
                uncertainty=tagging.uncertainty,
            )
        )
    return events


def publisher_of(url: str | None) -> str | None:
    return (urlsplit(url or "").hostname or "").removeprefix("www.") or None


def _published(by_feed: datetime | None, by_page: datetime | None) -> datetime | None:
    """The feed's time, unless the page shows that the name of its zone meant another zone."""
    return by_page if by_feed is None or (by_page and is_misreading(by_feed, by_page)) else by_feed


def _quoting(activity: ActivityTag, title: str, shown: str, policy: TextPolicy) -> ActivityTag:
    """Its evidence must not give away text that the feed keeps out of events."""
    quoted = activity.evidence or ""
    if policy == "full" or (policy == "snippet" and (quoted in title or quoted in shown)):
        return activity
    return msgspec.structs.replace(activity, evidence=None)


def _shown(text: str, policy: TextPolicy) -> str:
    if policy == "snippet" and len(text) > SNIPPET_CHARACTERS:
        return text[:SNIPPET_CHARACTERS].rsplit(maxsplit=1)[0] + "…"
    return "" if policy == "none" else text
