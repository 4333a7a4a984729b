"""Compiling the starter model from its text."""

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from classifier.features.terms import TermCounts, TermSpec, Vocabulary, count_terms, is_bigram
from classifier.formats.bundled import FOLDER
from classifier.model.file import Model
from classifier.stages.calibration import Calibration
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage
from classifier.starter import sources
from classifier.starter.lexicon import lexicon_weights, term_bags
from classifier.svm import Examples, Hyperplane, fit_hyperplane, weight_matrix
from classifier.taxonomy import Taxonomy
from classifier.text.words import WordTable

SETTINGS_FILE = FOLDER / "combination.json"
_SPEC = TermSpec(bigram_weight=0.8)
_COST = 1.0
#: A stage is named as speaking for a sector from this score. The combination alone decides.
_SPEAKS = 0.25


class FittedSettings(msgspec.Struct, frozen=True):
    """The few numbers chosen on development data, by `bench.combination`."""

    learned: Learned
    #: The coefficients of the SVMs' calibration, for level I and for level II.
    calibration: tuple[list[float], list[float]]


def compile_starter() -> Model:
    taxonomy, bags = sources.starter_taxonomy(), term_bags()
    settings = msgspec.json.decode(SETTINGS_FILE.read_bytes(), type=FittedSettings)
    terms, labels = _examples(taxonomy, bags)
    keys = np.concatenate([example.keys for example in terms])
    always = np.concatenate([keys[~is_bigram(keys)], *(bag.keys for bag in bags.values())])
    vocabulary = Vocabulary.fit(terms, _SPEC, 2, always)
    *planes, gate = _fit(csr_matrix(vocabulary.matrix(terms)), labels, taxonomy)

    width, speaks = len(vocabulary.keys), np.full(len(taxonomy), _SPEAKS)
    intercepts = np.array([plane.intercept for plane in planes], np.float32)
    first = taxonomy.is_level_one
    curves = Calibration(np.where(first[:, None], *settings.calibration), first.astype(int))
    gate_weights = weight_matrix([gate], width).toarray().ravel()
    return Model(
        taxonomy=taxonomy,
        knowledge=sources.starter_knowledge(taxonomy),
        vocabulary=vocabulary,
        stages={
            "rote": RoteStage(speaks),
            "svm": LinearStage(speaks, csr_array(weight_matrix(planes, width)), intercepts, curves),
            "lexicon": LexiconStage(speaks, lexicon_weights(bags, taxonomy, vocabulary), sources.REGISTERS),
        },
        combination=msgspec.structs.replace(settings.learned, gate=(gate_weights, gate.intercept)),
    )


def _examples(taxonomy: Taxonomy, bags: dict[str, TermCounts]) -> tuple[list[TermCounts], NDArray[np.bool_]]:
    """The briefs, and each list of terms as one more article."""
    table, briefs = WordTable(), sources.starter_briefs("train")
    terms = [count_terms(table.read(brief.title, brief.text), _SPEC) for brief in briefs]
    labels = [brief.labels or () for brief in briefs]
    for name, bag in bags.items():
        if name != "business":
            # After the vocabulary's 1 + log, each term is left with its strength.
            terms.append(TermCounts(bag.keys, np.exp(bag.counts - 1)))
            labels.append((name,) if name in taxonomy else ())
    return terms, taxonomy.indicators(labels)


def _fit(x: csr_matrix, labels: NDArray[np.bool_], taxonomy: Taxonomy) -> list[Hyperplane]:
    """An SVM for each sector, and last one for having any sector."""
    has_child = labels[:, taxonomy.families].sum(axis=2)[:, taxonomy.family_of] > 0
    # An article on a whole industry is no evidence against its parts.
    negatives = ~labels & (has_child | ~labels[:, taxonomy.roots])
    examples = Examples(x, np.ones(len(labels)), np.bincount(x.indices, minlength=x.shape[1]), len(labels))
    sides = [*zip(labels.T, negatives.T, strict=True), (labels.any(axis=1), ~labels.any(axis=1))]
    return [fit_hyperplane(examples, np.flatnonzero(yes), np.flatnonzero(no), _COST) for yes, no in sides]
