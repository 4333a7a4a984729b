"""The JSON API, and the CSV download."""

import asyncio
from zlib import crc32

import msgspec
from aiohttp import web

from classifier.errors import InputError
from stream.archive.export import CSV_HEADER, csv_row
from stream.archive.keys import END
from stream.archive.search import Found, search
from stream.web.console import Visit
from stream.web.pages.companies import companies_called
from stream.web.pages.document import found_or_missing
from stream.web.pages.news import PAGE, filter_of, filter_pairs, page_of
from stream.web.rendering import address

_MOST = 500


class _Correction(msgspec.Struct):
    sectors: set[str]


def articles(visit: Visit) -> web.Response:
    pairs, limit = filter_pairs(visit), visit.number("limit", PAGE, _MOST)
    results = page_of(visit, filter_of(visit, pairs), limit)
    next = None if results.next is None else address("/api/articles", pairs, limit=limit, before=results.next)
    return _json({"articles": list(map(_with_story, results.found)), "next": next})


def article(visit: Visit) -> web.Response:
    return _json(_with_story(found_or_missing(visit, visit.id)))


def put_sectors(visit: Visit) -> web.Response:
    found_or_missing(visit, visit.id)
    try:
        sectors = msgspec.json.decode(visit.body, type=_Correction).sectors
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f'send a body like {{"sectors": ["automotive"]}}: {error}') from None
    visit.console.correct(visit.id, lambda _: sectors)
    return article(visit)


def companies(visit: Visit) -> web.Response:
    found = companies_called(visit, visit.url.query.get("q", "").strip(), visit.number("limit", 10, _MOST))
    return _json({"companies": [{"id": c.value, "name": c.name, "articles": c.articles} for c in found]})


def changes(visit: Visit) -> web.Response:
    """A number that changes when the archive does."""
    return _json(
        {"version": crc32(repr(visit.archive.db.execute("SELECT * FROM state").fetchall()).encode())}
    )


async def csv_download(visit: Visit, request: web.Request) -> web.StreamResponse:
    """Every match, a page at a time, so that a slow reader holds no thread and little memory."""
    filter = await asyncio.to_thread(lambda: filter_of(visit, filter_pairs(visit)))

    def rows(before: int) -> tuple[bytes, int | None]:
        results = search(visit.archive, filter, before=before, limit=_MOST)
        return b"".join(csv_row(found.event) for found in results.found), results.next

    response = web.StreamResponse(headers={"Content-Disposition": 'attachment; filename="sectorwire.csv"'})
    response.content_type, response.charset = "text/csv", "utf-8"
    await response.prepare(request)
    cursor: int | None = END
    try:
        await response.write(CSV_HEADER)
        while cursor is not None:
            chunk, cursor = await asyncio.to_thread(rows, cursor)
            await response.write(chunk)
    except ConnectionError:
        pass
    return response


def _with_story(found: Found) -> dict[str, object]:
    return msgspec.structs.asdict(found.event) | {"story": found.story}


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
