"""Text in, sectors out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np

from classifier.companies.spacy_pipeline import load_pipeline, organisations
from classifier.countries import find_countries
from classifier.fingerprint import fingerprint, foreign_fingerprint
from classifier.model.file import Model
from classifier.reading import Reader, Reading
from classifier.results import ActivityTag, SectorTag, Tagging
from classifier.stages.batch import ArticleBatch, Item, Origin, Scores
from classifier.stages.interface import Choices, Decision, Thresholds
from classifier.stages.subject import is_subject
from classifier.tags import company_tags, distinct, lone_descriptors

__all__ = ["Item", "Origin", "Tagger"]

_BATCH = 64
#: How often an article about a company is about that company's only sector.
_BY_NAME = 0.8
#: Some level-II sector is often near its threshold, and that says less about whether the article is wrong.
_LEVEL_TWO_SHARE = 0.6


class Tagger:
    """Tags articles with a model. Keep one for the life of a thread: it gets faster as it meets words.

    `spacy` names a pipeline whose organisations are added to the companies.
    """

    def __init__(self, model: Model, spacy: str | None = None) -> None:
        self.model = model
        self._pipeline = (
            load_pipeline(spacy, ("tagger", "parser", "lemmatizer", "attribute_ruler")) if spacy else None
        )

    @classmethod
    def starter(cls, spacy: str | None = None) -> "Tagger":
        from classifier.starter.cache import starter_model

        return cls(starter_model(), spacy)

    @classmethod
    def load(cls, path: str | PathLike[str], spacy: str | None = None) -> "Tagger":
        return cls(Model.from_bytes(Path(path).read_bytes(), str(path)), spacy)

    @cached_property
    def _reader(self) -> Reader:
        return self.model.reader()

    @property
    def version(self) -> str:
        return self.model.version

    def tag(self, title: str, text: str = "") -> Tagging:
        return self.tag_many([(title, text)])[0]

    def tag_many(self, articles: Iterable[Item | tuple[str, str]]) -> list[Tagging]:
        """Items, or pairs of title and text. Faster than one by one, with the same answers."""
        items = [Item(*article) for article in articles]
        is_own = [item.language in (None, self.model.language) for item in items]
        own = self._tag_own(list(compress(items, is_own)))
        return [next(own) if ours else self._foreign(item) for item, ours in zip(items, is_own, strict=True)]

    def read(self, articles: Sequence[tuple[str, str]]) -> list[Reading]:
        """The words, companies and descriptors of each pair of title and text."""
        if self._pipeline is None:
            return self._reader.read_many(articles)
        proposals = organisations(self._pipeline, (f"{title}\n{text}" for title, text in articles))
        return self._reader.read_many(articles, proposals)

    def _tag_own(self, items: Sequence[Item]) -> Iterator[Tagging]:
        for start in range(0, len(items), _BATCH):
            part = items[start : start + _BATCH]
            batch = self.model.batch(self.read([item[:2] for item in part]), [item.origin for item in part])
            decision = self.model.decide(batch)
            closest = uncertainty(decision.scores, self.model.thresholds, self.model.taxonomy.is_level_one)
            activities = list(map(self.model.activities.find, batch.readings))
            for row, uncertain in enumerate(closest.tolist()):
                yield self._tagging(batch, decision, row, activities[row], uncertain)

    def _foreign(self, item: Item) -> Tagging:
        """Its words mean nothing to the model, but a company's sectors are the same in every language."""
        model, reading = self.model, self._reader.read_foreign(item.title, item.text)
        companies = reading.companies
        votes: dict[str, list[tuple[float, str]]] = {}
        for company in companies:
            if company.known and is_subject(company.salience, companies[0].salience):
                listed = company.known.sectors if model.combination.is_learned() else {}
                by_name = {id: _BY_NAME * share for id, share in listed.items()}
                for id, score in model.taught_companies.get(company.id, by_name).items():
                    if score >= model.thresholds[model.taxonomy.columns[id]]:
                        votes.setdefault(id, []).append((round(score, 3), company.name))
        sectors = (
            SectorTag(s.id, s.level, s.name, max(own)[0], ("rote",), distinct(name for _, name in own))
            for id, own in votes.items()
            if ((s := model.taxonomy[id]).parent or id) in votes
        )
        return Tagging(
            sectors=_ranked(sectors),
            companies=company_tags(reading),
            fingerprint=foreign_fingerprint(item.title, item.text),
        )

    def _tagging(
        self,
        batch: ArticleBatch,
        decision: Decision,
        row: int,
        activities: tuple[ActivityTag, ...],
        uncertain: float,
    ) -> Tagging:
        reading = batch.readings[row]
        sectors = [self._sector(batch, decision, row, c) for c in decision.chosen[row].nonzero()[0].tolist()]
        return Tagging(
            sectors=_ranked(sectors),
            companies=company_tags(reading),
            activities=activities,
            countries=find_countries(self.model.places, reading, activities),
            fingerprint=fingerprint(reading.words),
            descriptors=lone_descriptors(reading),
            uncertainty=round(uncertain, 3),
        )

    def _sector(self, batch: ArticleBatch, decision: Decision, row: int, column: int) -> SectorTag:
        sector = self.model.taxonomy.sectors[column]
        stages = tuple(name for name, backed in decision.backing.items() if backed[row, column])
        evidence = (word for name in stages for word in self.model.stages[name].evidence(batch, row, column))
        score = round(float(decision.scores[row, column]), 3)
        return SectorTag(sector.id, sector.level, sector.name, score, stages, distinct(evidence))


def uncertainty(scores: Scores, thresholds: Thresholds, is_level_one: Choices) -> Scores:
    """For each article, from 0 where every score is 0 or 1, to 1 where one is right on its threshold."""
    closeness = np.minimum(scores / thresholds, (1 - scores) / (1 - thresholds))
    closeness *= np.maximum(is_level_one, _LEVEL_TWO_SHARE)
    return np.asarray(np.minimum(np.maximum.reduce(closeness, 1, initial=0), 1))


def _ranked(sectors: Iterable[SectorTag]) -> tuple[SectorTag, ...]:
    return tuple(sorted(sectors, key=lambda sector: (sector.level, -sector.score)))
