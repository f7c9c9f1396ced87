import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitoring.engine import DAY, HOUR
from monitoring.engine.levels import Levels, examine
from monitoring.engine.motion import Motion
from monitoring.engine.rain import Trigger, find_spells, rolling_totals, supported
from monitoring.engine.simulation import with_noise

TRIGGERS = [Trigger(1, 12, 50), Trigger(2, 6, 50), Trigger(3, 3, 50), Trigger(4, 3, 100), Trigger(1, 24, 50)]


def measure(times, values, resolution):
    """The motion at the last reading."""
    found = examine(times, values, len(times) - 1, Levels(resolution=resolution))
    return Motion(*(figures[0] for figures in found.motion))


@settings(max_examples=40)
@given(st.dictionaries(st.integers(0, 200), st.integers(0, 400), min_size=1), st.sampled_from([3, 6, 12]))
def test_rolling_totals_equal_those_of_pandas_whatever_is_missing(tenths_by_hour, hours):
    rain = pd.Series(tenths_by_hour).sort_index() / 10
    times = rain.index.to_numpy() * HOUR
    expected = rain.set_axis(pd.to_datetime(times, unit="s")).rolling(f"{hours}h").sum()
    assert rolling_totals(times, rain.to_numpy(), hours, HOUR) == pytest.approx(expected.to_numpy(), abs=1e-6)


@pytest.mark.parametrize(
    ("interval", "windows"),
    [(0.1, {3, 6, 12, 24}), (3, {3, 6, 12, 24}), (6, {6, 12, 24}), (12, {12, 24}), (24, {24}), (48, set())],
)
def test_a_gauge_uses_all_the_windows_that_it_can_resolve(interval, windows):
    assert {trigger.hours for trigger in supported(TRIGGERS, int(interval * HOUR))} == windows


def test_a_total_exactly_on_the_trigger_reaches_it():
    (spell,) = find_spells(np.arange(500) * 60, np.full(500, 0.1), TRIGGERS, 60)
    assert (spell.start, spell.total, spell.hours) == (499 * 60, 50, 12)


def test_a_daily_gauge_read_a_little_early_does_not_add_two_days_together():
    assert find_spells(np.array([0, DAY - 600, 2 * DAY]), np.full(3, 30.0), TRIGGERS, DAY) == []


@settings(max_examples=60)
@given(st.integers(5, 90), st.integers(0, 89), st.floats(-1e4, 1e4), st.sampled_from([HOUR, DAY]))
def test_one_spike_anywhere_leaves_the_velocity_as_it_is(count, place, spike, interval):
    times = np.arange(count) * interval
    values = 3 * times / DAY
    values[place % count] += spike
    assert measure(times, values, 0.1).velocity == pytest.approx(3, rel=0.25)


def test_velocity_and_acceleration_follow_a_parabola_at_uneven_times():
    days = np.cumsum(np.random.default_rng(1).uniform(0.5, 1.5, 60))
    motion = measure((days * DAY).astype(int), 0.1 * days**2, 0.1)
    assert motion.velocity == pytest.approx(0.2 * days[-1], rel=0.1)
    assert motion.acceleration == pytest.approx(0.2, rel=0.1)


def test_a_surge_after_calm_shows_at_its_second_reading():
    motion = measure(np.arange(32) * DAY, np.array([0.0] * 30 + [20, 45]), 0.1)
    assert motion.clear_velocity == pytest.approx(20)


def test_a_daily_thermal_swing_is_not_movement():
    times = np.arange(0, 10 * DAY, 600)
    values = with_noise(np.sin(2 * np.pi * times / DAY), 0.02, np.random.default_rng(2))
    assert max(abs(measure(times[:end], values[:end], 0.02).velocity) for end in range(1000, 1144, 6)) < 2
