"""The companies in the news, and each one's page."""

from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

from classifier.activity_types import ACTIVITY_TYPES
from classifier.results import ActivityTag
from stream.archive.companies import companies_called, with_companies
from stream.archive.filter import Filter
from stream.archive.results import Found
from stream.archive.trends import surges
from stream.web.pages.profile import profile, sparklines
from stream.web.visit import Visit

_LISTED, _BUSY, _DESCRIPTORS = 48, 8, 12
_TIMELINE, _TIMELINE_ARTICLES, _TIMELINE_SECONDS = 12, 60, 0.04


def directory(visit: Visit) -> web.Response:
    typed, model = visit.text("q"), visit.model
    found = companies_called(visit.archive, model.knowledge, typed, _LISTED)
    busy = [] if typed else surges(visit.archive, "company", datetime.now(UTC), _BUSY)
    return visit.render(
        "companies.html",
        typed=typed,
        companies=found,
        busy=busy,
        series=sparklines(visit.archive, "company", [c.value for c in found] + [c.value for c in busy]),
        model=model,
    )


def company(visit: Visit) -> web.Response:
    knowledge, taxonomy = visit.model.knowledge, visit.model.taxonomy
    filter = with_companies(Filter(), [visit.id], knowledge)
    facts = profile(visit, "company", visit.id, filter)
    tags = [tag for found in facts.latest for tag in found.event.companies if tag.id == visit.id]
    known = knowledge.by_id.get(visit.id)
    if not (subject := known or next(iter(tags), None)):
        raise web.HTTPNotFound(text="Neither the model nor the archive has such a company.")
    spellings = [*(known.aliases if known else ()), *(mention for tag in tags for mention in tag.mentions)]
    aliases = {spelling.casefold(): spelling for spelling in reversed(spellings)}
    aliases.pop(subject.name.casefold(), None)
    shares = sorted(known.sectors.items(), key=lambda item: (-item[1], item[0])) if known else []
    subsidiaries = knowledge.subsidiaries(visit.id)
    return visit.render(
        "company.html",
        company=subject,
        known=known,
        owner=knowledge.by_id.get(subject.parent or ""),
        subsidiaries=subsidiaries,
        profile=facts,
        timeline=_timeline(visit, filter, {visit.id, *(owned.id for owned in subsidiaries)}),
        types=",".join(ACTIVITY_TYPES),
        aliases=sorted(aliases.values(), key=str.casefold),
        descriptors=Counter(d for tag in tags for d in tag.descriptors).most_common(_DESCRIPTORS),
        shares=[(taxonomy[id], share) for id, share in shares if id in taxonomy],
    )


def _timeline(visit: Visit, filter: Filter, group: set[str]) -> list[tuple[Found, ActivityTag]]:
    """What the group took part in, newest first. A story tells each step once, by its earliest report."""
    filter = filter.narrowed("activity", *ACTIVITY_TYPES)
    steps = {
        (found.story or found.event.id, activity.type, activity.status): (found, activity)
        for found in visit.archive.search(filter, limit=_TIMELINE_ARTICLES, seconds=_TIMELINE_SECONDS).found
        for activity in found.event.activities
        if any(c.id in activity.companies and group & {c.id, c.parent} for c in found.event.companies)
    }
    return sorted(steps.values(), key=lambda step: -step[0].key)[:_TIMELINE]
