"""What both a page and a call of the API look up."""

from datetime import UTC, datetime

from aiohttp import web

from stream.archive.keys import END
from stream.archive.parsing import read_period
from stream.archive.results import StoredLabel, Story
from stream.watches.briefing import briefing
from stream.watches.digest import Digest
from stream.web.visit import Visit

STORIES_LISTED, REPORTS_LISTED = 20, 5
BRIEFING_PERIOD = "24h"
_MOST_REPORTS = 200


def page_of_stories(visit: Visit, limit: int) -> tuple[list[Story], int | None]:
    """The stories, and the `before` of the next page."""
    found = visit.archive.latest_stories(limit + 1, REPORTS_LISTED, visit.number("before", END))
    return found[:limit], found[limit - 1].latest if len(found) > limit else None


def page_of_labels(visit: Visit, limit: int) -> tuple[list[StoredLabel], int | None]:
    """The labels, and the `before` of the next page."""
    found = visit.archive.labelled(limit + 1, visit.number("before", END))
    return found[:limit], found[limit - 1].seq if len(found) > limit else None


def whole_story(visit: Visit) -> Story:
    if not (found := visit.archive.story(visit.id, _MOST_REPORTS)):
        raise web.HTTPNotFound(text="The archive has no such story.")
    return found


def chosen_briefing(visit: Visit) -> Digest:
    since, _ = read_period(visit.text("since") or BRIEFING_PERIOD)
    named = [value for name, value in visit.pairs() if name == "watch"]
    with visit.watches() as watches:
        chosen = list(map(watches.get, named or watches.names()))
    return briefing(visit.archive, chosen, since, datetime.now(UTC), UTC)
