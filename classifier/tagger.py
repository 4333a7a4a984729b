"""Text in, sectors out."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress
from os import PathLike
from pathlib import Path

import numpy as np

from classifier.companies.spacy_pipeline import load_pipeline, organisations
from classifier.countries import find_countries
from classifier.fingerprint import fingerprint, foreign_fingerprint
from classifier.model.file import Model
from classifier.reading import Reader, Reading
from classifier.results import SectorTag, Tagging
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
        own = list(compress(items, is_own))
        tagged = chain.from_iterable(self._tag_batch(own[n : n + _BATCH]) for n in range(0, len(own), _BATCH))
        return [
            next(tagged) if ours else self._foreign(item) for item, ours in zip(items, is_own, strict=True)
        ]

    def read(self, articles: Sequence[tuple[str, str]]) -> list[Reading]:
        """The words, companies and descriptors of each pair of title and text."""
        articles = [(title, text) for title, text in articles]  # Compiled code takes only true tuples.
        if self._pipeline is None:
            return self._reader.read_many(articles)
        proposals = organisations(self._pipeline, (f"{title}\n{text}" for title, text in articles))
        return self._reader.read_many(articles, proposals)

    def _tag_batch(self, items: Sequence[Item]) -> list[Tagging]:
        """Each step runs for the whole batch, while its code and tables are in the processor's cache."""
        model, readings = self.model, self.read([(item.title, item.text) for item in items])
        batch = model.batch(readings, [item.origin for item in items])
        decision = model.decide(batch)
        closest = uncertainty(decision.scores, model.thresholds, model.taxonomy.is_level_one).tolist()
        sectors = [self._sectors(batch, decision, row) for row in range(len(items))]
        fingerprints = [fingerprint(reading.words) for reading in readings]
        activities = [model.activities.find(reading) for reading in readings]
        countries = [find_countries(model.places, *pair) for pair in zip(readings, activities, strict=True)]
        return [
            Tagging(
                sectors=sectors[row],
                companies=company_tags(reading),
                activities=activities[row],
                countries=countries[row],
                fingerprint=fingerprints[row],
                descriptors=lone_descriptors(reading),
                uncertainty=round(closest[row], 3),
            )
            for row, reading in enumerate(readings)
        ]

    def _sectors(self, batch: ArticleBatch, decision: Decision, row: int) -> tuple[SectorTag, ...]:
        tags = []
        for column in decision.chosen[row].nonzero()[0].tolist():
            sector, score = self.model.taxonomy.sectors[column], round(decision.scores.item(row, column), 3)
            stages = tuple([name for name, backed in decision.backing.items() if backed[row, column]])
            words = [word for name in stages for word in self.model.stages[name].evidence(batch, row, column)]
            tags.append(SectorTag(sector.id, sector.level, sector.name, score, stages, distinct(words)))
        return _ranked(tags)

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


def uncertainty(scores: Scores, thresholds: Thresholds, is_level_one: Choices) -> Scores:
    """For each article, from 0 where every score is 0 or 1, to 1 where one is right on its threshold."""
    closeness = np.minimum(scores / thresholds, (1 - scores) / (1 - thresholds))
    closeness *= np.maximum(is_level_one, _LEVEL_TWO_SHARE)
    return np.asarray(np.minimum(np.maximum.reduce(closeness, 1, initial=0), 1))


def _ranked(sectors: Iterable[SectorTag]) -> tuple[SectorTag, ...]:
    return tuple(sorted(sectors, key=lambda sector: (sector.level, -sector.score)))
