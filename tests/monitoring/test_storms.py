import math
from itertools import product

import numpy as np
import pytest
from django.urls import reverse

from monitoring.models import Alarm, Downpour, OwnGauge, RainTrigger, Storm
from monitoring.services.gauges import gauges_around, gauges_serving, slopes_served, slopes_under
from monitoring.signals import storm_changed
from slopeasset.notices.wording import word
from slopes.models import District, Route, Stretch
from tests.conftest import member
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


def test_a_storm_is_told_when_it_begins_and_when_it_reaches_a_higher_trigger(gauge, slope, north, signals):
    for ago, rain in zip(range(9, 0, -1), [0, 0, 5, 30, 40, 45, 20, 5, 0], strict=True):
        send(gauge, [rain], ago=ago)
    storm, downpour = Storm.objects.get(), Downpour.objects.get()
    assert (downpour.level, downpour.hours, downpour.total) == (4, 3, 115)
    assert signals == [storm.pk] * 2 and list(slopes_under(storm)) == [slope]
    assert list(notices("rain").order_by("pk").values_list("values__total", "districts")) == [
        (75, north.pk),
        (115, north.pk),
    ]


def test_rain_under_the_triggers_is_no_storm(gauge):
    send(gauge, [2] * 48)
    assert not Downpour.objects.exists()


def test_the_agency_sets_the_triggers(gauge):
    edit(RainTrigger.objects.get(starter="rain_12h"), millimetres=20)
    send(gauge, [2] * 48)
    assert Downpour.objects.get().total == 24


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


@pytest.mark.parametrize("latitude", [-45, 0, 30, 70])
def test_reach_is_a_circle_from_the_gauges_side_and_from_the_slopes(db, latitude):
    gauge = make_instrument("RG-1", "rain", longitude=20, latitude=latitude, reach=15)
    expected = set()
    for turn, km in product(range(8), (14.99, 15.01)):
        east, north = math.sin(turn * math.pi / 4) / math.cos(math.radians(latitude)), math.cos(turn * math.pi / 4)
        degrees = km / 111.195
        slope = make_slope(f"{turn}-{km}", longitude=20 + east * degrees, latitude=latitude + north * degrees)
        assert gauges_serving(slope) == ([gauge] if km < 15 else [])
        expected |= {slope} if km < 15 else set()
    assert set(slopes_served(gauge)) == expected


def test_the_gauges_around_slopes_include_their_own_wherever_those_stand(gauge, slope):
    nowhere = make_slope("nowhere")
    named = make_instrument("RG-named", "rain", longitude=112.0, latitude=40.0)
    on_it = make_instrument("RG-on-it", "rain", slope=nowhere)
    OwnGauge.objects.create(slope=nowhere, gauge_id=named.pk)
    assert set(gauges_around([nowhere.pk])) == {named, on_it}
    assert set(gauges_around([slope.pk])) == {gauge}
    assert set(gauges_around([slope.pk, nowhere.pk])) == {gauge, named, on_it}


def test_a_stretchs_gauge_serves_its_slopes_as_well_as_their_other_gauges(gauge, slope):
    route, far = Route.objects.create(name="G318"), make_instrument("RG-far", "rain", longitude=112.0, latitude=40.0)
    stretch = Stretch.objects.create(route=route, chainage_start=1000, chainage_end=2000, gauge=far.code)
    edit(slope, route=route, chainage_start=1900, chainage_end=2100)
    anywhere, past = make_slope("anywhere", route=route), make_slope("past", route=route, chainage_start=2500)
    assert set(slopes_served(far)) == {slope, anywhere}
    assert [gauges_serving(one) for one in (slope, anywhere, past)] == [[far, gauge], [far], []]
    assert list(gauges_around([anywhere.pk])) == [far]
    OwnGauge.objects.create(slope=slope, gauge_id=gauge.pk)
    assert gauges_serving(slope) == [gauge, far] and slope in slopes_served(far)
    edit(stretch, retired=True)
    assert (list(slopes_served(far)), gauges_serving(anywhere)) == ([], [])


def test_a_slope_that_names_its_gauge_has_no_other_until_that_one_is_silent(gauge, slope):
    own = make_instrument("RG-2", "rain", longitude=112.0, latitude=31.0)
    OwnGauge.objects.create(slope=slope, gauge_id=own.pk)
    assert (list(slopes_served(own)), list(slopes_served(gauge)), gauges_serving(slope)) == ([slope], [], [own])
    send(own, [0, 0], ago=24 * 30)
    assert list(slopes_served(gauge)) == [slope] and gauges_serving(slope) == [own, gauge]


def test_a_storm_raised_by_a_typo_goes_with_it_and_people_are_told(gauge, north, manager, signals):
    times = hours_ago([3, 2, 1])
    send_at(gauge, times, [0, 70, 0])
    before = Storm.objects.get().changed_at
    send_at(gauge, times, [0, 7, 0])
    storm, correction = Storm.objects.get(), notices("rain_corrected").get()
    assert not Downpour.objects.exists() and not slopes_under(storm)
    assert storm.changed_at > before and signals == [storm.pk] * 2
    assert list(correction.districts.all()) == [north] and "called off" in " ".join(word(correction, manager).lines)


@pytest.mark.parametrize("corrected_first", [True, False])
def test_a_typo_never_swallows_real_rain(gauge, slope, corrected_first):
    times = hours_ago(np.arange(22, 0, -1))
    send_at(gauge, times[:2], [0, 70])
    steps = [(times[1:2], [7]), (times[2:], [0] * 19 + [60])]
    for step in steps if corrected_first else reversed(steps):
        send_at(gauge, *step)
    false, real = Storm.objects.order_by("pk")
    assert (list(slopes_under(false)), list(slopes_under(real))) == ([], [slope])
    assert notices("rain").latest("pk").values["storm"] == real.pk


