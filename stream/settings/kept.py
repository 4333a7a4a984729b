"""`home.json`: the settings that shape what a home stores, each kept from when it is first given."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct, field

from classifier.errors import InputError
from stream.home.files import make_home, read_json, write_json
from stream.settings.fields import Settings, checked, spelt

FORMAT = 1
KEPT_FILE = "home.json"
#: Changing one of these is a move, which must carry the topics' records along.
PLACE = ("kafka", "topic_prefix")
#: A command that went by another value of one of these would lose or mix up what the home stores.
KEPT = (
    *PLACE,
    "topic_retention",
    "log_max_size",
    "model_store",
    "models_kept",
    "promote",
    "companies_file",
    "evidence_half_life",
    "archive_retention",
)


class Kept(Struct, kw_only=True):
    format: int = FORMAT
    since: float = field(default_factory=time.time)
    #: Spelt as in a variable. None is a setting that was taken away on purpose.
    settings: dict[str, str | None] = {}
    #: What the databases of release 0.1 tell of its settings. The first value that is given replaces it.
    assumed: dict[str, str] = {}
    #: The id of the Kafka cluster, once it has been reached.
    cluster: str | None = None
    #: Release 0.1 ran this home on Kafka, and did not note where.
    lacks_servers: bool = False

    @property
    def has_had_kafka(self) -> bool:
        """It is on Kafka, or has been moved back to the embedded log on purpose."""
        return "kafka" in self.settings or self.lacks_servers

    def as_settings(self) -> Settings:
        """With the defaults for all the rest."""
        values = self.assumed | self.settings
        return checked({name: values[name] for name in KEPT if values.get(name) is not None})

    def add(self, settings: Settings) -> None:
        """Keep the given settings other than the place, or refuse one that contradicts the home."""
        own = self.as_settings()
        for name in (name for name in KEPT if name in settings.model_fields_set and name not in PLACE):
            given, before = _kept_form(settings, name), _kept_form(own, name)
            expires_articles = name == "archive_retention" and self._has_outlived(settings)
            if given != before and (self.settings.get(name) or expires_articles):
                raise InputError(
                    f"{settings.home} is run with {name} {_shown(before)}, not {_shown(given)}."
                    f" Leave the setting out, or change it with `sectorwire home set {name} VALUE`"
                )
            self.settings[name] = given
            self.assumed.pop(name, None)

    def _has_outlived(self, settings: Settings) -> bool:
        """Whether the home may hold articles that are older than this `archive_retention`."""
        oldest = min(time.time() - self.since, checked({}).archive_retention.total_seconds())
        return settings.archive_retention.total_seconds() < oldest


def read_kept(home: Path) -> Kept:
    kept = read_json(home / KEPT_FILE, Kept) or Kept()
    if kept.format > FORMAT:
        raise InputError(f"{home / KEPT_FILE} comes from a later release: upgrade")
    return kept


@contextmanager
def changing_kept(home: Path) -> Iterator[Kept]:
    """One process at a time, since daemons start together."""
    from filelock import FileLock

    with FileLock(make_home(home) / "home.lock"):
        kept = read_kept(home)
        yield kept
        if kept != read_json(home / KEPT_FILE, Kept):
            write_json(home / KEPT_FILE, kept)


def change_settings(home: Path, values: Mapping[str, object]) -> None:
    """Change what the home keeps, on purpose. None gives a setting its default."""
    given = checked({name: value for name, value in values.items() if value is not None})
    with changing_kept(home) as kept:
        for name in values:
            kept.settings[name] = _kept_form(given, name)
            kept.assumed.pop(name, None)
        if "kafka" in values:
            kept.cluster, kept.lacks_servers = None, False


def forget_settings(home: Path) -> None:
    write_json(home / KEPT_FILE, Kept())


def shown_values(home: Path) -> dict[str, str | None]:
    """A setting that the home has never been given has its default."""
    own = read_kept(home).as_settings()
    return {name: _shown(value) if (value := _kept_form(own, name)) else None for name in KEPT}


def _kept_form(settings: Settings, name: str) -> str | None:
    """A path is made absolute, since the next command may run in another folder."""
    if (value := getattr(settings, name)) is None:
        return None
    if isinstance(value, Path) or (name == "model_store" and "://" not in value):
        value = Path(value).expanduser().absolute()
    return spelt(value)


def _shown(value: str | None) -> str:
    """A model store's address may hold a password."""
    return "unset" if value is None else re.sub("//[^/]*@", "//", value)
