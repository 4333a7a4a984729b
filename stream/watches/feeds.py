"""The feeds that a watch names. One that is subscribed may have no articles in the archive yet."""

import difflib
from pathlib import Path

from msgspec.structs import replace

from classifier.errors import InputError
from stream.archive import Archive
from stream.archive.filter import Filter
from stream.feeds.subscriptions import Subscriptions

_MOST_COMPARED = 10_000


def with_feed_ids(wanted: Filter, home: Path, archive: Archive) -> Filter:
    """An unknown feed is an error, since a watch on it would never fire."""
    if not wanted.values("feed"):
        return wanted
    with Subscriptions(home) as feeds:
        choices = tuple(
            replace(choice, values=_ids(choice.values, feeds, archive)) if choice.kind == "feed" else choice
            for choice in wanted.choices
        )
    return replace(wanted, choices=choices)


def _ids(values: tuple[str, ...], feeds: Subscriptions, archive: Archive) -> tuple[str, ...]:
    """A name with commas that the archive does not know has been read as a list, and is joined again."""
    ids, rest = [], list(values)
    while rest:
        for size in range(min(len(rest), 4), 0, -1):
            if id := _id(", ".join(rest[:size]), feeds, archive):
                break
        else:
            raise _unknown(rest[0], feeds, archive)
        ids.append(id)
        del rest[:size]
    return tuple(dict.fromkeys(ids))


def _id(typed: str, feeds: Subscriptions, archive: Archive) -> str | None:
    if archive.total("feed", typed):
        return typed
    return feed.id if (feed := feeds.find(typed)) else None


def _unknown(typed: str, feeds: Subscriptions, archive: Archive) -> InputError:
    if "://" in typed:  # It may hold a token, so it is not repeated.
        return InputError("no feed has that address; `feeds list` shows them")
    known = [total.name for total in archive.totals("feed", _MOST_COMPARED)] + [feed.name for feed in feeds]
    names = {name.casefold(): name for name in known}
    near = [names[key] for key in difflib.get_close_matches(typed.casefold(), names)]
    advice = f"did you mean {' or '.join(near)}?" if near else "`feeds list` shows them"
    return InputError(f"there is no feed {typed}; {advice}")
