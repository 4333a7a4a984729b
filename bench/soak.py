"""The memory of `poll`, `tag` and `serve`, with 100 watches, over a long run on articles of real length.

Each is the first half of one Guardian article and the second half of another, with a number of its own.
"""

import argparse
import html
import random
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from bench.guardian import load_articles
from bench.run_once import add_watches
from tests.support.command import sectorwire
from tests.support.faults_process import Running
from tests.support.kafka import environment, own_settings
from tests.support.web import Site, rss

_FEEDS, _ENTRIES, _MOST_AHEAD = 20, 100, 4000


class Publisher(dict):
    """The site's routes. While the archive keeps up, each poll of a feed finds new entries."""

    def __init__(self, site: Site) -> None:
        self.site, self.rows = site, load_articles()
        self.sent = self.archived = 0
        self._latest = b""

    def get(self, path: str, default: object = None) -> object:
        kind, _, number = path[1:].partition("/")
        return {"feed": lambda _: self._feed(), "news": lambda _: self._page(int(number))}.get(kind, default)

    def _feed(self) -> bytes:
        self.site.requests.clear()
        if self.sent > self.archived + _MOST_AHEAD:
            return self._latest
        numbers = range(self.sent, self.sent + _ENTRIES)
        self.sent += _ENTRIES
        self._latest = rss([{"link": self.site.url(f"/news/{n}"), "title": self._title(n)} for n in numbers])
        return self._latest

    def _title(self, number: int) -> str:
        return f"{self.rows[number % len(self.rows)]['title']} ({number})"

    def _page(self, number: int) -> str:
        own = self.rows[number % len(self.rows)]["text"].splitlines()
        other = random.Random(number).choice(self.rows)["text"].splitlines()
        lines = [*own[: len(own) // 2], *other[len(other) // 2 :], f"The report's number is N{number}."]
        body = "".join(f"<p>{html.escape(line)}</p>" for line in lines)
        return (
            f"<html><body><article><h1>{html.escape(self._title(number))}</h1>{body}</article></body></html>"
        )


def mebibytes(daemon: Running) -> float:
    process = psutil.Process(daemon.process.pid)
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--articles", type=int, default=200_000)
    total = parser.parse_args().articles
    with tempfile.TemporaryDirectory() as folder, Site() as site, ExitStack() as exits:
        site.routes = publisher = Publisher(site)
        settings = own_settings(Path(folder) / "home", poll_interval="2s", console_port=0)
        add_watches(settings.home, 100)
        sectorwire(
            "feeds", "add", *(site.url(f"/feed/{n}") for n in range(_FEEDS)), env=environment(settings)
        )
        names = "poll", "tag", "serve"
        daemons = [exits.enter_context(Running(settings, Path(folder) / f"{n}.log", n)) for n in names]
        daemons[-1].wait_until_ready()
        print("articles  seconds " + "".join(f"{name:>8} MiB" for name in names))
        started, mark = time.monotonic(), 0
        while publisher.archived < total:
            time.sleep(1)
            publisher.archived = int(daemons[-1].metric("sectorwire_archive_articles"))
            if publisher.archived >= mark + total // 20:
                mark += total // 20
                sizes = "".join(f"{mebibytes(daemon):12.0f}" for daemon in daemons)
                print(f"{publisher.archived:8,}  {time.monotonic() - started:7.0f} {sizes}", flush=True)


if __name__ == "__main__":
    main()
