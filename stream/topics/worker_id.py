"""A worker's identity, which its successor on the same home takes over after a crash."""

import socket
import uuid
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from stream.home.files import make_home
from stream.topics.interface import Closing


class WorkerId(Closing):
    """The lowest number whose lock file no living process holds."""

    def __init__(self, home: Path) -> None:
        self._folder = make_home(home) / "workers"
        self.number = 0
        while (lock := self._lock(self.number)) is None:
            self.number += 1
        self._held = lock

    @property
    def name(self) -> str:
        """Differs on every other home and host, even one that was copied from this."""
        token = self._folder / f"{self.number}.id"
        if not (token.exists() and token.stat().st_size):
            token.write_text(uuid.uuid4().hex)
        place = f"{socket.gethostname()} {self._folder.resolve()} {token.read_text()}"
        return uuid.uuid5(uuid.NAMESPACE_OID, place).hex

    def is_free(self, number: int) -> bool:
        if (lock := self._lock(number)) is None:
            return False
        lock.release()
        return True

    def close(self) -> None:
        self._held.release()

    def _lock(self, number: int) -> BaseFileLock | None:
        lock = FileLock(self._folder / str(number), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return None
        return lock
