"""The table of articles, its Atom feed, and stories."""

from datetime import UTC, datetime

from aiohttp import web

from classifier.errors import InputError
from stream.archive.filters import KINDS, read_filter
from stream.archive.keys import END
from stream.archive.search import Filter, Results, search
from stream.archive.stories import latest_stories, story
from stream.archive.terms import Facet
from stream.archive.trends import total, totals
from stream.web.console import Visit
from stream.web.rendering import address, country, render, words

PAGE = 50
#: A search that takes longer shows what it has found, and offers to go on.
SEARCH_SECONDS = 0.1
_STORIES, _REPORTS_LISTED, _MOST_REPORTS = 20, 5, 200
_MOST_CHOICES = 250


def filter_pairs(visit: Visit) -> list[tuple[str, str]]:
    return [
        (name, value) for name, value in visit.url.query.items() if value and name not in ("before", "limit")
    ]


def filter_of(visit: Visit, pairs: list[tuple[str, str]]) -> Filter:
    return read_filter(visit.archive, pairs, lambda: visit.console.model)


def page_of(visit: Visit, filter: Filter, limit: int = PAGE) -> Results:
    before = visit.number("before", END, END)
    return search(visit.archive, filter, before=before, limit=limit, seconds=SEARCH_SECONDS)


def table(visit: Visit) -> web.Response:
    if "" in visit.url.query.values():
        return web.Response(status=303, headers={"Location": address("/", visit.url.query.items())})
    # Links pick up parameters such as utm_source on their travels.
    pairs = [pair for pair in filter_pairs(visit) if pair[0] in (*KINDS, "q", "since", "until")]
    try:
        filter, problem = filter_of(visit, pairs), ""
        results = page_of(visit, filter)
    except InputError as error:
        filter, problem, results = Filter(), str(error), Results([], None)
    chosen = [(*facet, _name(visit, facet)) for facet in filter.facets]
    typed = {name: value for name, value in pairs if name not in KINDS}
    choices = {kind: _choices(visit, kind) for kind in ("activity", "country", "feed")}
    taxonomy = visit.console.model.taxonomy
    offered = {(kind, value) for kind in choices for value, _ in choices[kind]}
    offered |= {("sector", id) for id in taxonomy.ids}
    return render(
        "table.html",
        status=400 if problem else 200,
        problem=problem or visit.console.problem,
        results=results,
        typed=typed,
        chosen=chosen,
        pairs=[*typed.items(), *filter.facets],
        paged="before" in visit.url.query,
        count=visit.archive.count(),
        choices=choices,
        selected=dict(facet for facet in filter.facets if facet in offered),
        taxonomy=taxonomy,
    )


def atom(visit: Visit) -> web.Response:
    filter = filter_of(visit, pairs := filter_pairs(visit))
    found = search(visit.archive, filter, limit=PAGE).found
    about = filter.words and [filter.words]
    return render(
        "atom.xml",
        content_type="application/atom+xml",
        found=found,
        pairs=pairs,
        origin=visit.url.origin(),
        title=", ".join([*about, *(_name(visit, facet) for facet in filter.facets)]) or "All news",
        updated=datetime.now(UTC),
    )


def stories(visit: Visit) -> web.Response:
    found = latest_stories(visit.archive, _STORIES + 1, _REPORTS_LISTED, visit.number("before", END, END))
    next = found[_STORIES - 1].latest if len(found) > _STORIES else None
    return render("stories.html", stories=found[:_STORIES], next=next, paged="before" in visit.url.query)


def one_story(visit: Visit) -> web.Response:
    if not (found := story(visit.archive, visit.id, _MOST_REPORTS)):
        raise web.HTTPNotFound(text="The archive has no such story.")
    return render("story.html", story=found)


def _name(visit: Visit, facet: Facet) -> str:
    kind, value = facet
    if kind == "sector" and value in (taxonomy := visit.console.model.taxonomy):
        return taxonomy[value].name
    return _worded(kind, named.name if (named := total(visit.archive, facet)) else value)


def _worded(kind: str, name: str) -> str:
    return country(name) if kind == "country" else words(name) if kind in ("activity", "status") else name


def _choices(visit: Visit, kind: str) -> list[tuple[str, str]]:
    choices = [
        (found.value, _worded(kind, found.name)) for found in totals(visit.archive, kind, _MOST_CHOICES)
    ]
    return sorted(choices, key=lambda choice: choice[1].casefold())
