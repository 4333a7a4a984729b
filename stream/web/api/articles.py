"""Articles, their changes, their stories and their companies."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from classifier.errors import InputError
from classifier.results import Ticker
from stream.archive.changes import changes_matching
from stream.archive.companies import companies_called
from stream.archive.results import Count, Found, Story
from stream.archive.rows import as_object
from stream.records.event import Event
from stream.records.story import Relation
from stream.web.lookups import REPORTS_LISTED, STORIES_LISTED, page_of_stories, whole_story
from stream.web.rendering import address
from stream.web.visit import PAGE, Visit

MOST, MOST_STORIES = 500, 100
_COUNT_SECONDS = 1


class ArchivedEvent(Event, frozen=True, kw_only=True):
    """An event's latest revision, with its story. With `fields`, it has `id` and the fields that you name."""

    story: str | None
    relation: Relation | None


#: An `ArchivedEvent`, or some of its fields.
Fields = Annotated[dict[str, Any], Meta(extra_json_schema={"$ref": "#/components/schemas/ArchivedEvent"})]
Next = Annotated[str | None, Meta(description="The address of the next page, or null at the end.")]


class Articles(Struct):
    articles: list[Fields]
    next: Next


class Change(Struct):
    kind: Literal["arrival", "revision", "removal"]
    id: str
    article: Fields | None
    reason: Annotated[str | None, Meta(description="For a removal: expired, purged or unmatched.")]


class Changes(Struct):
    version: Annotated[int, Meta(description="Changes whenever the archive does.")]
    changes: list[Change]
    cursor: Annotated[int, Meta(description="Give this to the next call.")]
    more: Annotated[bool, Meta(description="More changes are waiting already.")]


class StoryReports(Struct):
    id: str
    size: int
    reports: Annotated[list[Fields], Meta(description="The earliest of its articles, oldest first.")]


class Stories(Struct):
    stories: list[StoryReports]
    next: Next


class Company(Struct):
    id: str
    name: str
    articles: int
    tickers: tuple[Ticker, ...] = ()
    parent: str | None = None


class Companies(Struct):
    companies: list[Company]


def search_articles(visit: Visit) -> Articles:
    """Find news articles, newest first. A page may be short, or empty, before the end."""
    shown, filter = _chosen_fields(visit), visit.filter(visit.pairs("before", "limit", "fields"))
    page = visit.page_of(filter, visit.number("limit", PAGE, MOST))
    return Articles(list(map(shown, page.found)), next_page(visit, page.next))


def count_articles(visit: Visit) -> Count:
    """Count the articles that pass a filter. If `exact` is false, time ran out and there may be more."""
    return visit.archive.matches(visit.filter(visit.pairs()), _COUNT_SECONDS)


def get_article(visit: Visit) -> Fields:
    """One article, with its text, sectors, companies and activities."""
    return _chosen_fields(visit)(visit.article(visit.id))


def list_changes(visit: Visit) -> Changes:
    """Every arrival, revision and removal since a cursor, oldest first."""
    version, limit = visit.archive.version(), visit.number("limit", PAGE, MOST)
    if not visit.text("cursor"):
        return Changes(version, [], visit.archive.last_change(), False)
    shown, filter = _chosen_fields(visit), visit.filter(visit.pairs("cursor", "limit", "fields"))
    changes, cursor, more = changes_matching(visit.archive, filter, visit.number("cursor", 0, least=0), limit)
    listed = [Change(c.kind, c.id, shown(c.found) if c.found else None, c.reason) for c in changes]
    return Changes(version, listed, cursor, more)


def list_stories(visit: Visit) -> Stories:
    """Events that several articles report or, with a filter, every story whose first article passes it."""
    shown, limit = _chosen_fields(visit), visit.number("limit", STORIES_LISTED, MOST_STORIES)
    if pairs := visit.pairs("before", "limit", "fields"):
        page = visit.page_of(visit.filter([*pairs, ("first", "1")]), limit)
        stories = (visit.archive.story(first.story or "", REPORTS_LISTED) for first in page.found)
        found, before = list(filter(None, stories)), page.next
    else:
        found, before = page_of_stories(visit, limit)
    return Stories([_story(story, shown) for story in found], next_page(visit, before))


def get_story(visit: Visit) -> StoryReports:
    """The reports of one event, by the `story` of any of its articles."""
    return _story(whole_story(visit), _chosen_fields(visit))


def find_companies(visit: Visit) -> Companies:
    """Find a company's id by any of its names or tickers, or by the start of a name."""
    knowledge, companies = visit.model.knowledge, []
    for found in companies_called(visit.archive, knowledge, visit.text("q"), visit.number("limit", 10, MOST)):
        companies.append(company := Company(found.value, found.name, found.articles))
        if known := knowledge.by_id.get(found.value):
            company.tickers, company.parent = known.tickers, known.parent
    return Companies(companies)


def next_page(visit: Visit, before: int | None) -> str | None:
    return None if before is None else address(visit.url.path, visit.pairs("before"), before=before)


def _story(story: Story, shown: Callable[[Found], Fields]) -> StoryReports:
    return StoryReports(story.id, story.size, list(map(shown, story.reports)))


def _chosen_fields(visit: Visit) -> Callable[[Found], Fields]:
    names = [
        name for value in visit.url.query.getall("fields", []) for name in value.replace(",", " ").split()
    ]
    known = ArchivedEvent.__struct_fields__
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"there is no field {unknown[0]}; there are {', '.join(known)}")

    def shown(found: Found) -> Fields:
        whole = as_object(found)
        return {name: whole[name] for name in ("id", *names)} if names else whole

    return shown
