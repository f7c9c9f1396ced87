from datetime import timedelta

import numpy as np
import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.models import UrgentReport
from monitoring.engine.simulation import creep_to_failure, with_noise
from monitoring.models import Alarm
from monitoring.services.checks import report_silence
from monitoring.services.conditions import conditions_of
from monitoring.services.series import moment
from monitoring.tasks import look_for_silence
from slopeasset.common.models import AuditEntry
from slopes.models import Assessment, Failure, Slope
from slopes.services.register import save_slope
from tests.monitoring.records import hours_ago, make_instrument, notices, send, send_at, state_of, stored_values
from tests.records import days_ago, edit, make_slope, open_causes, reason_codes, score_of


def test_a_reading_at_the_level_flags_the_slope_and_tells_once(meter, slope):
    for ago, value in enumerate([1, 21, 19, 20, 1][::-1]):
        send(meter, [value], ago=5 - ago)
    assert open_causes(slope) == {"alarm"} and score_of(slope).needs_measures
    assert Alarm.objects.count() == notices("alarm").count() == 1


def test_a_peak_inside_a_batch_is_an_alarm_in_either_direction(meter):
    send(meter, [1, -25, 1])
    assert Alarm.objects.get().text == "D-1 read -25 mm; its alarm level is 20 mm"


def test_a_late_reading_lands_in_its_place_and_is_checked(meter):
    send(meter, [1, 2], every=4)
    send(meter, [30], ago=2)
    assert stored_values(meter) == [1, 30, 2] and state_of(meter).value == 2
    assert notices("alarm").count() == 1


def test_clearing_lifts_the_flag_until_a_later_reading_is_over_the_level(meter, slope, engineer):
    times = hours_ago([3, 2, 1])
    send_at(meter, times[1:2], [25])
    Alarm.objects.get().clear(engineer, "A lorry struck the mast")
    send_at(meter, times[:2], [24, 25])
    edit(meter, name="Crest")
    assert not open_causes(slope)
    send_at(meter, times[2:], [26])
    assert open_causes(slope) == {"alarm"} and notices("alarm").count() == 2


def test_an_alarm_is_cleared_only_once(meter, engineer, manager):
    send(meter, [25])
    one, stale = Alarm.objects.get(), Alarm.objects.get()
    one.clear(engineer, "Seen")
    with pytest.raises(ValidationError):
        stale.clear(manager, "Seen again")


@pytest.mark.parametrize("change", [{"retired": True}, {"alarm": 500}, {"datum": 25}])
def test_no_setting_clears_an_alarm(meter, slope, change):
    send(meter, [25])
    edit(meter, **change)
    assert open_causes(slope) == {"alarm"}


def test_moving_an_instrument_leaves_its_alarm_on_the_slope(meter, slope):
    send(meter, [25])
    edit(meter, slope=make_slope("N-2"), datum=25)
    assert open_causes(slope) == {"alarm"} and not open_causes(meter.slope)


def test_lowering_a_level_checks_the_last_reading(meter, slope):
    send(meter, [8])
    edit(meter, warning=4, alarm=7)
    assert open_causes(slope) == {"alarm"}


def test_a_fast_rate_is_an_alarm_but_one_spike_is_not(meter):
    edit(meter, warning=None, alarm=None)
    send(meter, [0, 0.1, 0, 0.2, 0.1, 0.2, 0.1, 90, 0.2, 0.3], every=12, ago=48)
    assert not Alarm.objects.exists()
    send(meter, [4, 8, 12, 16], every=12)
    assert Alarm.objects.get().cause == "rate"


def test_an_accelerating_slope_alarms_before_it_fails_even_with_no_levels(slope):
    meter, days = make_instrument("D-2", "displacement", slope=slope), np.arange(0, 96.1, 0.25)
    send(meter, with_noise(creep_to_failure(days, 30, 100, pace=1), 0.5, np.random.default_rng(7)), every=6)
    assert Alarm.objects.get().cause == "forecast" and open_causes(slope) == {"alarm"}
    assert state_of(meter).failure_earliest < moment(hours_ago(-96)) < state_of(meter).failure_latest


def test_a_warning_raises_the_risk_and_does_not_flap(meter, slope):
    edit(meter, rate_warning=None, rate_alarm=None)
    calm = score_of(slope).risk
    send(meter, [10.1], ago=40)
    revision = Slope.objects.get().revision
    for ago, value in [(39, 9.9), (38, 10.2), (37, 9.8)]:
        send(meter, [value], ago=ago)
    assert Slope.objects.get().revision == revision
    assert "instrument_warning" in reason_codes(slope) and score_of(slope).risk > calm and not open_causes(slope)
    send(meter, [9] * 30)
    assert score_of(slope).risk == calm


def test_history_raises_nothing(meter, slope):
    send(meter, [0, 10, 50, 90, 130, 170] + [0] * 700, every=24)
    assert not Alarm.objects.exists() and not notices("alarm").exists()


