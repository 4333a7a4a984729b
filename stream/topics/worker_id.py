"""A worker's identity, which its successor on the same home takes over after a crash."""

import fcntl
import os
import socket
import uuid
from pathlib import Path

from stream.topics.interface import Closing


class Seat(Closing):
    """The lowest-numbered lock file that no living process holds."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "seats"
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(exist_ok=True)
        self.number = 0
        while (descriptor := self._lock(self.number)) is None:
            self.number += 1
        self._descriptor = descriptor

    @property
    def id(self) -> str:
        """Differs on every other home and host, even one that was copied from this."""
        if not os.fstat(self._descriptor).st_size:
            os.write(self._descriptor, uuid.uuid4().bytes)
        place = f"{socket.gethostname()} {self._folder.resolve()} {os.pread(self._descriptor, 16, 0).hex()}"
        return uuid.uuid5(uuid.NAMESPACE_OID, place).hex

    def is_vacant(self, number: int) -> bool:
        if (descriptor := self._lock(number)) is None:
            return False
        os.close(descriptor)
        return True

    def close(self) -> None:
        os.close(self._descriptor)

    def _lock(self, number: int) -> int | None:
        descriptor = os.open(self._folder / str(number), os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor
