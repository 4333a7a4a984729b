"""The tagging process. Pages are parsed here, so that one that hangs or crashes takes nothing else down."""

import gc
import logging
import signal
import socket
import sys
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from classifier import Tagger
from classifier.errors import InputError, SectorwireError
from stream.daemon.logs import configure_logging
from stream.models.follower import ModelFollower
from stream.records.article import Article, NewerSchemaError, OversizedError, decode_article
from stream.records.event import Event
from stream.settings import Settings
from stream.worker.channel import Channel
from stream.worker.events import Content, make_events, read_content, tag_contents
from stream.worker.outcomes import Failed, ModelState, Outcome, Tagged

log = logging.getLogger(__name__)


def tag_records(tagger: Tagger, values: Sequence[bytes]) -> tuple[list[Outcome], dict[str, float]]:
    """One outcome for each record of the articles topic, in order, and the seconds that each step took."""
    started = time.perf_counter()
    read = [_read(value) for value in values]
    extracted = time.perf_counter()
    tagged = iter(_tag(tagger, [item for item in read if not isinstance(item, Failed)]))
    outcomes = [item if isinstance(item, Failed) else next(tagged) for item in read]
    return outcomes, {"extract": extracted - started, "tag": time.perf_counter() - extracted}


def _read(value: bytes) -> tuple[Article, Content] | Failed:
    """A page is parsed while it is still in the processor's cache, and only one is held unpacked."""
    try:
        article, page = decode_article(value)
    except NewerSchemaError as error:
        return Failed("newer_schema", str(error))
    except OversizedError as error:
        return Failed("too_large", str(error))
    except InputError as error:
        return Failed("malformed", str(error))
    try:
        return article, read_content(article, page)
    except Exception as error:
        return _failure(article, error)


def _tag(tagger: Tagger, contents: list[tuple[Article, Content]]) -> list[Outcome]:
    try:
        return list(map(_summary, contents, tag_contents(tagger, contents))) if contents else []
    except Exception as error:  # Whatever one text does, its neighbours go through.
        if len(contents) > 1:
            return [outcome for content in contents for outcome in _tag(tagger, [content])]
        return [_failure(contents[0][0], error)]


def _failure(article: Article, error: Exception) -> Failed:
    if isinstance(error, InputError):
        return Failed("bad_page", str(error), article.id)
    log.error("tagging failed", exc_info=error, extra={"article": article.id})
    return Failed("error", f"{type(error).__name__}: {error}", article.id)


def _summary(read: tuple[Article, Content], event: Event) -> Tagged:
    article, content = read
    return Tagged(
        id=event.id,
        event=msgspec.json.encode(event),
        status=event.status,
        sectors=tuple(sector.id for sector in event.sectors),
        level_one=tuple((s.id, "+".join(sorted(s.stages))) for s in event.sectors if s.level == 1),
        published=event.published.timestamp() if event.published and not event.backfill else None,
        first_seen=event.first_seen.timestamp(),
        version=article.version,
        has_page=event.text_source == "page" and bool(content.text),
        digest=zlib.crc32(f"{event.title}\n{content.text}".encode(errors="replace")),
    )


def _warmed(tagger: Tagger) -> Tagger:
    """What loads on first use must not count against an article's time."""
    page = b"<h1>Results</h1><p>" + b"The carmaker Example Ltd said that it has sold more of its cars. " * 9
    make_events(tagger, [(Article(id="warm-up"), page)])
    return tagger


def serve(worker: Channel, settings: Settings) -> None:
    """Answer None with the model now in use, and a list of records with their outcomes."""
    models = ModelFollower(settings.model_store_url, settings.worker_spacy)
    tagger = _warmed(models.current())
    # Spare every later collection the walk over the libraries' objects.
    gc.freeze()
    while True:
        if (values := worker.receive()) is None:
            if (current := models.current()) is not tagger:
                tagger = _warmed(current)
            level_one = tuple(sector.id for sector in tagger.model.taxonomy.sectors if sector.level == 1)
            worker.send(ModelState(tagger.version, models.created, level_one, models.is_stale))
            continue
        # Unhandled, the alarm ends the process even inside C code, and even if the worker is gone.
        signal.setitimer(signal.ITIMER_REAL, settings.article_timeout.total_seconds())
        reply = tag_records(tagger, values)
        signal.setitimer(signal.ITIMER_REAL, 0)
        worker.send(reply)


def main() -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with suppress(ConnectionError), Channel(socket.socket(fileno=int(sys.argv[1]))) as worker:
        settings = worker.receive()
        configure_logging(settings, "tag")
        try:
            serve(worker, settings)
        except (SectorwireError, OSError) as error:
            worker.send(InputError(str(error)))
