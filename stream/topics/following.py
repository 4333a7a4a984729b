"""Following the events, for `tail` and `run`."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from classifier.errors import InputError
from stream.home.files import make_home, read_json, write_json
from stream.records.event import Event, decode_event
from stream.topics.interface import Closing, Position, Topics, TopicsError

log = logging.getLogger(__name__)

#: Takes an event, and its record as it was published.
Show = Callable[[Event, bytes], None]


@contextmanager
def named_bookmark(home: Path, name: str) -> Iterator[Path]:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
        raise InputError("a tail's name is up to 100 letters, digits, - and _")
    bookmark = make_home(home) / "tails" / f"{name}.json"
    try:
        lock = FileLock(bookmark.with_suffix(".lock")).acquire(blocking=False)
    except Timeout:
        raise InputError(f"another tail is running under the name {name}") from None
    with lock:
        yield bookmark


class EventFollower(Closing):
    """With a `bookmark`, it goes on from where the last one stopped, even if told to read `from_start`."""

    def __init__(self, topics: Topics, show: Show, bookmark: Path | None, from_start: bool = False) -> None:
        self.shown = 0
        self._show, self._bookmark = show, bookmark
        self._reader = topics.reader([topics.names.tagged])
        left = read_json(bookmark, Position) if bookmark else None
        self._position = {} if left is None and from_start else left
        self._problem = ""

    def start(self) -> Position:
        """Unless it has a place, it begins with the events that follow this call."""
        if self._position is None:
            self._move_to(end := self._reader.end())
            return end
        return self._position

    def step(self, wait: float = 0) -> bool:
        """Show one batch. False if there was none."""
        batch = self._reader.read(self.start(), wait=wait)
        if batch.missed:
            log.warning("some events had expired before they could be printed")
        for record in batch.records:
            try:
                event = decode_event(value := record.value or b"")
            except InputError as error:
                log.warning("skipped a record that is %s", error)
                continue
            self._show(event, value)
            self.shown += 1
        if batch.position != self._position:
            self._move_to(batch.position)
        return bool(batch.records)

    def show_waiting(self) -> None:
        while self.step():
            pass

    def follow(self, pause: Callable[[float], bool]) -> None:
        """Through any outage, until `pause`, which waits for some seconds, says that it is time to stop."""
        while not pause(1 if self._problem else 0):
            try:
                self.step(0.5)
                self._problem = ""
            except TopicsError as error:
                if str(error) != self._problem:
                    log.warning("%s", error)
                self._problem = str(error)

    def finish(self) -> None:
        """Show the rest, and leave no place: the next one starts with the events of its own time."""
        self.show_waiting()
        if self._bookmark:
            self._bookmark.unlink(missing_ok=True)

    def close(self) -> None:
        self._reader.close()

    def _move_to(self, position: Position) -> None:
        self._position = position
        if self._bookmark:
            # A full disk pauses polling; it must not end the run.
            with suppress(OSError):
                write_json(self._bookmark, position)
