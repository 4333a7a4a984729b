"""What the tagging process tells the worker."""

from datetime import datetime

from msgspec import Struct

from stream.records.dead import Cause


class Tagged(Struct, frozen=True):
    """An encoded event, and what routing and metrics need so as not to parse it again."""

    id: str
    event: bytes
    status: str
    sectors: tuple[str, ...]
    #: Each level-I sector with the stages that chose it.
    level_one: tuple[tuple[str, str], ...]
    #: None for backfill too, whose age says nothing of our speed.
    published: float | None
    first_seen: float
    #: The article's own `version`, whether its text is its page's, and a digest of that text.
    version: int
    has_page: bool
    digest: int


class Failed(Struct, frozen=True):
    cause: Cause
    detail: str
    article: str | None = None


Outcome = Tagged | Failed


class ModelState(Struct, frozen=True):
    version: str
    #: None for the starter model.
    created: datetime | None
    level_one: tuple[str, ...]
    #: The live model is another, which is damaged or out of reach.
    is_stale: bool
