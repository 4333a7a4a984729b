"""Scoring several models on the same articles, with each model tagging each article once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from classifier.corpus.labelling import known_cells
from classifier.learning.bases import Text, decisions
from classifier.model.file import Model
from classifier.stages.subject import is_subject
from classifier.training.measures import Flags, f1, label_counts

#: Each sector's hits, false alarms and misses.
Counts = NDArray[np.integer]


@dataclass(frozen=True)
class Tags:
    chosen: Flags
    #: The articles about a company of the operator's table, and about one that evidence taught.
    overruled: Flags
    taught: Flags


@dataclass(frozen=True)
class Marks:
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


class Examiner:
    def __init__(self, references: Mapping[str, Model]) -> None:
        self.references = references
        self._tagged: dict[tuple[str, Text], tuple[Flags, bool, bool]] = {}

    def mark(self, candidate: Model, texts: Sequence[Text], labels: Sequence[Sequence[str]]) -> Marks:
        """The operator's companies are not on trial, so articles about them are left out."""
        truth = candidate.taxonomy.indicators(labels)
        known = known_cells(truth, candidate.taxonomy)
        tags = [self.tag(model, texts) for model in (candidate, *self.references.values())]
        rows = ~np.logical_or.reduce([one.overruled for one in tags])
        own, *theirs = (label_counts(truth[rows], (one.chosen & known)[rows]) for one in tags)
        return Marks(int(rows.sum()), own, dict(zip(self.references, theirs, strict=True)))

    def tag(self, model: Model, texts: Sequence[Text]) -> Tags:
        version = model.version
        waiting = [text for text in dict.fromkeys(texts) if (version, text) not in self._tagged]
        results = (
            (row, reading)
            for batch, decision in decisions(model, waiting)
            for row, reading in zip(decision.chosen, batch.readings, strict=True)
        )
        for text, (row, reading) in zip(waiting, results, strict=True):
            overruled = any(
                c.known and c.known.source == "operator" and is_subject(c.salience, 0)
                for c in reading.companies
            )
            taught = any(
                c.id in model.taught_companies and is_subject(c.salience, reading.companies[0].salience)
                for c in reading.companies
            )
            self._tagged[version, text] = row, overruled, taught
        tagged = [self._tagged[version, text] for text in texts]
        return Tags(
            np.array([one[0] for one in tagged], bool).reshape(len(texts), len(model.taxonomy)),
            np.array([one[1] for one in tagged], bool),
            np.array([one[2] for one in tagged], bool),
        )
