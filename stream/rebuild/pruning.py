"""What the evidence forgets. It keeps a bounded amount about each company, however large the archive."""

from collections import Counter
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import Any

from stream.database import transaction
from stream.rebuild.evidence import DESCRIPTORS, STREAMED

#: Of each company and each kind of sighting, the newest are kept.
MOST_SIGHTINGS, MOST_FROM_A_PUBLISHER = 40, 12
UNCONFIRMED_SECONDS = 90 * 86_400
#: The origins of the newest articles are kept: so many of each feed and publisher, and so many in all.
_MOST_ORIGINS_A_FEED, _MOST_ORIGINS = 1_000, 100_000


def thin(db: Connection, companies: Iterable[str]) -> None:
    """A flood pushes out only its own kind, so mere mentions never undo what confirmed a name."""
    sql = f"""SELECT document, publisher, fingerprint,
                  source, cued, incorporated AND NOT known, aliases != '', {DESCRIPTORS} NOT NULL
              FROM document_companies c JOIN documents USING (document)
              WHERE company = ? AND {STREAMED} ORDER BY time DESC, document"""
    for company in companies:
        kept: Counter[tuple[Any, ...]] = Counter()
        for document, publisher, fingerprint, *kind in db.execute(sql, (company,)).fetchall():
            limits = {
                (*kind,): MOST_SIGHTINGS,
                (*kind, publisher): MOST_FROM_A_PUBLISHER,
                (*kind, fingerprint): 1,
            }
            if all(kept[key] < limit for key, limit in limits.items()):
                kept.update(limits.keys())
            else:
                db.execute(
                    "DELETE FROM document_companies WHERE document = ? AND company = ?", (document, company)
                )


def forget_purged(db: Connection, purges: Mapping[str, float]) -> bool:
    """Whether there was anything to forget. `purges` says when each publisher was purged."""
    sql = "DELETE FROM {} WHERE publisher = ? AND arrived <= ?"
    return sum(db.executemany(sql.format(t), purges.items()).rowcount for t in ("documents", "origins")) > 0


def drop_superseded(db: Connection) -> None:
    """An article's earlier label is kept until its later one has passed the gate."""
    db.execute(
        f"""DELETE FROM documents AS d WHERE NOT {STREAMED} AND EXISTS (
               SELECT 1 FROM documents later JOIN batches USING (batch) JOIN labelled USING (document)
               WHERE later.id = d.id AND later.document > d.document AND status = 'accepted')"""
    )


def confirm(db: Connection, names: Iterable[str]) -> None:
    """The sightings of other unknown names expire early."""
    db.execute("DELETE FROM confirmed")
    db.executemany("INSERT OR IGNORE INTO confirmed VALUES (?)", ((name,) for name in names))


def expire(db: Connection, now: float, longest: float) -> None:
    """Labels never expire."""
    with transaction(db):
        db.execute(f"DELETE FROM documents WHERE {STREAMED} AND arrived < ?", (now - longest,))
        db.execute("DELETE FROM origins WHERE arrived < ?", (now - longest,))
        for group, most in ("PARTITION BY feed, publisher", _MOST_ORIGINS_A_FEED), ("", _MOST_ORIGINS):
            ranked = f"SELECT id, row_number() OVER ({group} ORDER BY time DESC) AS n FROM origins"
            db.execute(f"DELETE FROM origins WHERE id IN (SELECT id FROM ({ranked}) WHERE n > {most})")
        db.execute(
            f"""DELETE FROM document_companies WHERE NOT known AND company NOT IN confirmed
                AND document IN (SELECT document FROM documents WHERE {STREAMED} AND arrived < ?)""",
            (now - UNCONFIRMED_SECONDS,),
        )
        db.execute(
            f"""DELETE FROM documents AS d WHERE {STREAMED}
                AND NOT EXISTS (SELECT 1 FROM document_companies WHERE document = d.document)
                AND (source = 'stream' OR arrived < ?)""",
            (now - UNCONFIRMED_SECONDS,),
        )
