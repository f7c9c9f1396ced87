"""Rates and costs from an agency's own failures, on simulated records whose truth is known."""

import numpy as np
import pytest

from maintenance.engine.failure_rates import YEAR, Sample, fit_casualties, fit_mean, fit_rates, watched_days

STARTING = np.array([0.001, 0.003, 0.01, 0.03, 0.1])
NONE = [0] * 5


def test_with_no_record_the_starting_rates_stand_and_are_wholly_assumed():
    rates = fit_rates(STARTING, NONE, NONE, 0, NONE)
    assert rates.rates == pytest.approx(STARTING)
    assert rates.assumed == pytest.approx(1)


def test_ranges_hold_the_true_rates_about_nine_times_in_ten_and_never_fall_with_likelihood():
    rng, years, held = np.random.default_rng(0), np.array([8000, 6000, 4000, 1000, 300]), []
    for _ in range(100):
        true = np.sort(STARTING * rng.lognormal(0, 0.5) * rng.lognormal(0, 0.4, 5))
        rates = fit_rates(STARTING, rng.poisson(true * years), years, 0, NONE)
        low, high = np.quantile(rates.draws, (0.05, 0.95), axis=0)
        held.append((low <= true) & (true <= high))
        assert (np.diff(rates.rates) >= 0).all() and (np.diff(rates.draws) >= 0).all()
        assert rates.assumed.max() < 0.4
    assert 0.85 < np.mean(held) < 0.95


def test_a_ledger_from_before_scoring_sets_the_total_but_not_the_ratios():
    years = np.array([1000, 1000, 5000, 1000, 100])
    rates = fit_rates(STARTING, NONE, NONE, 470, years)
    assert rates.rates @ years == pytest.approx(470, rel=0.03)
    assert rates.rates / rates.rates[0] == pytest.approx(STARTING / STARTING[0])
    assert (rates.assumed > 0.5).all()


@pytest.mark.parametrize("a_year", [0.5, 30])
def test_years_with_no_records_kept_do_not_bias_the_rate(a_year):
    """Records are kept only for the last six years of ten. Dividing by ten would give 60 % of the truth."""
    rng, failures, years = np.random.default_rng(1), 0, 0
    for _ in range(400):
        days = rng.integers(4 * YEAR, 10 * YEAR, rng.poisson(6 * a_year))
        if len(days):
            watched = watched_days(days, 10 * YEAR, a_year)
            failures, years = failures + watched[days].sum(), years + watched.sum() / YEAR
    assert failures / years == pytest.approx(a_year, rel=0.08)


def test_a_busy_ledger_that_stops_is_not_followed_by_a_quiet_year():
    assert watched_days(np.arange(0, 701, 10), 10 * YEAR, 0.1).sum() == 700


def test_costs_and_casualties_give_way_to_the_record_but_never_reach_zero():
    assert fit_mean(100, Sample()) == pytest.approx((100, 1, 2 / 5**0.5))
    many = fit_mean(100, Sample.of([10.0] * 995))
    assert (many.value, many.assumed) == pytest.approx((10.45, 0.005))
    assert fit_casualties(0.002, 0, 4500)[:2] == pytest.approx((0.0002, 0.1))
