"""The real `serve` command in its own process, and a client for it."""

import json
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import quote, urlencode, urlsplit

from stream.topics import open_topics
from tests.support.command import COMMAND
from tests.support.events import publish
from tests.support.kafka import environment, eventually


class Served:
    def __init__(self, settings, url):
        self.settings, self.url = settings, url.rstrip("/")

    def request(self, path, method="GET", form=None, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if form is not None:
            method, body = "POST", urlencode(form)
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        answer = SimpleNamespace(
            status=response.status, headers=response.headers, text=response.read().decode()
        )
        connection.close()
        return answer

    def json(self, path):
        return json.loads(self.request(path).text)

    def publish(self, *events):
        """Returns when the last is archived and has its story."""
        with open_topics(self.settings) as topics:
            publish(topics, *events)
        eventually(lambda: self.json(f"/api/articles/{quote(events[-1].id, safe='')}").get("story"))


@contextmanager
def serving(settings):
    settings.home.mkdir(parents=True, exist_ok=True)
    log = settings.home / "serve.log"
    with log.open("w") as file:
        server = subprocess.Popen([*COMMAND, "serve", "--port", "0"], stderr=file, env=environment(settings))

    def opened():
        assert server.poll() is None, log.read_text()
        return [line for line in log.read_text().split("\n")[:-1] if "console is open" in line]

    try:
        yield Served(settings, json.loads(eventually(opened)[0])["url"])
    finally:
        server.terminate()
        code = server.wait(120)
    assert code == 0 and "Traceback" not in log.read_text(), log.read_text()
