"""Test-then-train evaluation: each batch is scored by a model that has learned only from earlier ones."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfTransformer

from classifier.features.terms import TermCounts
from classifier.multilabel.base import Matrix
from classifier.training.measures import Flags
from classifier.training.sampling import Rows

_HASHED_COLUMNS = 65_521


def batch_starts(rows: int, batches: int) -> list[int]:
    """Where each batch but the first starts, and where the last ends."""
    return sorted({max(1, rows * number // batches) for number in range(1, batches + 1)})


def predict_then_learn(estimator: Any, x: Matrix, y: Flags, batches: int) -> Iterator[tuple[Flags, float]]:
    """The predictions for each batch after the first, and the seconds of the update just before it."""
    model, ends = clone(estimator), batch_starts(len(y), batches)
    for start, middle, end in zip([0, *ends], ends, ends[1:], strict=False):
        began = time.perf_counter()
        model.partial_fit(x[start:middle], y[start:middle])
        seconds = time.perf_counter() - began
        yield model.predict(x[middle:end]), seconds


def hashed_vectors(articles: list[TermCounts], first: Rows) -> Matrix:
    """TF-IDF with no vocabulary, so a word met late has a column waiting. The IDF is the `first` rows'."""
    starts = np.cumsum([0, *(len(article.keys) for article in articles)])
    columns = (np.concatenate([article.keys for article in articles]) % _HASHED_COLUMNS).astype(np.int32)
    values = 1 + np.log(np.concatenate([article.counts for article in articles]))
    x = sparse.csr_matrix((values, columns, starts), shape=(len(articles), _HASHED_COLUMNS))
    x.sum_duplicates()
    return sparse.csr_matrix(TfidfTransformer().fit(x[first]).transform(x))
