"""The table of articles, its CSV and Atom forms, and stories."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, cast, get_args

from aiohttp import web

from classifier.errors import InputError
from stream.archive.export import csv_header, csv_rows
from stream.archive.filter import Filter
from stream.archive.keys import END
from stream.archive.matching import Matcher
from stream.archive.rows import Rows
from stream.feeds.subscriptions import Subscriptions
from stream.web.controls import Controls
from stream.web.lookups import STORIES_LISTED, page_of_stories, whole_story
from stream.web.rendering import address, redirect, render
from stream.web.visit import PAGE, Visit

_COUNT_SECONDS = 0.04
_ROWS_AT_ONCE = 500


def table(visit: Visit) -> web.Response:
    if "" in visit.url.query.values():
        return redirect(address("/", visit.pairs()))
    controls, archived = Controls(visit, visit.pairs()), visit.archive.count()
    filter = controls.filter
    return visit.render(
        "table.html",
        400 if filter is None else 200,
        problem=visit.console.problem,
        controls=controls,
        pairs=controls.pairs,
        paged="before" in visit.url.query,
        archived=archived,
        needs_feed=not archived and not _has_feeds(visit),
        taxonomy=visit.model.taxonomy,
        **found_by(visit, filter),
    )


def found_by(visit: Visit, filter: Filter | None, limit: int = PAGE) -> dict[str, object]:
    """A page of matches, their number, and what marks the words that matched."""
    if filter is None:
        return {"results": None}
    return {
        "results": visit.page_of(filter, limit),
        "count": visit.archive.matches(filter, _COUNT_SECONDS),
        "matcher": Matcher(filter) if filter.words else None,
        "dates_crossed": filter.since and filter.until and filter.since >= filter.until,
    }


def atom(visit: Visit) -> web.Response:
    pairs = visit.pairs("before", "limit")
    return render(
        "atom.xml",
        found=visit.archive.search(visit.filter(pairs), limit=PAGE).found,
        pairs=pairs,
        origin=visit.url.origin(),
        title=", ".join(map(str, Controls(visit, pairs).chips)) or "All news",
        updated=datetime.now(UTC),
    )


async def csv(
    request: web.Request, run: Callable[[Callable[[Visit], Any]], Awaitable[Any]]
) -> web.StreamResponse:
    """Every match, a page at a time, so that a slow reader holds no thread and little memory."""
    rows = cast(Rows, request.query.get("rows") or "article")
    if rows not in get_args(Rows):
        raise InputError(f"rows is one of {', '.join(get_args(Rows))}")
    filter = await run(lambda visit: visit.filter(visit.pairs("before", "limit", "rows")))
    matcher = Matcher(filter)
    before: int | None = END

    def next_rows(visit: Visit) -> bytes:
        nonlocal before
        results = visit.archive.search(filter, before=before or END, limit=_ROWS_AT_ONCE)
        before = results.next
        return b"".join(csv_rows(found, rows, matcher) for found in results.found)

    response = web.StreamResponse(headers={"Content-Disposition": 'attachment; filename="sectorwire.csv"'})
    response.content_type, response.charset = "text/csv", "utf-8"
    await response.prepare(request)
    with suppress(ConnectionError):
        await response.write(csv_header(rows))
        while before is not None:
            await response.write(await run(next_rows))
    return response


def stories(visit: Visit) -> web.Response:
    found, next = page_of_stories(visit, STORIES_LISTED)
    return visit.render("stories.html", stories=found, next=next, paged="before" in visit.url.query)


def one_story(visit: Visit) -> web.Response:
    return visit.render("story.html", story=whole_story(visit))


def _has_feeds(visit: Visit) -> bool:
    with Subscriptions(visit.settings.home) as subscriptions:
        return bool(subscriptions.count())
