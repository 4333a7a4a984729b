"""A web site on loopback that serves what a test tells it to, and notes what it was asked."""

import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape


@dataclass
class Reply:
    """`body` may be an iterable of chunks, sent as they come. Status 0 closes the connection unanswered."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Asked:
    path: str
    headers: Message
    at: float


def redirect(to, status=302):
    return Reply(status=status, headers={"Location": to})


def rss(items, title="Test feed", head=""):
    """Each item maps element names (`link`, `title`, `guid`, `pubDate`, `description`) to text."""
    body = "".join(
        "<item>" + "".join(f"<{name}>{escape(text)}</{name}>" for name, text in item.items()) + "</item>"
        for item in items
    )
    return (
        '<?xml version="1.0" encoding="utf-8"?><rss version="2.0">'
        f"<channel><title>{escape(title)}</title>{head}{body}</channel></rss>"
    ).encode()


class Site:
    def __init__(self, port=0):
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.site = self
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    def serve(self, path, reply, status=200, headers=None):
        """`reply` is a body, a `Reply`, or a function from `Asked` to either. Returns the address.

        A path without a query also answers for that path with any query.
        """
        plain = not (callable(reply) or isinstance(reply, Reply))
        self.routes[path] = Reply(reply, status, headers or {}) if plain else reply
        return self.url(path)

    def newsroom(self, pages, per_feed=50):
        """Serve the pages behind feeds, and return the feeds' addresses."""
        items = [
            {"link": self.serve(f"/news/{n}", page), "title": f"Story {n}"} for n, page in enumerate(pages)
        ]
        return [
            self.serve(f"/feed/{start}", rss(items[start : start + per_feed]))
            for start in range(0, len(items), per_feed)
        ]

    def asked(self, path):
        return [
            request for request in self.requests if path in (request.path, request.path.partition("?")[0])
        ]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, *_):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, asked = self.server.site, Asked(self.path, self.headers, time.monotonic())
        site.requests.append(asked)
        reply = site.routes.get(self.path, site.routes.get(self.path.partition("?")[0], Reply(status=404)))
        reply = reply(asked) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if not reply.status:
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        usual = {"Content-Type": "text/html"}
        if isinstance(body, bytes):
            usual["Content-Length"] = str(len(body))
            if body.startswith((b"<?xml", b"<rss", b"<feed")):
                usual["Content-Type"] = "application/xml"
            body = [body]
        self.send_response(reply.status)
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            if site.closing.is_set():
                return
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass
