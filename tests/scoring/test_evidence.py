"""Nothing but evidence about a slope makes it read as better than it did."""

from datetime import time, timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.utils import timezone
from rest_framework.test import APIClient

from scoring.models import Flag
from scoring.services import flags
from scoring.verdicts.inputs import IS_WORSE
from scoring.wording import as_text
from slopes.models import Assessment, CrossSection, Failure
from slopes.models.evidence import ASSESSED_INPUTS
from tests.records import FIRM, WEAK, days_ago, edit, inspect, make_slope, open_causes, reason_codes, score_of

pytestmark = [pytest.mark.usefixtures("db"), pytest.mark.any_database]

# Its factor of safety is about 1.2: short of class 1, and enough for a temporary slope of class 3.
MARGINAL = {"cohesion": 0, "friction_angle": 30, "slope_angle": 25.7, "ru": 0}
FLAGGED_ROCK = {"material": "rock", "unit_weight": 22, "cohesion": 20, "friction_angle": 30, "slope_angle": 45}
FLAGGED_ROCK |= {"height": 60, "ru": 0.25}


def assess(slope, ago=0, **finding):
    given = {"state": "stable", "reference": "Report 7"} | finding
    return Assessment.objects.create(slope=slope, date=days_ago(ago), **given)


def draw(slope, **soil):
    layer = {"unit_weight": 20, "cohesion": 40, "friction_angle": 32} | soil
    geometry = {"ground": [[0, 0], [40, 0], [61, 12], [110, 12]], "layers": [layer]}
    return CrossSection.objects.create(slope=slope, geometry=geometry)


def withdraw(record):
    edit(record, withdrawn_at=timezone.now())


def test_every_assessed_input_has_a_worse_direction():
    assert set(ASSESSED_INPUTS) == set(IS_WORSE)


def test_weaker_soil_ends_a_favourable_assessment_and_putting_it_right_brings_it_back():
    slope = make_slope()
    assess(slope)
    edit(slope, cohesion=2, friction_angle=12)
    score = score_of(slope)
    assert (score.stability_state, score.needs_measures, score.needs_assessment) == ("unstable", True, True)
    assert "its record has worsened since (cohesion (kPa), friction angle (°))" in as_text(score.reasons)
    edit(slope, **FIRM)
    assert (reason_codes(slope)[0], open_causes(slope)) == ("assessment", set())


@pytest.mark.parametrize(
    ("change", "lapses"),
    [
        *(({name: value}, True) for name, value in (("unit_weight", 21), ("kh", 0.1), ("firm_base_depth", 9))),
        *(({name: value}, True) for name, value in (("material", "rock"), ("wall", False), ("cohesion", None))),
        *(({name: value}, False) for name, value in (("height", 9), ("cohesion", 30), ("kh", 0), ("anchors", True))),
    ],
)
def test_an_assessment_lapses_on_any_worse_input_and_on_no_better_one(change, lapses):
    slope = make_slope(wall=True, firm_base_depth=5)
    assess(slope)
    edit(slope, **change)
    assert ("assessment_lapsed" in reason_codes(slope)) == lapses


@pytest.mark.parametrize(("cohesion", "state"), [(25, "stable"), (0, "under_stable")])
def test_a_value_filled_in_after_an_assessment_ends_it_only_if_the_slope_then_falls_short(cohesion, state):
    slope = make_slope(cohesion=None, ru=0, slope_angle=29.5)
    assess(slope)
    edit(slope, cohesion=cohesion)
    assert score_of(slope).stability_state == state


def test_an_adverse_assessment_is_a_floor_and_not_a_ceiling():
    slope = make_slope()
    assess(slope, ago=900, state="basically_stable")
    assert (score_of(slope).risk, score_of(slope).needs_assessment) == (15, False)
    edit(slope, height=40, slope_angle=60)
    score = score_of(slope)
    assert (score.risk, score.stability_state, score.needs_assessment) == (25, "unstable", True)
    assert score.fos < 1 and {"adverse_assessment", "low_fos"} <= set(reason_codes(slope))


def test_an_adverse_assessment_does_not_hide_a_calculation_that_was_always_worse():
    slope = make_slope(**WEAK)
    assess(slope, state="basically_stable")
    assert score_of(slope).risk == 25


