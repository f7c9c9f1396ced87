from itertools import product

import numpy as np
import pytest

from benchmarks.deterioration import recovery, simulate
from scoring.engine.deterioration import backtest, hidden_chain
from scoring.engine.deterioration.fit import STARTERS, fit
from scoring.engine.deterioration.model import DeteriorationModel
from scoring.engine.deterioration.rates import STARTER_RATES
from scoring.engine.deterioration.visits import DAYS_A_YEAR, Link, Visits


def visits_to_one_slope(days, grades):
    links = [Link.FIRST] + [Link.CONTINUES] * (len(days) - 1)
    return Visits(*np.array([[0] * len(days), [0] * len(days), days, grades, links]))


def test_known_rates_are_recovered_and_their_ranges_hold_them():
    found = recovery(trials=10, slopes=300)
    assert 0.8 < found.covered < 0.98 and abs(found.bias) < 0.08 and found.error < 0.25


def test_the_likelihood_is_the_sum_over_every_true_history():
    parameters = STARTERS + np.random.default_rng(0).normal(size=len(STARTERS))
    days, read = [700, 1400, 4200], [1, 0, 3]
    moves = hidden_chain.moves(parameters, np.diff(days) / DAYS_A_YEAR)
    odds, reading = np.exp([0, *parameters[hidden_chain.AT_FIRST]]), hidden_chain.reading_matrix(parameters)
    summed = sum(
        odds[a] / odds.sum() * moves[0, a, b] * moves[1, b, c] * reading[[a, b, c], read].prod()
        for a, b, c in product(range(4), repeat=3)
    )
    likelihoods, _beliefs = hidden_chain.follow(parameters[None], visits_to_one_slope(days, read))
    assert likelihoods[0, 0] == pytest.approx(np.log(summed))


def test_thin_data_stay_near_the_starter_rates():
    model = DeteriorationModel(["seen", "unseen"], fit(visits_to_one_slope([0, 100], [0, 1]), kinds=2, seed=0))
    assert model.rates("seen").rates == pytest.approx(STARTER_RATES, rel=0.3) and model.rates("seen").assumed > 0.9


def test_a_kind_with_no_visits_leans_on_the_others_and_is_more_assumed():
    visits = simulate(600, np.random.default_rng(0))
    fitted = DeteriorationModel(["fast", "unseen"], fit(visits.where(visits.kinds == 0), kinds=2, seed=0))
    model = DeteriorationModel.from_bytes(fitted.to_bytes())
    fast, unseen = model.rates("fast"), model.rates("unseen")
    assert STARTER_RATES[0] < unseen.rates[0] < fast.rates[0] and fast.assumed < 0.1 < 0.5 < unseen.assumed
    assert fast.draws == pytest.approx(fitted.rates("fast").draws, rel=1e-3)
    assert not model.true_grades("fast", read=1)[:, 0].any()


def test_the_backtest_beats_simpler_forecasts_and_never_sees_the_later_visits(monkeypatch):
    last_days = []
    monkeypatch.setattr(backtest, "fit", lambda seen, *rest: last_days.append(seen.days.max()) or fit(seen, *rest))
    test = backtest.backtest(simulate(900, np.random.default_rng(0)), kinds=3, seed=0)
    assert all(figure.low > 0 for name, figure in test.behind.items() if name != backtest.STARTER)
    assert max(last_days) <= test.last_day
    assert backtest.backtest(simulate(6, np.random.default_rng(0)), kinds=3, seed=0) is None


def test_a_sure_forecast_scores_the_number_of_grades_that_it_was_out():
    assert backtest.ranked_probability_scores(np.eye(4), np.zeros(4, dtype=int)).tolist() == [0, 1, 2, 3]
