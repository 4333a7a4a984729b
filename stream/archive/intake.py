"""Filling the archive from the tagged, revision and label topics."""

import json
import logging
from collections.abc import Callable

import msgspec

from classifier.errors import InputError
from stream.archive.store import EVENTS, Archive
from stream.archive.writing import Writer, writing
from stream.records.label import decode_label
from stream.topics.interface import Closing, Record, Topics

log = logging.getLogger(__name__)

_BATCH = 500


def catch_up(archive: Archive, topics: Topics) -> int:
    """Store all that waits, and say how many records that was. Several processes may do so at once."""
    with Intake(archive, topics) as intake:
        return intake.catch_up()


class Intake(Closing):
    def __init__(self, archive: Archive, topics: Topics) -> None:
        self._archive = archive
        self._names = names = topics.names
        self._reader = topics.reader([names.tagged, names.revisions, names.labels], holder="archive")

    def close(self) -> None:
        self._reader.close()

    def catch_up(self, go_on: Callable[[], bool] = lambda: True) -> int:
        stored = 0
        while go_on():
            start = self._archive.state("position", "{}")
            batch = self._reader.read(json.loads(start), _BATCH)
            if not batch.records:
                self._reader.release(batch.position)
                break
            with writing(self._archive) as writer:
                if self._archive.state("position", "{}") != start:
                    continue  # Another process stored this batch.
                for record in batch.records:
                    self._store(writer, record)
                self._archive.set_state("position", json.dumps(batch.position))
            self._reader.release(batch.position)
            stored += len(batch.records)
        return stored

    def _store(self, writer: Writer, record: Record) -> None:
        try:
            if record.topic != self._names.labels:
                writer.put(EVENTS.decode(record.value or b""), record.value)
            elif record.value:
                label = decode_label(record.value)
                writer.put_label(label.id, label)
            else:
                writer.put_label((record.key or b"").decode(), None)
        except (InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self._archive.set_state("skipped", self._archive.state("skipped") + 1)
            place = {"topic": record.topic, "partition": record.partition, "offset": record.offset}
            log.warning("the archive skipped a record: %s", error, extra=place)
