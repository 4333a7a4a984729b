"""Reading one article and correcting its sectors, alone or in the review queue."""

from aiohttp import web

from classifier.errors import InputError
from classifier.spellings import SectorSpellings
from classifier.taxonomy import Sector, Taxonomy
from stream.archive.search import Found, find, least_certain
from stream.archive.stories import story
from stream.records.event import Event
from stream.web.access import local_path
from stream.web.console import Visit
from stream.web.highlight import Highlighter
from stream.web.rendering import address, path, render, salient

_REPORTS, _UP_NEXT, _SUGGESTIONS = 6, 4, 5
_LEAST_SUGGESTED_SHARE = 0.2


def found_or_missing(visit: Visit, id: str) -> Found:
    if not (found := find(visit.archive, id)):
        raise web.HTTPNotFound(text="The archive has no such article. It may have expired or been purged.")
    return found


def article(visit: Visit) -> web.Response:
    here = path("articles", visit.id)
    return _document(visit, found_or_missing(visit, visit.id), stay=here, onward=here, queue=None)


def review(visit: Visit) -> web.Response:
    """`after` is the last article skipped, and `id` one that is being corrected and has left the queue."""
    after, id = visit.url.query.get("after"), visit.url.query.get("id")
    queue = least_certain(visit.archive, _UP_NEXT + 1, after)
    if not queue and not id:
        return render("review_done.html", skipped=bool(after), count=visit.archive.count())
    found = found_or_missing(visit, id) if id else queue.pop(0)
    onward = address("/review", after=after)
    return _document(
        visit,
        found,
        stay=address("/review", id=found.event.id, after=after),
        onward=onward,
        skip=onward if id else address("/review", after=found.event.id),
        queue=queue[:_UP_NEXT],
    )


def correct(visit: Visit) -> web.Response:
    form, taxonomy = visit.form, visit.console.model.taxonomy
    found_or_missing(visit, visit.id)

    def change(sectors: set[str]) -> set[str]:
        if "add" in form:
            return sectors | {_sector_named(taxonomy, form["add"])}
        if gone := form.get("remove"):
            return {id for id in sectors - {gone} if id not in taxonomy or taxonomy[id].parent != gone}
        if form.get("verdict") in ("confirm", "none"):
            return sectors if form["verdict"] == "confirm" else set()
        raise InputError("say which sector to add or remove, or give a verdict")

    visit.console.correct(visit.id, change)
    next = form.get("onward" if "verdict" in form else "stay") or path("articles", visit.id)
    return web.Response(status=303, headers={"Location": local_path(next)})


def _document(visit: Visit, found: Found, **navigation: object) -> web.Response:
    event, highlighter = found.event, Highlighter(found.event)
    return render(
        "document.html",
        200,
        "text/html",
        found=found,
        event=event,
        title=highlighter.pieces(event.title),
        paragraphs=[highlighter.pieces(line) for line in event.text.splitlines() if line.strip()],
        label=visit.archive.label(event.id),
        story=story(visit.archive, found.story, _REPORTS) if found.story and found.story_size > 1 else None,
        taxonomy=visit.console.model.taxonomy,
        suggestions=_suggestions(visit, event),
        **navigation,
    )


def _suggestions(visit: Visit, event: Event) -> list[Sector]:
    """The usual sectors of its companies, then the level-II sectors of those that have none yet."""
    model, held = visit.console.model, [sector.id for sector in event.sectors]
    known = filter(None, (model.knowledge.by_id.get(company.id) for company in salient(event.companies)))
    ids = [
        id for company in known for id, share in company.sectors.items() if share >= _LEAST_SUGGESTED_SHARE
    ]
    bare = set(held) - {model.taxonomy[id].parent for id in held if id in model.taxonomy}
    ids += [sector.id for sector in model.taxonomy.sectors if sector.parent in bare]
    return [model.taxonomy[id] for id in dict.fromkeys(ids) if id not in held][:_SUGGESTIONS]


def _sector_named(taxonomy: Taxonomy, typed: str) -> str:
    """By its id or name, or by a part of one name alone."""
    if id := SectorSpellings(taxonomy).find(typed):
        return id
    matches = [sector for sector in taxonomy.sectors if typed and typed.casefold() in sector.name.casefold()]
    if len(matches) != 1:
        choices = ", ".join(f"{sector.name} ({sector.id})" for sector in matches[:8])
        raise InputError(f"“{typed}” could be {choices}" if matches else f"there is no sector “{typed}”")
    return matches[0].id
