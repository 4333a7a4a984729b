"""Watches and the briefing."""

from msgspec import Struct

from stream.watches import managing
from stream.watches.digest import Digest
from stream.watches.managing import Added, NewWatch, Preview, Selection
from stream.watches.samples import SampleResult, send_samples
from stream.watches.store import WatchState
from stream.web.lookups import chosen_briefing
from stream.web.visit import Visit


class WatchList(Struct):
    watches: list[WatchState]


class SampleResults(Struct):
    results: list[SampleResult]


class Removed(Struct):
    removed: str


def list_watches(visit: Visit) -> WatchList:
    """The saved watches, such as portfolios and themes, and how their deliveries are faring."""
    with visit.watches() as watches:
        return WatchList(list(map(watches.state, watches.names())))


def get_watch(visit: Visit) -> WatchState:
    """One watch, by its name. Its articles are at /api/articles?watch=NAME."""
    with visit.watches() as watches:
        return watches.state(visit.id)


def preview_watch(visit: Visit, body: Selection) -> Preview:
    """What a watch would have matched. Nothing is saved."""
    draft = managing.draft_watch(visit.settings, visit.archive, visit.model, body)
    return managing.preview_watch(visit.archive, draft)


def add_watch(visit: Visit, body: NewWatch) -> Added:
    """Save a watch. It matches what arrives from now on."""
    draft = managing.draft_watch(visit.settings, visit.archive, visit.model, body)
    return managing.add_watch(visit.settings, visit.archive, body, draft)


def try_watch(visit: Visit) -> SampleResults:
    """Send a sample to each of a watch's targets."""
    return SampleResults(send_samples(visit.settings.home, visit.archive, visit.id))


def remove_watch(visit: Visit) -> Removed:
    """Remove a watch. Its topic is left, for subscribers that are behind."""
    managing.remove_watch(visit.settings, visit.id)
    return Removed(visit.id)


def get_briefing(visit: Visit) -> Digest:
    """A digest by company and theme: each story once, with who did what and its sources."""
    return chosen_briefing(visit)
