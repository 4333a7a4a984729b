"""A home with watches, and receivers for them on loopback."""

import email
import email.policy
import json
import socket
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from stream.archive import open_archive
from stream.archive.filter import Filter
from stream.home.clock import HomeClock
from stream.topics import open_topics
from stream.watches.managing import Draft, NewWatch, add_watch
from stream.watches.portfolio import Portfolio
from stream.watches.running import run_once
from stream.watches.store import Watches

NO_PORTFOLIO = Portfolio()


class Home:
    def __init__(self, settings):
        self.settings = settings

    def watch(self, name, *targets, companies=(), words="", portfolio=NO_PORTFOLIO, **options):
        wanted = Filter(words=words, about=True)
        draft = Draft(wanted.narrowed("company", *companies) if companies else wanted, portfolio)
        with open_archive(self.settings.home) as archive:
            return add_watch(self.settings, archive, NewWatch(name=name, to=list(targets), **options), draft)

    def arrive(self, *events, story=None, hours_ago=0):
        clock = HomeClock(self.settings.home)
        clock.stamp = lambda: time.time() - 3600 * hours_ago
        with open_archive(self.settings.home, clock) as archive, archive.writing() as writer:
            for event in events:
                writer.put(event)
                relation = "first" if story in (None, event.id) else "same_event"
                writer.put_story(event.id, story or event.id, relation, announced=True)

    def run(self, now=None):
        run_once(self.settings, (lambda: now) if now else time.time)

    def records(self, name):
        with open_topics(self.settings) as topics, topics.reader([topics.names.watch(name)]) as reader:
            return [json.loads(record.value) for record in reader.until_end()]

    def carried(self, name):
        return [record["event"]["id"] for record in self.records(name)]

    def state(self, name):
        with Watches(self.settings.home) as watches:
            return watches.state(name)


class Receiver(ThreadingHTTPServer):
    """`answer` gives the status, or the status and headers, for a request's JSON."""

    def __init__(self, answer=lambda body: 200):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests, self.accepted = answer, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/hook/TopSecretToken"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def articles(self):
        return [body["event"]["id"] for body in self.accepted]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((dict(self.headers), content))
        answer = self.server.answer(body := json.loads(content))
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        if status == 200:
            self.server.accepted.append(body)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": "0"}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def mail_server():
    """The target's address, and the list that the mails are put into."""
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
            mail.recipients = envelope.rcpt_tos
            mails.append(mail)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, ready_timeout=60)
    server.start()
    try:
        yield f"mailto://127.0.0.1:{port}?from=wire@example.com&to=analyst@example.com", mails
    finally:
        server.stop()
