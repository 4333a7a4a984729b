"""Labelled articles or an ARFF file, as the labels and vectors that the analysis looks at."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from classifier.corpus.arff import is_arff, read_matching
from classifier.corpus.labelling import infer_taxonomy, read_labelled, respell
from classifier.errors import InputError
from classifier.evaluation.labels.merge_map import LabelMap
from classifier.evaluation.labels.statistics import Statistics, label_statistics
from classifier.multilabel.base import Matrix
from classifier.training.default import TERMS
from classifier.training.measures import Flags, indicator
from classifier.training.parallel import Progress, no_progress
from classifier.training.sampling import Rows, mixed_pool
from classifier.training.vectors import vectorise

SAMPLE = 10_000
#: An article's opening tells its labels apart, and memory grows with the text.
_CHARACTERS = 2_000


@dataclass(frozen=True)
class LabelledSample:
    """`statistics` cover every article. `x` and `y` hold a sample, and `labels` name `y`'s columns."""

    statistics: Statistics
    labels: list[str]
    #: The level-I label of each label that has one.
    parents: dict[str, str]
    x: Matrix
    y: Flags


def read_sample(
    paths: Sequence[Path], label_map: LabelMap | None, notes: list[str], progress: Progress = no_progress
) -> LabelledSample:
    if not any(map(is_arff, paths)):
        return _from_articles(paths, label_map, notes, progress)
    if not all(map(is_arff, paths)):
        raise InputError("ARFF files and articles cannot be analysed together")
    tables = read_matching(paths)
    declared, mapped = tables[0].labels, (label_map or LabelMap({}, {})).labels
    sets = [mapped(declared[i] for i in np.flatnonzero(row)) for table in tables for row in table.y]
    statistics = label_statistics(sets, mapped(declared))
    labels, rows, y = _sample(sets, statistics, notes)
    x = sparse.csr_matrix(sparse.vstack([table.x for table in tables]))[rows]
    return LabelledSample(statistics, labels, {}, sparse.csr_matrix(normalize(x)), y)


def _from_articles(
    paths: Sequence[Path], label_map: LabelMap | None, notes: list[str], progress: Progress
) -> LabelledSample:
    documents = read_labelled(paths, notes, _CHARACTERS)
    documents = label_map.apply(documents, notes) if label_map else documents
    taxonomy = (label_map and label_map.taxonomy(documents)) or infer_taxonomy(documents)
    documents = respell(documents, taxonomy)
    sets = [document.labels or () for document in documents]
    statistics = label_statistics(sets)
    labels, rows, y = _sample(sets, statistics, notes)
    try:
        sample = [documents[row] for row in rows]
        x = vectorise(sample, labels, TERMS, None, len(rows), progress=progress).articles
    except InputError as error:
        notes.append(f"Only the labels were analysed, as {error}.")
        x = sparse.csr_matrix((len(rows), 1))
    parents = {sector.id: sector.parent for sector in taxonomy.sectors if sector.parent}
    return LabelledSample(statistics, labels, parents, x, y)


def _sample(
    sets: Sequence[Sequence[str]], statistics: Statistics, notes: list[str]
) -> tuple[list[str], Rows, Flags]:
    """The labels in use, and a random sample of rows, with more of the rare labels'."""
    labels = [label for label, count in statistics.counts.items() if count]
    if not labels:
        raise InputError("no row has a label")
    y = indicator(sets, labels)
    if len(y) <= SAMPLE:
        return labels, np.arange(len(y)), y
    rows = mixed_pool(y, SAMPLE // 2, max(10, SAMPLE // 2 // len(labels)))
    notes.append(f"The statistics cover every article; the rest is from a sample of {len(rows):,}.")
    return labels, rows, y[rows]
