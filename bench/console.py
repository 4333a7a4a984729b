"""The console's speed on a large archive, and the quality of its stories.

python -m bench.console pages HOME    # a home made by bench.big_archive
python -m bench.console stories
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import combinations
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from classifier import Tagger
from stream.archive import Archive
from stream.archive.grouping import Grouper
from stream.archive.keys import time_of
from stream.archive.trends import totals
from stream.archive.writing import writing
from stream.records.article import Article
from stream.web.rendering import address, path
from stream.worker.events import make_events

CASES = Path(__file__).parents[1] / "tests" / "stream" / "archive" / "story_cases.tsv"


def addresses(archive: Archive) -> dict[str, str]:
    def ends(kind: str) -> tuple[str, str]:
        values = totals(archive, kind, 2000)
        return values[0].value, values[-1].value

    sector, company, feed, country = map(ends, ("sector", "company", "feed", "country"))
    sql = "SELECT key, id, story FROM articles WHERE relation = 'same_event' AND seq > ? ORDER BY seq LIMIT 1"
    key, id, story = archive.db.execute(sql, (archive.count() // 50,)).fetchone()
    day, other_sector = time_of(key).date(), totals(archive, "sector", 2)[1].value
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
        "one old day": {"since": day, "until": day, "q": "the"},
    }
    return {name: address("/", query.items()) for name, query in searches.items()} | {
        "common values that exclude each other": address("/", [("sector", other_sector)], sector=sector[0]),
        "article": path("articles", id),
        "review": "/review",
        "review, deep": address("/review", after=id),
        "stories": "/stories",
        "stories, deep page": address("/stories", before=key),
        "story": path("stories", story),
        "companies": "/companies",
        "companies by one letter": "/companies?q=b",
        "commonest company": path("companies", company[0]),
        "rare company": path("companies", company[1]),
        "sectors": "/sectors",
        "commonest sector": path("sectors", sector[0]),
        "status": "/status",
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
    with Archive(home) as archive:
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


def story_pairs(tagger: Tagger, split: str) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """The pairs of headlines that report one event, and those grouped. All arrive within one hour."""
    with CASES.open(encoding="utf-8") as file:
        cases = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]
    start = datetime.now(UTC) - timedelta(hours=1)
    articles = [
        Article(
            id=c["title"], url=f"https://p{n}.example/", title=c["title"], content=c["text"], first_seen=start
        )
        for n, c in enumerate(cases)
    ]
    with tempfile.TemporaryDirectory() as home, Archive(Path(home)) as archive:
        with writing(archive) as writer:
            for event in make_events(tagger, [(article, b"") for article in articles]):
                writer.put(event)
        Grouper(archive).group(len(cases))
        found = archive.db.execute("SELECT story, id FROM articles").fetchall()
    return _pairs([(case["event"], case["title"]) for case in cases]), _pairs(found)


def _pairs(members: list[tuple[str, str]]) -> set[tuple[str, str]]:
    groups = defaultdict(list)
    for group, id in sorted(members):
        groups[group].append(id)
    return {pair for ids in groups.values() for pair in combinations(ids, 2)}


def stories() -> None:
    tagger = Tagger.starter()
    print("| cases | true pairs | grouped | precision | recall |\n|---|--:|--:|--:|--:|")
    for split in "dev", "test":
        truth, found = story_pairs(tagger, split)
        right = len(truth & found)
        print(
            f"| {split} | {len(truth)} | {len(found)} | {right / len(found):.2f} | {right / len(truth):.2f} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("stories")
    timed = commands.add_parser("pages")
    timed.add_argument("home", type=Path)
    timed.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    stories() if arguments.command == "stories" else pages(arguments.home, arguments.repeats)
