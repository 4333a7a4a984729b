"""The worker: read a batch, tag it, and commit its events with the read position."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack

from classifier.errors import SectorwireError
from stream.daemon import Daemon
from stream.settings import Settings
from stream.topics import TopicsError, open_topics
from stream.topics.interface import Closing
from stream.worker.isolation import TaggingProcess
from stream.worker.metrics import WorkerMetrics
from stream.worker.outcomes import ModelState
from stream.worker.output import Output

log = logging.getLogger(__name__)

_WAIT_SECONDS = 0.5
_RETRY_SECONDS = 1.0
_MODEL_EVERY_SECONDS = 1.0
_LAG_EVERY_SECONDS = 5.0
_DRAIN_TRIES = 3


def run_worker(daemon: Daemon) -> None:
    """Work until stopped. A wrong set-up at the start is an error; what goes wrong later is waited out."""
    with Worker(daemon) as worker:
        has_worked = False
        while not daemon.stopping:
            daemon.beat()
            try:
                worker.step(_WAIT_SECONDS)
                daemon.ready()
                has_worked = True
            except SectorwireError as error:
                if not has_worked and not isinstance(error, TopicsError):
                    raise
                worker.metrics.failures.inc()
                daemon.not_ready(str(error))
                daemon.wait(_RETRY_SECONDS)


def drain(settings: Settings) -> int:
    with Worker(Daemon("tag", settings)) as worker:
        return worker.drain()


class Worker(Closing):
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._batch_size = daemon.settings.batch_size
        self.metrics = WorkerMetrics(daemon.registry)
        with ExitStack() as exits:
            self.topics = exits.enter_context(open_topics(daemon.settings))
            self._consumer = exits.enter_context(self.topics.consumer())
            self._tagging = exits.enter_context(TaggingProcess(daemon, self.metrics))
            self._exits = exits.pop_all()
        self._model: ModelState | None = None
        self._model_due = self._lag_due = 0.0

    def drain(self, after_batch: Callable[[], None] = lambda: None) -> int:
        """Work until no article waits, and give the number that this worker did."""
        done = failures = 0
        while not self._daemon.stopping:
            try:
                if not self.topics.lag():
                    break
                while not self._daemon.stopping and (count := self.step(0.05)):
                    done, failures = done + count, 0
                    after_batch()
            except TopicsError:
                # Another worker that joins or leaves can cost a batch.
                if (failures := failures + 1) == _DRAIN_TRIES:
                    raise
        return done

    def step(self, wait: float) -> int:
        """One batch. Gives the number of records committed."""
        if time.monotonic() >= self._model_due:
            self._follow_model()
            self._model_due = time.monotonic() + _MODEL_EVERY_SECONDS
        if time.monotonic() >= self._lag_due:
            self.metrics.lag.set(self.topics.lag())
            self._lag_due = time.monotonic() + _LAG_EVERY_SECONDS

        if not (records := self._consumer.read(self._batch_size, wait)):
            return 0
        outcomes = self._tagging.tag(records)
        done = records[: len(outcomes)]
        output = Output(self.topics, self._consumer, done, outcomes)
        with self.metrics.timing("commit"):
            self._consumer.commit(done, output.messages + output.dead_letters, output.published)
        self.metrics.count(output)
        if log.isEnabledFor(logging.DEBUG):
            for event in output.events:
                log.debug("tagged", extra={"article": event.id, "sectors": ",".join(event.sectors)})
        return len(done)

    def close(self) -> None:
        self._exits.close()

    def _follow_model(self) -> None:
        """Take up the live model, and make the topics that its sectors need."""
        if (model := self._tagging.switch_model()) != self._model:
            self.metrics.use_model(model)
            log.info("using a model", extra={"model": model.version})
            self._model = model
        names = self.topics.names
        own = [names.articles, names.tagged, names.revisions, names.dead, names.published]
        self.topics.ensure([*own, *map(names.sector, model.level_one)])
