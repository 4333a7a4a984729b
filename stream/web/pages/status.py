"""Feeds, dead letters and models."""

from aiohttp import web

from classifier.errors import InputError
from stream.feeds.subscribe import add_feed
from stream.feeds.subscriptions import Subscriptions
from stream.web.console import Visit
from stream.web.rendering import render

_PAGE = 50
_TROUBLE = ("gone", "failing", "silent")


def status(visit: Visit, problem: str = "", notice: str = "") -> web.Response:
    console, typed = visit.console, visit.url.query.get("q", "").strip()
    with Subscriptions(console.settings.home) as subscriptions:
        feeds = subscriptions.listing()
    shown = [feed for feed in feeds if typed.casefold() in f"{feed.name} {feed.url}".casefold()]
    shown.sort(key=lambda feed: (feed.health not in _TROUBLE, feed.name.casefold()))
    page = visit.number("page", 1, 10**6)
    return render(
        "status.html",
        status=400 if problem else 200,
        problem=problem or console.problem,
        notice=notice,
        typed=typed,
        form=visit.form if problem else {},
        feeds=shown[(page - 1) * _PAGE : page * _PAGE],
        page=page,
        more=len(shown) > page * _PAGE,
        feed_count=len(feeds),
        troubled=sum(feed.health in _TROUBLE for feed in feeds),
        articles=visit.archive.count(),
        labels=visit.archive.label_count(),
        skipped=visit.archive.state("skipped"),
        dead=console.dead_letters.refreshed(),
        stored=console.stored_models.refreshed(),
        model=console.model,
    )


def add(visit: Visit) -> web.Response:
    options = {name: value for name in ("name", "sector") if (value := visit.form.get(name))}
    try:
        done = add_feed(visit.console.settings, visit.form.get("address", ""), options)
    except InputError as error:
        return status(visit, problem=str(error))
    said = f"Added {done.feeds[0].name}." if done.added else f"You already follow {done.feeds[0].name}."
    return status(visit, notice=" ".join([said, *done.problems]))


def remove(visit: Visit) -> web.Response:
    with Subscriptions(visit.console.settings.home) as subscriptions:
        subscriptions.remove(visit.id)
    return web.Response(status=303, headers={"Location": "/status"})
