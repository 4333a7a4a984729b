"""The console's speed on a large archive: `python -m bench.console HOME`, for a home of bench.big_archive."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from stream.archive import Archive, open_archive
from stream.archive.companies import with_companies
from stream.archive.filter import Filter
from stream.archive.keys import key_at
from stream.web.rendering import address, path


def addresses(archive: Archive) -> dict[str, str]:
    def ends(kind: str) -> tuple[str, str]:
        values = archive.totals(kind, 2000)
        return values[0].value, values[-1].value

    sector, company, feed, country = map(ends, ("sector", "company", "feed", "country"))
    (story,) = archive.latest_stories(1, 2, key_at(datetime.now(UTC) - timedelta(days=350)))
    old = story.reports[-1]
    key, id, day, other_sector = old.key, old.event.id, old.time.date(), archive.totals("sector", 2)[1].value
    portfolio = ",".join(total.value for total in archive.totals("company", 2000)[::50])
    searches = {
        "table": {},
        "table, deep page": {"before": key},
        "commonest word": {"q": "the"},
        "commonest words, deep page": {"q": "the of to", "before": key},
        "common phrase": {"q": '"of the"'},
        "absent phrase of common words": {"q": '"the of to and a in said for"'},
        "common word, excluded": {"q": "the -the"},
        "absent word": {"q": "zzzzqq"},
        "common sector": {"sector": sector[0]},
        "rare company and commonest word": {"company": company[1], "q": "the"},
        "rare combination": {"sector": sector[1], "feed": feed[1], "country": country[1]},
        "common values": {
            "sector": sector[0],
            "feed": feed[0],
            "country": country[0],
            "activity": "earnings",
        },
        "commonest company as a party, in a rare role": {
            "company": company[0],
            "role": "claimant",
            "status": "abandoned",
        },
        "40 companies, about them, first of story": {"company": portfolio, "about": 1, "first": 1},
        "40 companies' recalls": {"company": portfolio, "activity": "recall"},
        "about a common word": {"q": "market", "about": 1},
        "first of story": {"first": 1},
        "one old day": {"since": day, "until": day, "q": "the"},
    }
    return {name: address("/", query.items()) for name, query in searches.items()} | {
        "common values that exclude each other": address("/", [("sector", other_sector)], sector=sector[0]),
        "article": path("articles", id),
        "review": "/review",
        "review, deep": address("/review", after=id),
        "stories": "/stories",
        "stories, deep page": address("/stories", before=key),
        "story": path("stories", story.id),
        "companies": "/companies",
        "companies by one letter": "/companies?q=b",
        "commonest company": path("companies", company[0]),
        "rare company": path("companies", company[1]),
        "sectors": "/sectors",
        "commonest sector": path("sectors", sector[0]),
        "status": "/status",
        "labelled": "/labelled",
        "API, count of the commonest word": "/api/count?q=the",
        "API, 500 changes": "/api/changes?cursor=0&limit=500",
        "API, 500 articles": "/api/articles?limit=500&q=the",
        "Atom": address("/articles.atom", sector=sector[0]),
    }


@contextmanager
def serving(home: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "stream", "serve", "--home", str(home), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(json.loads(line)["url"] for line in server.stderr if "console is open" in line)
        finally:
            server.terminate()


def pages(home: Path, repeats: int) -> None:
    with open_archive(home) as archive:
        wanted, count = addresses(archive), archive.count()
    opener, slowest = build_opener(ProxyHandler({})), 0.0
    print(f"{count:,} articles\n\n| page | median ms | slowest ms | note |\n|---|--:|--:|---|")
    with serving(home) as url:
        for name, target in wanted.items():
            times = []
            for _ in range(repeats):
                started = time.perf_counter()
                body = opener.open(url + target[1:]).read()
                times.append(1000 * (time.perf_counter() - started))
            note = "stopped early, offers to go on" if b"Search further back" in body else ""
            print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} | {note} |")
            slowest = max(slowest, *times)
    print(f"\nSlowest of all, first requests included: {slowest:.0f} ms")


def portfolios(home: Path) -> None:
    """A watch's first page and its count, which no address is long enough to ask for."""
    print("\n| portfolio of 10,000 | ms |\n|---|--:|")
    with open_archive(home) as archive:
        ids = [total.value for total in archive.totals("company", 10**6)]
        for name, chosen in ("the busiest", ids[:10_000]), ("the quietest", ids[-10_000:]):
            filter, started = (
                with_companies(Filter(about=True, first=True), chosen, None),
                time.perf_counter(),
            )
            archive.search(filter, seconds=0.1)
            archive.matches(filter, seconds=0.03)
            print(f"| {name} | {1000 * (time.perf_counter() - started):.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    pages(arguments.home, arguments.repeats)
    portfolios(arguments.home)
