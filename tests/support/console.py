"""The real `serve` command in its own process, and a client for it."""

import json
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import quote, urlencode, urlsplit

from bs4 import BeautifulSoup

from stream.topics import open_topics
from tests.support.command import COMMAND
from tests.support.events import publish
from tests.support.kafka import environment, eventually


class Served:
    def __init__(self, settings, url, process, probes_port):
        self.settings, self.url = settings, url.rstrip("/")
        self.process, self.probes_port = process, probes_port

    def request(self, path, method="GET", form=None, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if form is not None:
            method, body = "POST", urlencode(form, doseq=True)
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        answer = SimpleNamespace(
            status=response.status, headers=response.headers, text=response.read().decode()
        )
        connection.close()
        return answer

    def json(self, path, method="GET", body=None):
        return json.loads(self.request(path, method, body=body and json.dumps(body)).text)

    def soup(self, path):
        answer = self.request(path)
        assert answer.status == 200, (path, answer.text)
        return BeautifulSoup(answer.text, "html.parser")

    def ids(self, path):
        """Of the articles in a page's table."""
        return [row["data-id"] for row in self.soup(path).select("tr[data-id]")]

    def sectors(self, id):
        return [sector["id"] for sector in self.json(f"/api/articles/{id}")["sectors"]]

    def is_ready(self):
        with closing(HTTPConnection("127.0.0.1", self.probes_port, timeout=120)) as connection:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == 200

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

    def logged(message):
        assert server.poll() is None, log.read_text()
        return [json.loads(line) for line in log.read_text().split("\n")[:-1] if message in line]

    try:
        url = eventually(lambda: logged("console is open"))[0]["url"]
        yield Served(settings, url, server, logged("serving metrics")[0]["port"])
    finally:
        server.terminate()
        code = server.wait(120)
    assert code == 0 and "Traceback" not in log.read_text(), log.read_text()
