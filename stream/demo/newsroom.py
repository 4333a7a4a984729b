"""Two invented newspapers, with feeds and cluttered pages, served from a thread."""

import re
import secrets
import threading
import tomllib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

import jinja2
import msgspec

from stream.records.fiction import DEMO_PATH
from stream.topics.interface import Closing

PAPERS = {"ledger": "The Make-Believe Ledger", "courier": "The Imaginary Courier"}
#: These are in the feeds from the start; the rest come one by one.
AT_FIRST = 8
_GAP = timedelta(seconds=6)
_EARLIER_GAP = timedelta(minutes=2)


class DemoArticle(msgspec.Struct, frozen=True):
    paper: str
    title: str
    text: str
    #: The level-I sectors that it was written to be about. Nothing but the tests reads them.
    about: tuple[str, ...]

    @property
    def path(self) -> str:
        return f"{self.paper}/{re.sub('[^a-z0-9]+', '-', self.title.lower()).strip('-')}"

    @property
    def paragraphs(self) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in self.text.strip().split("\n\n")]


def stories() -> list[DemoArticle]:
    table = tomllib.loads((files("stream.demo") / "stories.toml").read_text(encoding="utf-8"))
    return msgspec.convert(table["story"], list[DemoArticle])


class Newsroom(Closing):
    def __init__(self, all_at_once: bool, now: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._now = now
        self._templates = jinja2.Environment(loader=jinja2.PackageLoader("stream.demo", ""), autoescape=True)
        self._templates.filters["rfc822"] = format_datetime
        articles, opened = stories(), now()
        last = len(articles) - 1 if all_at_once else AT_FIRST - 1
        self._times = {
            story: opened + (n - last) * (_GAP if n > last else _EARLIER_GAP)
            for n, story in enumerate(articles)
        }
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))
        # New addresses make new articles, even on a port that an earlier demo had. Anything but a plain
        # number would be taken for a token in the feed's address.
        self._root = f"{DEMO_PATH}{secrets.randbelow(10**5)}/"
        self._base = f"http://127.0.0.1:{self._server.server_port}{self._root}"
        self.feeds = [f"{self._base}{paper}/feed.xml" for paper in PAPERS]
        self.links = [self._base + story.path for story in articles]
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path: str) -> tuple[str, str] | None:
        """The content type and the body."""
        path = path.partition("?")[0].removeprefix(self._root)
        paper, _, name = path.partition("/")
        if paper not in PAPERS:
            return None
        out = [s for s in reversed(self._times) if s.paper == paper and self._times[s] <= self._now()]
        story = next((story for story in out if story.path == path), None)
        if name not in ("", "feed.xml") and not story:
            return None
        template, kind = (
            ("feed.xml", "application/rss+xml") if name == "feed.xml" else ("page.html", "text/html")
        )
        values = {"base": self._base, "paper": paper, "name": PAPERS[paper], "times": self._times}
        return kind, self._templates.get_template(template).render(values, stories=out, story=story)


def _handler(answer: Callable[[str], tuple[str, str] | None]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not (found := answer(self.path)):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{found[0]}; charset=utf-8")
            self.end_headers()
            self.wfile.write(found[1].encode())

        def handle(self) -> None:
            try:
                super().handle()
            except ConnectionError:
                self.close_connection = True

        def log_message(self, *_: object) -> None:
            """The terminal is for the events."""

    return Handler
