"""The companies in the news, and each one's page."""

from collections import Counter
from datetime import UTC, datetime

from aiohttp import web

from stream.archive.trends import Total, surges, total, totals
from stream.web.console import Visit
from stream.web.pages.profile import profile, sparklines
from stream.web.rendering import render

_LISTED, _BUSY, _DESCRIPTORS = 48, 8, 12


def companies_called(visit: Visit, typed: str, limit: int) -> list[Total]:
    """The one with this alias, brand or ticker, then those whose name starts so."""
    found = totals(visit.archive, "company", limit, typed)
    if not (known := typed and visit.console.model.knowledge.find(typed)):
        return found
    first = total(visit.archive, ("company", known.id)) or Total(known.id, known.name, 0)
    return [first, *(other for other in found if other.value != known.id)][:limit]


def directory(visit: Visit) -> web.Response:
    typed = visit.url.query.get("q", "").strip()
    found = companies_called(visit, typed, _LISTED)
    busy = [] if typed else surges(visit.archive, "company", datetime.now(UTC), _BUSY)
    return render(
        "companies.html",
        typed=typed,
        companies=found,
        busy=busy,
        series=sparklines(visit.archive, "company", [c.value for c in found] + [c.value for c in busy]),
        model=visit.console.model,
    )


def company(visit: Visit) -> web.Response:
    model, facts = visit.console.model, profile(visit.archive, ("company", visit.id))
    tags = [tag for found in facts.sample for tag in found.event.companies if tag.id == visit.id]
    known = model.knowledge.by_id.get(visit.id)
    if not (subject := known or next(iter(tags), None)):
        raise web.HTTPNotFound(text="Neither the model nor the archive has such a company.")
    spellings = [*(known.aliases if known else ()), *(mention for tag in tags for mention in tag.mentions)]
    aliases = {spelling.casefold(): spelling for spelling in reversed(spellings)}
    aliases.pop(subject.name.casefold(), None)
    shares = sorted(known.sectors.items(), key=lambda item: (-item[1], item[0])) if known else []
    return render(
        "company.html",
        company=subject,
        known=known,
        profile=facts,
        aliases=sorted(aliases.values(), key=str.casefold),
        descriptors=Counter(d for tag in tags for d in tag.descriptors).most_common(_DESCRIPTORS),
        shares=[(model.taxonomy[id], share) for id, share in shares if id in model.taxonomy],
    )
