"""`home.json`: the settings that shape what a home stores, so that no command need repeat them."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from classifier.errors import InputError
from stream.home.clock import HomeClock
from stream.home.files import make_home, read_json, write_json

FORMAT = 1
MEMORY_FILE = "home.json"


class Memory(Struct, kw_only=True):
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


def read_memory(home: Path) -> Memory:
    memory = read_json(home / MEMORY_FILE, Memory) or _from_databases(home)
    if memory.format > FORMAT:
        raise InputError(f"{home / MEMORY_FILE} comes from a later release: upgrade")
    return memory


@contextmanager
def changing_memory(home: Path) -> Iterator[Memory]:
    """One process at a time, since daemons start together."""
    from filelock import FileLock

    with FileLock(make_home(home) / "home.lock"):
        memory = read_memory(home)
        yield memory
        if memory != read_json(home / MEMORY_FILE, Memory):
            write_json(home / MEMORY_FILE, memory)


def upgrade_home(home: Path) -> None:
    """Note what an earlier release's databases tell, before any of them is opened and migrated."""
    if not (home / MEMORY_FILE).exists() and any(home.glob("*.db")):
        # A command that only reads may not be allowed to write there.
        with suppress(OSError), changing_memory(home):
            HomeClock(home).now()


def forget_settings(home: Path) -> None:
    write_json(home / MEMORY_FILE, Memory())


def has_records(home: Path) -> bool:
    return bool(_rows(home / "log.db", "SELECT 1 FROM log_records LIMIT 1"))


def has_used_log(home: Path) -> bool:
    """Whether the embedded log has been more than an outbox. Articles that only wait can go anywhere."""
    query = """SELECT 1 FROM log_positions WHERE holder = 'tag'
               UNION ALL SELECT 1 FROM log_records WHERE compacted LIMIT 1"""
    return bool(_rows(home / "log.db", query))


def _from_databases(home: Path) -> Memory:
    """A new home, or one from before there was this file."""
    memory = Memory()
    query = "SELECT name, value FROM state WHERE name = 'position' OR name GLOB '*_days'"
    state = dict(_rows(home / "archive.db", query))
    for name, usual_days in ("archive_retention", 365), ("evidence_half_life", 365):
        if (days := state.get(f"{name}_days", 0)) > usual_days:
            memory.assumed[name] = f"{days}d"
    # A position's key is `topic/id/partition` on Kafka, and `id/topic` in the embedded log.
    keys = [key.split("/") for key in json.loads(state.get("position", "{}"))]
    on_kafka = [parts[0] for parts in keys if len(parts) == 3]
    memory.lacks_servers = bool(on_kafka) or ((home / "relay.lock").exists() and not has_used_log(home))
    latest = _rows(
        home / "log.db",
        "SELECT topic FROM log_records WHERE topic GLOB '*.articles' ORDER BY seq DESC LIMIT 1",
    )
    for topic in [*on_kafka, *(parts[-1] for parts in keys), *(topic for (topic,) in latest)][:1]:
        memory.settings["topic_prefix"] = topic.rpartition(".")[0]
    return memory


def _rows(path: Path, query: str) -> list[Any]:
    if path.is_file():
        # A table may not exist yet. Damage is for the database's own reader to report.
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, timeout=30)) as db:
            return db.execute(query).fetchall()
    return []
