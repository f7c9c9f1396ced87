import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from scoring.engine.learning.cases import Samples, find_families
from scoring.engine.learning.evaluation import FAMILY, FOLDS, RANDOM, Evaluator
from scoring.engine.learning.figures import figures
from scoring.engine.learning.folds import folds
from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import PARAMETERS


@pytest.fixture
def shuffled_twins():
    """Each slope three times over, with an outcome that has nothing to do with it."""
    slopes = np.repeat(soil_slopes(150, seed=3), 3, axis=0)
    slopes[:, 5] = np.tile([0, 0.1, 0.2], 150)
    return Samples(slopes, np.repeat(np.random.default_rng(3).permutation(150) % 2, 3), find_families(slopes))


@pytest.mark.parametrize("method", ["default", "xgboost"])
def test_shuffled_labels_score_near_chance(method, quick, shuffled_twins, grading):
    result = Evaluator(grading).cross_validate(method, shuffled_twins, FAMILY, 4)
    low, high = result.intervals["auc"]
    assert 0.4 < result.figures["auc"] < 0.6
    assert low < 0.5 < high


def test_a_random_split_is_fooled_by_twins(shuffled_twins, grading):
    assert Evaluator(grading).cross_validate("xgboost_plain", shuffled_twins, RANDOM, 5).figures["auc"] > 0.85


@pytest.mark.parametrize("kind", [int, float])
def test_folds_test_each_row_once_and_never_part_a_family(kind):
    rng = np.random.default_rng(0)
    groups, y = rng.integers(0, 30, 100), np.r_[rng.integers(0, 2, 99), 2].astype(kind)
    splits = folds(y, groups, FOLDS["stability"], seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(100))
    assert not any(set(groups[train]) & set(groups[test]) for train, test in splits)


@pytest.mark.parametrize("seed", range(3))
def test_figures_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, weights = rng.integers(0, 2, 80), rng.integers(0, 3, (1, 80))
    scores = (truth + rng.normal(0, 1, 80)).round(1)
    predicted = (scores > 0.5).astype(int)
    found = {name: value[0] for name, value in figures("stability", truth, predicted, scores, weights).items()}
    weighted = {"sample_weight": weights[0]}
    alarms, hits, _ = metrics.roc_curve(truth, scores, drop_intermediate=False, **weighted)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(truth, scores, **weighted))
    assert found["missed_at_30"] == pytest.approx(1 - hits[alarms <= 0.3].max())
    for name in ("accuracy", "precision", "recall", "f1"):
        assert found[name] == pytest.approx(getattr(metrics, f"{name}_score")(truth, predicted, **weighted))
    fos = rng.uniform(0.5, 2, 80)
    r2 = figures("fos", fos, fos + scores / 9, -fos, weights)["r2"][0]
    assert r2 == pytest.approx(metrics.r2_score(fos, fos + scores / 9, **weighted))


def test_families_link_twins_in_a_chain_and_cases_given_one_name():
    slopes = np.array([[20, 10, 30, 40, 50, 0]] * 5) + np.outer([0, 0.5, 1, 3, 6], [1, 0, 0, 0, 0, 0.1])
    assert find_families(slopes).tolist() == [0, 0, 0, 1, 2]
    assert find_families(slopes, ["a", "b", "", "c", "c"]).tolist() == [0, 0, 0, 1, 1]


def test_found_families_never_part_a_published_one(shared_data):
    published = pd.read_csv(shared_data / "cases.csv")
    found = find_families(published[list(PARAMETERS)].to_numpy())
    assert len(set(zip(found, published.family, strict=True))) == published.family.nunique()
    assert len(set(found)) >= published.family.nunique() - 1
