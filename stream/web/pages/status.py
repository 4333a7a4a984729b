"""Daemons, feeds, rebuilds, models and dead letters, and what a person can do about them."""

from collections.abc import Callable
from datetime import UTC, datetime

from aiohttp import web

from classifier.errors import InputError
from stream.daemon.presence import running_daemons
from stream.feeds.subscribe import add_feed
from stream.feeds.subscriptions import Subscriptions, count_pages
from stream.models.store import ModelStore
from stream.rebuild.outcome import history
from stream.rebuild.promotion import LATEST, PREVIOUS, put_live
from stream.topics import open_topics
from stream.web.health import daemon_states
from stream.web.visit import PAGE, Visit
from stream.worker.dead import replay

_TROUBLE = ("gone", "failing", "silent")
_REBUILDS = 8
_Notes = dict[str, object]


def status(visit: Visit, code: int = 200, **notes: object) -> web.Response:
    console, typed, page = visit.console, visit.text("q"), visit.number("page", 1)
    home, readings = visit.settings.home, console.readings
    readings.refresh()
    with Subscriptions(home) as subscriptions, visit.watches() as watches:
        feeds, downloads, failing = subscriptions.listing(), count_pages(subscriptions.db), watches.failing()
    shown = [feed for feed in feeds if typed.casefold() in f"{feed.name} {feed.url}".casefold()]
    shown.sort(key=lambda feed: (feed.health not in _TROUBLE, feed.name.casefold()))
    rebuilds = history(home) if visit.text("rebuilds") else history(home, _REBUILDS + 1)
    listed = rebuilds if visit.text("rebuilds") else rebuilds[:_REBUILDS]
    usual = {"problem": console.problem, "form": {}, "differing": ()}
    return visit.render(
        "status.html",
        code,
        daemons=daemon_states(running_daemons(home), readings.backlog.value, next(iter(rebuilds), None)),
        readings=readings,
        downloads=downloads,
        failing_watches=failing,
        health=visit.archive.health(),
        flow=visit.archive.flow(datetime.now(UTC)),
        typed=typed,
        feeds=[
            (feed, visit.archive.total("feed", feed.id)) for feed in shown[(page - 1) * PAGE : page * PAGE]
        ],
        page=page,
        more=len(shown) > page * PAGE,
        feed_count=len(feeds),
        troubled=sum(feed.health in _TROUBLE for feed in feeds),
        rebuilds=listed,
        more_rebuilds=len(rebuilds) > len(listed),
        model=visit.model,
        is_stale=console.models.is_stale,
        **usual | notes,
    )


def act(visit: Visit) -> web.Response:
    try:
        if not (action := _ACTIONS.get(visit.form.get("do", ""))):
            raise InputError(f"say what to do: {', '.join(_ACTIONS)}")
        return status(visit, 200, own_address="/status", **action(visit, visit.form.get("id", "")))
    except InputError as error:
        return status(visit, 400, own_address="/status", problem=str(error), form=visit.form)


def _add_feed(visit: Visit, _: str) -> _Notes:
    """A feed that is already followed changes only after a second click."""
    form, update = visit.form, "update" in visit.form
    options = {name: value for name in ("name", "sector") if (value := form.get(name, "").strip())}
    done = add_feed(visit.settings, form.get("address", "").strip(), options, update=update)
    feed = done.feeds[0]
    if done.added or update:
        return {"notice": " ".join([f"{'Added' if done.added else 'Changed'} {feed.name}.", *done.problems])}
    differing = done.differing[feed.id]
    notice = f"You already follow {feed.name}. Nothing was changed."
    return {"notice": notice, "differing": differing, "form": form if differing else {}}


def _retry_feed(visit: Visit, id: str) -> _Notes:
    with Subscriptions(visit.settings.home) as subscriptions:
        return {"notice": f"{subscriptions.retry(id).name} is next in line to be polled."}


def _remove_feed(visit: Visit, id: str) -> _Notes:
    with Subscriptions(visit.settings.home) as subscriptions:
        return {"notice": f"You no longer follow {subscriptions.remove(id).name}."}


def _change_model(visit: Visit, id: str) -> _Notes:
    console, settings = visit.console, visit.settings
    if visit.form["do"] == "roll-back":
        pointer = put_live(settings, PREVIOUS)
    else:
        # Resolved first, since `put_live` would also take the path of a file.
        pointer = put_live(settings, id if id == LATEST else ModelStore(settings.model_store_url).resolve(id))
    console.readings.models.read_now()
    pinned = " It is pinned, so no rebuild replaces it." if pointer.pinned else ""
    return {"notice": f"Model {pointer.version} is live.{pinned}"}


def _replay(visit: Visit, id: str) -> _Notes:
    with open_topics(visit.settings) as topics:
        results = list(replay(topics, lambda letter: letter.id == id))
    visit.console.readings.dead_letters.read_now()
    if problem := results[0].problem if results else "it is no longer waiting":
        raise InputError(f"the article cannot be sent again: {problem}")
    return {"notice": "The article was sent to be tagged again."}


_ACTIONS: dict[str, Callable[[Visit, str], _Notes]] = {
    "add-feed": _add_feed,
    "retry-feed": _retry_feed,
    "remove-feed": _remove_feed,
    "put-live": _change_model,
    "roll-back": _change_model,
    "replay": _replay,
}
