"""Compiling a model in the starter taxonomy."""

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from classifier.features.terms import TermSpec, Vocabulary, count_terms
from classifier.model import Model
from classifier.stages.combine import Union
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage
from classifier.starter.sources import starter_briefs, starter_knowledge, starter_taxonomy
from classifier.text.words import WordTable
from classifier.training.linear import fit_linear


def compile_starter() -> Model:
    taxonomy = starter_taxonomy()
    briefs = starter_briefs("train")
    table, spec = WordTable({}), TermSpec()
    counted = [count_terms(table.read(brief.title, brief.text), spec) for brief in briefs]
    vocabulary = Vocabulary.fit(counted, spec)
    labels = taxonomy.indicators([brief.labels or () for brief in briefs])
    fit = fit_linear(
        csr_matrix(vocabulary.vectors(vocabulary.counts(counted))),
        labels,
        folds=2,
        levels=taxonomy.is_level_one.astype(int),
    )
    stages = {
        "rote": RoteStage(np.full(len(taxonomy), 0.5)),
        "svm": LinearStage(
            np.full(len(taxonomy), 0.5), csr_array(fit.weights), fit.intercepts, fit.calibration
        ),
    }
    return Model(
        taxonomy=taxonomy,
        knowledge=starter_knowledge(taxonomy),
        vocabulary=vocabulary,
        stages=stages,
        combination=Union(("rote", "svm")),
    )
