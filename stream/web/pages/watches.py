"""The watches, the form for a new one, and the briefing."""

from dataclasses import replace

from aiohttp import web

from classifier.errors import InputError
from classifier.formats.decoding import decode
from stream.watches.managing import PREVIEWED, Added, NewWatch, add_watch, draft_watch, remove_watch
from stream.watches.samples import send_samples
from stream.watches.watch import by_name
from stream.web.controls import Controls, chips_of, submitted
from stream.web.lookups import BRIEFING_PERIOD, chosen_briefing
from stream.web.pages.news import found_by
from stream.web.rendering import address, path, redirect
from stream.web.visit import PAGE, Visit

#: The parameters of the news page that a watch has no use for, or asks about in its own way.
_LEFT_OUT = ("since", "until", "watch", "about", "first")


def listing(visit: Visit) -> web.Response:
    page = visit.number("page", 1)
    with visit.watches() as watches:
        names = watches.names()
        shown = names[(page - 1) * PAGE : page * PAGE]
        rows = [(watches.state(name), chips_of(visit, watches.get(name).filter)) for name in shown]
    return visit.render("watches.html", rows=rows, page=page, more=len(names) > page * PAGE)


def watch(visit: Visit, **notes: object) -> web.Response:
    with visit.watches() as watches:
        state, filter = watches.state(visit.id), watches.get(visit.id).filter
    values = found_by(visit, filter, PREVIEWED) | notes
    return visit.render("watch.html", watch=state, chips=chips_of(visit, filter), **values)


def act(visit: Visit) -> web.Response:
    if "remove" in visit.form:
        remove_watch(visit.settings, visit.id)
        return redirect("/watches")
    samples = send_samples(visit.settings.home, visit.archive, visit.id)
    return watch(visit, samples=samples, own_address=path("watches", visit.id))


def new(visit: Visit) -> web.Response:
    """The form and what it would match. An uploaded portfolio comes back as text, to be mended or saved."""
    form = visit.form
    controls = Controls(visit, submitted(visit, form) if form else visit.pairs(*_LEFT_OUT))
    typed = NewWatch(
        filter={**by_name(controls.pairs)},
        portfolio=form.get("portfolio", "").rstrip(),
        mentions="mentions" in form,
        name=form.get("name", "").strip(),
        to=form.get("to", "").split(),
        every_article="every_article" in form,
        backfill="backfill" in form,
        alerts="quiet" not in form,
        briefing=form.get("briefing", ""),
        zone=form.get("zone", ""),
        replace="replace" in form,
    )
    draft, problem = None, ""
    try:
        if upload := visit.files.get("file"):
            typed.portfolio = decode(upload.content, upload.name)
            if not typed.portfolio.strip():
                raise InputError(f"{upload.name} is empty")
        if controls.filter is not None:
            draft = draft_watch(visit.settings, visit.archive, visit.model, typed)
            if "save" in form:
                return _saved(visit, add_watch(visit.settings, visit.archive, typed, draft))
    except InputError as error:
        problem = str(error)
    return visit.render(
        "new_watch.html",
        400 if problem or not draft else 200,
        problem=problem,
        controls=controls,
        without=_LEFT_OUT,
        typed=typed,
        rows=draft.portfolio.rows if draft else (),
        own_address=address("/new-watch", controls.pairs),
        **found_by(visit, draft.filter if draft and (typed.filter or typed.portfolio) else None, PREVIEWED),
    )


def briefing(visit: Visit) -> web.Response:
    with visit.watches() as watches:
        names = watches.names()
    chosen = {"watch": visit.text("watch"), "since": visit.text("since") or BRIEFING_PERIOD}
    return visit.render("briefing.html", digest=chosen_briefing(visit), names=names, **chosen)


def _saved(visit: Visit, added: Added) -> web.Response:
    name = added.watch.name
    notice = f"Saved. {name} matches what arrives from now on."
    return watch(replace(visit, id=name), added=added, notice=notice, own_address=path("watches", name))
