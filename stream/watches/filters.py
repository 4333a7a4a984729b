"""Reading a filter that may name a home's watches and feeds."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from stream.archive import Archive
from stream.archive.filter import Filter
from stream.archive.parsing import read_filter
from stream.watches.store import Watches

if TYPE_CHECKING:
    from classifier.model.file import Model
    from stream.feeds.subscriptions import Subscriptions


def read_home_filter(
    home: Path, archive: Archive, pairs: Iterable[tuple[str, str]], model: Callable[[], "Model"]
) -> Filter:
    def watch(name: str) -> Filter:
        with Watches(home) as watches:
            return watches.get(name).filter

    def feeds() -> "Subscriptions":
        from stream.feeds.subscriptions import Subscriptions

        return exits.enter_context(Subscriptions(home))

    with ExitStack() as exits:
        return read_filter(archive, pairs, model, watch, feeds)