def test_a_back_dated_assessment_speaks_for_the_slope_as_it_stood_then():
    slope = make_slope(**WEAK)
    edit(slope, height=20)
    assess(slope, ago=730)
    assert (open_causes(slope), score_of(slope).needs_assessment) == ({"stability"}, True)
    assess(slope)
    assert open_causes(slope) == set()


def test_a_back_dated_assessment_knows_of_edits_made_before_its_date():
    with time_machine.travel(timezone.now() - timedelta(days=30)):
        slope = make_slope(**WEAK)
        edit(slope, height=20)
    assess(slope, ago=10)
    assert open_causes(slope) == set()


@pytest.mark.parametrize("finding", [{}, {"fos": 1.6}, {"reference": "  "}])
def test_an_assessment_with_no_reference_does_not_overrule_a_failing_factor(finding):
    slope = make_slope(**WEAK)
    assess(slope, **{"reference": ""} | finding)
    assert (score_of(slope).stability_state, open_causes(slope)) == ("unstable", {"stability"})
    assert "unreferenced_assessment" in reason_codes(slope)


def test_withdrawing_an_assessment_leaves_things_as_if_it_had_never_come():
    walled, weak = make_slope("walled", wall=True), make_slope("weak", **WEAK)
    withdraw(assess(walled, state="unstable"))
    withdraw(assess(weak))
    assert (open_causes(walled), open_causes(weak)) == (set(), {"stability"})


def test_a_register_that_worsens_counts_until_the_section_is_saved_again(client, engineer, north):
    slope = make_slope(district=north)
    section = draw(slope, ru=0.1)
    assert score_of(slope).fos > 2.5
    edit(slope, cohesion=2, ru=0.5)
    assert score_of(slope).fos < 0.7 and open_causes(slope) == {"stability"}
    assert "so the lower factor counts: cohesion (kPa), pore-pressure ratio" in as_text(score_of(slope).reasons)
    client.force_login(engineer)
    assert "the lower factor counts" in client.get(f"/admin/slopes/slope/{slope.pk}/change/").text
    assert "Cohesion (kPa): 25 → 2" in client.get(f"/admin/slopes/crosssection/{section.pk}/change/").text

    section.geometry["layers"][0]["ru"] = 0.5
    section.save()
    assert score_of(slope).fos > 1.35 and open_causes(slope) == set()


def test_a_section_takes_the_stronger_shaking():
    slope = make_slope(kh=0.4)
    gentle = draw(slope, cohesion=10, ru=0.1)
    edit(gentle, geometry=gentle.geometry | {"kh": 0.01})
    assert reason_codes(slope)[0] == "low_seismic_fos"


@pytest.mark.parametrize("register", [{}, {"ru": None}])
def test_a_section_that_leaves_out_the_registers_water_holds_the_flag(register):
    slope = make_slope(cohesion=5, ru=0.5)
    edit(slope, **register)
    draw(slope)
    assert score_of(slope).fos > 2.5 and reason_codes(slope)[0] == "stability_held"


def test_a_water_table_below_the_toe_does_not_stand_in_for_a_blanked_ru():
    slope = make_slope(cohesion=5, ru=0.5)
    edit(slope, ru=None)
    section = draw(slope)
    edit(section, geometry=section.geometry | {"water_table": [[0, -10], [110, -10]]})
    assert reason_codes(slope)[0] == "stability_held"


@pytest.mark.parametrize(
    ("flagged", "steps"),
    [
        (MARGINAL, [{"safety_class": 3, "temporary": True}]),
        (MARGINAL, [{"safety_class": 3}, {"temporary": True}]),
        ({"kh": 0.45}, [{"kh": 0}]),
        ({"kh": 0.45}, [{"kh": 0.44}, {"kh": 0.05}]),
        (MARGINAL | {"kh": 0.45}, [{"kh": None}, FIRM]),
        (FLAGGED_ROCK, [{"unit_weight": 28}]),
    ],
)
def test_asking_less_of_a_slope_holds_its_flag(flagged, steps):
    slope = make_slope(**flagged)
    likelihood = score_of(slope).likelihood
    for step in steps:
        edit(slope, **step)
    assert (reason_codes(slope)[0], score_of(slope).likelihood) == ("stability_held", likelihood)
    assert score_of(slope).stability_state != "stable"


