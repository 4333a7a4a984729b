"""Kernel ridge regression on all labels at once."""

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky
from scipy.linalg.lapack import strtri
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from classifier.multilabel.base import Decision, Matrix, MultiLabelClassifier
from classifier.multilabel.decisions import commonest_sets, fit_rule, overlaps
from classifier.stages.calibration import Floats
from classifier.training.calibration import fit_calibration
from classifier.training.measures import Flags

MAX_ROWS = 30_000
_BLOCK = 1_000
# From this share of filled cells, a dense product is the faster.
_DENSE = 0.01
_SHORTEST = 0.02


class KernelRidge(MultiLabelClassifier):
    """Least squares under the kernel exp(`gamma` (cosine - 1)), with ridge `alpha`.

    One factorisation fits every label, and gives each row's exact leave-one-out score, on which the
    probabilities and the decision are fitted. Features are raised to `power` and weighted by IDF to
    `idf_power`; with `length_weight`, rows of unlike length count as less alike.

    `decision` is as for `Blend`, except that "sets" regresses each known set's Jaccard directly.
    """

    def __init__(
        self,
        gamma: float = 1.5,
        alpha: float = 0.3,
        power: float = 1.0,
        idf_power: float = 0.0,
        length_weight: float = 0.0,
        decision: str = "f1",
    ) -> None:
        self.gamma = gamma
        self.alpha = alpha
        self.power = power
        self.idf_power = idf_power
        self.length_weight = length_weight
        self.decision = decision

    def _fit(self, x: Matrix, y: Flags) -> None:
        rows, labels = y.shape
        if rows > MAX_ROWS:
            raise ValueError(f"kernel ridge takes at most {MAX_ROWS:,} rows, and was given {rows:,}")
        if min(self.gamma, self.alpha) <= 0 or self.length_weight < 0:
            raise ValueError("`gamma` and `alpha` must be above 0, and `length_weight` at least 0")
        idf = 1 + np.log((1 + rows) / (1 + np.bincount(x.indices, minlength=x.shape[1])))
        self.weights_ = (idf**self.idf_power).astype(np.float32)
        self.terms_by_rows_ = sparse.csr_matrix(self._directions(x).T)
        self.log_lengths_ = _log_lengths(x)
        self.sets_ = commonest_sets(y)[0] if self.decision == "sets" else y[:0]
        targets = np.hstack([2 * y.astype(np.float32) - 1, overlaps(y, self.sets_)])
        self.means_ = targets.mean(axis=0)

        kernel = self._kernel(x)
        kernel.flat[:: rows + 1] += self.alpha
        factor = cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)
        inverse, _ = strtri(factor, lower=True, overwrite_c=True)
        self.coefficients_ = (inverse.T @ (inverse @ (targets - self.means_))).astype(np.float64)
        diagonal = np.einsum("ij,ij->j", inverse, inverse)[:, None]
        margins = (targets - self.coefficients_ / diagonal)[:, :labels]

        self.calibration_ = fit_calibration(
            margins, y, np.ones(y.shape, np.float32), y.sum(axis=0), np.zeros(labels, np.int32)
        )
        self.held_out_ = self.calibration_.probabilities(margins)
        self.rule_ = fit_rule(self.decision, self.held_out_, y)

    def held_out(self, x: Matrix, y: Flags, folds: int) -> Floats:
        return self.held_out_

    def _directions(self, x: Matrix) -> Matrix:
        values = np.sign(x.data) * np.abs(x.data) ** self.power * self.weights_[x.indices]
        return sparse.csr_matrix(normalize(sparse.csr_matrix((values, x.indices, x.indptr), shape=x.shape)))

    def _kernel(self, x: Matrix) -> Floats:
        directions, lengths, known = self._directions(x), _log_lengths(x), self.terms_by_rows_
        dense = known.toarray() if x.shape[0] > 100 and known.nnz > _DENSE * np.prod(known.shape) else None
        length_weight = self.length_weight / max(float(self.log_lengths_.var()), 0.01)
        kernel = np.empty((x.shape[0], known.shape[1]), dtype=np.float32)
        for rows in (slice(start, start + _BLOCK) for start in range(0, len(kernel), _BLOCK)):
            block = directions[rows]
            cosines = (block @ known).toarray() if dense is None else block.toarray() @ dense
            exponents = self.gamma * (cosines - 1)
            if length_weight:
                exponents -= length_weight * (lengths[rows, None] - self.log_lengths_) ** 2
            kernel[rows] = np.exp(exponents)
        return kernel

    def _decide(self, x: Matrix) -> Decision:
        margins, gains = np.hsplit(self._kernel(x) @ self.coefficients_ + self.means_, [len(self.classes_)])
        probabilities = self.calibration_.probabilities(margins)
        return probabilities, self.sets_[gains.argmax(axis=1)] if gains.size else self.rule_(probabilities)


def _log_lengths(x: Matrix) -> Floats:
    return np.asarray(np.log(row_norms(x) + _SHORTEST), dtype=np.float32)
