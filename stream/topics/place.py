"""Keeping a home's topics in one place: the embedded log or one Kafka cluster, under one prefix."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from classifier.errors import InputError
from stream.database import peek
from stream.home.clock import HomeClock
from stream.home.files import make_home
from stream.settings import Settings
from stream.settings.kept import KEPT_FILE, Kept, changing_kept, read_kept


def log_path(home: Path) -> Path:
    return home / "log.db"


@contextmanager
def using_topics(settings: Settings) -> Iterator[None]:
    """The topics are where these settings say, and are not moved meanwhile."""
    with _locked(settings.home, fcntl.LOCK_SH, "is being moved; try again afterwards"):
        keep_settings(settings)
        yield


def moving_topics(home: Path) -> AbstractContextManager[None]:
    """No other command has the topics open, or opens them meanwhile."""
    return _locked(home, fcntl.LOCK_EX, "cannot move while it is in use: stop the commands that run in it")


def keep_settings(settings: Settings) -> None:
    """Note what the home did not know, or refuse settings that contradict it. Comes before any write."""
    home = settings.home
    HomeClock(home).now()
    # A full disk must not stop a daemon that has nothing new to note.
    _add(kept := read_kept(home), settings)
    if kept != read_kept(home) or not (home / KEPT_FILE).exists():
        with changing_kept(home) as kept:
            _add(kept, settings)


def knows_cluster(settings: Settings) -> bool:
    kept = read_kept(settings.home)
    return kept.cluster is not None and kept.settings.get("kafka") == settings.kafka


def keep_cluster(settings: Settings, cluster: str) -> None:
    """Note the cluster that has answered. Another address for the same cluster is no contradiction."""
    if knows_cluster(settings) and read_kept(settings.home).cluster == cluster:
        return
    with changing_kept(settings.home) as kept:
        # Another cluster at the same address has replaced ours, and nothing is left to carry.
        if kept.cluster not in (None, cluster) and kept.settings.get("kafka") != settings.kafka:
            raise _other_place(settings, f"on another Kafka cluster, at {kept.settings.get('kafka')}")
        kept.cluster, kept.settings["kafka"] = cluster, settings.kafka


def has_used_log(home: Path) -> bool:
    """Whether the embedded log has been more than an outbox. Articles that only wait can go anywhere."""
    query = """SELECT 1 FROM log_positions WHERE holder = 'tag'
               UNION ALL SELECT 1 FROM log_records WHERE compacted LIMIT 1"""
    return bool(peek(log_path(home), query))


def latest_articles_topic(home: Path) -> str | None:
    query = "SELECT topic FROM log_records WHERE topic GLOB '*.articles' ORDER BY seq DESC LIMIT 1"
    return next((topic for (topic,) in peek(log_path(home), query)), None)


@contextmanager
def _locked(home: Path, mode: int, refusal: str) -> Iterator[None]:
    """The folder itself is locked, since a full disk may have no room for a file."""
    folder = os.open(make_home(home), os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{home} {refusal}") from None
        yield
    finally:
        os.close(folder)


def _add(kept: Kept, settings: Settings) -> None:
    home, servers = settings.home, kept.settings.get("kafka")
    is_on_kafka = servers or kept.lacks_servers
    if is_on_kafka and not settings.kafka:
        raise InputError(
            f"{home} keeps its topics on Kafka. Give --kafka once, and it will remember the servers"
        )
    if settings.kafka and not is_on_kafka and (kept.has_had_kafka or has_used_log(home)):
        raise _other_place(settings, "in the embedded log")
    if (prefix := kept.settings.get("topic_prefix")) not in (None, settings.topic_prefix) and (
        kept.cluster or peek(log_path(home), "SELECT 1 FROM log_records LIMIT 1")
    ):
        raise _other_place(settings, f"under the topic_prefix {prefix}")
    kept.settings["topic_prefix"] = settings.topic_prefix
    # Until a cluster has answered, its address may be a typing mistake.
    if settings.kafka and not kept.cluster:
        kept.settings["kafka"], kept.lacks_servers = settings.kafka, False
    kept.add(settings)


def _other_place(settings: Settings, place: str) -> InputError:
    return InputError(
        f"{settings.home} keeps its topics {place}. Leave out the setting that says otherwise,"
        " or carry everything over with `sectorwire home move`"
    )
