"""Everything that keeps the archive current, in order."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING

from stream.archive.announcing import Announcer
from stream.archive.corrections import settle
from stream.archive.grouping import Grouper, group_all
from stream.archive.intake import Intake
from stream.archive.interface import Archive
from stream.archive.opening import open_archive
from stream.archive.removal import expire
from stream.topics import Topics, open_topics
from stream.topics.interface import Closing

if TYPE_CHECKING:
    from classifier.taxonomy import Taxonomy
    from stream.settings import Settings

_GROUPINGS_A_STEP = 2
_EXPIRE_EVERY_SECONDS = 3600


class Upkeep(Closing):
    def __init__(self, settings: "Settings", go_on: Callable[[], bool] = lambda: True) -> None:
        self._go_on = go_on
        self._next_expiry = time.monotonic()
        with ExitStack() as exits:
            self.archive = exits.enter_context(open_archive(settings.home))
            self._retention = settings.archive_retention
            self._topics = exits.enter_context(open_topics(settings))
            self._intake = exits.enter_context(Intake(self.archive, self._topics))
            self._announcer = exits.enter_context(Announcer(self.archive, self._topics, self._intake))
            self._exits = exits.pop_all()
        self._grouper = Grouper(self.archive)

    def close(self) -> None:
        self._exits.close()

    def step(self, taxonomy: Callable[[], "Taxonomy"]) -> bool:
        """Do a bounded share of the work. True if there may be more.

        `taxonomy` is called only if a correction waits, since it may take a model to be loaded.
        """
        stored = self._intake.catch_up(self._go_on)
        if not (self._announcer.read_back(self._go_on) and self._go_on()):
            return False
        settled = settle(self.archive, self._topics, taxonomy)
        grouped = sum(self._grouper.group_next() for _ in range(_GROUPINGS_A_STEP) if self._go_on())
        announced = self._announcer.announce(self._go_on)
        return bool(stored + settled + grouped + announced + self._expire())

    def _expire(self) -> int:
        if (now := time.monotonic()) < self._next_expiry:
            return 0
        if not (removed := expire(self.archive, self._retention)):
            self._next_expiry = now + _EXPIRE_EVERY_SECONDS
        return removed


def keep_up(settings: "Settings") -> None:
    """Do once what `serve` does all the time."""

    @cache
    def taxonomy() -> "Taxonomy":
        from stream.models.store import load_model

        return load_model(settings.model_store_url).taxonomy

    with Upkeep(settings) as upkeep:
        while upkeep.step(taxonomy):
            pass


def bring_up_to_date(archive: Archive, topics: Topics) -> None:
    """Store all that waits, and give every article its story. Nothing is published or removed."""
    with Intake(archive, topics) as intake, Announcer(archive, topics, intake) as announcer:
        intake.catch_up()
        announcer.read_back(lambda: True)
    group_all(archive)