def test_history_that_ends_in_alarm_flags_the_slope_and_is_told_only_once_borne_out(meter, slope):
    send(meter, [0, 30], every=24, ago=24 * 400)
    look_for_silence()
    assert open_causes(slope) == {"alarm"} and "instrument_silent" in reason_codes(slope)
    assert not notices("alarm").exists() and not notices("silent_instrument").exists()
    send(meter, [31])
    assert Alarm.objects.count() == notices("alarm").count() == 1


def test_an_alarm_ends_a_favourable_assessment_even_once_cleared(meter, slope, engineer):
    Assessment.objects.create(slope=slope, date=days_ago(10), fos=1.8)
    send(meter, [25])
    Alarm.objects.get().clear(engineer, "Seen")
    assert "assessment_lapsed" in reason_codes(slope)


def test_a_silent_instrument_is_reported_once_and_recovers(meter, slope):
    send(meter, [1, 1, 1])
    look_for_silence()
    assert "instrument_silent" not in reason_codes(slope)
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        look_for_silence()
        look_for_silence()
        assert "instrument_silent" in reason_codes(slope) and notices("silent_instrument").count() == 1
        send(meter, [1])
        assert "instrument_silent" not in reason_codes(slope)


def test_silence_under_a_clock_that_was_ahead_is_taken_back_and_a_true_one_is_still_told(meter, slope):
    send(meter, [1, 1, 1])
    now = timezone.now()
    for days, is_silent, told in [(365, True, 1), (0, False, 1), (2, True, 2), (-365, True, 2)]:
        with time_machine.travel(now + timedelta(days=days)):
            report_silence()  # all that `slopeasset score` calls
        assert ("instrument_silent" in reason_codes(slope), state_of(meter).silent) == (is_silent, is_silent)
        assert notices("silent_instrument").count() == told


def test_one_that_never_reports_is_silent_and_a_retired_one_is_not(meter, gauge, north):
    edit(meter, retired=True)
    with time_machine.travel(timezone.now() + timedelta(days=4)):
        look_for_silence()
    notice = notices("silent_instrument").get()
    assert notice.values["instrument"] == "RG-1" and list(notice.districts.all()) == [north]


def test_measured_water_lowers_the_factor_of_safety_and_never_raises_it(slope):
    well = make_instrument("W-1", "water_level", slope=slope, datum=200)
    assumed = score_of(slope).fos
    send(well, [180], ago=3)
    assert score_of(slope).fos == assumed
    send(well, [211], ago=2)
    assert score_of(slope).fos < 0.9 * assumed and "measured_water" in reason_codes(slope)
    send(well, [180], ago=1)
    assert score_of(slope).fos == assumed


def test_ripples_in_the_water_do_not_rescore_the_slope(slope):
    well = make_instrument("W-1", "water_level", slope=slope)
    send(well, [6.02], ago=9)
    revision = Slope.objects.get().revision
    for ago, level in [(8, 5.9), (7, 6.05), (6, 5.95)]:
        send(well, [level], ago=ago)
    assert Slope.objects.get().revision == revision and conditions_of([slope.pk])[slope.pk].water_level == 6.05


def test_repeats_are_harmless_and_a_correction_is_logged(meter):
    times = hours_ago([2, 1])
    send_at(meter, times, [1, 2])
    receipt = send_at(meter, [*times, times[0]], [1, 3, 1])
    assert (receipt.created, receipt.corrected, receipt.repeated) == (0, 1, 2) and stored_values(meter) == [1, 3]
    assert AuditEntry.objects.latest("pk").changes == {moment(times[1]).isoformat(): [2, 3]}


def test_conditions_take_two_queries_a_batch(meter, slope, django_assert_num_queries):
    send(meter, [25])
    with django_assert_num_queries(2):
        assert conditions_of(range(slope.pk, slope.pk + 4000))[slope.pk].alarms == ["D-1"]


def test_a_slope_in_alarm_is_not_called_stable_and_cannot_be_retired(meter, slope, engineer):
    assert score_of(slope).stability_state == "stable"
    send(meter, [25])
    assert score_of(slope).stability_state == "not_assessed"
    with pytest.raises(ValidationError, match="is in alarm"):
        save_slope(slope.pk, {"retired": True}, engineer)

    Alarm.objects.get().clear(engineer, "A lorry struck the mast")
    assert score_of(slope).stability_state == "stable"
    assert save_slope(slope.pk, {"retired": True}, engineer).retired


@pytest.mark.parametrize(("model", "state"), [(UrgentReport, "not_assessed"), (Failure, "unstable")])
def test_no_other_urgent_slope_is_called_stable_even_after_a_favourable_assessment(slope, model, state):
    model.objects.create(slope=slope, date=days_ago(5))
    Assessment.objects.create(slope=slope, date=days_ago(1), state="stable", reference="Report 7")
    assert score_of(slope).stability_state == state
