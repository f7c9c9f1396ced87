import numpy as np
import pytest
from django.utils import timezone

from monitoring.models import Downpour, OwnGauge, Storm
from monitoring.services.gauges import gauges_serving, slopes_served, slopes_under
from monitoring.signals import storm_changed
from slopes.models import RuleSet
from tests.monitoring.records import hours_ago, make_instrument, notices, send, send_at
from tests.records import edit, make_slope


@pytest.fixture
def signals():
    heard = []

    def listen(storm_id, **kwargs):
        heard.append(storm_id)

    storm_changed.connect(listen)
    yield heard
    storm_changed.disconnect(listen)


def test_one_storm_reading_by_reading_is_one_storm_and_one_notice(gauge, slope, north, signals):
    for ago, rain in zip(range(9, 0, -1), [0, 0, 5, 30, 40, 45, 20, 5, 0], strict=True):
        send(gauge, [rain], ago=ago)
    storm, downpour = Storm.objects.get(), Downpour.objects.get()
    assert (downpour.level, downpour.hours, downpour.total) == (4, 3, 115)
    assert signals == [storm.pk] * 2 and list(slopes_under(storm)) == [slope]
    assert list(notices("rain").get().districts.all()) == [north]


def test_rain_under_the_triggers_is_no_storm(gauge):
    send(gauge, [4] * 48)
    assert not Downpour.objects.exists()


def test_the_rule_set_in_use_sets_the_triggers(gauge):
    RuleSet.objects.create(name="Wary", rain_12h=40, put_in_use_at=timezone.now())
    send(gauge, [4] * 48)
    assert Downpour.objects.get().total == 48


def test_a_storm_over_several_gauges_is_one_and_each_district_hears_once(gauge, south):
    beside = make_instrument("RG-2", "rain", longitude=110.0, latitude=30.01)
    far = make_instrument("RG-3", "rain", slope=make_slope("S-1", district=south))
    for one in (gauge, beside, far):
        send(one, [0, 30, 30])
    assert slopes_under(Storm.objects.get()).count() == 2
    assert sorted(notices("rain").values_list("districts__name", flat=True)) == ["North", "South"]


def test_storms_two_days_apart_are_two(gauge):
    send(gauge, [60] + [0] * 60 + [60])
    assert Storm.objects.count() == 2


def test_old_rain_is_recorded_but_is_no_storm(gauge, signals):
    send(gauge, ([0] * 29 + [120]) * 24 + [0] * 10, every=24)
    assert Downpour.objects.count() == 24
    assert not Storm.objects.exists() and not notices("rain").exists() and not signals


@pytest.mark.parametrize("seed", range(3))
def test_the_order_in_which_readings_arrive_makes_no_difference(gauge, seed):
    rng = np.random.default_rng(seed)
    times, rain = hours_ago(np.arange(600, 200, -1)), rng.choice([0, 2, 28], 400, p=[0.8, 0.14, 0.06])
    shuffled = make_instrument("RG-2", "rain", interval=60)
    send_at(gauge, times, rain)
    for part in np.array_split(rng.permutation(400), 6) if seed else rng.permutation(np.arange(400).reshape(-1, 10)):
        send_at(shuffled, times[part], rain[part])
    expected, found = (
        sorted(Downpour.objects.filter(gauge=one.pk).values_list("started_at", "ended_at", "level", "total"))
        for one in (gauge, shuffled)
    )
    assert expected and found == expected


def test_a_corrected_reading_undoes_a_downpour_of_the_past(gauge):
    times = hours_ago([502, 501, 500])
    send_at(gauge, times, [0, 70, 0])
    send_at(gauge, times, [0, 7, 0])
    assert not Downpour.objects.exists()


def test_a_gauge_serves_the_slopes_within_its_reach(gauge, slope):
    inside, outside = (make_slope(f"E-{east}", longitude=east, latitude=30.027) for east in (110.1, 110.11))
    make_slope("retired", longitude=110.0, latitude=30.0, retired=True)
    make_slope("nowhere")
    assert set(slopes_served(gauge)) == {slope, inside}
    assert (gauges_serving(inside), gauges_serving(outside)) == ([gauge], [])
    edit(gauge, reach=2)
    assert not slopes_served(gauge)


def test_a_slope_that_names_its_gauge_has_no_other_until_that_one_is_silent(gauge, slope):
    own = make_instrument("RG-2", "rain", longitude=112.0, latitude=31.0)
    OwnGauge.objects.create(slope=slope, gauge_id=own.pk)
    assert (list(slopes_served(own)), list(slopes_served(gauge)), gauges_serving(slope)) == ([slope], [], [own])
    send(own, [0, 0], ago=24 * 30)
    assert list(slopes_served(gauge)) == [slope] and gauges_serving(slope) == [own, gauge]
