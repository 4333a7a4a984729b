"""Reading labels, and the review queue."""

from collections.abc import Iterator

import msgspec

from stream.archive.interface import Labels
from stream.archive.keys import END
from stream.archive.results import Count, Found, Step, StoredLabel
from stream.archive.sqlite.database import CHUNK, Database
from stream.records.label import Label, Source, decode_label

_QUEUE = """SELECT key FROM articles INDEXED BY articles_to_review
            WHERE NOT labelled AND uncertainty > 0 AND relation IS NOT 'reprint'"""


class SqliteLabels(Database, Labels):
    def label(self, id: str) -> Label | None:
        record = self.scalar("SELECT record FROM labels WHERE id = ?", id)
        return decode_label(record) if record else None

    def label_count(self) -> int:
        return int(self.recall("labels"))

    @property
    def label_sequence(self) -> int:
        return self.scalar("SELECT max(seq) FROM labels") or 0

    def labels(self, after: int = 0) -> Iterator[StoredLabel]:
        end = self.label_sequence
        while stored := self._stored("seq > ? AND seq <= ? ORDER BY seq", after, end, CHUNK):
            yield from stored
            after = stored[-1].seq

    def labelled(self, limit: int, before: int = END, source: Source | None = None) -> list[StoredLabel]:
        return self._stored(
            "seq < ? AND source = coalesce(?, source) ORDER BY seq DESC", before, source, limit
        )

    def displaced(self, limit: int) -> list[Label]:
        return [stored.label for stored in self._stored("displaced", limit) if stored.label]

    def steps(self, id: str) -> list[Step]:
        steps = self.column("SELECT step FROM steps WHERE id = ? ORDER BY number DESC", id)
        return [msgspec.json.decode(step, type=Step) for step in steps]

    def least_certain(self, limit: int, after: str | None = None) -> list[Found]:
        place = self.db.execute("SELECT uncertainty, key FROM articles WHERE id = ?", (after,)).fetchone()
        uncertainty, key = place or (2, END)
        order = "ORDER BY uncertainty DESC, key DESC LIMIT ?"
        keys = self.column(f"{_QUEUE} AND uncertainty = ? AND key < ? {order}", uncertainty, key, limit)
        keys += self.column(f"{_QUEUE} AND uncertainty < ? {order}", uncertainty, limit - len(keys))
        return self.load(keys)

    def review_count(self, most: int = 10_000) -> Count:
        waiting = self.scalar(f"SELECT count(*) FROM ({_QUEUE} LIMIT ?)", most + 1)
        return Count(min(waiting, most), exact=waiting <= most)

    def _stored(self, where: str, *values: object) -> list[StoredLabel]:
        rows = self.db.execute(f"SELECT seq, id, record FROM labels WHERE {where} LIMIT ?", values)
        return [StoredLabel(seq, id, decode_label(record) if record else None) for seq, id, record in rows]
