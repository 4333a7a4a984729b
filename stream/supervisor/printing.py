"""Printing each new event. A run that was killed leaves its place, so the next prints what it missed."""

import json
import logging
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import msgspec

from stream.models.files import Folder
from stream.records.event import Event
from stream.topics import Position, open_topics
from stream.topics.interface import Closing

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

Show = Callable[[Event, bytes], None]

_EVENTS = msgspec.json.Decoder(Event)


class Printer(Closing):
    def __init__(self, settings: "Settings", show: Show, name: str) -> None:
        self.printed = 0
        self._show = show
        self._home, self._bookmark = Folder(str(settings.home)), f"{name}.position"
        with ExitStack() as exits:
            topics = exits.enter_context(open_topics(settings))
            topics.ensure([topics.names.tagged])
            self._reader = exits.enter_context(topics.reader([topics.names.tagged]))
            end, left = self._reader.end(), json.loads(self._home.read(self._bookmark) or "{}")
            self._move_to(left if left.keys() == end.keys() else end)
            self._exits = exits.pop_all()

    def print_waiting(self, wait: float = 0) -> None:
        while (batch := self._reader.read(self._position, wait=wait)).records:
            for record in batch.records:
                try:
                    event = _EVENTS.decode(value := record.value or b"")
                except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                    log.warning("skipped a record that is not an event: %s", error)
                    continue
                self._show(event, value)
                self.printed += 1
            self._move_to(batch.position)
            wait = 0

    def finish(self) -> None:
        """Print the rest. The next run starts with the events of its own time."""
        self.print_waiting()
        self._home.remove(self._bookmark)

    def close(self) -> None:
        self._exits.close()

    def _move_to(self, position: Position) -> None:
        self._position = position
        # A full disk pauses polling; it must not end the run.
        with suppress(OSError):
            self._home.write(self._bookmark, json.dumps(position).encode())
