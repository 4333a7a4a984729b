"""Writes history to the articles topic, in the transaction that notes it as imported."""

import time
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from classifier.errors import InputError, SectorwireError
from stream.daemon import Daemon
from stream.database import migrate, transaction
from stream.feeds.addresses import article_id, digest, normalise, split
from stream.feeds.identity.memory import Memory
from stream.feeds.schedule import DAY
from stream.history.sources import read_history
from stream.home.clock import HomeClock
from stream.records.article import MAX_PAGE_BYTES, Article, encode_article, pack_page
from stream.settings import Settings
from stream.topics.embedded.log import EmbeddedLog
from stream.topics.interface import Message
from stream.topics.relay import drain_outbox, relaying

_MIGRATIONS = (
    """
    -- `identity` tells an article that comes again from another that has the same id in another file.
    CREATE TABLE history_imported (
        id TEXT PRIMARY KEY, identity TEXT NOT NULL, day INTEGER NOT NULL
    ) WITHOUT ROWID;
    """,
)
_BATCH_ARTICLES, _BATCH_BYTES = 500, 4 * 2**20
#: The rest of the log is left to the poller, so that history never makes it miss news.
_SHARE_OF_LOG = 0.9
#: For so long a full log may stay full before it is clear that no worker is emptying it.
PATIENCE_SECONDS = 30.0


@dataclass
class Imported:
    new: int = 0
    #: Imported or polled before.
    known: int = 0
    #: New articles whose ids other articles had, and which were given ids of their own.
    renamed: int = 0
    problems: int = 0


def import_history(
    settings: Settings,
    paths: Iterable[Path],
    on_problem: Callable[[str], None],
    on_progress: Callable[[Imported], None],
) -> Imported:
    """Safe to run again, also after a kill. With Kafka, it returns when Kafka has every article."""
    with relaying(Daemon("poll", settings)), EmbeddedLog(settings) as log:
        importer = _Importer(log, on_problem, on_progress)
        for item in read_history(paths):
            if isinstance(item, InputError):
                importer.refuse(str(item))
            else:
                importer.add(*item)
        importer.finish()
    drain_outbox(settings)
    return importer.counts


def _identity(article: Article, page: bytes) -> str:
    """What must agree, besides the id, for two articles to be one. A mended row is still the same row."""
    title = " ".join(article.title.split())
    if article.url:
        # An id that was made from the address says nothing more, and rows may share a section's address.
        return digest(normalise(article.url), title if article.id == article_id(article.url) else "")[:12]
    detail = (
        str(article.published) if title and article.published else str(zlib.crc32(b"".join(page.split())))
    )
    return digest(title, detail)[:12]


class _Importer:
    def __init__(
        self, log: EmbeddedLog, on_problem: Callable[[str], None], on_progress: Callable[[Imported], None]
    ) -> None:
        self._log, self._memory = log, Memory(log.db, HomeClock(log.settings.home))
        migrate(log.db, "history", _MIGRATIONS)
        self._on_problem, self._on_progress = on_problem, on_progress
        self._batch: list[tuple[Article, str, bytes]] = []
        self._batch_bytes = 0
        self._day = self._memory.today()
        self.counts = Imported()

    def refuse(self, problem: str) -> None:
        self.counts.problems += 1
        self._on_problem(problem)

    def add(self, article: Article, page: bytes) -> None:
        identity = _identity(article, page)
        if self._free_id(article, identity) is None:
            self.counts.known += 1
            self._on_progress(self.counts)
            return
        packed = pack_page(page)
        limit = self._log.max_bytes(self._log.names.articles) - 1024
        if len(page) > MAX_PAGE_BYTES or len(encode_article(article)) + len(packed) > limit:
            self.refuse(f"the article {article.id} is too large: {len(page):,} bytes")
            return
        self._batch.append((replace(article, backfill=True), identity, packed))
        self._batch_bytes += len(packed)
        if len(self._batch) >= _BATCH_ARTICLES or self._batch_bytes >= _BATCH_BYTES:
            self._write()

    def finish(self) -> None:
        self._write()
        # Once the archive has let an article go, importing it again is no doubling.
        oldest = self._memory.clock.now() / DAY - self._log.settings.archive_retention.days - 2
        with transaction(self._log.db) as db:
            db.execute("DELETE FROM history_imported WHERE day < ?", (oldest,))

    def _write(self) -> None:
        if self._batch:
            self._wait_for_room()
        with transaction(self._log.db) as db:
            for article, identity, packed in self._batch:
                # Asked again, since the batch itself or another import may hold the same article.
                if (id := self._free_id(article, identity)) is None:
                    self.counts.known += 1
                    continue
                db.execute("INSERT INTO history_imported VALUES (?, ?, ?)", (id, identity, self._day))
                if article.url and split(article.url):
                    self._memory.see(article_id(article.url), self._day)
                record = encode_article(replace(article, id=id)) + packed
                self._log.append([Message(self._log.names.articles, id.encode(), record)])
                self.counts.new += 1
                self.counts.renamed += id != article.id
        self._batch, self._batch_bytes = [], 0
        self._on_progress(self.counts)

    def _free_id(self, article: Article, identity: str) -> str | None:
        """The id to publish it under, or None if it has been published."""
        if article.url and self._memory.sent(article_id(article.url)):
            return None
        query = "SELECT identity FROM history_imported WHERE id = ?"
        for id in article.id, digest(article.id, identity):
            if (row := self._log.db.execute(query, (id,)).fetchone()) is None:
                return id
            if row[0] == identity:
                break
        return None

    def _wait_for_room(self) -> None:
        space, deadline = self._log.space, time.monotonic() + PATIENCE_SECONDS
        most = _SHARE_OF_LOG * self._log.settings.log_max_size
        while (reason := space.pause_reason()) or space.used_bytes() > most:
            if time.monotonic() > deadline:
                raise SectorwireError(
                    f"stopped after {self.counts.new:,} new articles: {reason or 'the embedded log is full'}."
                    " Keep `sectorwire run` going to tag them, and import again: it goes on where it stopped"
                )
            time.sleep(0.2)
