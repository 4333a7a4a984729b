"""The worker's metrics. Their names are part of the contract; every label has few values."""

import collections
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from stream.records.event import Status
from stream.topics.dead_letter_count import DeadLetterCount
from stream.worker.outcomes import ModelState
from stream.worker.output import Output

_DELAYS = (0.1, 0.25, 1, 5, 15, 60, 180, 300, 600, 1800, 3600, 6 * 3600, 24 * 3600)


class WorkerMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"sectorwire_{name}", text, labels, registry=registry)

        def delay(name: str, text: str) -> Histogram:
            return Histogram(f"sectorwire_{name}_seconds", text, buckets=_DELAYS, registry=registry)

        self._events = counter("events", "Events committed.", "status")
        self._sectors = counter("sector_events", "Events in each level-I sector.", "sector")
        self._decisions = counter("sector_decisions", "Level-I tags by the stages that chose them.", "stages")
        self._seconds = counter("step_seconds", "Time spent in each step.", "step")
        self._since_published = delay("publication_delay", "From publication to tag, backfill excepted.")
        self._since_seen = delay("pipeline_delay", "From first sight to tag.")
        self._repeats = counter("repeated_articles", "Copies of an article that had had its event.")
        self._revisions = counter("page_revisions", "Revisions for a page that arrived late or changed.")
        self.failures = counter("batch_failures", "Reads and commits that failed, to be tried again.")
        self.restarts = counter("tagger_restarts", "Hangs and crashes of the tagging process.")
        self._dead = DeadLetterCount(registry)
        self.lag = Gauge(
            "sectorwire_consumer_lag_articles", "Articles that wait for any worker.", registry=registry
        )
        self._model = Info("sectorwire_model", "The model in use.", registry=registry)
        self._model_created = Gauge(
            "sectorwire_model_created_timestamp_seconds",
            "When it was built, or the starter loaded.",
            registry=registry,
        )
        self._model_stale = Gauge(
            "sectorwire_model_stale", "1 while the live model is damaged or out of reach.", registry=registry
        )
        self._pid = 0
        ProcessCollector("sectorwire_tagger", lambda: self._pid, registry=registry)
        for status in get_args(Status):
            self._events.labels(status)
        self.spent(dict.fromkeys(("extract", "tag", "commit"), 0))

    def watch_process(self, pid: int) -> None:
        self._pid = pid

    def use_model(self, model: ModelState) -> None:
        self._model.info({"version": model.version})
        self._model_created.set(model.created.timestamp() if model.created else time.time())
        self._model_stale.set(model.is_stale)
        for sector in model.level_one:
            self._sectors.labels(sector)

    def spent(self, seconds: Mapping[str, float]) -> None:
        for step, amount in seconds.items():
            self._seconds.labels(step).inc(amount)

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.spent({step: time.perf_counter() - started})

    def count(self, output: Output) -> None:
        """Once it is committed."""
        self._repeats.inc(output.repeats)
        self._revisions.inc(output.revisions)
        self._dead.add(output.dead_letters)
        committed = output.events
        for counter, labels in (
            (self._events, (tagged.status for tagged in committed)),
            (self._sectors, (sector for tagged in committed for sector, _ in tagged.level_one)),
            (self._decisions, (stages for tagged in committed for _, stages in tagged.level_one)),
        ):
            for label, count in collections.Counter(labels).items():
                counter.labels(label).inc(count)
        now = time.time()
        for tagged in committed:
            self._since_seen.observe(max(0, now - tagged.first_seen))
            if tagged.published is not None:
                self._since_published.observe(max(0, now - tagged.published))
