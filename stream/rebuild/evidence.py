"""The evidence database. It keeps a bounded amount about each company, however large the archive."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec

from classifier.knowledge import Company, Distribution
from classifier.learning.bare_names import stem_of
from classifier.learning.company_evidence import FEWEST_ARTICLES
from classifier.learning.evidence import Observation, Sighting
from classifier.learning.material import ObservedArticle
from classifier.learning.sources import Sourced
from stream.database import transaction
from stream.rebuild.tables import open_evidence
from stream.topics.interface import Closing

#: Of each company and each kind of sighting, the newest are kept.
MOST_SIGHTINGS, MOST_FROM_A_PUBLISHER = 40, 12
UNCONFIRMED_SECONDS = 90 * 86_400
#: The origins of the newest articles are kept: so many of each feed and publisher, and so many in all.
MOST_ORIGINS_A_FEED, MOST_ORIGINS = 1_000, 100_000
_STREAMED = "source IN ('stream', 'feed')"
_DOCUMENT = """document, id, fingerprint, time, publisher, source, batch,
    (SELECT group_concat(sector, char(10)) FROM document_sectors s WHERE s.document = d.document),
    (SELECT group_concat(descriptor, char(10)) FROM document_descriptors e WHERE e.document = d.document)"""
_DESCRIPTORS = """(SELECT group_concat(descriptor, char(10)) FROM company_descriptors x
    WHERE x.document = c.document AND x.company = c.company)"""
_SIGHTING = (
    f"company, known, spelling, subject, cued, incorporated, recognised, doubted, {_DESCRIPTORS}, aliases"
)


class Evidence(Closing):
    def __init__(self, home: Path) -> None:
        self.db = open_evidence(home)

    def close(self) -> None:
        self.db.close()

    def state(self, name: str, default: Any = 0) -> Any:
        row = self.db.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return row[0] if row else default

    def set_state(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO state VALUES (?, ?)", (name, value))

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

    def thin(self, companies: Iterable[str]) -> None:
        """A flood pushes out only its own kind, so mere mentions never undo what confirmed a name."""
        sql = f"""SELECT document, publisher, fingerprint,
                      source, cued, incorporated AND NOT known, aliases != '', {_DESCRIPTORS} NOT NULL
                  FROM document_companies c JOIN documents USING (document)
                  WHERE company = ? AND {_STREAMED} ORDER BY time DESC, document"""
        for company in companies:
            kept: Counter[tuple[Any, ...]] = Counter()
            for document, publisher, fingerprint, *kind in self.db.execute(sql, (company,)).fetchall():
                limits = {
                    (*kind,): MOST_SIGHTINGS,
                    (*kind, publisher): MOST_FROM_A_PUBLISHER,
                    (*kind, fingerprint): 1,
                }
                if all(kept[key] < limit for key, limit in limits.items()):
                    kept.update(limits.keys())
                else:
                    self.db.execute(
                        "DELETE FROM document_companies WHERE document = ? AND company = ?",
                        (document, company),
                    )

    def observations(self) -> Iterator[Observation]:
        """What the stream says of listed companies, and of the names that might be confirmed."""
        sql = f"""SELECT {_DOCUMENT}, {_SIGHTING} FROM document_companies c JOIN documents d USING (document)
                  WHERE {_STREAMED} AND stem IN (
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
        record = msgspec.json.encode(Sourced(seen.id, origin, sectors))
        row = seen.id, origin.feed, seen.publisher, seen.time, arrived, record
        self.db.execute("REPLACE INTO origins VALUES (?, ?, ?, ?, ?, ?)", row)

    def origins(self) -> list[Sourced]:
        """Newest first."""
        decode = msgspec.json.Decoder(Sourced).decode
        return [
            decode(row) for (row,) in self.db.execute("SELECT record FROM origins ORDER BY time DESC, id")
        ]

    def watched(self) -> list[Company]:
        rows = self.db.execute("SELECT companies FROM watched ORDER BY watch")
        return [company for (row,) in rows for company in msgspec.json.decode(row, type=list[Company])]

    def set_watched(self, watch: str, companies: Sequence[Company]) -> None:
        with transaction(self.db) as db:
            db.execute("DELETE FROM watched WHERE watch = ?", (watch,))
            if companies:
                db.execute("INSERT INTO watched VALUES (?, ?)", (watch, msgspec.json.encode(companies)))

    def drop_superseded(self) -> None:
        """An article's earlier label is kept until its later one has passed the gate."""
        self.db.execute(
            f"""DELETE FROM documents AS d WHERE NOT {_STREAMED} AND EXISTS (
                   SELECT 1 FROM documents later JOIN batches USING (batch) JOIN labelled USING (document)
                   WHERE later.id = d.id AND later.document > d.document AND status = 'accepted')"""
        )

    def confirm(self, names: Iterable[str]) -> None:
        self.db.execute("DELETE FROM confirmed")
        self.db.executemany("INSERT OR IGNORE INTO confirmed VALUES (?)", ((name,) for name in names))

    def expire(self, now: float, longest: float) -> None:
        """Labels never expire."""
        with transaction(self.db):
            self.db.execute(f"DELETE FROM documents WHERE {_STREAMED} AND arrived < ?", (now - longest,))
            self.db.execute("DELETE FROM origins WHERE arrived < ?", (now - longest,))
            for group, most in ("PARTITION BY feed, publisher", MOST_ORIGINS_A_FEED), ("", MOST_ORIGINS):
                ranked = f"SELECT id, row_number() OVER ({group} ORDER BY time DESC) AS n FROM origins"
                self.db.execute(
                    f"DELETE FROM origins WHERE id IN (SELECT id FROM ({ranked}) WHERE n > {most})"
                )
            self.db.execute(
                f"""DELETE FROM document_companies WHERE NOT known AND company NOT IN confirmed
                    AND document IN (SELECT document FROM documents WHERE {_STREAMED} AND arrived < ?)""",
                (now - UNCONFIRMED_SECONDS,),
            )
            self.db.execute(
                f"""DELETE FROM documents AS d WHERE {_STREAMED}
                    AND NOT EXISTS (SELECT 1 FROM document_companies WHERE document = d.document)
                    AND (source = 'stream' OR arrived < ?)""",
                (now - UNCONFIRMED_SECONDS,),
            )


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
