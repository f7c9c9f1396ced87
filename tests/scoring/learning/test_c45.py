import numpy as np
import pytest

from scoring.engine.learning.c45 import C45Classifier, entropy, gain, gain_ratio, predicted_errors


def test_gain_ratio_matches_quinlans_weather_example():
    outlook = np.array([[2, 3], [4, 0], [3, 2]])
    assert entropy([9, 5]) == pytest.approx(0.940, abs=0.001)
    assert gain(outlook) == pytest.approx(0.247, abs=0.001)
    assert gain_ratio(outlook) == pytest.approx(0.247 / 1.577, abs=0.001)


def test_the_split_is_chosen_by_gain_ratio_and_not_by_gain():
    y = np.repeat([0, 1], 10)
    even = [0] * 8 + [1] * 2 + [0] * 1 + [1] * 9  # (8, 1) and (2, 9): gain 0.397, ratio 0.400
    uneven = [0] * 6 + [1] * 4 + [1] * 10  # (6, 0) and (4, 10): gain 0.396, ratio 0.449
    weak = [0] * 6 + [1] * 4 + [0] * 4 + [1] * 6  # brings the mean gain below both
    assert C45Classifier().fit(np.column_stack([even, uneven, weak]), y).full_tree_.feature == 1


@pytest.mark.parametrize(("size", "rate"), [(1, 0.750), (6, 0.206), (9, 0.143)])
def test_a_pure_leaf_has_the_error_rate_that_quinlan_gives(size, rate):
    # It is 1 - 0.25 ** (1 / size).
    assert predicted_errors(np.array([size, 0]), 0.25) / size == pytest.approx(rate, abs=0.001)


def test_a_subtree_that_isolates_one_odd_case_is_pruned():
    # Leaves of 6, 1 and 9 predict 3.27 errors between them; one leaf of 16 with one error predicts 2.55.
    X, y = np.arange(16.0)[:, None], np.array([0] * 6 + [1] + [0] * 9)
    tree = C45Classifier(min_cases=1).fit(X, y)
    assert [leaf.counts.tolist() for leaf in tree.full_tree_.leaves] == [[6, 0], [0, 1], [9, 0]]
    assert [leaf.counts.tolist() for leaf in tree.tree_.leaves] == [[15, 1]]
    assert tree.predict([[6]]) == 0
    assert C45Classifier(min_cases=1, prune=False).fit(X, y).predict([[6]]) == 1


def test_a_real_split_survives_pruning_at_the_midpoint():
    tree = C45Classifier().fit(np.arange(16.0)[:, None], np.repeat([0, 1], 8)).tree_
    assert (tree.threshold, len(tree.leaves)) == (7.5, 2)


@pytest.mark.parametrize("seed", range(5))
def test_pruning_noise_shrinks_the_tree_and_keeps_every_case(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (120, 3)).astype(float)
    tree = C45Classifier().fit(X, (X[:, 0] > 2) ^ (rng.random(120) < 0.2))
    assert len(tree.tree_.leaves) < len(tree.full_tree_.leaves)
    assert sum(leaf.counts.sum() for leaf in tree.tree_.leaves) == 120
