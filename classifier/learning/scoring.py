"""Scoring several models on the same articles, with each model tagging each article once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from classifier.corpus.labelling import known_cells
from classifier.learning.bases import decisions
from classifier.learning.observation import ObservedArticle
from classifier.model.file import Model
from classifier.reading import Reader, Reading
from classifier.stages.batch import Item
from classifier.stages.subject import is_subject
from classifier.training.measures import Counts, Flags, label_counts, micro_f1

_FAINT_SCORE = 0.02
#: A reader gets faster as it meets words, but is large. These serve a candidate and its rivals.
_READERS_KEPT = 3


class Tags(NamedTuple):
    """Each has a row an article."""

    chosen: Flags
    #: The sectors of which the model saw any sign.
    possible: Flags
    #: The articles about a company of the operator's, and about one whose sectors evidence taught.
    about_operators: Flags
    about_taught: Flags


@dataclass(frozen=True)
class Comparison:
    articles: int
    candidate: Counts
    references: dict[str, Counts]

    def f1_of(self, reference: str) -> float:
        return round(micro_f1(self.references[reference]), 4)

    @property
    def champion(self) -> str:
        """The best of the references."""
        return max(self.references, key=self.f1_of)

    @property
    def own(self) -> float:
        return round(micro_f1(self.candidate), 4)

    @property
    def best(self) -> float:
        return self.f1_of(self.champion)


class Scorer:
    def __init__(self, references: Mapping[str, Model]) -> None:
        self._references = references
        #: By each model's version. The reader that was used last comes last.
        self._tagged = defaultdict[str, dict[Item, tuple[Flags, Flags, bool, bool]]](dict)
        self._readers: dict[str, Reader] = {}

    def compare(self, candidate: Model, items: Sequence[Item], labels: Sequence[Sequence[str]]) -> Comparison:
        """The operator's companies are not on trial, so articles about them are left out."""
        truth = candidate.taxonomy.indicators(labels)
        known = known_cells(truth, candidate.taxonomy)
        tags = [self.tag(model, items) for model in (candidate, *self._references.values())]
        rows = ~np.logical_or.reduce([one.about_operators for one in tags])
        own, *theirs = (label_counts(truth[rows], (one.chosen & known)[rows]) for one in tags)
        return Comparison(int(rows.sum()), own, dict(zip(self._references, theirs, strict=True)))

    def compare_on(self, candidate: Model, articles: Sequence[ObservedArticle]) -> Comparison:
        return self.compare(candidate, [a.item for a in articles], [a.seen.sectors for a in articles])

    def tag(self, model: Model, items: Sequence[Item]) -> Tags:
        tagged = self._tagged[model.version]
        if waiting := [item for item in dict.fromkeys(items) if item not in tagged]:
            results = (
                (chosen, scores > _FAINT_SCORE, *_subjects(model, reading))
                for batch, decision in decisions(model, waiting, self._reader(model))
                for chosen, scores, reading in zip(
                    decision.chosen, decision.scores, batch.readings, strict=True
                )
            )
            tagged.update(zip(waiting, results, strict=True))
        chosen, possible, *about = (
            np.array([tagged[item][part] for item in items], bool) for part in range(4)
        )
        shape = len(items), len(model.taxonomy)
        return Tags(chosen.reshape(shape), possible.reshape(shape), *about)

    def _reader(self, model: Model) -> Reader:
        kept = self._readers.pop(model.version, None)
        reader = self._readers[model.version] = kept or model.reader()
        if len(self._readers) > _READERS_KEPT:
            del self._readers[next(iter(self._readers))]
        return reader


def _subjects(model: Model, reading: Reading) -> tuple[bool, bool]:
    """Whether the article is about a company of the operator's, and about a taught one."""
    companies = reading.companies
    return (
        any(
            c.known and c.known.source in ("operator", "watch") and is_subject(c.salience, 0)
            for c in companies
        ),
        any(
            c.id in model.taught_companies and is_subject(c.salience, companies[0].salience)
            for c in companies
        ),
    )
