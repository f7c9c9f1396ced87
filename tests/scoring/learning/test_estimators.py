import math

import numpy as np
import pytest

from scoring.engine.learning import storage
from scoring.engine.learning.cases import Samples
from scoring.engine.learning.catalogue import FOS, HEALTH, METHODS, STABILITY, USABLE
from scoring.engine.learning.evaluation import Evaluator
from scoring.engine.learning.grid_svm import LOG2_C, LOG2_GAMMA, GridSVM
from scoring.engine.learning.health_model import HealthModel
from scoring.engine.learning.network import NetworkClassifier, NetworkRegressor
from scoring.engine.learning.screening import outliers
from scoring.engine.learning.searches import SEARCHES
from scoring.engine.learning.simulated import graded_inspections
from scoring.engine.learning.stability_model import PARAMETERS, bishop_fos


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_repeats_and_survives_storage(method, quick, outcomes, grading):
    samples = {
        STABILITY: outcomes,
        FOS: Samples(outcomes.X, bishop_fos(outcomes.X), outcomes.groups),
        HEALTH: graded_inspections(grading, 120, 1, seed=0),
    }[METHODS[method].task]
    training, (X, y, _) = samples.where(slice(90)), samples.where(slice(90, None))
    estimator = Evaluator(grading).fit(method, training)

    assert estimator.score(X, y) > 0.55
    assert Evaluator(grading).fit(method, training).predict(X) == pytest.approx(estimator.predict(X))
    extension, data = storage.dumps(estimator)
    if method in (USABLE[STABILITY], USABLE[HEALTH]):
        assert extension == "json"
    else:
        assert (storage.loads(data).predict(X) == estimator.predict(X)).all()


@pytest.mark.parametrize("kind", [NetworkClassifier, NetworkRegressor])
def test_the_exported_formula_reproduces_the_network(kind, outcomes):
    X = outcomes.X
    network = kind(epochs=20).fit(X, outcomes.y if kind is NetworkClassifier else bishop_fos(X))
    assert len(network.weights_) == 6 * 15 + 15 + 15 + 1
    for row, output in zip(X[:20], network.output(X), strict=False):
        names = dict(zip(PARAMETERS, row, strict=True))
        exec(network.formula(PARAMETERS), {"tanh": math.tanh}, names)
        assert names["K"] == pytest.approx(output, abs=1e-6)


def test_bayesian_regularisation_keeps_the_network_from_learning_noise():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (260, 6))
    y = X[:, 0] - X[:, 1] + rng.normal(0, 0.2, 260)
    regularised, plain = (NetworkRegressor(bayesian=on, epochs=40).fit(X[:60], y[:60]) for on in (True, False))
    assert regularised.score(X[60:], y[60:]) > 0.9 > plain.score(X[60:], y[60:])


@pytest.mark.parametrize("search", ["mea", "ga", "ssa"])
def test_each_search_beats_as_many_blind_guesses(search):
    rng = np.random.default_rng(0)
    goal = rng.uniform(-0.5, 0.5, 20)

    def errors(many):
        return ((many - goal) ** 2).sum(axis=-1)

    assert errors(SEARCHES[search](errors, 20, rng)) < errors(rng.uniform(-1, 1, (1500, 20))).min()


def test_screening_drops_an_ru_of_45_and_no_ordinary_slope(outcomes):
    X = outcomes.X.copy()
    X[7, 5] = 45
    assert np.flatnonzero(outliers(X)).tolist() == [7]


def test_a_constant_input_is_filtered_out_and_has_no_importance(quick, outcomes, grading):
    dry = outcomes._replace(X=outcomes.X * [1, 1, 1, 1, 1, 0])
    importances = Evaluator(grading).fit("xgboost", dry).feature_importances_
    assert importances[5] == 0
    assert importances.sum() == pytest.approx(1)


def test_the_grid_search_takes_the_smallest_best_pair(grading):
    values = np.zeros((40, 14))
    values[20:, :2] = 6
    svm = GridSVM(grading).fit(values, np.repeat([1, 3], 20))
    best = [(LOG2_C[row], LOG2_GAMMA[column]) for row, column in np.argwhere(svm.accuracies_ == 1)]
    assert len(best) > 1
    assert (math.log2(svm.best_params_["C"]), math.log2(svm.best_params_["gamma"])) == min(best)


@pytest.mark.parametrize("worst", [2, 3, 4])
def test_the_stored_health_model_grades_as_scikit_learn_does(grading, worst):
    X, y, groups = graded_inspections(grading, 100, 1, seed=1)
    svm = GridSVM(grading).fit(X, np.minimum(y, worst), groups)
    new = graded_inspections(grading, 600, 1, seed=2).X
    new[::3, 6:11] = np.nan
    grades = grading.indicator_grades(new)
    stored = HealthModel.from_bytes(svm.health_model().to_bytes())
    assert stored.classes.tolist() == list(range(1, worst + 1))
    assert (grading.bounded(stored.predict(grades), grades) == svm.predict(new)).all()
