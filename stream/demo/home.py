"""Where the demo runs, so that its fiction never mixes with real news."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from filelock import FileLock, Timeout

from classifier.errors import InputError
from stream.feeds.subscriptions import Subscriptions
from stream.home.files import make_home
from stream.records.fiction import DEMO_MARK, is_fiction
from stream.settings import load_settings
from stream.settings.fields import given_values
from stream.settings.kept import forget_settings
from stream.topics import open_topics

if TYPE_CHECKING:
    from stream.settings import Settings


@dataclass(frozen=True)
class Demo:
    settings: "Settings"
    feeds: list[str]
    is_temporary: bool
    description: str


class _Addressed(msgspec.Struct):
    url: str | None = None


@contextmanager
def staged_demo(settings: "Settings", *, home_given: bool, all_at_once: bool) -> Iterator[Demo]:
    """In a temporary home, unless the command named one that holds nothing real."""
    from stream.demo.newsroom import Newsroom
    from stream.demo.watches import add_watches
    from stream.feeds.addresses import article_id

    for name in ("no_proxy", "NO_PROXY"):
        os.environ[name] = ",".join(filter(None, ["127.0.0.1", os.environ.get(name)]))
    with ExitStack() as exits:
        is_temporary = not (home_given and _is_spare(settings.home))
        if is_temporary:
            home = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="sectorwire-demo-")))
        else:
            home = settings.home
            clear_fiction(settings)
        settings = _demo_settings(settings, home)
        newsroom = exits.enter_context(Newsroom(all_at_once))
        exits.enter_context(_demo_lock(home))
        (home / DEMO_MARK).write_bytes(msgspec.json.encode([article_id(link) for link in newsroom.links]))
        add_watches(home)
        exits.callback(_unsubscribe, home)
        place = f"in {home}" + (", which is removed at the end" if is_temporary else "")
        topics = f" Its topics are {settings.topic_prefix}.* on Kafka." if settings.kafka else ""
        description = f"This is a demo of {len(newsroom.links)} invented articles. It runs {place}."
        yield Demo(settings, newsroom.feeds, is_temporary, description + topics)


def clear_fiction(settings: "Settings") -> None:
    """Take an earlier demo's feeds, watches, articles and corrections out of this home."""
    if not (mark := settings.home / DEMO_MARK).exists():
        return
    from stream.archive import open_archive
    from stream.database import transaction
    from stream.demo.watches import remove_watches
    from stream.topics.embedded.log import EmbeddedLog

    with (
        _demo_lock(settings.home),
        EmbeddedLog(settings, visiting=True) as log,
        open_archive(settings.home) as archive,
    ):
        _unsubscribe(settings.home)
        ids = msgspec.json.decode(mark.read_bytes(), type=list[str])
        with transaction(log.db), archive.writing() as writer:
            for id in ids:
                log.db.execute("DELETE FROM log_records WHERE key = ?", (id.encode(),))
                log.db.execute("DELETE FROM feed_pages WHERE id = ?", (id,))
                writer.put_label(id, None)
                writer.remove(id)
        remove_watches(settings.home)
        forget_settings(settings.home)
        mark.unlink()


@contextmanager
def _demo_lock(home: Path) -> Iterator[None]:
    try:
        lock = FileLock(make_home(home) / "demo.lock").acquire(timeout=1)
    except Timeout:
        raise InputError(f"a demo is running in {home}; stop it, or give another --home") from None
    with lock:
        yield


def _is_spare(home: Path) -> bool:
    if not (home / DEMO_MARK).exists():
        return not any(home.glob("*.db"))
    with Subscriptions(home) as subscriptions:
        return all(is_fiction(feed.url) for feed in subscriptions)


def _unsubscribe(home: Path) -> None:
    with Subscriptions(home) as subscriptions:
        for feed in subscriptions:
            if is_fiction(feed.url):
                subscriptions.remove(feed.id)


def _demo_settings(settings: "Settings", home: Path) -> "Settings":
    own = given_values(settings)
    own |= {"home": home, "model_store": str(home / "models"), "poll_interval": "1s", "rebuild_spacy": "none"}
    if settings.kafka and not _topics_are_spare(settings):
        own["topic_prefix"] = f"{settings.topic_prefix[:95]}-demo"
    return load_settings(**own).model_copy(update={"worker_spacy": None})


def _topics_are_spare(settings: "Settings") -> bool:
    """Kafka's records cannot be taken back, so the usual topics are never the demo's."""
    if settings.topic_prefix == type(settings).model_fields["topic_prefix"].default:
        return False
    with open_topics(settings, visiting=True) as topics, suppress(msgspec.DecodeError):
        topics.ensure(names := [topics.names.tagged, topics.names.labels])
        with topics.reader(names) as reader:
            values = (record.value for record in reader.until_end() if record.value)
            return all(is_fiction(msgspec.json.decode(value, type=_Addressed).url) for value in values)
    return False
