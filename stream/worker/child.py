"""The tagging process. Pages are parsed here, so that one that hangs or crashes takes nothing else down."""

import gc
import logging
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import msgspec

from classifier import Tagger
from classifier.errors import InputError, SectorwireError
from stream.daemon.logs import configure_logging
from stream.rebuild.store import ModelFollower
from stream.records.article import Article, NewerSchemaError, OversizedError, decode_article
from stream.records.event import Event
from stream.worker.events import make_events
from stream.worker.outcomes import Failed, ModelState, Outcome, Tagged

if TYPE_CHECKING:
    from stream.settings import Settings

log = logging.getLogger(__name__)

#: Unpacked pages held at once.
_PAGE_BYTES = 8 * 2**20


def tag_records(tagger: Tagger, values: Sequence[bytes], seconds: dict[str, float]) -> Iterator[Outcome]:
    """One outcome for each record of the articles topic, in order."""
    pages: list[tuple[Article, bytes]] = []
    for value in values:
        decoded = _decode(value)
        if not isinstance(decoded, Failed):
            pages.append(decoded)
        if isinstance(decoded, Failed) or sum(len(page) for _, page in pages) > _PAGE_BYTES:
            yield from _tag(tagger, pages, seconds)
            pages = []
        if isinstance(decoded, Failed):
            yield decoded
    yield from _tag(tagger, pages, seconds)


def _decode(value: bytes) -> tuple[Article, bytes] | Failed:
    try:
        return decode_article(value)
    except NewerSchemaError as error:
        return Failed("newer_schema", str(error))
    except OversizedError as error:
        return Failed("too_large", str(error))
    except InputError as error:
        return Failed("malformed", str(error))


def _tag(tagger: Tagger, pages: list[tuple[Article, bytes]], seconds: dict[str, float]) -> list[Outcome]:
    try:
        return [_summary(event) for event in make_events(tagger, pages, seconds)] if pages else []
    except Exception as error:  # Whatever one page does, its neighbours go through.
        if len(pages) > 1:
            return [outcome for page in pages for outcome in _tag(tagger, [page], seconds)]
        id = pages[0][0].id
        if isinstance(error, InputError):
            return [Failed("bad_page", str(error), id)]
        log.exception("tagging failed", extra={"article": id})
        return [Failed("error", f"{type(error).__name__}: {error}", id)]


def _summary(event: Event) -> Tagged:
    return Tagged(
        id=event.id,
        event=msgspec.json.encode(event),
        status=event.status,
        sectors=tuple(sector.id for sector in event.sectors),
        level_one=tuple((s.id, "+".join(sorted(s.stages))) for s in event.sectors if s.level == 1),
        published=event.published.timestamp() if event.published and not event.backfill else None,
        first_seen=event.first_seen.timestamp(),
    )


def _warmed(tagger: Tagger) -> Tagger:
    """What loads on first use must not count against an article's time."""
    page = b"<h1>Results</h1><p>" + b"The carmaker Example Ltd said that it has sold more of its cars. " * 9
    make_events(tagger, [(Article(id="warm-up"), page)])
    return tagger


def serve(worker: Connection, settings: "Settings") -> None:
    """Answer None with the model now in use, and a list of records with their outcomes."""
    models = ModelFollower(settings.model_store_url, settings.worker_spacy)
    tagger = _warmed(models.current())
    # Spare every later collection the walk over the libraries' objects.
    gc.freeze()
    while True:
        if (values := worker.recv()) is None:
            if (current := models.current()) is not tagger:
                tagger = _warmed(current)
            level_one = tuple(sector.id for sector in tagger.model.taxonomy.sectors if sector.level == 1)
            worker.send(ModelState(tagger.version, models.created, level_one))
            continue
        seconds: dict[str, float] = defaultdict(float)
        # Unhandled, the alarm ends the process even inside C code, and even if the worker is gone.
        signal.setitimer(signal.ITIMER_REAL, settings.article_timeout.total_seconds())
        outcomes = list(tag_records(tagger, values, seconds))
        signal.setitimer(signal.ITIMER_REAL, 0)
        worker.send((outcomes, seconds))


def main() -> None:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with suppress(EOFError, ConnectionError), Connection(int(sys.argv[1])) as worker:
        settings = worker.recv()
        configure_logging(settings, "tag")
        try:
            serve(worker, settings)
        except (SectorwireError, OSError) as error:
            worker.send(InputError(str(error)))
