"""Each method on a case where it must differ from its neighbours."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifier.multilabel import (
    AdaBoostTransformation,
    BinaryRelevance,
    Blend,
    CombinationEM,
    KernelRidge,
    LabelCombination,
    PcaFeatures,
    PcaTree,
    PrunedSets,
    RankingThreshold,
    Stacking,
    TopDown,
)
from classifier.multilabel.learners import LEARNERS


def rows(*kinds):
    """From (copies, features, labels) triples."""
    return tuple(np.repeat([kind[i] for kind in kinds], [kind[0] for kind in kinds], axis=0) for i in (1, 2))


def answer(model, data, *features):
    return model.fit(*data).predict([features])[0].tolist()


def test_only_binary_gives_a_set_that_it_never_met():
    data = rows((9, [1, 0, 0], [1, 0, 0]), (9, [0, 1, 0], [0, 1, 0]), (9, [0, 0, 1], [0, 0, 1]))
    assert answer(BinaryRelevance(), data, 2, 2, 0) == [1, 1, 0]
    assert sum(answer(LabelCombination(), data, 2, 2, 0)) == 1


def test_where_no_label_has_a_majority_binary_combination_and_ranking_all_differ():
    data = rows(
        (8, [1], [1, 0, 0, 0]), (7, [1], [0, 1, 1, 0]), (2, [1], [0, 1, 0, 0]), (3, [1], [0, 0, 0, 1])
    )
    tree = LEARNERS["tree"]()
    assert answer(BinaryRelevance(tree), data, 1) == [0, 0, 0, 0]
    assert answer(LabelCombination(tree), data, 1) == [1, 0, 0, 0]
    assert answer(RankingThreshold(tree, threshold=1), data, 1) == [0, 1, 0, 0]
    assert answer(RankingThreshold(tree, threshold=0.5), data, 1) == [1, 1, 1, 0]


def test_pruned_sets_and_em_hand_a_rare_sets_row_to_a_common_set():
    data = rows((12, [1, 0, 0], [1, 0, 0]), (9, [0, 1, 0], [0, 1, 0]), (1, [0, 0, 3], [0, 1, 1]))
    assert answer(LabelCombination(), data, 0, 0, 3) == [0, 1, 1]
    assert answer(PrunedSets(), data, 0, 0, 3) == [0, 1, 0]
    assert answer(CombinationEM(), data, 0, 0, 3) == [0, 1, 0]


def test_pruned_sets_needs_a_subset_where_em_needs_only_an_overlap():
    data = rows((30, [1, 0, 0], [1, 0, 0, 0]), (9, [0, 1, 0], [0, 1, 1, 0]), (1, [0, 0, 3], [0, 0, 1, 1]))
    assert answer(PrunedSets(LogisticRegression()), data, 0, 0, 3) == [1, 0, 0, 0]
    assert answer(CombinationEM(LogisticRegression()), data, 0, 0, 3) == [0, 1, 1, 0]


def test_em_learns_a_word_that_only_unlabelled_rows_have():
    x, y = rows((4, [1, 0, 0], [1, 0]), (2, [0, 1, 0], [0, 1]))
    model = CombinationEM(LEARNERS["naive-bayes"]())
    assert model.fit(x, y).predict([[0.3, 0, 1]]).tolist() == [[1, 0]]
    assert model.fit(x, y, unlabelled=[[0, 1, 1]] * 9).predict([[0.3, 0, 1]]).tolist() == [[0, 1]]


def test_top_down_lets_weak_siblings_pool_their_evidence_at_any_depth():
    data = rows((4, [1], [1, 0, 0]), (3, [1], [0, 1, 0]), (5, [1], [0, 0, 1]))
    flat = LabelCombination(LEARNERS["tree"]())
    model = TopDown(flat, [("a", "deep", "x"), ("a", "deep", "y"), ("b",)])
    assert answer(flat, data, 1) == [0, 0, 1]
    assert answer(model, data, 1) == [1, 0, 0]
    assert model.predict_proba([[1]])[0] == pytest.approx([4 / 12, 3 / 12, 5 / 12])


def test_stacking_learns_a_label_that_is_one_or_other_of_two_more():
    x, y = rows(*((20, [a, b], [a, b, a ^ b]) for a in (0, 1) for b in (0, 1)))
    assert BinaryRelevance().fit(x, y).score(x, y) < 0.8
    assert Stacking(first=LabelCombination()).fit(x, y).score(x, y) == 1


def test_adaboost_carries_what_it_learns_to_a_sibling_without_examples():
    data = rows((9, [1], [1, 1, 0, 0, 0]))
    paths = [("a", "x"), ("a", "y"), ("a", "new"), ("b", "z"), ("b", "new")]
    shared = AdaBoostTransformation(LogisticRegression(), paths, rounds=1).fit(*data).predict_proba([[1]])[0]
    flat = AdaBoostTransformation(LogisticRegression(), rounds=1).fit(*data).predict_proba([[1]])[0]
    assert shared[2] > 2 * shared[4]
    assert flat[2] == pytest.approx(flat[4])


def test_boosting_beats_its_own_stump():
    x = np.arange(40.0)[:, None]
    y = ((x > 10) & (x < 30)).astype(int)
    stump = LEARNERS["tree"]().set_params(max_depth=1)
    assert AdaBoostTransformation(stump, rounds=1).fit(x, y).score(x, y) < 0.8
    assert AdaBoostTransformation(stump).fit(x, y).score(x, y) == 1


def test_the_pca_tree_finds_at_each_fork_what_one_projection_loses():
    data = rows(
        *((9, [9, 0, 1 - k, k], np.eye(3, dtype=int)[k]) for k in (0, 1)), (9, [0, 9, 0, 0], [0, 0, 1])
    )
    assert BinaryRelevance().fit(*data).score(*data) == 1
    assert PcaFeatures(components=1).fit(*data).score(*data) < 0.7
    assert PcaTree(components=1).fit(*data).score(*data) == 1


def test_the_pca_tree_follows_both_branches_when_unsure():
    data = rows((9, [1, 0], [1, 0]), (9, [0, 1], [0, 1]))
    assert answer(PcaTree(), data, 0.52, 0.48) == [1, 1]
    assert answer(PcaTree(threshold=0.5), data, 0.52, 0.48) == [1, 0]


def test_the_kernel_learns_what_no_hyperplane_can_and_a_blend_finds_out_whom_to_trust():
    x = np.random.default_rng(0).normal(size=(200, 2))
    y = np.column_stack([x.prod(axis=1) > 0, x.prod(axis=1) < 0])
    assert BinaryRelevance().fit(x, y).score(x, y) < 0.7
    assert KernelRidge(gamma=5).fit(x, y).score(x, y) > 0.95
    assert Blend([BinaryRelevance(), KernelRidge(gamma=5)]).fit(x, y).score(x, y) > 0.95


def test_the_kernels_held_out_scores_have_not_seen_their_rows():
    random = np.random.default_rng(0)
    x, y = sparse.csr_matrix(random.normal(size=(200, 50))), random.random((200, 3)) < 0.5
    model = KernelRidge(gamma=5, alpha=0.01).fit(x, y)
    assert model.score(x, y) == 1
    assert ((model.held_out(x, y, 5) > 0.5) == y).mean() < 0.6


@pytest.mark.parametrize("model", [KernelRidge(decision="sets"), Blend(decision="sets")], ids=str)
def test_expected_jaccard_picks_the_set_that_overlaps_most_and_not_the_commonest(model):
    data = rows((40, [1], [1, 0, 0, 0]), (30, [1], [0, 1, 1, 0]), (35, [1], [0, 1, 1, 1]))
    assert answer(LabelCombination(), data, 1) == [1, 0, 0, 0]
    assert answer(model, data, 1)[:3] == [0, 1, 1]
