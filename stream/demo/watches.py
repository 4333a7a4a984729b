"""The demo's two watches: a portfolio of invented firms, and a theme."""

import time
from pathlib import Path

from stream.archive.filter import Filter
from stream.watches.store import Watches
from stream.watches.watch import Watch

_HELD = ("norrvane-motors", "quillhaven-bank", "tessaryn-pharma", "kyvora-semiconductor", "oakhollow-foods")
_FILTERS = {
    "demo-portfolio": Filter(about=True).narrowed("company", *_HELD),
    "demo-strikes": Filter(about=True, words="strike -oil"),
}


def add_watches(home: Path) -> None:
    with Watches(home) as watches:
        for name, wanted in _FILTERS.items():
            watches.save(Watch(name=name, filter=wanted, backfill=True), (), 0, time.time())


def remove_watches(home: Path) -> None:
    with Watches(home) as watches:
        for name in _FILTERS.keys() & watches.names():
            watches.remove(name)
