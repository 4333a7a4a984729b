"""Fitting one of a recipe's stages to some rows of a data set."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from joblib import delayed
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import MaxAbsScaler, normalize
from sklearn.utils.validation import has_fit_parameter

from classifier.errors import InputError
from classifier.experiments.datasets import Dataset
from classifier.experiments.estimators import build_estimator, build_selector
from classifier.experiments.recipe import Method
from classifier.features.indexing import Run, TermIndex, fit_vocabulary, read_runs
from classifier.features.selection import EntropyFilter
from classifier.features.terms import TermCounts, TermSpec, count_stems, is_bigram
from classifier.model.file import Model
from classifier.stages.batch import ArticleBatch, Item, Scores
from classifier.stages.estimator import EstimatorStage, estimator_scores
from classifier.stages.kinds import AnyStage
from classifier.stages.votes import Variant
from classifier.starter.cache import starter_model
from classifier.taxonomy import Taxonomy
from classifier.training.default import TERMS, fit_default
from classifier.training.parallel import Progress, run_tasks
from classifier.training.rote import Entities, fit_rote
from classifier.training.sampling import Rows, balanced_pool, random_pool

_BALANCED_POOL = 450
_ARTICLES_A_TASK = 500
_HASHED_COLUMNS = 65_521


@dataclass(frozen=True)
class Fitted:
    scores: Callable[[Rows], Scores]
    #: The method's own. Above 1 for the sectors of a level that it leaves alone.
    thresholds: NDArray[np.float64]
    #: Makes the stage for a model file.
    stage: Callable[[], AnyStage]


class _RoteOptions(msgspec.Struct, forbid_unknown_fields=True):
    variant: Variant = "name+desc"
    garbage_threshold: float = 3
    salience: bool = False


class _DefaultOptions(msgspec.Struct, forbid_unknown_fields=True):
    background: bool = True


class Fitter:
    """Keeps what the methods on one data set share, such as the lemmas."""

    def __init__(self, dataset: Dataset, seed: int, n_jobs: int | None, progress: Progress) -> None:
        self.dataset = dataset
        self._seed, self._n_jobs, self._progress = seed, n_jobs, progress
        self._runs: dict[str | None, list[Run]] = {}

    @cached_property
    def starter(self) -> Model:
        return starter_model()

    def on(self, dataset: Dataset) -> "Fitter":
        """For another split of the same rows, without reading them again."""
        other = copy(self)
        other.dataset = dataset
        return other

    def fit(self, method: Method, rows: Rows, decides: bool) -> Fitted:
        """`decides` keeps an estimator's own choice of labels, in place of thresholds tuned later."""
        taxonomy, rows = self.dataset.taxonomy, self._pool(method, rows)
        wanted = np.array([method.level in (None, sector.level) for sector in taxonomy.sectors])
        if not wanted.any():
            raise InputError(f"the labels have no level {method.level}")
        stage: AnyStage
        if method.estimator == "rote":
            labels = (document.labels or () for document in self.dataset.texts(rows))
            options = msgspec.structs.asdict(msgspec.convert(method.options, _RoteOptions))
            stage = fit_rote(
                zip((self._entities[row] for row in rows), labels, strict=True), taxonomy, **options
            )
        elif method.estimator == "default" and self.dataset.matrix is None:
            starter = self.starter if msgspec.convert(method.options, _DefaultOptions).background else None
            spec = replace(TERMS, bigrams=method.features.bigrams)
            documents = self.dataset.texts(rows)
            stage = fit_default(
                documents, taxonomy, starter, spec=spec, n_jobs=self._n_jobs, progress=self._progress
            ).stage
        else:
            return self._fit_estimator(method, rows, wanted, decides)
        return Fitted(
            lambda rows: np.vstack([stage.scores(batch) for batch in self._batches(rows)]),
            np.where(wanted, stage.thresholds, 2.0),
            lambda: stage,
        )

    def features(self, method: Method, rows: Rows) -> tuple[Callable[[Rows], csr_matrix], TermIndex | None]:
        """A function from rows to their vectors, with the terms chosen on `rows`."""
        matrix, y = self.dataset.matrix, self.dataset.y[rows]
        if matrix is not None:
            kept = _low_entropy(method, matrix[rows], y, np.zeros(matrix.shape[1], dtype=bool))
            scaled = _scaled(matrix, method.features.scale, rows)
            return lambda rows: scaled[rows][:, kept], None
        features = method.features
        lemmas = features.spacy if features.terms == "lemmas" else None
        runs = self._read_runs(lemmas)
        own = [runs[row] for row in rows]
        spec = TermSpec(bigrams=features.bigrams, weighting=features.weighting)
        if features.weighting != "tfidf":
            spec = replace(spec, title_weight=1, lead_weight=1, bigram_weight=1)
        index = TermIndex(fit_vocabulary(own, spec, features.min_count, features.min_articles), lemmas)
        if not len(index.vocabulary.keys):
            raise InputError("no term passes the frequency cut-offs")
        if method.entropy is not None:
            index = index.keeping(
                _low_entropy(method, index.matrix(own), y, is_bigram(index.vocabulary.keys))
            )
        if features.outside_bigrams and method.selection:
            # The rule looks only at the bigrams that some label selects.
            x = index.matrix(own)
            selector = build_selector(method, x.shape[1])
            index = index.keeping(np.any([selector.fit(x, c).get_support() for c in y.T if c.any()], axis=0))
        index = replace(index, outside_bigrams=features.outside_bigrams)
        return lambda rows: index.matrix([runs[row] for row in rows]), index

    def online_features(self, method: Method, first: Rows) -> csr_matrix:
        """Every row's vector for on-line learning, where only the `first` rows are known in advance."""
        if self.dataset.matrix is not None:
            return self.features(method, first)[0](np.arange(len(self.dataset.y)))
        features = method.features
        runs = self._read_runs(features.spacy if features.terms == "lemmas" else None)
        return _hashed_vectors([count_stems(*run, TermSpec(bigrams=features.bigrams)) for run in runs], first)

    def _fit_estimator(self, method: Method, rows: Rows, wanted: NDArray[np.bool_], decides: bool) -> Fitted:
        vectors, index = self.features(method, rows)
        x, columns = vectors(rows), np.flatnonzero(wanted)
        taxonomy = self.dataset.taxonomy
        if method.level:
            taxonomy = Taxonomy(tuple(replace(taxonomy.sectors[column], parent=None) for column in columns))
        estimator = build_estimator(method, taxonomy, x.shape[1], self._n_jobs)
        semi_supervised = len(self.dataset.unlabelled) and has_fit_parameter(estimator, "unlabelled")
        extra = {"unlabelled": vectors(self.dataset.unlabelled)} if semi_supervised else {}
        estimator.fit(x, self.dataset.y[rows][:, columns].astype(np.int8), **extra)
        thresholds = np.where(wanted, 0.5, 2.0)

        def scores(rows: Rows) -> Scores:
            everything = np.zeros((len(rows), len(wanted)))
            everything[:, columns] = estimator_scores(estimator, vectors(rows), decides)
            return everything

        def stage() -> AnyStage:
            import skops.io

            assert index is not None
            return EstimatorStage(thresholds, index, skops.io.dumps(estimator), columns, decides)

        return Fitted(scores, thresholds, stage)

    def _pool(self, method: Method, rows: Rows) -> Rows:
        if method.pool == "balanced":
            return rows[balanced_pool(self.dataset.y[rows], method.pool_size or _BALANCED_POOL, self._seed)]
        if method.pool == "random":
            return rows[random_pool(len(rows), method.pool_size or len(rows), self._seed)]
        return rows

    def _read_runs(self, lemmas: str | None) -> list[Run]:
        if lemmas not in self._runs:
            texts = [(document.title, document.text) for document in self.dataset.texts()]
            starts = range(0, len(texts), _ARTICLES_A_TASK)
            tasks = (delayed(read_runs)(texts[start : start + _ARTICLES_A_TASK], lemmas) for start in starts)
            runs: list[Run] = []
            for part in run_tasks(
                tasks, self._n_jobs, large=len(texts) > (_ARTICLES_A_TASK if lemmas else 20_000)
            ):
                runs += part
                self._progress("Reading articles", len(runs), len(texts))
            self._runs[lemmas] = runs
        return self._runs[lemmas]

    @cached_property
    def _entities(self) -> list[Entities]:
        batches = self._batches(np.arange(len(self.dataset.y)))
        return [Entities.of(reading) for batch in batches for reading in batch.readings]

    def _batches(self, rows: Rows) -> Iterator[ArticleBatch]:
        reading, done = replace(self.starter, taxonomy=self.dataset.taxonomy), 0
        for batch in reading.batches(Item(d.title, d.text) for d in self.dataset.texts(rows)):
            self._progress("Reading articles", done := done + len(batch.readings), len(rows))
            yield batch


