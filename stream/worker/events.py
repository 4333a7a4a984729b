"""From an article and its page to its event."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import compress
from urllib.parse import urlsplit

from classifier import Tagger
from classifier.fingerprint import foreign_fingerprint
from classifier.results import Tagging
from stream.extract import Page, detect_language, extract_page, fragment_text
from stream.records.article import Article, TextPolicy
from stream.records.event import Event, Status, TextSource

#: About 30,000 words. It keeps an event within a broker's usual limit of 1 MiB.
MAX_TEXT_CHARACTERS = 200_000
MAX_TITLE_CHARACTERS = 1_000
SNIPPET_CHARACTERS = 300
#: A page with less text than this gives way to a feed entry that says more.
_THIN_PAGE = 400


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
    """The page's text, or the feed entry's where the page is missing, thin or a wall."""
    page: Page | None = (
        extract_page(html, url=article.url, content_type=article.content_type) if html else None
    )
    if page is None or page.wall:
        content = Content(article.title, "", "page", None)
    else:
        title = article.title or page.title
        content = Content(title, page.text, "page", page.language, page.published, page.canonical)
    if len(content.text) < _THIN_PAGE:
        entry: tuple[tuple[TextSource, str], ...] = ("feed", article.content), ("summary", article.summary)
        source, text = max(((source, fragment_text(part)) for source, part in entry), key=lambda s: len(s[1]))
        if len(text) > len(content.text) or not content.text:
            language = detect_language(f"{content.title}\n{text}")
            source = source if text else "page" if html else "feed"
            return Content(content.title, text, source, language, content.published, content.canonical)
    return content


def tag_contents(tagger: Tagger, contents: Sequence[tuple[Article, Content]]) -> list[Event]:
    own = tagger.model.language
    texts = [(c.title[:MAX_TITLE_CHARACTERS], c.text[:MAX_TEXT_CHARACTERS]) for _, c in contents]
    now = datetime.now(UTC)
    events = []
    readable = [content.language in (None, own) for _, content in contents]
    taggings = iter(tagger.tag_many(compress(texts, readable)))
    for (article, content), (title, text), is_readable in zip(contents, texts, readable, strict=True):
        status: Status
        if is_readable:
            tagging = next(taggings)
            status = "tagged" if tagging.sectors else "no_sector" if text.strip() else "no_text"
        else:
            status, tagging = "other_language", Tagging(fingerprint=foreign_fingerprint(title, text))
        events.append(
            Event(
                schema=1,
                id=article.id,
                revision=0,
                status=status,
                url=article.url,
                publisher=publisher_of(article.url),
                feed=article.feed,
                title=title,
                text=_shown(text, article.text_policy),
                text_source=content.source,
                language=content.language or own,
                published=article.published or content.published,
                first_seen=article.first_seen or now,
                tagged=now,
                backfill=article.backfill,
                sectors=tagging.sectors,
                companies=tagging.companies,
                activities=tagging.activities,
                countries=tagging.countries,
                fingerprint=tagging.fingerprint,
                model=tagger.version,
                canonical=content.canonical,
                descriptors=tagging.descriptors,
                uncertainty=tagging.uncertainty,
            )
        )
    return events


def publisher_of(url: str | None) -> str | None:
    return (urlsplit(url or "").hostname or "").removeprefix("www.") or None


def _shown(text: str, policy: TextPolicy) -> str:
    if policy == "snippet" and len(text) > SNIPPET_CHARACTERS:
        return text[:SNIPPET_CHARACTERS].rsplit(maxsplit=1)[0] + "…"
    return "" if policy == "none" else text
