"""The poller's relay, which keeps its outbox flowing to Kafka through any outage."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from prometheus_client import CollectorRegistry, Counter, Gauge

from classifier.errors import SectorwireError
from stream.daemon import Daemon
from stream.settings import Settings
from stream.topics import TopicsError
from stream.topics.dead_letter_count import DeadLetterCount
from stream.topics.embedded.log import EmbeddedLog

if TYPE_CHECKING:
    from stream.topics.kafka.outbox import Outbox

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.1
_RETRY_SECONDS = 1.0
#: What has not gone by then stays in the outbox for the next start.
_PARTING_SECONDS = 10.0


class Relay:
    def __init__(self, settings: Settings, registry: CollectorRegistry) -> None:
        #: Why articles are not reaching Kafka just now.
        self.problem: str | None = None
        self.waiting: int = 0
        self._settings = settings
        self._log = EmbeddedLog(settings)
        # Two relays on one home would only fence each other in turn.
        self._turn = FileLock(settings.home / "relay.lock", thread_local=False)
        self._outbox: Outbox | None = None
        self._sent = Counter("sectorwire_relayed_articles", "Articles sent to Kafka.", registry=registry)
        self._failures = Counter("sectorwire_relay_failures", "Failed tries to send them.", registry=registry)
        self._gauge = Gauge("sectorwire_outbox_articles", "Articles waiting for Kafka.", registry=registry)
        self._dead = DeadLetterCount(registry)

    def step(self) -> int:
        """Send one batch, unless another process is the relay. Gives the number still waiting."""
        try:
            if outbox := self._open():
                sent = outbox.forward()
                self._dead.add(letters := [m for m in sent if m.topic == self._log.names.dead])
                self._sent.inc(len(sent) - len(letters))
            else:
                time.sleep(_IDLE_SECONDS)
        except SectorwireError:
            self._failures.inc()
            self._close_outbox()
            raise
        finally:
            self.waiting = self._log.lag()
            self._gauge.set(self.waiting)
        return self.waiting

    def run(self, stop: threading.Event) -> None:
        while True:
            last = stop.is_set()
            try:
                waiting, self.problem = self.step(), None
            except Exception as error:  # This thread must outlive anything, or articles would pile up unseen.
                if str(error) != self.problem:
                    unforeseen = not isinstance(error, SectorwireError)
                    log.warning("articles wait in the outbox: %s", error, exc_info=unforeseen)
                waiting, self.problem = 0, str(error)
            if not waiting:
                if last:
                    break
                stop.wait(_RETRY_SECONDS if self.problem else _IDLE_SECONDS)
        self.close()

    def close(self) -> None:
        self._close_outbox()
        self._log.close()

    def _open(self) -> "Outbox | None":
        from stream.topics.kafka.outbox import Outbox

        if not self._outbox:
            try:
                self._turn.acquire(blocking=False)
            except Timeout:
                return None
            self._outbox = Outbox(self._log, self._settings)
        return self._outbox

    def _close_outbox(self) -> None:
        if self._outbox:
            self._outbox.close()
        self._outbox = None
        self._turn.release(force=True)


@contextmanager
def relaying(daemon: Daemon) -> Iterator[Relay]:
    """Forward in the background. A cluster that refuses us at the start is an error; an outage is not."""
    relay = Relay(daemon.settings, daemon.registry if daemon.settings.kafka else CollectorRegistry())
    if not daemon.settings.kafka:
        with closing(relay):
            yield relay
        return
    try:
        relay.step()
    except TopicsError as error:
        relay.problem = str(error)
    except BaseException:
        relay.close()
        raise
    stop = threading.Event()
    thread = threading.Thread(target=relay.run, args=(stop,), name="relay", daemon=True)
    thread.start()
    try:
        yield relay
    finally:
        stop.set()
        thread.join(_PARTING_SECONDS)


def drain_outbox(settings: Settings) -> None:
    """Return when Kafka has every article."""
    if settings.kafka:
        with closing(Relay(settings, CollectorRegistry())) as relay:
            try:
                while relay.step():
                    pass
            except TopicsError as error:
                raise TopicsError(f"{error}. Articles that wait in the outbox: {relay.waiting:,}") from None
