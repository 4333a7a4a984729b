"""The record on a watch's topic, which is also a webhook's body."""

from typing import Literal

from msgspec import Struct

from stream.records.event import Event


class WatchRecord(Struct, frozen=True, kw_only=True):
    """Keyed by the article's id."""

    schema: Literal[1] = 1
    watch: str
    story: str
    #: The companies and words that matched.
    matched: tuple[str, ...]
    event: Event
