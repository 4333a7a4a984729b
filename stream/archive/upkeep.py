"""Everything that keeps the archive current, in order."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from classifier.taxonomy import Taxonomy
from stream.archive.grouping import Grouper
from stream.archive.intake import Intake
from stream.archive.publishing import settle
from stream.archive.removal import expire, remembered
from stream.archive.store import Archive
from stream.archive.stories import Announcer
from stream.topics import open_topics
from stream.topics.interface import Closing

if TYPE_CHECKING:
    from stream.settings import Settings

#: Few enough that a correction never waits long for the write lock.
_GROUPED_AT_ONCE = 100
_GROUPINGS_A_STEP = 10
_EXPIRE_EVERY = timedelta(hours=1)


class Upkeep(Closing):
    def __init__(self, settings: "Settings", go_on: Callable[[], bool] = lambda: True) -> None:
        self._go_on = go_on
        self._next_expiry = datetime.now(UTC)
        with ExitStack() as exits:
            self.archive = exits.enter_context(Archive(settings.home))
            self._retention = remembered(self.archive, settings, "archive_retention")
            self._topics = exits.enter_context(open_topics(settings))
            self._intake = exits.enter_context(Intake(self.archive, self._topics))
            self._announcer = exits.enter_context(Announcer(self.archive, self._topics, self._intake))
            self._exits = exits.pop_all()
        self._grouper = Grouper(self.archive)

    def close(self) -> None:
        self._exits.close()

    def step(self, taxonomy: Taxonomy) -> bool:
        """Do a bounded share of the work. True if there may be more."""
        stored = self._intake.catch_up(self._go_on)
        if not (self._announcer.read_back(self._go_on) and self._go_on()):
            return False
        settled = settle(self.archive, self._topics, taxonomy)
        grouped = sum(
            self._grouper.group(_GROUPED_AT_ONCE) for _ in range(_GROUPINGS_A_STEP) if self._go_on()
        )
        self._announcer.announce(self._go_on)
        return bool(stored + settled + grouped + self._expire())

    def _expire(self) -> int:
        if (now := datetime.now(UTC)) < self._next_expiry:
            return 0
        if not (removed := expire(self.archive, self._retention)):
            self._next_expiry = now + _EXPIRE_EVERY
        return removed


def keep_up(settings: "Settings", taxonomy: Taxonomy) -> None:
    """Do once what `serve` does all the time."""
    with Upkeep(settings) as upkeep:
        while upkeep.step(taxonomy):
            pass
