"""Writing observations and labels into the evidence database, and reading them back."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec

from classifier.knowledge import Company, Distribution
from classifier.learning.knowledge.evidence import FEWEST_ARTICLES
from classifier.learning.knowledge.name_keys import stem_of
from classifier.learning.observation import Observation, ObservedArticle, Sighting
from classifier.learning.source_stage import SourcedArticle
from stream.database import transaction
from stream.rebuild.database import EvidenceDatabase

STREAMED = "source IN ('stream', 'feed')"
_DOCUMENT = """document, id, fingerprint, time, publisher, source, batch,
    (SELECT group_concat(sector, char(10)) FROM document_sectors s WHERE s.document = d.document),
    (SELECT group_concat(descriptor, char(10)) FROM document_descriptors e WHERE e.document = d.document)"""
DESCRIPTORS = """(SELECT group_concat(descriptor, char(10)) FROM company_descriptors x
    WHERE x.document = c.document AND x.company = c.company)"""
_SIGHTING = (
    f"company, known, spelling, subject, cued, incorporated, recognised, doubted, {DESCRIPTORS}, aliases"
)


class Evidence(EvidenceDatabase):
    def note_change(self) -> None:
        self.set_state("changes", self.state("changes") + 1)

    def add(self, seen: Observation, arrived: float) -> int:
        """Replaces the article's row in the same batch."""
        db = self.db
        document = db.execute(
            "REPLACE INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (seen.id, seen.source, seen.batch, seen.publisher, seen.fingerprint, seen.time, arrived),
        ).lastrowid
        assert document
        if seen.batch:
            db.execute("INSERT OR IGNORE INTO batches VALUES (?, ?, 'new', '')", (seen.batch, seen.source))
        db.executemany(
            "INSERT INTO document_sectors VALUES (?, ?)", ((document, s) for s in set(seen.sectors))
        )
        db.executemany(
            "INSERT INTO document_descriptors VALUES (?, ?)", ((document, d) for d in seen.descriptors)
        )
        self.set_sightings(document, seen.sightings)
        return document

    def add_label(self, article: ObservedArticle, hold_out: bool, arrived: float) -> None:
        """An article that was labelled before stays held out, or not, whatever `hold_out` says."""
        db, seen = self.db, article.seen
        sql = "SELECT coalesce(max(held_out), ?) FROM documents JOIN labelled USING (document) WHERE id = ?"
        (held_out,) = db.execute(sql, (hold_out, seen.id)).fetchone()
        row = self.add(seen, arrived), held_out, article.title, article.text
        db.execute("INSERT INTO labelled VALUES (?, ?, ?, ?)", row)
        db.execute("UPDATE batches SET status = 'new' WHERE batch = ? AND status = 'accepted'", (seen.batch,))

    def remove_labels(self, ids: Iterable[str]) -> None:
        sql = "DELETE FROM documents WHERE id = ? AND document IN (SELECT document FROM labelled)"
        self.db.executemany(sql, ((id,) for id in ids))

    def set_sightings(self, document: int, sightings: Iterable[Sighting]) -> None:
        db = self.db
        db.execute("DELETE FROM document_companies WHERE document = ?", (document,))
        for s in sightings:
            flags = s.subject, s.cued, s.incorporated, s.recognised, s.doubted
            db.execute(
                "INSERT INTO document_companies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (document, s.company, stem_of(s.company), s.known, s.spelling, *flags, "\n".join(s.aliases)),
            )
            db.executemany(
                "INSERT INTO company_descriptors VALUES (?, ?, ?)",
                ((document, s.company, d) for d in s.descriptors),
            )

    def observations(self) -> Iterator[Observation]:
        """What the stream says of listed companies, and of the names that might be confirmed."""
        sql = f"""SELECT {_DOCUMENT}, {_SIGHTING} FROM document_companies c JOIN documents d USING (document)
                  WHERE {STREAMED} AND stem IN (
                      SELECT stem FROM document_companies GROUP BY stem
                      HAVING max(known) OR (count(*) >= {FEWEST_ARTICLES} AND max(cued))
                  ) ORDER BY document"""
        for head, rows in groupby(self.db.execute(sql), lambda row: row[:9]):
            yield _observation(head, tuple(_sighting(row[9:]) for row in rows))

    def labelled(
        self, batches: Collection[str], held_out: bool, limit: int
    ) -> list[tuple[int, ObservedArticle]]:
        """Corrections first and then the newest, each with its place in the order of arrival."""
        wanted = set(batches)
        sql = """SELECT document, batch FROM labelled JOIN documents USING (document) WHERE held_out = ?
                 ORDER BY source = 'correction' DESC, document DESC"""
        chosen = [document for document, batch in self.db.execute(sql, (held_out,)) if batch in wanted]
        return [(document, self.article(document)) for document in chosen[:limit]]

    def article(self, document: int) -> ObservedArticle:
        db, key = self.db, (document,)
        sql = f"""SELECT {_DOCUMENT}, title, text, held_out FROM documents d JOIN labelled USING (document)
                  WHERE document = ?"""
        *head, title, text, held_out = db.execute(sql, key).fetchone()
        sightings = db.execute(f"SELECT {_SIGHTING} FROM document_companies c WHERE document = ?", key)
        seen = _observation(tuple(head), tuple(map(_sighting, sightings)))
        return ObservedArticle(seen, title, text, bool(held_out))

    def add_origin(self, article: ObservedArticle, sectors: Distribution, arrived: float) -> None:
        seen, origin = article.seen, article.origin
        record = msgspec.json.encode(SourcedArticle(seen.id, origin, sectors))
        row = seen.id, origin.feed, seen.publisher, seen.time, arrived, record
        self.db.execute("REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?)", row)

    def origins(self) -> list[SourcedArticle]:
        """Newest first."""
        decode = msgspec.json.Decoder(SourcedArticle).decode
        rows = self.db.execute("SELECT record FROM origins ORDER BY time DESC, id")
        return [decode(record) for (record,) in rows]

    def watched(self) -> list[Company]:
        rows = self.db.execute("SELECT companies FROM watched ORDER BY watch")
        return [company for (row,) in rows for company in msgspec.json.decode(row, type=list[Company])]

    def set_watched(self, watch: str, companies: Sequence[Company]) -> None:
        with transaction(self.db) as db:
            db.execute("DELETE FROM watched WHERE watch = ?", (watch,))
            if companies:
                db.execute("INSERT INTO watched VALUES (?, ?)", (watch, msgspec.json.encode(companies)))


def _lines(joined: str | None) -> tuple[str, ...]:
    return tuple(sorted(joined.split("\n"))) if joined else ()


def _observation(row: tuple[Any, ...], sightings: tuple[Sighting, ...]) -> Observation:
    _, id, fingerprint, time, publisher, source, batch, sectors, descriptors = row
    return Observation(
        id=id,
        fingerprint=fingerprint,
        time=time,
        publisher=publisher,
        source=source,
        batch=batch,
        sectors=_lines(sectors),
        sightings=sightings,
        descriptors=_lines(descriptors),
    )


def _sighting(row: tuple[Any, ...]) -> Sighting:
    company, known, spelling, subject, cued, incorporated, recognised, doubted, descriptors, aliases = row
    flags = bool(subject), bool(cued), bool(incorporated), bool(recognised), bool(doubted)
    return Sighting(company, bool(known), spelling, *flags, _lines(descriptors), _lines(aliases))
