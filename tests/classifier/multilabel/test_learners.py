import numpy as np
from scipy.sparse import csr_matrix

from classifier.multilabel.learners import LEARNERS, fit_learner


def test_logistic_regression_learns_a_rare_label():
    x, rare = np.zeros((8000, 2)), np.arange(8000) < 8
    x[rare, 0] = x[~rare, 1] = 1
    model = fit_learner(LEARNERS["logistic"](), csr_matrix(x), rare)
    assert model.predict_proba(x[:1])[0, 1] > 0.9
