"""Reading one article, alone or in the review queue, and the list of those that have a label."""

from aiohttp import web

from classifier.taxonomy import Sector
from stream.archive.results import Found
from stream.records.event import Event
from stream.web.highlight import Highlighter
from stream.web.lookups import page_of_labels
from stream.web.rendering import address, path, salient
from stream.web.visit import PAGE, Visit

_REPORTS, _UP_NEXT, _SUGGESTIONS = 6, 4, 5
_LEAST_SUGGESTED_SHARE = 0.2


def article(visit: Visit, status: int = 200, **notes: object) -> web.Response:
    here = path("articles", visit.id)
    return _document(visit, visit.article(visit.id), status, stay=here, onward=here, queue=None, **notes)


def review(visit: Visit, status: int = 200, **notes: object) -> web.Response:
    """`after` is the last article skipped, `id` one being corrected, and `saved` the last one done."""
    after, id = visit.text("after") or None, visit.text("id")
    queue = [row for row in visit.archive.least_certain(_UP_NEXT + 1, after) if row.event.id != id]
    notes |= {"saved": _just_saved(visit), "after": after, "waiting": visit.archive.review_count()}
    if not queue and not id:
        return visit.render("review_done.html", **notes)
    found = visit.article(id) if id else queue.pop(0)
    onward, is_done = address("/review", after=after), visit.archive.label(found.event.id) is not None
    return _document(
        visit,
        found,
        status,
        stay=address("/review", id=found.event.id, after=after),
        onward=onward,
        skip=onward if is_done else address("/review", after=found.event.id),
        queue=queue[:_UP_NEXT],
        **notes,
    )


def labelled(visit: Visit) -> web.Response:
    stored, before = page_of_labels(visit, PAGE)
    return visit.render(
        "labelled.html",
        rows=[(row.label, visit.archive.get(row.id)) for row in stored],
        next=before,
        paged="before" in visit.url.query,
        count=visit.archive.label_count(),
        taxonomy=visit.model.taxonomy,
    )


def _just_saved(visit: Visit) -> Event | None:
    """Unless it has changed since, when Undo would take back somebody else's answer."""
    event = visit.archive.get(visit.text("saved"))
    return event if event and str(event.revision) == visit.text("as") else None


def _document(visit: Visit, found: Found, status: int, **values: object) -> web.Response:
    event, highlighter, model = found.event, Highlighter(found.event), visit.model
    return visit.render(
        "document.html",
        status,
        found=found,
        event=event,
        title=highlighter.pieces(event.title),
        paragraphs=[highlighter.pieces(line) for line in event.text.splitlines() if line.strip()],
        label=visit.archive.label(event.id),
        can_undo=visit.archive.last_step(event.id) is not None,
        story=visit.archive.story(found.story, _REPORTS) if found.story and found.story_size > 1 else None,
        taxonomy=model.taxonomy,
        known=model.knowledge.by_id,
        suggestions=_suggestions(visit, event),
        adding="adding" in visit.url.query,
        **values,
    )


def _suggestions(visit: Visit, event: Event) -> list[Sector]:
    """The usual sectors of its companies, then the level-II sectors of those that have none yet."""
    model, held = visit.model, [sector.id for sector in event.sectors]
    known = filter(None, (model.knowledge.by_id.get(company.id) for company in salient(event.companies)))
    ids = [
        id for company in known for id, share in company.sectors.items() if share >= _LEAST_SUGGESTED_SHARE
    ]
    bare = set(held) - {model.taxonomy[id].parent for id in held if id in model.taxonomy}
    ids += [sector.id for sector in model.taxonomy.sectors if sector.parent in bare]
    return [model.taxonomy[id] for id in dict.fromkeys(ids) if id not in held][:_SUGGESTIONS]
