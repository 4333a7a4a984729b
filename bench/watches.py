"""What watches add to the CPU of archiving, and how soon a match reaches its webhook.

The articles are the Guardian's. The watched companies are all that those name, made up to 10,000 from the
starter's table, so that nearly every article about a known company is a match.
"""

import argparse
import gc
import html
import random
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from bench.guardian import load_articles
from bench.speed import cpu_seconds
from classifier import Tagger
from deploy.dev_kafka import Cluster
from stream.archive.filter import Filter
from stream.archive.upkeep import keep_up
from stream.records.article import Article
from stream.records.event import Event
from stream.settings import Settings
from stream.topics import open_topics
from stream.watches.running import run_once
from stream.watches.store import Watches
from stream.watches.tables import open_tables
from stream.watches.watch import Watch
from stream.worker.events import make_events
from tests.support.events import event, publish
from tests.support.faults_process import Running
from tests.support.kafka import eventually, own_settings
from tests.support.watches import Home, Receiver


def real_events(tagger: Tagger) -> list[Event]:
    now, rows = datetime.now(UTC), load_articles()
    articles = [
        Article(id=f"a{n}", title=row["title"], content=_markup(row["text"])) for n, row in enumerate(rows)
    ]
    events = make_events(tagger, [(article, b"") for article in articles])
    return [
        replace(e, published=now - timedelta(minutes=5 * (len(events) - n))) for n, e in enumerate(events)
    ]


def _markup(text: str) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


def added_cost(folder: Path, tagger: Tagger, events: list[Event], themes: int) -> None:
    named = dict.fromkeys(company.id for event in events for company in event.companies if company.known)
    ids = list(named | dict.fromkeys(company.id for company in tagger.model.knowledge.companies))[:10_000]
    chance = random.Random(1)
    chance.shuffle(ids)
    words = sorted({word for event in events for word in event.title.split() if word.isalpha() and word[5:]})
    filters = [Filter(about=True).narrowed("company", *ids[n::1000]) for n in range(1000)]
    filters += [Filter(about=True, words=word) for word in chance.sample(words, themes)]
    settings = own_settings(folder)
    with Watches(folder) as watches, open_topics(settings) as topics:
        for number, wanted in enumerate(filters):
            watches.save(Watch(name=f"w{number}", filter=wanted), (), 0, time.time())
        publish(topics, *events)
    archiving = cpu_seconds(keep_up, settings)
    watching = cpu_seconds(run_once, settings)
    with closing(open_tables(folder)) as db:
        matches = db.execute("SELECT sum(matches) FROM watches").fetchone()[0]
    print(
        f"1,000 portfolios and {themes} themes, {len(events):,} articles, {matches:,} matches: archiving "
        f"{1000 * archiving / len(events):.2f} ms an article, watches {watching / archiving:.0%} more"
    )


def delays(settings: Settings, count: int) -> list[float]:
    """From before an event is published until the webhook has it."""
    arrivals, found, chance = {}, [], random.Random(1)

    def note(body: dict) -> int:
        arrivals[body["event"]["id"]] = time.perf_counter()
        return 200

    log, port = settings.home.with_suffix(".log"), {"SECTORWIRE_CONSOLE_PORT": "0"}
    with Receiver(note) as receiver, open_topics(settings) as topics:
        Home(settings).watch("held", receiver.url, companies=["norrvane"], every_article=True)
        with Running(settings, log, "serve", env=port) as serve:
            serve.wait_until_ready()
            for id in map(str, range(count)):
                time.sleep(chance.uniform(0, 0.7))
                started = time.perf_counter()
                publish(topics, event(id, companies=["Norrvane"]))
                found.append(eventually(lambda id=id: arrivals.get(id)) - started)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cost", "delay"])
    parser.add_argument("--matches", type=int, default=30)
    options = parser.parse_args()
    if options.what == "cost":
        events = real_events(tagger := Tagger.starter())
        gc.freeze()  # As `serve` does, or a collection would walk the model and all these events.
        for themes in 0, 100:
            with tempfile.TemporaryDirectory() as folder:
                added_cost(Path(folder), tagger, events, themes)
        return
    for backend in "log", "kafka":
        with tempfile.TemporaryDirectory() as folder, ExitStack() as exits:
            servers = exits.enter_context(Cluster(Path(folder))).servers() if backend == "kafka" else None
            seconds = delays(own_settings(Path(folder) / "home", servers), options.matches)
        print(f"{backend}: median {np.median(seconds):.2f} s, worst {max(seconds):.2f} s", flush=True)


if __name__ == "__main__":
    main()
