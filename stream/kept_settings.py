"""Keeping a home to one way of being run. A setting is kept from the first time that it is given."""

import re
import time
from collections.abc import Mapping
from pathlib import Path

from classifier.errors import InputError
from stream.home.clock import HomeClock
from stream.home.memory import MEMORY_FILE, Memory, changing_memory, has_records, has_used_log, read_memory
from stream.settings import KEPT, Settings, checked, own_settings, spelt

#: Changing one of these is a move, which must carry the topics' records along.
PLACE = ("kafka", "topic_prefix")


def keep_settings(settings: Settings) -> None:
    """Note what the home did not know, or refuse settings that contradict it. Comes before any write."""
    HomeClock(settings.home).now()
    # A full disk must not stop a daemon that has nothing new to note.
    before, after = read_memory(settings.home), read_memory(settings.home)
    _take_in(after, settings)
    if after != before or not (settings.home / MEMORY_FILE).exists():
        with changing_memory(settings.home) as memory:
            _take_in(memory, settings)


def knows_cluster(settings: Settings) -> bool:
    memory = read_memory(settings.home)
    return memory.cluster is not None and memory.settings.get("kafka") == settings.kafka


def keep_cluster(settings: Settings, cluster: str) -> None:
    """Note the cluster that has answered. Another address for the same cluster is no contradiction."""
    memory = read_memory(settings.home)
    if (memory.cluster, memory.settings.get("kafka")) == (cluster, settings.kafka):
        return
    with changing_memory(settings.home) as memory:
        # Another cluster at the same address has replaced ours, and nothing is left to carry.
        if memory.cluster not in (None, cluster) and memory.settings.get("kafka") != settings.kafka:
            raise _other_place(settings, f"on another Kafka cluster, at {memory.settings.get('kafka')}")
        memory.cluster, memory.settings["kafka"] = cluster, settings.kafka


def kept_values(home: Path) -> dict[str, str | None]:
    """To be shown. A setting that the home has never been given has its default."""
    own = own_settings(read_memory(home))
    return {name: _shown(value) if (value := _kept_form(own, name)) else None for name in KEPT}


def change_settings(home: Path, values: Mapping[str, object]) -> None:
    """Change what the home keeps, on purpose. None gives a setting its default."""
    given = checked({name: value for name, value in values.items() if value is not None})
    with changing_memory(home) as memory:
        for name in values:
            memory.settings[name] = _kept_form(given, name)
            memory.assumed.pop(name, None)
        if "kafka" in values:
            memory.cluster, memory.lacks_servers = None, False


def _take_in(memory: Memory, settings: Settings) -> None:
    kept = own_settings(memory)
    _take_in_place(memory, settings)
    for name in (name for name in KEPT if name in settings.model_fields_set and name not in PLACE):
        given, own = _kept_form(settings, name), _kept_form(kept, name)
        if given != own and (memory.settings.get(name) or _would_expire_articles(memory, settings, name)):
            raise InputError(
                f"{settings.home} is run with {name} {_shown(own)}, not {_shown(given)}."
                f" Leave the setting out, or change it with `sectorwire home set {name} VALUE`"
            )
        memory.settings[name] = given
        memory.assumed.pop(name, None)


def _take_in_place(memory: Memory, settings: Settings) -> None:
    servers, prefix = memory.settings.get("kafka"), memory.settings.get("topic_prefix")
    if not settings.kafka and (servers or memory.lacks_servers):
        raise InputError(
            f"{settings.home} keeps its topics on Kafka. Give --kafka once, and it will remember the servers"
        )
    if settings.kafka and not servers and not memory.lacks_servers and has_used_log(settings.home):
        raise _other_place(settings, "in the embedded log")
    if prefix not in (None, settings.topic_prefix) and (memory.cluster or has_records(settings.home)):
        raise _other_place(settings, f"under the topic_prefix {prefix}")
    memory.settings["topic_prefix"] = settings.topic_prefix
    # Until a cluster has answered, its address may be a typing mistake.
    if settings.kafka and not memory.cluster:
        memory.settings["kafka"], memory.lacks_servers = settings.kafka, False


def _would_expire_articles(memory: Memory, settings: Settings, name: str) -> bool:
    """The home has been keeping articles for the default time, and has some older than this."""
    usual = checked({}).archive_retention
    age = min(time.time() - memory.since, usual.total_seconds())
    return name == "archive_retention" and settings.archive_retention.total_seconds() < age


def _other_place(settings: Settings, place: str) -> InputError:
    return InputError(
        f"{settings.home} keeps its topics {place}. Leave out the setting that says otherwise,"
        " or carry everything over with `sectorwire home move`"
    )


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
