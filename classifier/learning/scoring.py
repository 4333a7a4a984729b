"""Scoring several models on the same articles, with each model tagging each article once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.corpus.labelling import known_cells
from classifier.learning.bases import decisions
from classifier.model.file import Model
from classifier.stages.batch import Item
from classifier.stages.subject import is_subject
from classifier.training.measures import Flags, f1, label_counts

#: Each sector's hits, false alarms and misses.
Counts = NDArray[np.integer]
_FAINT_SCORE = 0.02


class Tags(NamedTuple):
    chosen: Flags
    #: The sectors of which the model saw any sign.
    possible: Flags
    #: The articles about a company of the operator's table, and about one that evidence taught.
    overruled: Flags
    taught: Flags


@dataclass(frozen=True)
class Comparison:
    articles: int
    candidate: Counts
    references: dict[str, Counts]

    @property
    def champion(self) -> str:
        return max(self.references, key=lambda name: micro_f1(self.references[name]))

    @property
    def own(self) -> float:
        return micro_f1(self.candidate)

    @property
    def best(self) -> float:
        return micro_f1(self.references[self.champion])


def micro_f1(counts: Counts) -> float:
    return round(float(f1(*counts.sum(axis=1))), 4)


class Scorer:
    def __init__(self, references: Mapping[str, Model]) -> None:
        self.references = references
        self._tagged: dict[tuple[str, Item], tuple[Flags, Flags, bool, bool]] = {}

    def compare(self, candidate: Model, items: Sequence[Item], labels: Sequence[Sequence[str]]) -> Comparison:
        """The operator's companies are not on trial, so articles about them are left out."""
        truth = candidate.taxonomy.indicators(labels)
        known = known_cells(truth, candidate.taxonomy)
        tags = [self.tag(model, items) for model in (candidate, *self.references.values())]
        rows = ~np.logical_or.reduce([one.overruled for one in tags])
        own, *theirs = (label_counts(truth[rows], (one.chosen & known)[rows]) for one in tags)
        return Comparison(int(rows.sum()), own, dict(zip(self.references, theirs, strict=True)))

    def tag(self, model: Model, items: Sequence[Item]) -> Tags:
        version = model.version
        waiting = [item for item in dict.fromkeys(items) if (version, item) not in self._tagged]
        results = (
            row
            for batch, decision in decisions(model, waiting)
            for row in zip(decision.chosen, decision.scores > _FAINT_SCORE, batch.readings, strict=True)
        )
        for item, (chosen, possible, reading) in zip(waiting, results, strict=True):
            companies = reading.companies
            overruled = any(
                c.known and c.known.source == "operator" and is_subject(c.salience, 0) for c in companies
            )
            taught = any(
                c.id in model.taught_companies and is_subject(c.salience, companies[0].salience)
                for c in companies
            )
            self._tagged[version, item] = chosen, possible, overruled, taught
        tagged, shape = [self._tagged[version, item] for item in items], (len(items), len(model.taxonomy))
        chosen, possible, *about = (np.array([one[part] for one in tagged], bool) for part in range(4))
        return Tags(chosen.reshape(shape), possible.reshape(shape), *about)
