"""Warnings, water levels and alarms follow the stored readings."""

import pytest

from monitoring.models import Alarm
from monitoring.services.conditions import conditions_of
from slopes.models import Assessment
from tests.monitoring.records import hours_ago, make_instrument, notices, send, send_at, state_of
from tests.records import days_ago, edit, open_causes, reason_codes, score_of


@pytest.mark.parametrize("values", [[1, 25], [90, 5], [-25, -21]])
def test_correcting_the_last_reading_upwards_reopens_a_cleared_alarm(meter, slope, engineer, values):
    times = hours_ago([2, 1])
    send_at(meter, times, values)
    Alarm.objects.get().clear(engineer, "Seen")
    send_at(meter, times[1:], [40])
    assert open_causes(slope) == {"alarm"} and notices("alarm").count() == 2


def test_only_worse_news_reopens_a_cleared_alarm(meter, slope, engineer):
    times = hours_ago([3, 2, 1])
    send_at(meter, times[1:], [30, 28])
    Alarm.objects.get().clear(engineer, "Seen")
    send_at(meter, times[2:], [26])
    edit(meter, alarm=15)
    assert not open_causes(slope)
    send_at(meter, times[:1], [50])
    assert open_causes(slope) == {"alarm"}


def test_a_level_lowered_after_an_alarm_was_cleared_checks_the_last_reading(meter, slope, engineer):
    send(meter, [25, 15])
    Alarm.objects.get().clear(engineer, "Seen")
    edit(meter, alarm=12)
    assert open_causes(slope) == {"alarm"}


def test_correcting_a_spike_ends_its_warning_and_its_risk(meter, slope):
    calm, times = score_of(slope).risk, hours_ago([3, 2, 1])
    send_at(meter, times, [1, 15, 1])
    assert score_of(slope).risk > calm
    send_at(meter, times[1:2], [1.5])
    assert not state_of(meter).is_warning and score_of(slope).risk == calm


@pytest.mark.parametrize("change", [{"name": "Crest"}, {"code": "D-9"}, {"silent_after": 99}, {"alarm": 30}])
def test_an_edit_that_leaves_the_warning_level_alone_leaves_a_live_warning(meter, slope, change):
    send(meter, [1, 15, 1])
    edit(meter, **change)
    assert "instrument_warning" in reason_codes(slope)


def test_an_edit_leaves_the_water_level_in_use(slope):
    well = make_instrument("W-1", "water_level", slope=slope)
    send(well, [6.02], ago=2)
    send(well, [5.9], ago=1)
    edit(well, name="Toe", silent_after=99)
    assert state_of(well).water_level == 6.05


def test_a_corrected_water_level_leaves_no_trace(slope):
    well, times = make_instrument("W-1", "water_level", slope=slope), hours_ago([2, 1])
    send_at(well, times[:1], [6.1])
    send_at(well, times[1:], [6])
    send_at(well, times[:1], [6])
    assert state_of(well).water_level == 6


def test_an_alarm_outlives_its_corrected_reading_and_says_so(client, meter, slope, engineer):
    times = hours_ago([2, 1])
    send_at(meter, times, [1, 90])
    send_at(meter, times[1:], [0.9])
    assert open_causes(slope) == {"alarm"} and not state_of(meter).is_warning
    assert notices("alarm_corrected").get().slope == slope
    client.force_login(engineer)
    for page in (Alarm.objects.get(), slope, meter):
        assert "was corrected or withdrawn" in client.get(page.get_absolute_url()).text


@pytest.mark.parametrize("cleared_first", [True, False])
def test_a_disproved_alarm_once_cleared_does_not_lapse_an_assessment(meter, slope, engineer, cleared_first):
    Assessment.objects.create(slope=slope, date=days_ago(10), fos=1.8)
    times = hours_ago([1])
    send_at(meter, times, [90])
    steps = [lambda: Alarm.objects.get().clear(engineer, "A typo"), lambda: send_at(meter, times, [9])]
    for step in steps if cleared_first else reversed(steps):
        assert conditions_of([slope.pk])[slope.pk].last_alarm_at
        step()
    assert not conditions_of([slope.pk]) and "assessment_lapsed" not in reason_codes(slope)


@pytest.mark.parametrize("other", [0, 2])
def test_an_alarm_that_another_reading_bears_out_is_not_disproved(meter, slope, engineer, other):
    times = hours_ago([3, 2, 1])
    send_at(meter, times[1:2], [90])
    send_at(meter, [times[other]], [25])
    Alarm.objects.get().clear(engineer, "Seen")
    send_at(meter, times[1:2], [9])
    assert conditions_of([slope.pk])[slope.pk].last_alarm_at and not notices("alarm_corrected").exists()


def test_accepting_the_movement_does_not_disprove_its_alarm(meter, slope, engineer):
    times = hours_ago([1])
    send_at(meter, times, [25])
    edit(meter, datum=25, alarm=100)
    Alarm.objects.get().clear(engineer, "Accepted")
    send_at(meter, times, [24])
    assert conditions_of([slope.pk])[slope.pk].last_alarm_at


def test_a_disproved_alarm_does_not_swallow_a_real_one(meter):
    times = hours_ago([2, 1])
    send_at(meter, times[:1], [90])
    send_at(meter, times[:1], [9])
    send_at(meter, times[1:], [22])
    alarm = Alarm.objects.get()
    assert (alarm.value, alarm.is_disproved, notices("alarm").count()) == (22, False, 2)
