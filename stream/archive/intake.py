"""Filling the archive from the tagged, revision and label topics."""

import logging
from collections.abc import Callable

from classifier.errors import InputError
from stream.archive.interface import Archive, Writer
from stream.records.decoding import decode_json
from stream.records.event import Event
from stream.records.label import decode_label
from stream.topics.interface import Batch, Closing, Position, Record, Topics

log = logging.getLogger(__name__)

#: Each batch adds a segment to the index, which is merged later, and holds the write lock meanwhile.
_BATCH = 1000


def catch_up(archive: Archive, topics: Topics) -> int:
    """Store all that waits, and say how many records that was. Several processes may do so at once."""
    with Intake(archive, topics) as intake:
        return intake.catch_up()


class Bookmark:
    """A position in the topics, stored with the archive's rows. Each backend has its own."""

    def __init__(self, archive: Archive, topics: Topics, name: str) -> None:
        self._archive = archive
        self._name = name
        self._own_name = f"{name}/{topics.backend}"

    def read(self) -> Position:
        # Release 0.1.0 kept one for both. A reader takes another backend's position for the start.
        return dict(self._archive.recall(self._own_name, None) or self._archive.recall(self._name, {}))

    def move(self, writer: Writer, position: Position) -> None:
        writer.remember(self._own_name, position)


class Intake(Closing):
    def __init__(self, archive: Archive, topics: Topics) -> None:
        self._archive = archive
        self._names = names = topics.names
        self._bookmark = Bookmark(archive, topics, "position")
        self._reader = topics.reader([names.tagged, names.revisions, names.labels], holder="archive")

    def close(self) -> None:
        self._reader.close()

    def catch_up(self, go_on: Callable[[], bool] = lambda: True) -> int:
        stored = 0
        while go_on():
            start = self._bookmark.read()
            batch = self._reader.read(start, _BATCH)
            if batch.records or batch.missed:
                with self._archive.writing() as writer:
                    if self._bookmark.read() != start:
                        continue  # Another process stored this batch.
                    self._store_batch(writer, batch)
            self._reader.release(batch.position)
            if not batch.records:
                break
            stored += len(batch.records)
        return stored

    def _store_batch(self, writer: Writer, batch: Batch) -> None:
        if missed := batch.missed:
            writer.remember("missed", self._archive.recall("missed") + missed)
            log.error(
                "the archive has a gap: the topics dropped at least %d records before it had read them",
                missed,
            )
        for record in batch.records:
            try:
                self._store(writer, record)
            except (InputError, UnicodeDecodeError) as error:
                writer.remember("skipped", self._archive.recall("skipped") + 1)
                place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
                log.warning("the archive skipped a record: %s", error, extra=place)
        self._bookmark.move(writer, batch.position)

    def _store(self, writer: Writer, record: Record) -> None:
        if record.topic != self._names.labels:
            writer.put(decode_json(record.value or b"", Event, "an event"), record.value)
        elif record.value:
            label = decode_label(record.value)
            writer.put_label(label.id, label)
        else:
            writer.put_label((record.key or b"").decode(), None)
