"""Bringing the evidence up to date with the archive, at a cost that follows what is new."""

import zlib
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice, takewhile

from msgspec.structs import replace

from classifier.learning.observation import MOST_CHARACTERS, Observation, ObservedArticle
from classifier.model.file import Model
from stream.archive import Archive, StoredLabel
from stream.database import transaction
from stream.rebuild import pruning
from stream.rebuild.articles import evidence_time, from_event, with_origin
from stream.rebuild.batches import batch_of
from stream.rebuild.evidence import Evidence
from stream.rebuild.observer import Observer
from stream.records.fiction import is_fiction

#: One rebuild reads no more. The older articles and the later labels wait for the next.
MOST_ARTICLES, MOST_LABELS = 50_000, 30_000
#: One label in this many is held out, from batches large enough to spare some.
_HOLD_ONE_IN, _SMALLEST_TO_HOLD_FROM = 8, 100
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
        with transaction(self.evidence.db) as db:
            if pruning.forget_purged(db, self.archive.purges()):
                self.evidence.note_change()
            self._follow_taxonomy()
        self._catch_up_spacy()
        counts = {"new_labels": self._take_labels(), "new_articles": self._take_articles()}
        return counts | {"read_by_spacy": self.observer.read_by_spacy}

    def _take_labels(self) -> int:
        evidence = self.evidence
        after = evidence.state("labels")
        after = after if after <= self.archive.label_sequence else 0  # The archive may be a new one.
        run = evidence.state("changes") + 1
        waiting = islice(self.archive.labels(after), MOST_LABELS)
        sizes = Counter(stored.label and batch_of(stored.label, run) for stored in waiting)
        waiting = islice(self.archive.labels(after), sizes.total())
        while chunk := list(islice(waiting, _CHUNK)):
            labelled = [article for stored in chunk if (article := self._labelled(stored, run))]
            observed = [article for article, _ in self.observer.observe(labelled)]
            with transaction(evidence.db):
                evidence.remove_labels(stored.id for stored in chunk if not stored.label)
                for article in observed:
                    hold_out = sizes[article.seen.batch] >= _SMALLEST_TO_HOLD_FROM and _is_drawn(article.seen)
                    evidence.add_label(article, hold_out, self.arrived)
                self._note_missed_spacy(evidence.state("articles"))
                evidence.set_state("labels", chunk[-1].seq)
                evidence.note_change()
        return sizes.total()

    def _labelled(self, stored: StoredLabel, run: int) -> ObservedArticle | None:
        label, event = stored.label, self.archive.get(stored.id)
        if not label or not (label.title or label.text) or (event and is_fiction(event.url)):
            return None
        seen = Observation(
            id=label.id,
            fingerprint=0,
            time=evidence_time(label.published, label.time or datetime.now(UTC)),
            source=label.source,
            batch=batch_of(label, run),
            sectors=label.sectors,
        )
        article = ObservedArticle(seen, label.title[:MOST_CHARACTERS], label.text[:MOST_CHARACTERS])
        return with_origin(article, event, self.base.language)

    def _take_articles(self) -> int:
        """Newest first, so that spaCy's time goes to them."""
        evidence, db, taken = self.evidence, self.evidence.db, 0
        with transaction(db):
            after = evidence.state("articles")
            evidence.set_state("articles", last := self.archive.sequence)
            if after > last:  # The archive is a new one.
                after = 0
                db.execute("DELETE FROM unread")
            self._mark_unread(after)
        newest = "SELECT after, last FROM unread ORDER BY after DESC LIMIT 1"
        while taken < MOST_ARTICLES and (stretch := db.execute(newest).fetchone()):
            taken += self._take_end_of(*stretch)
        return taken

    def _take_end_of(self, after: int, last: int) -> int:
        """One chunk of an unread stretch."""
        evidence, start = self.evidence, max(after, last - _CHUNK)
        events = [event for _, event in takewhile(lambda row: row[0] <= last, self.archive.articles(start))]
        articles = [a for event in reversed(events) if (a := from_event(event, self.base.language))]
        observed = list(self.observer.observe(articles))
        observations = [_without_mere_mentions(article.seen) for article, _ in reversed(observed)]
        with transaction(evidence.db) as db:
            for seen in observations:
                if seen.sightings or seen.batch:
                    evidence.add(seen, self.arrived)
            for article, sectors in observed:
                evidence.add_origin(article, sectors, self.arrived)
            self._note_missed_spacy(start)
            pruning.thin(db, sorted({s.company for seen in observations for s in seen.sightings}))
            db.execute("UPDATE unread SET last = ? WHERE after = ?", (start, after))
            db.execute("DELETE FROM unread WHERE last <= after")
            if observations:
                evidence.note_change()
        return len(events)

    def _mark_unread(self, after: int) -> None:
        if after < (last := self.evidence.state("articles")):
            self.evidence.db.execute("REPLACE INTO unread VALUES (?, ?)", (after, last))

    def _follow_taxonomy(self) -> None:
        """The origins hold scores, so under other sectors the latest articles must be read again."""
        evidence, sectors = self.evidence, zlib.crc32(" ".join(self.base.taxonomy.ids).encode())
        if evidence.state("taxonomy") != sectors:
            evidence.db.execute("DELETE FROM origins")
            self._mark_unread(max(evidence.state("articles") - _READ_FOR_ORIGINS, 0))
            evidence.set_state("taxonomy", sectors)

    def _note_missed_spacy(self, after: int) -> None:
        """Remember the earliest place in the archive from which spaCy has not read."""
        if self.observer.missed_spacy:
            self.evidence.set_state("without spacy", min(after, self.evidence.state("without spacy", after)))

    def _catch_up_spacy(self) -> None:
        """What came while spaCy was missing is read again: labels at once, and articles as if new."""
        evidence, db = self.evidence, self.evidence.db
        if (missed_from := evidence.state("without spacy", None)) is not None:
            if not self.observer.has_spacy():
                return
            sql = "SELECT document FROM labelled WHERE document > ? ORDER BY document DESC LIMIT ?"
            rows = db.execute(sql, (evidence.state("labels read by spacy"), MOST_LABELS)).fetchall()
            stored = (evidence.article(document) for (document,) in rows)
            labelled = [with_origin(a, self.archive.get(a.seen.id), self.base.language) for a in stored]
            sightings = [article.seen.sightings for article, _ in self.observer.observe(labelled)]
            with transaction(db):
                for (document,), found in zip(rows, sightings, strict=True):
                    evidence.set_sightings(document, found)
                self._mark_unread(missed_from)
                evidence.set_state("without spacy", None)
                evidence.note_change()
        (last,) = db.execute("SELECT coalesce(max(document), 0) FROM labelled").fetchone()
        evidence.set_state("labels read by spacy", last)


def _is_drawn(seen: Observation) -> bool:
    """By its text, so that the copies of a text are all held out or none."""
    return zlib.crc32(seen.fingerprint.to_bytes(8, signed=True)) % _HOLD_ONE_IN == 0


def _without_mere_mentions(seen: Observation) -> Observation:
    """That the stream merely names a listed company teaches nothing."""
    sightings = (
        s for s in seen.sightings if not s.known or s.descriptors or s.aliases or (s.subject and seen.sectors)
    )
    return replace(seen, sightings=tuple(sightings))
