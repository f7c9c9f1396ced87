import numpy as np
import pytest
from scipy.linalg import expm

from scoring.engine.deterioration.chain import transition_matrix
from scoring.engine.deterioration.rates import STARTER_RATES


@pytest.mark.parametrize("rates", [(0.1, 0.2, 0.3), (0.2, 0.2, 0.2), (0, 5, 1e-6)])
@pytest.mark.parametrize("years", [0, 0.01, 1, 80])
def test_the_matrix_is_the_exponential_of_the_generator(rates, years):
    generator = np.diag(rates, 1) - np.diag([*rates, 0])
    assert transition_matrix(rates, years) == pytest.approx(expm(generator * years), abs=1e-11)


def test_rates_and_years_are_broadcast():
    matrices = transition_matrix(np.array([STARTER_RATES, 2 * STARTER_RATES])[:, None], [4, 6, 8])
    assert matrices.shape == (2, 3, 4, 4)
    assert [matrices[0, 2, 0, 0], matrices[0, 1, 1, 1], matrices[1, 0, 2, 2]] == pytest.approx([0.5, 0.5, 0.25])
