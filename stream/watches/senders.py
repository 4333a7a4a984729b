"""A thread for each target that is being sent to, so that a slow one delays no other."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from stream.background import in_background
from stream.watches.deliveries import deliver
from stream.watches.tables import open_tables, target_lock_path

#: A thread has eight files open. With a share for each host, one that hangs leaves threads for the others.
MOST_THREADS, MOST_FOR_A_HOST = 64, 8
_LOCK_SECONDS = 1


class Senders:
    def __init__(self, home: Path, clock: Callable[[], float], stop: Event | None = None) -> None:
        self._home, self._clock, self._stop = home, clock, stop
        self._running: dict[int, tuple[str, Future[None]]] = {}

    def start(self, targets: dict[int, str]) -> dict[int, str]:
        """Begin a round for as many of these as there is room for, and return the others."""
        for id in [id for id, (_, round) in self._running.items() if round.done()]:
            self._running.pop(id)[1].result()
        busy, left = Counter(host for host, _ in self._running.values()), {}
        for id, url in targets.items():
            if id in self._running:
                continue
            if len(self._running) < MOST_THREADS and busy[host := _host(url)] < MOST_FOR_A_HOST:
                busy[host] += 1
                self._running[id] = host, in_background(partial(self._deliver, id))
            else:
                left[id] = url
        return left

    def try_each(self, targets: dict[int, str]) -> None:
        while targets := self.start(targets):
            self.wait_for_one()
        self.wait_for_all()

    def wait_for_one(self, seconds: float | None = None) -> None:
        wait([round for _, round in self._running.values()], seconds, FIRST_COMPLETED)

    def wait_for_all(self, seconds: float | None = None) -> None:
        for round in wait([round for _, round in self._running.values()], seconds).done:
            round.result()

    def _deliver(self, target: int) -> None:
        """One process at a time sends to a target. A run that ends waits its turn; a daemon comes back."""
        lock = FileLock(target_lock_path(self._home, target), timeout=_LOCK_SECONDS if self._stop else -1)
        with suppress(Timeout), lock, closing(open_tables(self._home)) as db:
            deliver(db, target, self._clock, self._stop)


def _host(url: str) -> str:
    """For an address of Apprise's, the kind of service."""
    parts = urlsplit(url)
    return parts.netloc if parts.scheme in ("http", "https") else parts.scheme
