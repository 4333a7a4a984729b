"""Which function answers which address, and what a failure looks like."""

import asyncio
import sqlite3
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from multidict import MultiDict
from prometheus_client import CollectorRegistry, Histogram

from classifier.errors import InputError, SectorwireError
from stream.archive.corrections import ConflictError
from stream.watches.store import UnknownWatchError
from stream.web import access, controls
from stream.web.api import openapi
from stream.web.api.call import Call
from stream.web.api.calls import CALLS
from stream.web.console import Console
from stream.web.pages import companies, correcting, document, news, sectors, status, watches
from stream.web.rendering import FOLDER, render, templates
from stream.web.visit import Visit, page_frame

_T = TypeVar("_T")
Page = Callable[[Visit], web.Response]

#: Room for a portfolio of 10,000 wide rows.
_MOST_BYTES = 16 * 2**20
_CODES = {ConflictError: 409, UnknownWatchError: 404}
_PAGES: list[tuple[str, str, Page]] = [
    ("GET", "/", news.table),
    ("GET", "/filter", controls.apply),
    ("GET", "/articles.atom", news.atom),
    ("GET", "/stories", news.stories),
    ("GET", "/stories/{id}", news.one_story),
    ("GET", "/articles/{id}", document.article),
    ("POST", "/articles/{id}", correcting.save),
    ("GET", "/review", document.review),
    ("GET", "/labelled", document.labelled),
    ("GET", "/companies", companies.directory),
    ("GET", "/companies/{id}", companies.company),
    ("GET", "/sectors", sectors.overview),
    ("GET", "/sectors/{id}", sectors.sector),
    ("GET", "/watches", watches.listing),
    ("GET", "/watches/{id}", watches.watch),
    ("POST", "/watches/{id}", watches.act),
    ("GET", "/new-watch", watches.new),
    ("POST", "/new-watch", watches.new),
    ("GET", "/briefing", watches.briefing),
    ("GET", "/status", status.status),
    ("POST", "/status", status.act),
    ("GET", "/api/openapi.json", lambda _: web.json_response(openapi.document())),
]


def build_app(console: Console, token: str, registry: CollectorRegistry) -> web.Application:
    seconds = Histogram("sectorwire_console_seconds", "Time to make a page.", ["page"], registry=registry)

    def route(method: str, path: str, page: Page) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            with seconds.labels(f"{method} {path}").time():
                return await _in_thread(console, request, page)

        return web.route(method, path.replace("{id}", "{id:[^/]+}"), handle)

    async def download(request: web.Request) -> web.StreamResponse:
        return await news.csv(request, partial(_in_thread, console, request))

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(access.HEADERS)
        if token and response.content_type == "text/html":  # Or Back would show it after signing out.
            response.headers["Cache-Control"] = "no-store"

    templates()
    app = web.Application(
        middlewares=[_failures(console), access.access_check(token)], client_max_size=_MOST_BYTES
    )
    app.add_routes(route(*page) for page in _PAGES)
    app.add_routes(route(call.method, call.path, partial(_json, call)) for call in CALLS)
    app.router.add_get("/articles.csv", download, allow_head=False)
    app.router.add_static("/static", FOLDER / "static")
    app.on_response_prepare.append(add_headers)
    return app


def _json(call: Call, visit: Visit) -> web.Response:
    return web.Response(body=call.answer(visit), content_type="application/json")


async def _in_thread(console: Console, request: web.Request, work: Callable[[Visit], _T]) -> _T:
    url = request.url
    if request.headers.get("X-Forwarded-Proto") == "https":
        url = url.with_scheme("https")
    body = await request.read() if request.path.startswith("/api/") else b""
    form, files = await access.read_form(request) if not body else (MultiDict[str](), {})

    def visited() -> _T:
        with console.archive() as archive:
            return work(Visit(console, archive, url, request.match_info.get("id", ""), form, files, body))

    return await asyncio.to_thread(visited)


def _failures(console: Console) -> Middleware:
    @web.middleware
    async def explain(request: web.Request, handler: Handler) -> web.StreamResponse:
        kept = {}
        try:
            return await handler(request)
        except web.HTTPError as error:
            code, cause = error.status, (error.text or "").removeprefix(f"{error.status}: {error.reason}")
            kept = {
                name: value for name in ("WWW-Authenticate", "Allow") if (value := error.headers.get(name))
            }
        except InputError as error:
            code, cause = _CODES.get(type(error), 400), str(error)
        except (SectorwireError, OSError, sqlite3.OperationalError) as error:
            if request.writer.output_size:
                # The server then drops the connection, so that half a download does not pass for a whole one.
                raise
            code, cause = 503, str(error)
        title = HTTPStatus(code).phrase
        if request.path.startswith("/api/"):
            response = web.json_response({"error": cause or title}, status=code)
        else:
            response = render("error.html", code, title=title, cause=cause, **page_frame(console))
        response.headers.update(kept)
        return response

    return explain
