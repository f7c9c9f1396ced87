import math

import numpy as np
import pandas as pd
import pytest

from scoring.engine.errors import EngineError
from scoring.engine.health.weights import ahp_weights, combine, critic_weights


def test_ahp_is_the_softmax_of_each_rows_mean_judgement():
    # Rows of judgements: (0, 1, 1), (-1, 0, 0), (-1, 0, 0).
    first, others = math.exp(2 / 3), math.exp(-1 / 3)
    assert ahp_weights([2, 1, 1]) == pytest.approx(np.array([first, others, others]) / (first + 2 * others))


def test_ahp_uses_only_the_order_of_the_ranks():
    assert ahp_weights([100, 7, 1]) == pytest.approx(ahp_weights([3, 2, 1]))


def test_critic_favours_the_indicator_that_repeats_no_other():
    # Equal spreads. The first two agree (r = 1) and the third is unrelated: conflicts are 1, 1 and 2.
    grades = [[1, 1, 1], [1, 1, 4], [4, 4, 1], [4, 4, 4]]
    assert critic_weights(grades) == pytest.approx([0.25, 0.25, 0.5])


def test_critic_gives_no_weight_to_a_constant_or_absent_indicator():
    grades = [[1, 1, 2, np.nan], [1, 4, 2, np.nan], [4, 1, 2, np.nan], [4, 4, 2, np.nan]]
    assert critic_weights(grades) == pytest.approx([0.5, 0.5, 0, 0])


def test_critic_agrees_with_pandas_when_indicators_are_partly_absent():
    rng = np.random.default_rng(0)
    grades = rng.integers(1, 5, (60, 14)).astype(float)
    grades[rng.random(grades.shape) < 0.3] = np.nan
    table = pd.DataFrame(grades)
    scaled = (table - table.min()) / (table.max() - table.min())
    information = scaled.std() * (1 - scaled.corr()).sum()
    assert critic_weights(grades) == pytest.approx((information / information.sum()).to_numpy())


@pytest.mark.parametrize("grades", [np.empty((0, 14)), np.ones((9, 14)), [[1, 1], [2, 2], [3, 3]]])
def test_critic_refuses_grades_that_hold_no_information(grades):
    with pytest.raises(EngineError, match="CRITIC weights need"):
        critic_weights(grades)


def test_combined_weights_are_the_mean_of_the_two():
    assert combine([0.2, 0.8], [0.6, 0.4]) == pytest.approx([0.4, 0.6])
