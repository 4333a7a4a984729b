"""Reading articles by id, in order of arrival, and as they change."""

from collections.abc import Iterator
from datetime import datetime

from stream.archive.interface import Articles
from stream.archive.keys import seconds
from stream.archive.results import Change, Found
from stream.archive.sqlite.database import CHUNK, FOUND, FOUND_TABLES, Database
from stream.records.event import Event


class SqliteArticles(Database, Articles):
    def find(self, id: str) -> Found | None:
        sql = f"SELECT {FOUND} FROM articles {FOUND_TABLES} WHERE articles.id = ?"
        row = self.db.execute(sql, (id,)).fetchone()
        return self.found(*row) if row else None

    @property
    def sequence(self) -> int:
        return int(self.recall("sequence"))

    def articles(self, after: int = 0, *, since: datetime | None = None) -> Iterator[tuple[int, Event]]:
        sql = """SELECT seq, event FROM articles JOIN events USING (key)
                 WHERE seq > ? AND seq <= ? AND first_seen >= ? ORDER BY seq LIMIT ?"""
        bounds = self.sequence, seconds(since) if since else 0, CHUNK
        while rows := self.db.execute(sql, (after, *bounds)).fetchall():
            for seq, blob in rows:
                yield seq, self.unpack(blob)
            after = rows[-1][0]

    def changes(self, after: int = 0, limit: int = 500) -> list[Change]:
        rows = self.db.execute(
            f"""SELECT cursor, kind, changes.id, {FOUND} FROM changes
                LEFT JOIN articles USING (seq) LEFT {FOUND_TABLES}
                WHERE cursor > ? AND (seq IS NULL OR key NOT NULL) ORDER BY cursor LIMIT ?""",
            (after, limit),
        )
        changes = []
        for cursor, kind, removed, *article in rows:
            if removed is None:
                found = self.found(*article)
                changes.append(Change(cursor, kind, found.event.id, found))
            else:
                changes.append(Change(cursor, "removal", removed, reason=kind))
        return changes

    def last_change(self) -> int:
        return int(self.recall("cursor"))

    def overdue(self, before: float, limit: int) -> list[str]:
        return self.column("SELECT id FROM articles WHERE stored < ? AND NOT labelled LIMIT ?", before, limit)

    def unsettled(self, limit: int) -> list[tuple[Event, bool]]:
        waiting = dict.fromkeys(self.column("SELECT id FROM unpublished LIMIT ?", limit), False)
        for id in self.column("SELECT id FROM labels WHERE unsettled LIMIT ?", limit - len(waiting)):
            waiting.setdefault(id, True)
        return [(event, published) for id, published in waiting.items() if (event := self.get(id))]
