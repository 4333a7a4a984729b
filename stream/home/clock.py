"""The time that expiry goes by. It is the machine's, except that it never jumps far."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from stream.home.files import read_json, write_json

log = logging.getLogger(__name__)

CLOCK_FILE = "clock.json"
#: A jump of the machine's clock, or a pause in which nothing ran, counts as no longer than this.
_LONGEST_STEP_SECONDS = 86_400
#: How much faster than the machine's clock the home's may go, to catch up with it.
_CATCH_UP = 2
_SAVE_EVERY_SECONDS = 60
_USUAL_PAUSE_DAYS = 30


class _Times(Struct, frozen=True):
    machine: float
    home: float

    def at(self, machine: float) -> float:
        reach = _CATCH_UP * min(abs(machine - self.machine), _LONGEST_STEP_SECONDS)
        return min(max(machine, self.home - reach), self.home + reach)


class HomeClock:
    """A clock that is wrong for one run moves the home's by two days at most, and it comes back after.

    Mark what will expire with `stamp`, and measure its age against `now`. Both err towards keeping it.
    """

    def __init__(self, home: Path, machine: Callable[[], float] = time.time) -> None:
        self._path = home / CLOCK_FILE
        self._machine = machine
        self._last: _Times | None = None

    def now(self) -> float:
        """In Unix seconds, and never later than the machine's clock."""
        return min(self._both())

    def stamp(self) -> float:
        """In Unix seconds, and never earlier than the machine's clock."""
        return max(self._both())

    def _both(self) -> tuple[float, float]:
        machine = self._machine()
        if self._last is None or abs(machine - self._last.machine) > _SAVE_EVERY_SECONDS:
            self._last = self._advance(machine)
        return machine, self._last.at(machine)

    def _advance(self, machine: float) -> _Times:
        saved = read_json(self._path, _Times)
        if saved and abs(machine - saved.machine) <= _SAVE_EVERY_SECONDS:
            return saved
        last = saved or self._last_written(machine)
        times = _Times(machine, last.at(machine))
        if not -1 < (days := (machine - last.machine) / 86_400) < _USUAL_PAUSE_DAYS:
            log.warning(
                "the clock has moved by %.0f days since this home last ran; expiry follows slowly", days
            )
        # Expiry is what makes room on a full disk.
        with suppress(OSError):
            write_json(self._path, times)
        return times

    def _last_written(self, machine: float) -> _Times:
        """For a home that has no clock yet."""
        written = min((path.stat().st_mtime for path in self._path.parent.glob("*.db")), default=machine)
        return _Times(written, written)
