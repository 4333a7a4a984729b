"""The watches, the form for a new one, and the briefing."""

from dataclasses import replace

from aiohttp import web

from classifier.errors import InputError
from classifier.formats.decoding import decode
from stream.watches.store import Watches
from stream.web.api import watches as calls
from stream.web.controls import Controls, chips_of, submitted
from stream.web.pages.news import found_by
from stream.web.rendering import address, path, redirect
from stream.web.visit import PAGE, Visit

#: The parameters of the news page that a watch has no use for, or asks about in its own way.
_LEFT_OUT = ("since", "until", "watch", "about", "first")


def listing(visit: Visit) -> web.Response:
    page = visit.number("page", 1)
    with Watches(visit.console.settings.home) as watches:
        names = watches.names()
        states = list(map(watches.state, names[(page - 1) * PAGE : page * PAGE]))
    rows = [(state, chips_of(visit, state.watch.filter)) for state in states]
    return visit.render("watches.html", rows=rows, page=page, more=len(names) > page * PAGE)


def watch(visit: Visit, status: int = 200, **notes: object) -> web.Response:
    with Watches(visit.console.settings.home) as watches:
        state = watches.state(visit.id)
    filter = state.watch.filter
    values = found_by(visit, filter, calls.PREVIEWED) | notes
    return visit.render("watch.html", status, state=state, chips=chips_of(visit, filter), **values)


def act(visit: Visit) -> web.Response:
    if "remove" in visit.form:
        calls.remove_watch(visit)
        return redirect("/watches")
    return watch(visit, trials=calls.try_watch(visit).trials, own_address=path("watches", visit.id))


def new(visit: Visit) -> web.Response:
    """The form and what it would match. An uploaded portfolio comes back as text, to be mended or saved."""
    form = visit.form
    controls = Controls(visit, submitted(visit, form) if form else visit.pairs(*_LEFT_OUT))
    name, upload = visit.files.get("file", ("", b""))
    wish = calls.NewWatch(
        filter={**calls.by_name(controls.pairs)},
        portfolio=form.get("portfolio", ""),
        mentions="mentions" in form,
        name=form.get("name", "").strip(),
        to=form.get("to", "").split(),
        every_article="every_article" in form,
        alerts="quiet" not in form,
        briefing=form.get("briefing", ""),
        zone=form.get("zone", ""),
        replace="replace" in form,
    )
    filter, portfolio, problem = None, None, ""
    try:
        if name:
            wish.portfolio = decode(upload, name)
            if not wish.portfolio.strip():
                raise InputError(f"{name} is empty")
        if controls.filter is not None:
            filter, portfolio = calls.wished(visit, wish)
            if "save" in form:
                return _saved(visit, calls.add_watch(visit, wish))
    except InputError as error:
        problem = str(error)
    return visit.render(
        "new_watch.html",
        400 if problem or filter is None else 200,
        problem=problem,
        controls=controls,
        without=_LEFT_OUT,
        wish=wish,
        portfolio=portfolio,
        own_address=address("/new-watch", controls.pairs),
        **found_by(visit, filter if controls.pairs or portfolio else None, calls.PREVIEWED),
    )


def briefing(visit: Visit) -> web.Response:
    with Watches(visit.console.settings.home) as watches:
        names = watches.names()
    chosen = {"watch": visit.text("watch"), "since": visit.text("since") or "24h"}
    return visit.render("briefing.html", digest=calls.get_briefing(visit), names=names, **chosen)


def _saved(visit: Visit, added: calls.Added) -> web.Response:
    name = added.watch.name
    notice = f"Saved. {name} matches what arrives from now on."
    return watch(replace(visit, id=name), added=added, notice=notice, own_address=path("watches", name))
