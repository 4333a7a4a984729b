"""What every multi-label estimator shares: checked input, and one call that both scores and decides."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from classifier.stages.calibration import Floats
from classifier.training.measures import Flags
from classifier.training.sampling import stratified_folds

Matrix = sparse.csr_matrix
Features = ArrayLike | sparse.spmatrix | sparse.sparray
#: Rows by labels: the probabilities, and the labels given.
Decision = tuple[Floats, Flags]

_ROWS_AT_ONCE = 2000
_NEVER_CERTAIN = 1e-9


class MultiLabelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`y` is a 0/1 matrix of rows by labels. A vector of classes also works: each row then gets one."""

    def fit(self, X: Features, y: ArrayLike) -> Self:
        self._fit(*self._examples(X, y))
        return self

    def decide(self, X: Features) -> Decision:
        """The labels given need not be those above any one probability."""
        check_is_fitted(self)
        x = self._features(X)
        parts = [self._decide(x[at : at + _ROWS_AT_ONCE]) for at in range(0, x.shape[0], _ROWS_AT_ONCE)]
        probabilities, given = (np.vstack(column) for column in zip(*parts, strict=True))
        return probabilities.astype(np.float64).clip(_NEVER_CERTAIN, 1 - _NEVER_CERTAIN), given

    def predict_proba(self, X: Features) -> Floats:
        probabilities, _ = self.decide(X)
        return shares(probabilities) if self.one_class_a_row_ else probabilities

    def predict(self, X: Features) -> NDArray[Any]:
        probabilities, given = self.decide(X)
        if self.one_class_a_row_:
            return np.asarray(self.classes_[probabilities.argmax(axis=1)])
        return given.astype(self.label_type_)

    def held_out(self, x: Matrix, y: Flags, folds: int) -> Floats:
        """Each row's probabilities from a copy that did not learn from it. Call it after `fit(x, y)`."""
        fold_of = stratified_folds(y, folds)
        probabilities = np.tile(y.mean(axis=0), (len(y), 1))
        for rows in (fold_of == fold for fold in np.unique(fold_of)):
            if not rows.all():
                probabilities[rows] = clone(self).fit(x[~rows], y[~rows]).decide(x[rows])[0]
        return probabilities

    def _fit(self, x: Matrix, y: Flags) -> None:
        raise NotImplementedError

    def _decide(self, x: Matrix) -> Decision:
        raise NotImplementedError

    def _features(self, X: Features) -> Matrix:
        return _compact(validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False))

    def _examples(
        self, X: Features, y: Any, reset: bool = True, classes: ArrayLike | None = None
    ) -> tuple[Matrix, Flags]:
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float32, multi_output=True, reset=reset
        )
        y = y.toarray() if hasattr(y, "toarray") else y
        check_classification_targets(y)
        is_matrix = y.ndim == 2 and bool(((y == 0) | (y == 1)).all())
        if y.size > len(y) and not is_matrix:
            raise ValueError("a matrix of labels must hold only 0 and 1")
        if reset:
            self.one_class_a_row_, self.label_type_ = not is_matrix, y.dtype.str
            self.classes_ = (
                np.arange(y.shape[1]) if is_matrix else np.unique(y if classes is None else classes)
            )
        flags = y.astype(bool) if is_matrix else y.reshape(-1, 1) == self.classes_
        if flags.shape[1] != len(self.classes_):
            raise ValueError(f"y has {flags.shape[1]} labels, and had {len(self.classes_)} before")
        return _compact(X), flags

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.multi_output = tags.classifier_tags.multi_label = True
        return tags


def shares(values: Floats) -> Floats:
    """Each row scaled to sum to one."""
    return np.asarray(values / np.maximum(values.sum(axis=1, keepdims=True), 1e-30))


def with_best(probabilities: Floats, given: Flags) -> Flags:
    """`given`, and each row's likeliest label."""
    return np.asarray(given | (np.arange(given.shape[1]) == probabilities.argmax(axis=1)[:, None]))


def _compact(x: Any) -> Matrix:
    """Trees and liblinear take only 32-bit indices."""
    x = sparse.csr_matrix(x)
    return sparse.csr_matrix((x.data, x.indices.astype(np.int32), x.indptr.astype(np.int32)), shape=x.shape)
