import numpy as np
import pytest

from monitoring.engine import DAY, HOUR, outlook
from monitoring.engine.rain import Trigger, find_spells, measure, supported
from monitoring.models import RainTrigger
from monitoring.models.triggers import STARTERS
from monitoring.services.triggers import as_trigger

WATCH, PATROL, CLOSE = 1, 3, 4
STARTER = [as_trigger(RainTrigger(**values)) for values in STARTERS.values()]
CONTINUOUS, BURST = Trigger(CLOSE, None, 190), Trigger(CLOSE, None, 160, hourly=40)


def series(rain, interval=HOUR):
    return (1 + np.arange(len(rain))) * interval, np.array(rain, float)


def levels(rain, interval=HOUR, triggers=STARTER):
    return [spell.level for spell in find_spells(*series(rain, interval), triggers, interval)]


def test_long_rain_and_a_short_burst_both_trigger_an_hourly_gauge():
    assert levels([96] * 3, DAY) == [PATROL]
    assert levels([4] * 72) == [CLOSE]
    assert levels([0, 48, 0]) == [PATROL]


@pytest.mark.parametrize("seed", range(30))
def test_a_trigger_that_takes_every_drop_is_still_reached(seed):
    rng = np.random.default_rng(seed)
    tenths = rng.integers(21, 90, rng.integers(2, 24))
    times, rain = series(tenths / 10)
    total = tenths.sum() / 10
    for trigger in (Trigger(CLOSE, 24, total), Trigger(CLOSE, None, total), Trigger(CLOSE, 1, total, 1, 48)):
        assert outlook.reached_now(times, rain, [trigger], HOUR) == (trigger, times[-1])
        assert outlook.reached_ahead(times, rain, [trigger], 0) == (trigger, times[-1])
        assert outlook.reached_now(times, rain, [trigger._replace(millimetres=total + 0.001)], HOUR) is None


@pytest.mark.parametrize("seed", range(30))
def test_a_finer_gauge_never_triggers_less_than_a_coarser_one(seed):
    rng = np.random.default_rng(seed)
    showers = np.repeat(rng.choice([0, 0.3, 1, 5], 144, p=rng.dirichlet([6, 3, 2, 0.5])), 10)
    rain = np.round(showers * rng.exponential(size=1440), 1)  # ten days of ten-minute readings
    triggers = [*STARTER, Trigger(PATROL, 24, 90, 0.3, 48), Trigger(WATCH, 5, 30, 0.5, 100)]
    for fine, coarse in ((1, 3), (1, 6), (3, 6), (6, 18), (18, 36), (36, 144), (6, 144)):
        finer, coarser = (series(rain.reshape(-1, step).sum(1), step * 600) for step in (fine, coarse))
        for trigger in supported(triggers, coarse * 600):
            same_times = measure(*finer, trigger, fine * 600).reached[coarse // fine - 1 :: coarse // fine]
            assert (same_times >= measure(*coarser, trigger, coarse * 600).reached).all(), (trigger, fine, coarse)
        worst = [
            max(levels(one[1], step * 600, triggers), default=0) for one, step in ((finer, fine), (coarser, coarse))
        ]
        assert worst[0] >= worst[1]


@pytest.mark.parametrize(
    ("rain", "trigger", "closes"),
    [
        ([10] * 10 + [2, 2] + [10] * 9, CONTINUOUS, True),
        ([10] * 10 + [2, 2, 2] + [10] * 9, CONTINUOUS, False),
        ([10] * 10 + [2, 2.5, 2] + [10] * 9, CONTINUOUS, True),
        ([10] * 12 + [40], BURST, True),
        ([10] * 13 + [39], BURST, False),
        ([10] * 11 + [45], BURST, False),
    ],
)
def test_continuous_rain_closes_as_in_japan(rain, trigger, closes):
    assert bool(levels(rain, triggers=[trigger])) == closes


def test_missing_hours_neither_end_continuous_rain_nor_count_as_dry():
    times, rain = np.array([1, 2, 8, 9]) * HOUR, np.array([50.0, 50, 50, 50])
    assert measure(times, rain, CONTINUOUS, HOUR).reached[-1]
    assert outlook.dry_since(times, np.array([9.0, 0, 0, 0]), HOUR) == 7 * HOUR


def test_earlier_rain_counts_by_its_share():
    assert measure(*series([100, 0, 60, 0], DAY), Trigger(1, 24, 90, 0.3, 48), DAY).amounts.tolist() == [
        100,
        30,
        90,
        18,
    ]


def test_a_full_long_window_neither_hides_the_next_storm_nor_makes_one_of_drizzle():
    assert len(levels([30] * 5 + [0] * 50 + [0.4])) == 1
    assert len(levels([30] * 5 + [0] * 50 + [30, 30])) == 2


def test_a_forecast_adds_to_measured_rain_and_never_counts_an_hour_twice():
    times, rain = outlook.with_forecast(*series([10] * 12), HOUR, np.array([9, 15, 21]) * HOUR, np.array([60, 60]))
    assert rain == pytest.approx([10] * 21)
    assert outlook.reached_ahead(times, rain, STARTER, 12 * HOUR) == (CONTINUOUS, 19 * HOUR)


def test_a_forecast_burst_is_kept_whole_though_it_is_off_the_hour():
    edges = np.array([2, 3, 4]) * HOUR + 1800
    hourly = outlook.with_forecast(*series([0, 0]), HOUR, edges, np.array([45, 0]))
    assert outlook.reached_ahead(*hourly, STARTER, 2 * HOUR) == (Trigger(PATROL, 1, 40), edges[1])