def test_a_correction_tells_of_the_rain_that_still_stands(gauge, slope, manager):
    beside, times = make_instrument("RG-2", "rain", longitude=110.0, latitude=30.01), hours_ago([2, 1])
    send_at(gauge, times, [0, 700])
    send_at(beside, times, [0, 60])
    send_at(gauge, times, [0, 7])
    told = " ".join(word(notices("rain_corrected").get(), manager).lines)
    assert "RG-2 measured 60" in told and "called off" not in told
    assert list(slopes_under(Storm.objects.get())) == [slope]
    send(beside, [50])
    assert notices("rain").count() == 2


def test_late_rain_that_joins_two_storms_is_one_downpour_and_no_correction(gauge, slope):
    edit(gauge, interval=60)
    for ago in (50, 1, 25):
        send(gauge, [60], ago=ago)
    assert Downpour.objects.get().storm == Storm.objects.latest("started_at")
    assert not notices("rain_corrected").exists()


def test_rain_told_by_the_first_release_is_corrected_too(gauge, north):
    times = hours_ago([2, 1])
    send_at(gauge, times, [0, 70])
    storm = Storm.objects.get()
    released = {"storm": storm.pk, "instrument": "RG-1", "total": 70, "hours": 3}
    notices("rain").update(key=f"rain:{storm.pk}:{gauge.pk}", values=released)
    send_at(gauge, times, [0, 7])
    assert list(notices("rain_corrected").get().districts.all()) == [north]


def test_renaming_a_gauge_changes_no_storm(gauge, signals):
    send(gauge, [0, 60])
    RainTrigger.objects.update(millimetres=300)
    edit(gauge, code="RG-9", name="Pass")
    assert Downpour.objects.exists() and len(signals) == 1


def test_a_gauge_that_serves_nothing_is_heard_and_claims_no_visits(client, gauge, manager):
    edit(gauge, reach=1)
    send(gauge, [0, 60])
    client.force_login(manager)
    message = word(notices("rain").get(districts__name="North"), manager)
    page = client.get(message.path)
    assert "no visit is called" in " ".join(message.lines) and "are called" not in " ".join(message.lines)
    assert "RG-1" in page.text and "Open the round" not in page.text
    assert "calls a round" not in client.get(gauge.get_absolute_url()).text


def test_a_gauge_put_in_its_right_place_during_a_storm_calls_its_visits(gauge, manager, signals):
    edit(gauge, latitude=3.0027)
    send(gauge, [0, 60])
    edit(gauge, latitude=30.027)
    assert len(signals) == 2 and "are called" in " ".join(word(notices("rain").latest("pk"), manager).lines)


def test_rain_at_a_gauge_of_no_district_reaches_somebody(client, manager):
    send(make_instrument("RG-5", "rain"), [0, 60])
    client.force_login(manager)
    assert "RG-5" in client.get(reverse("admin:slopeasset_notice_changelist")).text


def test_the_districts_told_of_a_gauges_alarm_can_see_and_clear_it(client, gauge, south, outsider):
    edit(gauge, alarm=30)
    make_slope("S-1", district=south, longitude=110.0, latitude=30.03)
    send(gauge, [0, 35])
    alarm, path = Alarm.objects.get(), word(notices("alarm").get(), outsider).path
    client.force_login(member("far", "manager", District.objects.create(name="East")))
    assert client.get(path).status_code != 200
    client.force_login(outsider)
    assert alarm.text in client.get(path).text
    answer = client.post(reverse("admin:monitoring_alarm_clear", args=[alarm.pk]), {"note": "Seen", "confirmed": ""})
    assert Alarm.objects.get().cleared_by == outsider and client.get(answer.url).status_code == 200


def test_a_district_filter_keeps_the_alarm_of_a_gauge_on_no_slope(client, gauge, north, south, administrator):
    edit(gauge, alarm=30, district=north)
    send(gauge, [0, 35])
    client.force_login(administrator)
    for district, count in ((north, 1), (south, 0)):
        page = client.get(reverse("admin:monitoring_alarm_changelist"), {"district": district.pk})
        assert len(page.context["cl"].result_list) == count
        assert len(client.get("/api/v1/alarms/", {"district": district.name}).json()["results"]) == count


def test_the_alarm_of_a_gauge_on_no_slope_sends_nobody_to_a_slope(gauge, manager):
    edit(gauge, alarm=30)
    send(gauge, [0, 35])
    told = " ".join(word(notices("alarm").get(), manager).lines)
    assert "RG-1 read 35 mm" in told and "stands on no slope" in told and "Visit the slope" not in told


def test_real_rain_at_a_corrected_gauge_is_told_though_another_kept_the_storm_standing(gauge, manager):
    other, times = make_instrument("RG-2", "rain", longitude=110.0, latitude=30.01), hours_ago([10, 9])
    send_at(gauge, times, [0, 70])
    send_at(other, times, [0, 60])
    send_at(gauge, times, [0, 7])
    correction = word(notices("rain_corrected").get(), manager)
    assert correction.subject == "Rain corrected: RG-1" and "called for by RG-1 alone" in " ".join(correction.lines)
    send(gauge, [0, 60], ago=1)
    send(gauge, [5])
    assert [notice.values["total"] for notice in notices("rain").order_by("pk")] == [70, 60]
