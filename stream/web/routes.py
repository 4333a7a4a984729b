"""Which function answers which address, and what a failure looks like."""

import asyncio
import sqlite3
from collections.abc import Callable
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry, Histogram

from classifier.errors import InputError, SectorwireError
from stream.web import access
from stream.web.console import Console, Visit
from stream.web.pages import api, companies, document, news, sectors, status
from stream.web.rendering import FOLDER, render, templates

Page = Callable[[Visit], web.Response]

_ID = "{id:[^/]+}"
_PAGES: list[tuple[str, str, Page]] = [
    ("GET", "/", news.table),
    ("GET", "/articles.atom", news.atom),
    ("GET", "/stories", news.stories),
    ("GET", f"/stories/{_ID}", news.one_story),
    ("GET", f"/articles/{_ID}", document.article),
    ("POST", f"/articles/{_ID}", document.correct),
    ("GET", "/review", document.review),
    ("GET", "/companies", companies.directory),
    ("GET", f"/companies/{_ID}", companies.company),
    ("GET", "/sectors", sectors.overview),
    ("GET", f"/sectors/{_ID}", sectors.sector),
    ("GET", "/status", status.status),
    ("POST", "/feeds", status.add),
    ("POST", f"/feeds/{_ID}/remove", status.remove),
    ("GET", "/api/articles", api.articles),
    ("GET", f"/api/articles/{_ID}", api.article),
    ("PUT", f"/api/articles/{_ID}/sectors", api.put_sectors),
    ("GET", "/api/companies", api.companies),
    ("GET", "/api/changes", api.changes),
]


def build_app(console: Console, token: str, registry: CollectorRegistry) -> web.Application:
    seconds = Histogram("sectorwire_console_seconds", "Time to make a page.", ["page"], registry=registry)

    def in_thread(page: Page) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            with seconds.labels(f"{page.__module__.rpartition('.')[2]}.{page.__name__}").time():
                return await asyncio.to_thread(page, await _visit(console, request))

        return handle

    async def download(request: web.Request) -> web.StreamResponse:
        return await api.csv_download(await _visit(console, request), request)

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(access.HEADERS)

    templates()
    app = web.Application(middlewares=[_failures, access.gate(token)])
    app.add_routes(web.route(method, path, in_thread(page)) for method, path, page in _PAGES)
    app.router.add_get("/articles.csv", download, allow_head=False)
    app.router.add_static("/static", FOLDER / "static")
    app.on_response_prepare.append(add_headers)
    return app


async def _visit(console: Console, request: web.Request) -> Visit:
    form = await access.read_form(request) if request.method == "POST" else {}
    body = await request.read() if request.method == "PUT" else b""
    return Visit(console, request.url, request.match_info.get("id", ""), form, body)


@web.middleware
async def _failures(request: web.Request, handler: Handler) -> web.StreamResponse:
    kept = {}
    try:
        return await handler(request)
    except web.HTTPError as error:
        code, cause = error.status, (error.text or "").removeprefix(f"{error.status}: {error.reason}")
        kept = {name: error.headers[name] for name in ("WWW-Authenticate", "Allow") if name in error.headers}
    except InputError as error:
        code, cause = 400, str(error)
    except (SectorwireError, sqlite3.OperationalError) as error:
        if request.writer.output_size:
            # The server then drops the connection, so that half a download does not pass for a whole one.
            raise
        code, cause = 503, str(error)
    title = HTTPStatus(code).phrase
    if request.path.startswith("/api/"):
        response = web.json_response({"error": cause or title}, status=code)
    else:
        response = render("error.html", status=code, title=title, cause=cause)
    response.headers.update(kept)
    return response
