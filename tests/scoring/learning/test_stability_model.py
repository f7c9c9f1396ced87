import subprocess
import sys

import numpy as np
import pytest

from scoring.engine.learning.monotone import MonotoneBoost
from scoring.engine.learning.simulated import soil_slopes
from scoring.engine.learning.stability_model import DIRECTIONS, StabilityModel, bishop_fos, inputs
from scoring.services.training.in_use import starter_models


@pytest.fixture
def starter():
    return starter_models().stability


def assert_monotone(model):
    rng = np.random.default_rng(0)
    slopes = rng.uniform([10, 0, 0, 5, 1, 0, 0.1], [32, 150, 50, 80, 300, 0.7, 3], (3000, 7))
    before = model.likelihood(slopes[:, :6], slopes[:, 6])
    for column in np.flatnonzero(DIRECTIONS):
        worse = slopes.copy()
        worse[:, column] *= rng.uniform(1, 1.5, len(slopes)) ** DIRECTIONS[column]
        assert (model.likelihood(worse[:, :6], worse[:, 6]) >= before - 1e-12).all()


def test_worse_input_never_lowers_the_starters_likelihood(starter):
    assert_monotone(starter)


def test_cases_that_say_the_opposite_cannot_turn_the_model_round(quick, outcomes):
    assert_monotone(MonotoneBoost().fit(outcomes.X, 1 - outcomes.y).model_)


def test_the_stored_trees_give_what_xgboost_gives(quick, outcomes):
    fitted = MonotoneBoost().fit(outcomes.X, outcomes.y)
    model = StabilityModel.from_bytes(fitted.model_.to_bytes())
    slopes = np.r_[outcomes.X, soil_slopes(700, seed=9)]  # the cases lie on the thresholds themselves
    fos = bishop_fos(slopes)
    expected = 1 / (1 + np.exp(-model.scale * fitted.boosted_.margins(inputs(slopes, fos))))
    assert model.likelihood(slopes, fos) == pytest.approx(expected, abs=1e-4)


def test_the_starter_spares_sound_soil_slopes_and_finds_weak_ones(starter):
    slopes = np.random.default_rng(3).uniform([16, 5, 15, 15, 3, 0], [22, 50, 38, 55, 40, 0.4], (3000, 6))
    fos = bishop_fos(slopes)
    over = starter.likelihood(slopes, fos) > starter.threshold
    assert over[fos > 1.5].mean() < 0.10
    assert over[fos < 0.9].mean() > 0.85


def test_missing_values_never_count_as_good(starter):
    slope = np.array([[20, 25, 30, 30, 12, 0.1]])
    assert starter.likelihood(slope, np.array([np.nan])) == starter.likelihood(slope, np.array([0.0]))
    slope[0, 1] = np.nan
    assert np.isnan(starter.likelihood(slope, np.array([2.0])))
    assert not starter.in_range(slope)


def test_a_slope_unlike_any_case_is_out_of_range(starter):
    assert starter.in_range([[20, 25, 30, 30, 12, 0.1], [20, 25, 30, 85, 12, 0.1]]).tolist() == [True, False]


def test_contributions_add_up_and_fall_on_the_inputs_that_differ(starter):
    slope = np.array(starter.typical) * [1, 3, 1, 1, 1, 1] + [0, 0, 0, 0, 0, 0.3]
    typical, added = starter.contributions(slope)
    assert typical + added.sum() == pytest.approx(starter.likelihood([slope], bishop_fos([slope]))[0])
    assert np.sign(added).tolist() == [0, -1, 0, 0, 0, 1]


def test_scoring_loads_no_learning_library():
    code = (
        "import sys, scoring.engine.learning.stability_model, scoring.engine.learning.health_model;"
        "print({'sklearn', 'xgboost', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
