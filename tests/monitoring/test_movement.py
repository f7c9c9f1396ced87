"""The alarm that needs no levels. The long trials are benchmarks/movement_trials.py and movement_records.py."""

import numpy as np
import pytest

from benchmarks import movement_records
from monitoring.engine import DAY, HOUR, levels
from monitoring.engine.forecast import Settings
from monitoring.engine.levels import Levels, examine
from monitoring.engine.simulation import creep_to_failure, with_noise


def follow(days, values, **set_levels):
    return examine((days * DAY).astype(int), values, 0, Levels(resolution=0.1, **set_levels))


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("step", "failure"), [(1 / 144, 20), (0.25, 100), (1, 100), (30, 900)])
def test_a_run_to_failure_alarms_in_time_at_any_interval_and_its_ranges_hold(step, failure, direction):
    days = np.arange(0, failure - step / 2, step)
    values = with_noise(creep_to_failure(days, 0.3 * failure, failure, pace=1), 0.5, np.random.default_rng(1))
    found = follow(days, direction * values)
    ranged = ~np.isnan(found.outlook.earliest)
    earliest, latest, left = found.outlook.earliest[ranged], found.outlook.latest[ranged], failure - days[ranged]
    assert 0.03 * failure < failure - days[found.is_alarm][0] < 0.7 * failure
    assert ((earliest <= left) & (left <= latest)).mean() > 0.9
    assert 0.2 < np.median(earliest / left) < 1 < np.median(latest / left) < 6
    assert min(breach.value for breach in found.breaches) > 0, "no forecast says that no time is left"


@pytest.mark.parametrize(
    "shape",
    [
        np.zeros_like,
        lambda days: 2 * days,
        lambda days: 20 * np.sqrt(days),
        lambda days: 80.0 * (days > 60),
        lambda days: 0.1 * days + 80.0 * (days == 60),
    ],
    ids=["still", "steady", "slowing", "a jump", "a spike"],
)
def test_movement_that_does_not_speed_up_raises_nothing(shape):
    days = np.arange(100.0)
    assert not follow(days, with_noise(shape(days), 0.5, np.random.default_rng(3))).is_warning.any()


@pytest.mark.parametrize(
    "shape",
    [
        lambda days: 5 * np.maximum(days - 70, 0),
        lambda days: 0.05 * days**2,
        lambda days: creep_to_failure(days, 10, 103, pace=0.03),
    ],
    ids=["one change of pace", "constant acceleration", "creep"],
)
def test_a_mere_speeding_up_is_a_warning_with_no_forecast(shape):
    days = np.arange(100.0)
    found = follow(days, shape(days))
    assert found.is_warning.any() and not found.is_alarm.any() and np.isnan(found.outlook.earliest).all()


def test_a_slope_that_has_begun_to_slow_is_not_accelerating():
    days = np.arange(120.0)
    speeds = 1.2 + 20 * np.exp(-np.abs(days - 80) / 6)
    found = follow(days, with_noise(speeds.cumsum(), 0.2, np.random.default_rng(4), spikes=0))
    assert found.outlook.is_accelerating[75:81].any() and not found.is_warning[83:].any()


def test_a_wet_season_like_the_last_is_no_news():
    days = np.arange(3 * 365.0)
    found = follow(days, (0.2 + 8 * np.exp(-(((days % 365 - 200) / 25) ** 2))).cumsum())
    assert found.is_warning[:365].any() and not found.is_warning[365:].any()


def test_a_daily_thermal_swing_raises_nothing_after_its_first_day():
    days = np.arange(0, 12, 1 / 144)
    values = with_noise(8 * np.sin(2 * np.pi * days), 0.3, np.random.default_rng(5))
    assert not follow(days, values).is_warning[days > 1.5].any()


def test_rapid_movement_is_an_alarm_unless_an_engineer_has_set_a_rate():
    days = np.arange(24) / 24
    assert {breach.cause for breach in follow(days, 90 * days).breaches} == {"rapid"}
    assert not follow(days, 90 * days, rate_alarm=200).breaches


def test_a_reading_is_judged_alike_in_any_batch_and_by_none_after_it(monkeypatch):
    rng = np.random.default_rng(6)
    times = np.cumsum(rng.integers(HOUR // 2, 2 * HOUR, 1800))
    values = with_noise(creep_to_failure(times / DAY, 50, times[-1] / DAY + 1, pace=1), 0.3, rng)
    set_levels = Levels(rate_warning=2, rate_alarm=9, resolution=0.1)

    def figures(found):
        return np.array([*found.motion, *found.outlook, found.is_warning, found.is_alarm])

    whole = figures(examine(times, values, 0, set_levels))
    assert 0 < whole[-1].sum() < whole[-2].sum() < len(times)
    for last in [*range(12), *range(12, 1800, 23)]:
        alone = examine(times[: last + 1], values[: last + 1], last, set_levels)
        np.testing.assert_array_equal(figures(alone)[:, 0], whole[:, last])
    monkeypatch.setattr(levels, "READINGS_AT_ONCE", 130)
    np.testing.assert_array_equal(figures(examine(times, values, 0, set_levels)), whole)


def test_real_failures_alarm_and_slopes_that_stood_seldom_do(shared_data):
    records = movement_records.load(shared_data / "movement")
    totals = movement_records.add_up([movement_records.replay(record, Settings()) for record in records])
    assert totals.alarmed == totals.failures == 7
    assert totals.false_spells / totals.years <= 0.1
    assert totals.held.mean() >= 0.8 and np.median(totals.widths) < 3.5