@pytest.mark.parametrize(
    ("flagged", "change"), [(MARGINAL, FIRM | {"safety_class": 3}), (FLAGGED_ROCK, {"height": 8, "cohesion": 60})]
)
def test_a_slope_that_is_really_better_loses_its_flag(flagged, change):
    slope = make_slope(**flagged)
    assert open_causes(slope) == {"stability"}
    edit(slope, **change)
    assert open_causes(slope) == set()


def test_only_an_engineer_clears_a_held_flag_and_never_one_whose_cause_is_there(engineer, manager, north):
    slope = make_slope(district=north, kh=0.45)
    api, flag = APIClient(), Flag.objects.get()

    def clear(user, reason="kh was a typo for 0.045"):
        api.force_authenticate(user)
        return api.post(f"/api/v1/flags/{flag.pk}/clear/", {"reason": reason}).status_code

    assert clear(engineer) == 400
    edit(slope, kh=0.045)
    assert (clear(manager), clear(engineer, " "), open_causes(slope)) == (403, 400, {"stability"})
    assert (clear(engineer), score_of(slope).needs_measures) == (200, False)
    assert Flag.objects.get().clearing_reason == "kh was a typo for 0.045"
    with pytest.raises(ValidationError, match="already cleared"):
        flags.clear(flag, "Again")
    edit(slope, kh=0.45)
    assert open_causes(slope) == {"stability"}


def test_the_slope_page_offers_an_engineer_to_clear_a_held_flag(client, engineer, north):
    slope = make_slope(district=north, kh=0.45)
    client.force_login(engineer)
    address = f"/admin/scoring/flag/{Flag.objects.get().pk}/clear/"
    assert address not in client.get(slope.get_absolute_url()).text
    edit(slope, kh=0)
    assert address in client.get(slope.get_absolute_url()).text
    page = client.post(address, {"confirmed": "1", "reason": "Not a seismic zone"}, follow=True)
    assert "The flag was cleared" in page.text and open_causes(slope) == set()


@pytest.mark.parametrize("set_aside", [flags.acknowledge, lambda flag: flags.defer(flag, days_ago(-30), "No money")])
@pytest.mark.parametrize(
    ("cause", "news", "status"),
    [
        (lambda slope: edit(slope, **MARGINAL), lambda slope: edit(slope, **WEAK), "open"),
        (lambda slope: edit(slope, **WEAK), lambda slope: edit(slope, cohesion=4), "open"),
        (lambda slope: Failure.objects.create(slope=slope), lambda slope: Failure.objects.create(slope=slope), "open"),
        (lambda slope: inspect(slope, ago=3, R4=60), lambda slope: inspect(slope, R4=90), "open"),
        (lambda slope: edit(slope, consequence=2, **WEAK), lambda slope: edit(slope, consequence=5), "open"),
        (lambda slope: edit(slope, **WEAK), lambda slope: edit(slope, cohesion=9, name="Renamed"), None),
    ],
)
def test_worse_news_reopens_a_flag_and_other_news_does_not(slope, set_aside, cause, news, status):
    cause(slope)
    before = set_aside(Flag.objects.get()).status
    news(slope)
    assert Flag.objects.get().status == (status or before)


@pytest.mark.parametrize("times", [(time(9), time(15)), (None, time(15)), (time(9), None), (None, None)])
@pytest.mark.parametrize("order", [1, -1])
def test_the_later_of_two_visits_in_a_day_counts_and_else_the_worse(slope, times, order):
    for made_at, sliding in list(zip(times, (0, 60), strict=True))[::order]:
        inspect(slope, time=made_at, R4=sliding)
    assert (score_of(slope).health_grade, open_causes(slope)) == ("D", {"health"})


@pytest.mark.parametrize(("repaired_at", "grade"), [(time(15), "A"), (None, "D"), (time(9), "D")])
def test_good_news_of_the_same_day_counts_only_if_it_is_known_to_be_later(slope, repaired_at, grade):
    inspect(slope, time=repaired_at, grade="A")
    inspect(slope, time=time(9), D1=20, D2=20, S1=20, R1=9, grade="D")
    assert score_of(slope).health_grade == grade


def test_a_revision_that_moves_the_time_back_still_brings_its_bad_news(slope):
    inspect(slope, time=time(8), status="submitted", revises=inspect(slope, time=time(9)), R4=62)
    assert score_of(slope).health_grade == "D"


