"""Saving a correction. The form holds the sectors and the revision that were on screen."""

from dataclasses import replace

from aiohttp import web
from yarl import URL

from classifier.errors import InputError, SectorwireError
from classifier.spellings import SectorSpellings
from stream.archive.corrections import ConflictError, correct, revert, undo
from stream.records.event import Event
from stream.topics import TopicsError
from stream.web.pages import document
from stream.web.rendering import local, path, redirect
from stream.web.visit import Visit, whole_number


def save(visit: Visit) -> web.Response:
    form, taxonomy = visit.form, visit.model.taxonomy
    visit.article(visit.id)
    stay = URL(local(form.get("stay") or path("articles", visit.id)), encoded=True)
    revision = whole_number("revision", form.get("revision", ""))
    if (typed := form.get("add")) is not None and not SectorSpellings(taxonomy).find(typed):
        return _again(visit, stay, 400, typed=typed, choices=SectorSpellings(taxonomy).suggestions(typed))
    sectors = _answer(visit)
    try:
        event = _store(visit, sectors, revision)
    except ConflictError as conflict:
        event = conflict.current
        # A second click, or a second reviewer who agrees, has nothing to settle.
        if not (visit.archive.label(event.id) and sectors == {sector.id for sector in event.sectors}):
            return _again(visit, stay, 409, conflict=True, unsaved=sectors)
    except InputError:
        raise
    except SectorwireError as error:
        # A broker that goes away in mid-sentence may have taken the label.
        outcome = "this may not have been saved" if isinstance(error, TopicsError) else "not saved"
        return _again(visit, stay, 503, problem=f"{outcome}: {error}", unsaved=sectors)
    if form.get("verdict") in ("confirm", "none") and stay.path == "/review":
        onward = URL(local(form.get("onward", "/review")), encoded=True)
        return redirect(str(onward.update_query({"saved": event.id, "as": event.revision})))
    # Whoever has typed one sector may go on to type the next.
    return redirect(str(stay.update_query(adding=1) if "typing" in form else stay))


def _answer(visit: Visit) -> set[str] | None:
    """All the sectors that the person means, or None for a step back."""
    form, taxonomy = visit.form, visit.model.taxonomy
    shown, verdict = set(form.getall("sector", [])), form.get("verdict")
    if "add" in form:
        return shown | taxonomy.with_parents([SectorSpellings(taxonomy).id_of(form["add"])])
    if gone := form.get("remove"):
        return {id for id in shown - {gone} if id not in taxonomy or taxonomy[id].parent != gone}
    if verdict in ("confirm", "none"):
        return shown if verdict == "confirm" else set()
    if verdict in ("undo", "revert"):
        return None
    raise InputError("say which sector to add or remove, or give a verdict")


def _store(visit: Visit, sectors: set[str] | None, revision: int) -> Event:
    archive, model = visit.archive, visit.model
    with visit.console.correcting() as topics:
        if sectors is not None:
            return correct(archive, topics, model.taxonomy, visit.id, sectors, revision)
        if visit.form["verdict"] == "undo":
            return undo(archive, topics, visit.id, revision)
        return revert(archive, topics, model, visit.id, revision)


def _again(visit: Visit, stay: URL, status: int, **notes: object) -> web.Response:
    """The article as it now is, with what kept the answer from being saved."""
    page = document.review if stay.path == "/review" else document.article
    url = visit.url.with_query(stay.query).update_query(id=visit.id)
    return page(replace(visit, url=url), status, own_address=str(stay), **notes)
