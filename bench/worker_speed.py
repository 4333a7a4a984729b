"""A worker's CPU per article on each backend, against tagging the same real pages with no topics."""

import argparse
import json
import os
import tempfile
import time
import uuid
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import msgspec
import psutil

from deploy.dev_kafka import Cluster
from stream.records.article import Article, encode_article
from stream.settings import Settings
from stream.topics import Message, open_topics
from tests.support.faults_process import Running
from tests.support.kafka import eventually, own_settings
from tests.support.pages import DATA, load_pages

_WARM_UP = 400


def real_articles(data: Path, count: int) -> list[tuple[Article, bytes]]:
    pages = load_pages("scrapinghub", data=data) + load_pages("modern", data=data)
    chosen = (pages[number % len(pages)] for number in range(count))
    return [(Article(id=str(number), url=page.url), page.html) for number, page in enumerate(chosen)]


def tagging_alone(articles: list[tuple[Article, bytes]]) -> float:
    """What `classify` does for pages already in memory: bytes to an encoded event."""
    from classifier import Tagger
    from stream.worker.events import make_events

    tagger, started = Tagger.starter(), 0.0
    for part in articles[:_WARM_UP], articles:
        started = time.process_time()
        for start in range(0, len(part), 32):
            for event in make_events(tagger, part[start : start + 32]):
                msgspec.json.encode(event)
    return (time.process_time() - started) / len(articles)


def cpu_seconds(worker: Running) -> tuple[float, float]:
    """Of the worker itself and of its tagging process."""
    process = psutil.Process(worker.process.pid)
    return sum(process.cpu_times()[:2]), sum(sum(child.cpu_times()[:2]) for child in process.children())


def through_workers(
    settings: Settings, articles: list[tuple[Article, bytes]], count: int
) -> tuple[float, float, float]:
    """CPU seconds per article of the workers and of their tagging processes, and articles a second."""
    with ExitStack() as exits:
        topics = exits.enter_context(open_topics(settings))
        logs = [settings.home.with_suffix(f".{number}.log") for number in range(count)]
        workers = [exits.enter_context(Running(settings, log, "tag")) for log in logs]
        reader = exits.enter_context(topics.reader([topics.names.tagged]))

        def publish(articles: list[tuple[Article, bytes]]) -> None:
            """Each under a new id, since a worker drops a second copy."""
            renamed = (
                (msgspec.structs.replace(article, id=uuid.uuid4().hex), page) for article, page in articles
            )
            messages = [
                Message(topics.names.articles, a.id.encode(), encode_article(a, page)) for a, page in renamed
            ]
            for start in range(0, len(messages), 200):
                topics.publish(messages[start : start + 200])

        def done() -> list[float]:
            return [
                w.metric("sectorwire_events_total") + w.metric("sectorwire_dead_letters_total")
                for w in workers
            ]

        sent = 0
        while min(done()) < _WARM_UP:
            publish(articles[:_WARM_UP])
            sent += len(articles[:_WARM_UP])
            eventually(lambda: sum(done()) >= sent, 900)  # noqa: B023
        # The backlog is written while the workers are held, so that they find it whole.
        position, processes = reader.end(), [psutil.Process(worker.process.pid) for worker in workers]
        for process in processes:
            process.suspend()
        publish(articles)
        before, started = [cpu_seconds(worker) for worker in workers], time.time()
        for process in processes:
            process.resume()
        while sum(done()) < sent + len(articles):
            time.sleep(1)
        after = [cpu_seconds(worker) for worker in workers]
        last = max(json.loads(record.value)["tagged"] for record in reader.until_end(position))
    own, tagging = (
        sum(b[i] - a[i] for a, b in zip(before, after, strict=True)) / len(articles) for i in (0, 1)
    )
    return own, tagging, len(articles) / (datetime.fromisoformat(last).timestamp() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=4000)
    parser.add_argument("--backends", nargs="+", choices=["log", "kafka"], default=["log", "kafka"])
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    articles = real_articles(options.data, options.articles)
    alone = tagging_alone(articles)
    print(f"tagging alone: {alone * 1000:.2f} ms of CPU a page")
    print("backend  workers  CPU ms (worker + tagging process)  ratio  articles/s")
    for backend in options.backends:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as exits:
            servers = exits.enter_context(Cluster(Path(folder))).servers() if backend == "kafka" else None
            for count in options.workers:
                settings = own_settings(Path(folder) / f"home-{count}", servers, kafka_partitions=6)
                own, tagging, rate = through_workers(settings, articles, count)
                cpu = f"{own * 1000:.2f} + {tagging * 1000:.2f}"
                print(
                    f"{backend:7}  {count:7}  {cpu:>33}  {(own + tagging) / alone:5.2f}  {rate:10.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
