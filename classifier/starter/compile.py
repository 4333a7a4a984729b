"""Compiling a model in the starter taxonomy, from the bundled text and any further examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix

from classifier.features.terms import TermCounts, TermSpec, Vocabulary, count_terms, is_bigram
from classifier.knowledge import Knowledge
from classifier.model import Model
from classifier.stages.calibration import Calibration
from classifier.stages.learned import Learned
from classifier.stages.lexicon import LexiconStage
from classifier.stages.linear import LinearStage
from classifier.stages.rote import RoteStage
from classifier.starter.lexicon import TermLists
from classifier.starter.sources import (
    REGISTERS,
    starter_briefs,
    starter_knowledge,
    starter_taxonomy,
    with_overlaps,
)
from classifier.starter.tables import FOLDER
from classifier.text.words import WordTable
from classifier.training.linear import weight_matrix
from classifier.training.svm import Examples, Hyperplane, fit_hyperplane

SPEC = TermSpec(bigram_weight=0.8)
SETTINGS_FILE = FOLDER / "combination.json"
COST = 1.0


class FittedSettings(msgspec.Struct, frozen=True):
    """The few numbers chosen on development data, by `bench.combination`."""

    learned: Learned
    #: Slope and intercept of Platt's sigmoid, for level I and for level II.
    platt: tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Example:
    """An article to learn from. With `level_one_only` it says nothing about its sectors' children."""

    terms: TermCounts
    labels: tuple[str, ...]
    weight: float = 1.0
    level_one_only: bool = False


def compile_starter(knowledge: Knowledge | None = None, examples: Sequence[Example] = ()) -> Model:
    """`examples` are counted with `SPEC`."""
    taxonomy = starter_taxonomy()
    settings = msgspec.json.decode(SETTINGS_FILE.read_bytes(), type=FittedSettings)
    table, lists = WordTable({}), TermLists.read()
    bundled = [
        Example(count_terms(table.read(brief.title, brief.text), SPEC), with_overlaps(brief.labels or ()))
        for brief in starter_briefs("train")
    ]
    bundled += [
        Example(
            TermCounts(bag.keys, np.exp(bag.counts - 1)),
            with_overlaps([name]) if name in taxonomy else (),
            level_one_only="." not in name,
        )
        for name, bag in lists.bags.items()
        if name != "business"
    ]
    examples = [*bundled, *examples]
    terms = [example.terms for example in examples]
    own_keys = np.concatenate([example.terms.keys for example in bundled])
    vocabulary = Vocabulary.fit(
        terms, SPEC, 2, np.concatenate((lists.keys(), own_keys[~is_bigram(own_keys)]))
    )
    counts = vocabulary.counts(terms)
    labels = taxonomy.indicators([example.labels for example in examples])
    vague = np.array([[example.level_one_only] for example in examples])
    known = taxonomy.is_level_one | ~(vague & labels[:, taxonomy.roots])
    planes = _fit(
        csr_matrix(vocabulary.vectors(counts)),
        np.column_stack((labels, labels.any(axis=1))),
        np.column_stack((known, np.ones(len(labels), bool))),
        np.array([example.weight for example in examples]),
    )
    gate = planes.pop()
    # Judged on the bundled text alone, so that the lexicon keeps its scale as the examples grow.
    frequency = np.bincount(counts[: len(bundled)].indices, minlength=counts.shape[1])
    rarity = np.log(len(bundled) / (1 + frequency)) / np.log(len(bundled))
    quiet = np.ones(len(taxonomy))
    return Model(
        taxonomy=taxonomy,
        knowledge=knowledge or starter_knowledge(taxonomy),
        vocabulary=vocabulary,
        stages={
            "rote": RoteStage(0.25 * quiet),
            "svm": _linear_stage(planes, len(vocabulary.keys), taxonomy.is_level_one, settings),
            "lexicon": LexiconStage(0.2 * quiet, lists.weights(taxonomy, vocabulary, rarity), REGISTERS),
        },
        combination=msgspec.structs.replace(
            settings.learned,
            gate=(weight_matrix([gate], len(vocabulary.keys)).toarray().ravel(), gate.intercept),
        ),
    )


def _fit(
    x: csr_matrix, y: NDArray[np.bool_], known: NDArray[np.bool_], weights: NDArray[np.float64]
) -> list[Hyperplane]:
    examples = Examples(x, weights, np.bincount(x.indices, minlength=x.shape[1]), x.shape[0])
    return [
        fit_hyperplane(examples, np.flatnonzero(own & usable), np.flatnonzero(~own & usable), None, COST)
        for own, usable in zip(y.T, known.T, strict=True)
    ]


def _linear_stage(
    planes: list[Hyperplane], terms: int, level_one: NDArray[np.bool_], settings: FittedSettings
) -> LinearStage:
    slopes, intercepts = np.where(level_one[:, None], *settings.platt).T
    coefficients = np.column_stack(
        (intercepts - 0.5 * slopes, slopes, slopes, slopes, 0 * slopes, 0 * slopes)
    )
    return LinearStage(
        np.full(len(planes), 0.25),
        csr_array(weight_matrix(planes, terms)),
        np.array([plane.intercept for plane in planes], np.float32),
        Calibration(coefficients, np.zeros(len(planes), int)),
    )
