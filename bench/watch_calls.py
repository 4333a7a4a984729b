"""Time each watch command, the briefing and every call of the API, in a small home and in a busy one."""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

from bench.big_archive import events
from bench.commands import measure
from bench.console import serving
from classifier.knowledge import Knowledge
from classifier.starter.cache import starter_model
from stream.archive import open_archive
from stream.archive.filter import Filter
from stream.home.clock import HomeClock
from stream.watches.store import Watches
from stream.watches.watch import Watch
from stream.web.api.calls import CALLS
from tests.support.watches import Receiver


class Size(NamedTuple):
    #: In the last week.
    articles: int
    #: Of 40 companies each.
    watches: int
    portfolio_rows: int


class _PastClock(HomeClock):
    """So that each article is stored when it was first seen."""

    time = 0.0

    def stamp(self) -> float:
        return self.time


SIZES = {"small": Size(700, 3, 50), "busy": Size(70_000, 1000, 5000)}
COMMANDS = """watch add mine --companies portfolio.csv --dry-run
watch add mine --companies portfolio.csv --to {hook}
watch add theme --search market
watch list
watch show mine
watch test mine
briefing --watch mine
briefing --watch mine --since 7d
briefing --since 7d
watch remove mine
watch remove theme"""


def fill(folder: Path, size: Size, knowledge: Knowledge) -> None:
    """Every tenth article joins the story of the one before it, and every tenth holding is a new firm."""
    draw, stream = random.Random(0), events(size.articles, span=timedelta(days=7))
    clock = _PastClock(folder / "home")
    with open_archive(folder / "home", clock) as archive, Watches(folder / "home") as watches:
        while batch := list(islice(stream, 10_000)):
            with archive.writing() as writer:
                for number, event in enumerate(batch):
                    clock.time = event.first_seen.timestamp()
                    writer.put(event)
                    joins = number % 10 == 1
                    relation = "same_event" if joins else "first"
                    writer.put_story(event.id, batch[number - joins].id, relation, announced=True)
        busiest = [total.value for total in archive.totals("company", 10_000)]
        for number in range(size.watches):
            wanted = Filter(about=True).narrowed("company", *draw.sample(busiest, 40))
            watches.save(Watch(name=f"w{number}", filter=wanted), (), archive.last_change(), time.time())
    ids = [id for id in busiest if id in knowledge.by_id] + [company.id for company in knowledge.companies]
    held = [knowledge.by_id[id].name for id in islice(dict.fromkeys(ids), size.portfolio_rows)]
    names = (name if number % 10 else f"Quillon {number} Ltd" for number, name in enumerate(held))
    (folder / "portfolio.csv").write_text("Name,Weight\n" + "".join(f'"{name}",1\n' for name in names))


def requests(folder: Path, hook: str) -> list[tuple[str, str, str, object]]:
    """Each with its route, as `CALLS` has it, its query and its body."""
    portfolio = {"portfolio": (folder / "portfolio.csv").read_text().replace("Quillon", "Brindle")}
    return [
        ("POST", "/api/watch-preview", "", portfolio),
        ("POST", "/api/watches", "", {"name": "mine", "to": [hook], **portfolio}),
        ("GET", "/api/watches", "", None),
        ("GET", "/api/watches/{id}", "", None),
        ("POST", "/api/watches/{id}/test", "", None),
        ("GET", "/api/briefing", "watch=mine", None),
        ("GET", "/api/briefing", "watch=mine&since=7d", None),
        ("GET", "/api/briefing", "since=7d", None),
        ("GET", "/briefing", "watch=mine", None),
        ("GET", "/briefing", "", None),
        ("GET", "/briefing", "since=7d", None),
        ("GET", "/watches", "", None),
        ("GET", "/watches/{id}", "", None),
        ("GET", "/", "watch=mine", None),
        ("GET", "/api/articles", "watch=mine&limit=500", None),
        ("GET", "/api/count", "watch=mine", None),
        ("GET", "/api/changes", "watch=mine&cursor=0&limit=500", None),
        ("GET", "/api/stories", "watch=mine&limit=100", None),
        ("GET", "/api/stories/{id}", "", None),
        ("GET", "/api/articles/{id}", "", None),
        ("GET", "/api/companies", "q=b", None),
        ("PUT", "/api/articles/{id}/sectors", "", {"sectors": ["retail"]}),
        ("GET", "/api/labels", "", None),
        ("DELETE", "/api/articles/{id}/sectors", "", None),
        ("POST", "/api/articles/{id}/undo", "", None),
        ("DELETE", "/api/watches/{id}", "", None),
    ]


def timings(folder: Path, hook: str) -> Iterator[tuple[str, str]]:
    for line in COMMANDS.splitlines():
        yield line, measure(folder, "-m", "stream", *line.format(hook=hook).split())
    with open_archive(folder / "home") as archive:
        [story] = archive.latest_stories(1, 1)
    asked, opener = requests(folder, hook), build_opener(ProxyHandler({}))
    assert {(call.method, call.path) for call in CALLS} <= {request[:2] for request in asked}
    with serving(folder / "home") as url:
        for method, route, query, body in asked:
            path = route.format(id="mine" if "watches" in route else story.id)
            content = json.dumps(body).encode() if body else None
            started = time.perf_counter()
            opener.open(Request(f"{url}{path[1:]}?{query}", content, method=method)).read()
            yield f"{method} {route} {query}", f"{1000 * (time.perf_counter() - started):7.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    for name in parser.parse_args().sizes:
        print(f"{name}: {SIZES[name]}")
        with tempfile.TemporaryDirectory() as folder, Receiver() as receiver:
            fill(Path(folder), SIZES[name], starter_model().knowledge)
            for what, took in timings(Path(folder), receiver.url):
                print(f"  {what:58}{took}", flush=True)


if __name__ == "__main__":
    main()
