"""Bringing the evidence up to date with the archive, at a cost that follows what is new."""

import time
import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, takewhile

from msgspec.structs import replace

from classifier.learning.evidence import MOST_CHARACTERS, Article, Observation
from stream.archive import Archive, StoredLabel
from stream.database import transaction
from stream.demo import is_fiction
from stream.rebuild.evidence import Evidence
from stream.rebuild.observer import Observer, evidence_time, streamed

#: One rebuild reads no more. The older articles and the later labels wait for the next.
MOST_ARTICLES, MOST_LABELS = 50_000, 30_000
#: One label in this many is held out, from batches large enough to spare some.
HOLD_ONE_IN, SMALLEST_TO_HOLD_FROM = 8, 100
_CHUNK = 2_000


@dataclass(frozen=True)
class Intake:
    evidence: Evidence
    archive: Archive
    observer: Observer
    language: str

    def take_labels(self) -> int:
        evidence = self.evidence
        after = evidence.state("labels")
        after = after if after <= self.archive.label_sequence else 0
        run = f"#{evidence.state('changes') + 1}"
        sizes = Counter(_batch(stored, run) for stored in islice(self.archive.labels(after), MOST_LABELS))
        waiting = islice(self.archive.labels(after), sizes.total())
        while chunk := list(islice(waiting, _CHUNK)):
            labelled = [article for stored in chunk if (article := self._labelled(stored, run))]
            observed = self.observer.observe(labelled)
            with transaction(evidence.db) as db:
                withdrawn = [(stored.id,) for stored in chunk if not stored.label]
                db.executemany(
                    "DELETE FROM documents WHERE id = ? AND document IN (SELECT document FROM labelled)",
                    withdrawn,
                )
                for article in observed:
                    self._add_label(article, sizes[article.seen.batch])
                evidence.set_state("labels", chunk[-1].seq)
                evidence.note_change()
        return sizes.total()

    def take_articles(self) -> int:
        """Newest first, so that spaCy's time goes to them."""
        evidence, db, taken = self.evidence, self.evidence.db, 0
        with transaction(db):
            after, last = evidence.state("articles"), self.archive.sequence
            if after > last:  # The archive is a new one.
                after = 0
                db.execute("DELETE FROM unread")
            if after < last:
                db.execute("REPLACE INTO unread VALUES (?, ?)", (after, last))
            evidence.set_state("articles", last)
        sql = "SELECT after, last FROM unread ORDER BY after DESC LIMIT 1"
        while taken < MOST_ARTICLES and (stretch := db.execute(sql).fetchone()):
            start = max(stretch[0], stretch[1] - _CHUNK)
            events = [e for _, e in takewhile(lambda row: row[0] <= stretch[1], self.archive.articles(start))]
            arrivals = {event.id: evidence_time(event.first_seen) for event in events}
            articles = [article for event in reversed(events) if (article := streamed(event, self.language))]
            observations = [_telling(article.seen) for article in self.observer.observe(articles)]
            with transaction(db):
                for seen in reversed(observations):
                    if seen.sightings or seen.batch:
                        evidence.add(seen, arrivals[seen.id])
                evidence.thin(sorted({s.company for seen in observations for s in seen.sightings}))
                db.execute("UPDATE unread SET last = ? WHERE after = ?", (start, stretch[0]))
                db.execute("DELETE FROM unread WHERE last <= after")
                if observations:
                    evidence.note_change()
            taken += len(events)
        return taken

    def forget_purged(self) -> None:
        sql = "DELETE FROM documents WHERE publisher = ? AND arrived <= ?"
        with transaction(self.evidence.db) as db:
            if db.executemany(sql, self.archive.purges().items()).rowcount > 0:
                self.evidence.note_change()

    def _labelled(self, stored: StoredLabel, run: str) -> Article | None:
        label, event = stored.label, self.archive.get(stored.id)
        if not label or not (label.title or label.text) or (event and is_fiction(event.url)):
            return None
        seen = Observation(
            id=label.id,
            fingerprint=0,
            time=evidence_time(label.published, label.time or datetime.now(UTC)),
            source=label.source,
            batch=_batch(stored, run),
            sectors=label.sectors,
        )
        return Article(seen, label.title[:MOST_CHARACTERS], label.text[:MOST_CHARACTERS])

    def _add_label(self, article: Article, batch_size: int) -> None:
        db, seen = self.evidence.db, article.seen
        sql = "SELECT max(held_out) FROM documents JOIN labelled USING (document) WHERE id = ?"
        (held_out,) = db.execute(sql, (seen.id,)).fetchone()
        if held_out is None:
            drawn = zlib.crc32(seen.fingerprint.to_bytes(8, signed=True)) % HOLD_ONE_IN == 0
            held_out = drawn and batch_size >= SMALLEST_TO_HOLD_FROM
        document = self.evidence.add(seen, time.time())
        db.execute(
            "INSERT INTO labelled VALUES (?, ?, ?, ?)", (document, held_out, article.title, article.text)
        )
        db.execute("UPDATE batches SET status = 'new' WHERE batch = ? AND status = 'accepted'", (seen.batch,))


def _batch(stored: StoredLabel, run: str) -> str:
    """Corrections trickle in under one name, so each rebuild judges the new ones by themselves."""
    if not (label := stored.label):
        return ""
    return label.batch if label.batch and label.source == "import" else f"{label.batch or label.source}{run}"


def _telling(seen: Observation) -> Observation:
    """That the stream merely names a listed company teaches nothing."""
    sightings = (
        s for s in seen.sightings if not s.known or s.descriptors or s.aliases or (s.subject and seen.sectors)
    )
    return replace(seen, sightings=tuple(sightings))