def _hashed_vectors(articles: list[TermCounts], first: Rows) -> csr_matrix:
    """TF-IDF with no vocabulary, so a word met late has a column waiting. The IDF is the `first` rows'."""
    starts = np.cumsum([0, *(len(article.keys) for article in articles)])
    columns = (np.concatenate([article.keys for article in articles]) % _HASHED_COLUMNS).astype(np.int32)
    values = 1 + np.log(np.concatenate([article.counts for article in articles]))
    x = csr_matrix((values, columns, starts), shape=(len(articles), _HASHED_COLUMNS))
    x.sum_duplicates()
    return csr_matrix(TfidfTransformer().fit(x[first]).transform(x))


def _scaled(matrix: csr_matrix, scale: str, training: Rows) -> csr_matrix:
    if scale == "max":
        return csr_matrix(MaxAbsScaler().fit(matrix[training]).transform(matrix))
    return csr_matrix(normalize(matrix)) if scale == "unit" else matrix


def _low_entropy(
    method: Method, x: Any, y: NDArray[np.bool_], bigrams: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    if method.entropy is None:
        return np.ones(len(bigrams), dtype=bool)
    for_unigrams, for_bigrams = np.broadcast_to(method.entropy, 2)
    kept = np.asarray(EntropyFilter(np.where(bigrams, for_bigrams, for_unigrams)).fit(x, y).get_support())
    if not kept.any():
        raise InputError("no term passes the entropy filter")
    return kept
