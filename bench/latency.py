"""An idle worker: its CPU, and the time from an article's publication to its event's arrival."""

import argparse
import random
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bench.worker_speed import cpu_seconds, real_articles
from deploy.dev_kafka import Cluster
from stream.records.article import encode_article
from stream.settings import Settings
from stream.topics import Message, open_topics
from tests.support.faults_process import Running
from tests.support.kafka import eventually, own_settings
from tests.support.pages import DATA

_WARM_UP = 20


def measure(
    settings: Settings, messages: list[tuple[bytes, bytes]], idle: float
) -> tuple[list[float], float]:
    """Each delay, from before `publish` until a subscriber has the event, and the idle share of a core."""
    arrivals: dict[bytes | None, float] = {}

    def subscribe() -> None:
        with open_topics(settings) as topics, topics.reader([topics.names.tagged]) as reader:
            position = {}
            while len(arrivals) < len(messages):
                batch = reader.read(position, wait=5)
                arrivals.update({record.key: time.perf_counter() for record in batch.records})
                position = batch.position

    with (
        open_topics(settings) as topics,
        Running(settings, settings.home.with_suffix(".log"), "tag") as worker,
    ):
        worker.wait_until_ready()
        subscriber = threading.Thread(target=subscribe, daemon=True)
        subscriber.start()
        delays, chance = [], random.Random(1)
        for key, value in messages:
            # Long enough for everything to fall idle, and at no fixed point of any wait.
            time.sleep(chance.uniform(0, 0.3))
            started = time.perf_counter()
            topics.publish([Message(topics.names.articles, key, value)])
            delays.append(eventually(lambda key=key: arrivals.get(key)) - started)
        subscriber.join()
        before = sum(cpu_seconds(worker))
        time.sleep(idle)
        return delays[_WARM_UP:], (sum(cpu_seconds(worker)) - before) / idle


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=200)
    parser.add_argument("--idle", type=float, default=15, help="seconds over which idle CPU is measured")
    parser.add_argument("--backends", nargs="+", choices=["log", "kafka"], default=["log", "kafka"])
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    articles = real_articles(options.data, options.articles + _WARM_UP)
    messages = [(article.id.encode(), encode_article(article, page)) for article, page in articles]
    print("backend  median ms  p99 ms  worst ms  idle share of a core")
    for backend in options.backends:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as exits:
            servers = exits.enter_context(Cluster(Path(folder))).servers() if backend == "kafka" else None
            settings = own_settings(Path(folder) / "home", servers, kafka_partitions=6)
            delays, idle = measure(settings, messages, options.idle)
        median, p99, worst = np.percentile(delays, [50, 99, 100]) * 1000
        print(f"{backend:7}  {median:9.0f}  {p99:6.0f}  {worst:8.0f}  {idle:20.2%}", flush=True)


if __name__ == "__main__":
    main()
