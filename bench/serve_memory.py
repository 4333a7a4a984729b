"""The memory of `serve` while real articles arrive, people read pages and models change.

python -m bench.serve_memory --articles 60000

The Guardian's articles are tagged once, and then arrive again and again under new ids and at later times.
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from msgspec.structs import replace

from bench.guardian import load_articles
from classifier import Tagger
from stream.models.store import STARTER, ModelStore
from stream.records.article import Article
from stream.worker.events import Content, tag_contents
from tests.support.console import serving
from tests.support.kafka import own_settings

PAGES = [
    "/",
    "/?q=bank",
    "/status",
    "/stories",
    "/companies",
    "/companies/tesco",
    "/sectors/retail",
    "/briefing",
]
STEP, REPORTS, READERS = 1000, 10, 4
GAP = timedelta(minutes=2)


def main(count: int, models: bool) -> None:
    tagger, start = Tagger.starter(), datetime.now(UTC) - count * GAP
    texts = (load_articles(name="unlabelled") + load_articles())[:count]
    events = tag_contents(
        tagger, [(Article(id="-"), Content(t["title"], t["text"], "page", "en")) for t in texts]
    )
    with tempfile.TemporaryDirectory() as home, serving(own_settings(Path(home))) as console:
        store, server = ModelStore(console.settings.model_store_url), psutil.Process(console.process.pid)
        versions = [store.bring(tagger.model.to_bytes()).version, STARTER]
        print(f"| articles | MiB |\n|--:|--:|\n| 0 | {server.memory_info().rss >> 20} |")
        for done in range(STEP, count + 1, STEP):
            arriving = range(done - STEP, done)
            console.publish(
                *(replace(events[n % len(events)], id=f"a{n}", published=start + n * GAP) for n in arriving)
            )
            with ThreadPoolExecutor(READERS) as readers:
                assert all(answer.status == 200 for answer in readers.map(console.request, PAGES))
            if done % max(STEP, count // REPORTS // STEP * STEP) == 0:
                print(f"| {done:,} | {server.memory_info().rss >> 20} |", flush=True)
                versions.reverse()
                if models:
                    store.point_at(versions[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--articles", type=int, default=60_000)
    parser.add_argument("--one-model", action="store_true", help="Put no other model live meanwhile.")
    arguments = parser.parse_args()
    main(arguments.articles, models=not arguments.one_model)
