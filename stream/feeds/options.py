"""A feed's options, from what a person typed."""

import base64
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, get_args
from urllib.parse import unquote, urlsplit

from classifier.errors import InputError
from classifier.formats.dates import read_cell_date
from stream.durations import parse_duration
from stream.feeds import schedule
from stream.feeds.feed import Options
from stream.records.article import TextPolicy

_YES_NO = dict.fromkeys(("yes", "y", "true", "1", "on", "x"), True)
_YES_NO |= dict.fromkeys(("no", "n", "false", "0", "off"), False)


def parse_options(typed: Mapping[str, str], now: float) -> dict[str, Any]:
    """Fields of `Options` from what a person typed. An empty value restores the default."""
    readers: dict[str, Callable[[str], object]] = {
        "name": lambda text: " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split()),
        "sector": str,
        "interval": _interval,
        "since": lambda text: _since(text, now),
        "pages": lambda text: _choice(text, _YES_NO, "pages is yes or no"),
        "text": lambda text: _choice(
            text, {name: name for name in get_args(TextPolicy)}, "text is full, snippet or none"
        ),
        "headers": _headers,
    }
    options: dict[str, Any] = {
        name: read(typed[name].strip()) if typed[name].strip() else getattr(Options(), name)
        for name, read in readers.items()
        if name in typed
    }
    if typed.get("user") or typed.get("password"):
        login = _basic_login(f"{typed.get('user', '')}:{typed.get('password', '')}")
        options["headers"] = options.get("headers", {}) | login
    return options


def _basic_login(pair: str) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}


def login_in(url: str) -> dict[str, str]:
    """The header that stands for the user name and password in an address."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return {}
    return _basic_login(f"{unquote(parts.username or '')}:{unquote(parts.password or '')}")


def _choice(text: str, choices: Mapping[str, object], rule: str) -> object:
    if text.lower() not in choices:
        raise InputError(f"{rule}, not {text!r}")
    return choices[text.lower()]


def _interval(text: str) -> float | None:
    if text.lower() == "auto":
        return None
    seconds = parse_duration(text).total_seconds()
    if not schedule.SHORTEST_INTERVAL <= seconds <= 30 * schedule.DAY:
        raise InputError(f"an interval is from 30s to 30d, not {text!r} (a bare number is seconds)")
    return seconds


def _since(text: str, now: float) -> float | None:
    if text.lower() in ("all", "now", "0"):
        return None if text.lower() == "all" else now
    # A bare number is never seconds here: a spreadsheet writes dates so.
    with suppress(InputError):
        if not text.replace(".", "").isdecimal():
            return now - parse_duration(text).total_seconds()
    with suppress(ValueError):
        return read_cell_date(text).timestamp()
    raise InputError(f"since is all, now, a length of time like 2d, or a date like 2026-05-04, not {text!r}")


def _headers(text: str) -> dict[str, str]:
    lines = [re.fullmatch(r"([A-Za-z0-9_.-]+) *:[ \t]*([ -~]*)", line.strip()) for line in text.splitlines()]
    if not all(lines):
        raise InputError("a header is written `Name: value`, in ASCII")
    return {line[1].title(): line[2] for line in lines if line}