def test_an_unreviewed_first_inspection_brings_no_good_news(slope):
    before = score_of(slope)
    first = inspect(slope, status="submitted")
    waiting = score_of(slope)
    assert (waiting.health_grade, waiting.risk, waiting.visit_due_on) == ("", before.risk, before.visit_due_on)
    edit(first, status="approved")
    assert (score_of(slope).health_grade, score_of(slope).likelihood) == ("A", 1)


def test_an_unreviewed_inspection_neither_completes_a_grade_nor_puts_the_next_visit_off(slope):
    inspect(slope, ago=400, R4=None)
    inspect(slope, status="submitted")
    assert (score_of(slope).partial, score_of(slope).visit_due_on) == (True, days_ago(400))


@pytest.mark.parametrize("order", [1, -1])
def test_a_health_flag_is_held_whichever_inspection_came_first(slope, order):
    for visit in [{"ago": 30, "R4": 60}, {"ago": 20, "D1": None}, {"ago": 10, "D1": None}][::order]:
        inspect(slope, **visit)
    assert (reason_codes(slope)[:2], score_of(slope).risk) == (["health_held", "defect"], 25)


def test_a_health_flag_goes_with_the_only_inspection_that_raised_it(slope):
    edit(inspect(slope, R4=60), status="withdrawn")
    assert (open_causes(slope), score_of(slope).health_grade) == (set(), "")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda slope: (edit(slope, cohesion=50), edit(slope, cohesion=0)),
        lambda slope: (edit(slope, slope_angle=15), edit(slope, slope_angle=25)),
        lambda slope: withdraw(assess(slope)),
    ],
    ids=["a typo", "a typo for a small gain", "an assessment of another slope"],
)
def test_a_held_flag_comes_back_when_what_cleared_it_proves_wrong(mistake):
    slope = make_slope(**MARGINAL)
    edit(slope, safety_class=3, temporary=True)
    mistake(slope)
    assert Flag.objects.filter(status="cleared").count() == 1
    assert (reason_codes(slope)[0], open_causes(slope)) == ("stability_held", {"stability"})
    flags.clear(Flag.objects.open().get(), "It is a temporary cut")
    edit(slope, name="Renamed")
    assert open_causes(slope) == set()


@pytest.mark.parametrize("reference", ["", " - "])
@pytest.mark.parametrize("adverse", [{"state": "", "fos": 0.5}, {"state": "under_stable"}])
def test_only_a_referenced_assessment_supersedes_an_adverse_one(adverse, reference):
    slope = make_slope()
    assess(slope, ago=30, **adverse)
    assess(slope, reference=reference)
    assert open_causes(slope) == {"stability"} and "unreferenced_after_adverse" in reason_codes(slope)
    assess(slope)
    assert (open_causes(slope), reason_codes(slope)[0]) == (set(), "assessment")
    assess(slope, reference=reference)
    assert open_causes(slope) == set()


@pytest.mark.parametrize("stricter", [{"safety_class": 1}, {"temporary": False}])
@pytest.mark.parametrize(("fos", "causes"), [(None, {"stability"}), (1.5, set())])
def test_a_finding_with_no_factor_does_not_speak_for_a_stricter_class(stricter, fos, causes):
    slope = make_slope(**MARGINAL, safety_class=3, temporary=True)
    assess(slope, fos=fos)
    edit(slope, **stricter)
    assert (open_causes(slope), "assessment_lapsed" in reason_codes(slope)) == (causes, fos is None)


def test_the_factor_that_an_assessment_overrules_is_still_told():
    slope = make_slope(**WEAK)
    assess(slope)
    assert "overrules a calculated factor of 0.6" in as_text(score_of(slope).reasons)


def test_a_state_from_the_calculation_is_not_credited_to_a_milder_finding():
    slope = make_slope(**WEAK)
    assess(slope, state="basically_stable")
    assert score_of(slope).stability_state == "unstable" and "assessment" not in reason_codes(slope)


@pytest.mark.parametrize(
    ("water_table", "causes"), [([[0, -50], [110, -50]], {"stability"}), ([[0, 0], [40, 0], [110, 6]], set())]
)
def test_a_water_table_below_the_toe_does_not_stand_in_for_the_registers_water(water_table, causes):
    slope = make_slope(**WEAK)
    section = draw(slope)
    edit(section, geometry=section.geometry | {"water_table": water_table})
    assert open_causes(slope) == causes
