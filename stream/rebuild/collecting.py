"""Bringing the evidence up to date with the archive, at a cost that follows what is new."""

import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, takewhile

from msgspec.structs import replace

from classifier.learning.evidence import MOST_CHARACTERS, Observation
from classifier.learning.material import ObservedArticle
from classifier.model.file import Model
from stream.archive import Archive, StoredLabel
from stream.database import transaction
from stream.rebuild.evidence import Evidence
from stream.rebuild.observer import Observer, evidence_time, placed, streamed
from stream.records.fiction import is_fiction

#: One rebuild reads no more. The older articles and the later labels wait for the next.
MOST_ARTICLES, MOST_LABELS = 50_000, 30_000
#: One label in this many is held out, from batches large enough to spare some.
HOLD_ONE_IN, SMALLEST_TO_HOLD_FROM = 8, 100
_CHUNK = 2_000
_READ_FOR_ORIGINS = 10_000


@dataclass(frozen=True)
class Collector:
    evidence: Evidence
    archive: Archive
    observer: Observer
    base: Model
    #: The home's time, by which what is read now will expire.
    arrived: float

    def collect(self) -> dict[str, int]:
        """The numbers of labels and articles that it read."""
        evidence = self.evidence
        self._forget_purged()
        if evidence.state("taxonomy") != (sectors := zlib.crc32(" ".join(self.base.taxonomy.ids).encode())):
            with transaction(evidence.db) as db:  # The stored scores, if any, are of other sectors.
                db.execute("DELETE FROM origins")
                self._read_again(max(evidence.state("articles") - _READ_FOR_ORIGINS, 0))
                evidence.set_state("taxonomy", sectors)
        if evidence.state("without spacy", None) is not None and self.observer.has_spacy():
            self._catch_up_spacy()
        if evidence.state("without spacy", None) is None:
            (last,) = evidence.db.execute("SELECT coalesce(max(document), 0) FROM labelled").fetchone()
            evidence.set_state("labels read by spacy", last)
        return {"new_labels": self._take_labels(), "new_articles": self._take_articles()}

    def _read_again(self, after: int) -> None:
        if after < (last := self.evidence.state("articles")):
            self.evidence.db.execute("REPLACE INTO unread VALUES (?, ?)", (after, last))

    def _note_missed_spacy(self, after: int) -> None:
        """Remember the earliest place in the archive from which spaCy has not read."""
        if self.observer.missed_spacy:
            self.evidence.set_state("without spacy", min(after, self.evidence.state("without spacy", after)))

    def _catch_up_spacy(self) -> None:
        """Labels are read again at once, and articles as if they were new."""
        evidence = self.evidence
        sql = "SELECT document FROM labelled WHERE document > ? ORDER BY document DESC LIMIT ?"
        rows = evidence.db.execute(sql, (evidence.state("labels read by spacy"), MOST_LABELS)).fetchall()
        stored = [evidence.article(document) for (document,) in rows]
        labelled = [placed(a, self.archive.get(a.seen.id), self.base.language) for a in stored]
        observed = [article.seen.sightings for article, _ in self.observer.observe(labelled)]
        with transaction(evidence.db) as db:
            for (document,), found in zip(rows, observed, strict=True):
                evidence.set_sightings(document, found)
            self._read_again(evidence.state("without spacy"))
            db.execute("DELETE FROM state WHERE name = 'without spacy'")
            evidence.note_change()

    def _take_labels(self) -> int:
        evidence = self.evidence
        after = evidence.state("labels")
        after = after if after <= self.archive.label_sequence else 0
        run = f"#{evidence.state('changes') + 1}"
        sizes = Counter(_batch(stored, run) for stored in islice(self.archive.labels(after), MOST_LABELS))
        waiting = islice(self.archive.labels(after), sizes.total())
        while chunk := list(islice(waiting, _CHUNK)):
            labelled = [article for stored in chunk if (article := self._labelled(stored, run))]
            observed = [article for article, _ in self.observer.observe(labelled)]
            with transaction(evidence.db) as db:
                withdrawn = [(stored.id,) for stored in chunk if not stored.label]
                db.executemany(
                    "DELETE FROM documents WHERE id = ? AND document IN (SELECT document FROM labelled)",
                    withdrawn,
                )
                for article in observed:
                    self._add_label(article, sizes[article.seen.batch])
                self._note_missed_spacy(evidence.state("articles"))
                evidence.set_state("labels", chunk[-1].seq)
                evidence.note_change()
        return sizes.total()

    def _take_articles(self) -> int:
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
            articles = [
                article for event in reversed(events) if (article := streamed(event, self.base.language))
            ]
            observed = list(self.observer.observe(articles))
            observations = [_telling(article.seen) for article, _ in observed]
            with transaction(db):
                for seen in reversed(observations):
                    if seen.sightings or seen.batch:
                        evidence.add(seen, self.arrived)
                for article, sectors in observed:
                    evidence.add_origin(article, sectors, self.arrived)
                self._note_missed_spacy(start)
                evidence.thin(sorted({s.company for seen in observations for s in seen.sightings}))
                db.execute("UPDATE unread SET last = ? WHERE after = ?", (start, stretch[0]))
                db.execute("DELETE FROM unread WHERE last <= after")
                if observations:
                    evidence.note_change()
            taken += len(events)
        return taken

    def _forget_purged(self) -> None:
        with transaction(self.evidence.db) as db:
            for table in ("documents", "origins"):
                sql = f"DELETE FROM {table} WHERE publisher = ? AND arrived <= ?"
                if db.executemany(sql, self.archive.purges().items()).rowcount > 0:
                    self.evidence.note_change()

    def _labelled(self, stored: StoredLabel, run: str) -> ObservedArticle | None:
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
        article = ObservedArticle(seen, label.title[:MOST_CHARACTERS], label.text[:MOST_CHARACTERS])
        return placed(article, event, self.base.language)

    def _add_label(self, article: ObservedArticle, batch_size: int) -> None:
        db, seen = self.evidence.db, article.seen
        sql = "SELECT max(held_out) FROM documents JOIN labelled USING (document) WHERE id = ?"
        (held_out,) = db.execute(sql, (seen.id,)).fetchone()
        if held_out is None:
            drawn = zlib.crc32(seen.fingerprint.to_bytes(8, signed=True)) % HOLD_ONE_IN == 0
            held_out = drawn and batch_size >= SMALLEST_TO_HOLD_FROM
        document = self.evidence.add(seen, self.arrived)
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
