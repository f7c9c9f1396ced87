import math
from datetime import date, timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from scoring.choices import Tier
from scoring.services.rules import load_rules
from scoring.services.training.in_use import ModelsInUse
from scoring.verdicts.judge import judge
from scoring.verdicts.state import SlopeFacts, SlopeState
from scoring.wording import as_text
from slopeasset.notices.models import Notice
from slopes.models import Assessment, CrossSection, Failure, RuleSet
from tests.records import FIRM, WEAK, days_ago, edit, inspect, make_slope, open_causes, reason_codes, score_of

pytestmark = [pytest.mark.usefixtures("db"), pytest.mark.any_database]


def sand(fos, **fields):
    """A dry slope with no cohesion, whose factor is tan φ / tan β by hand."""
    angle = math.degrees(math.atan(math.tan(math.radians(35)) / fos))
    return FIRM | {"cohesion": 0, "friction_angle": 35, "ru": 0, "slope_angle": angle} | fields


class FixedModel:
    threshold = 0.6

    def __init__(self, likelihood, in_range=True):
        self.value, self.known = likelihood, in_range

    def likelihood(self, parameters, fos):
        return 0 * fos + self.value

    def in_range(self, parameters):
        return (parameters[:, 0] > 0) & self.known


def judged(model, **fields):
    rules = load_rules(RuleSet(), ModelsInUse(model, None, "fixed", ""))
    [verdict] = judge([SlopeState(SlopeFacts("X", **fields), date.today())], rules)
    return verdict.stability


def codes(reasons):
    return [reason.code for reason in reasons]


@pytest.mark.parametrize(
    ("fos", "state", "flagged", "likelihood"),
    [(0.95, "unstable", True, 5), (1.02, "under_stable", True, 4), (1.2, "basically_stable", True, 3)],
)
def test_the_factor_sets_the_state_and_the_flag(fos, state, flagged, likelihood):
    slope = make_slope(**sand(fos))
    score = score_of(slope)
    assert score.fos == pytest.approx(fos, rel=0.01)
    assert (score.stability_state, score.needs_measures) == (state, flagged)
    assert score.likelihood >= likelihood
    assert open_causes(slope) == {"stability"}


@pytest.mark.parametrize(
    ("safety_class", "temporary", "required"),
    [(1, False, 1.35), (2, None, 1.30), (3, False, 1.25), (1, True, 1.25), (3, True, 1.15), (None, None, 1.35)],
)
def test_the_required_factor_follows_class_and_life(safety_class, temporary, required):
    assert score_of(make_slope(safety_class=safety_class, temporary=temporary)).required_fos == required


def test_a_slope_with_no_parameters_is_listed_for_assessment():
    slope = make_slope(cohesion=None, height=None)
    score = score_of(slope)
    assert (score.stability_state, score.fos, score.failure_likelihood) == ("not_assessed", None, None)
    assert (score.needs_assessment, score.needs_measures, score.risk) == (True, False, 15)
    assert "cohesion (kPa), height (m)" in as_text(score.reasons)


def test_a_shortfall_through_an_assumed_ru_needs_assessment_and_names_it():
    score = score_of(make_slope(**sand(1.5, ru=None)))
    assert score.fos < 1.35
    assert (score.needs_measures, score.needs_assessment) == (False, True)
    assert score.reasons[0]["fields"] == ["ru"]
    assert "Assumed: ru 0.25" in as_text(score.reasons)


def test_a_shortfall_through_an_assumed_class_needs_assessment():
    score = score_of(make_slope(**sand(1.3, safety_class=None)))
    assert (score.stability_state, score.needs_measures) == ("basically_stable", False)
    assert score.reasons[0]["fields"] == ["safety_class"]


def test_a_shortfall_even_when_dry_needs_measures():
    assert score_of(make_slope(**sand(1.1, ru=None, safety_class=None))).needs_measures


def test_the_worse_load_case_sets_the_state():
    score = score_of(make_slope(**sand(1.5, kh=0.25)))
    assert score.fos > 1.35 and score.seismic_fos < 1
    assert (score.stability_state, score.reasons[0]["code"]) == ("unstable", "low_seismic_fos")


def test_a_model_that_disagrees_with_the_factor_calls_for_assessment():
    result = judged(FixedModel(0.95), **FIRM)
    assert (result.state, result.wrong, codes(result.unknown)) == ("stable", [], ["witnesses_disagree"])
    assert result.model_level == 4


def test_a_model_outside_its_training_says_so_and_raises_nothing():
    result = judged(FixedModel(0.95, in_range=False), material="rock", **FIRM)
    assert (result.wrong, result.model_level) == ([], 1)
    assert "outside_training" in codes(result.notes)


@pytest.mark.parametrize(("likelihood", "wrong"), [(0.2, []), (0.7, ["rock_likelihood"])])
def test_rock_is_not_assessed_and_only_the_model_flags_it(likelihood, wrong):
    result = judged(FixedModel(likelihood), material="rock", **WEAK)
    assert (result.state, codes(result.unknown), codes(result.wrong)) == ("not_assessed", ["rock"], wrong)
    assert result.fos < 1


@pytest.mark.parametrize("support", ["wall", "anchors"])
def test_a_supported_slope_is_not_flagged_by_a_circle_through_bare_soil(support):
    score = score_of(make_slope(**WEAK, **{support: True}))
    assert (score.stability_state, score.needs_measures, score.needs_assessment) == ("not_assessed", False, True)


def test_expansive_soil_is_flagged_only_on_measured_softened_strength():
    clay = FIRM | {"material": "expansive_soil", "cohesion": 20, "friction_angle": 16, "slope_angle": 25, "height": 6}
    slope = make_slope(**clay)
    assert not score_of(slope).needs_measures
    assert "assumed_shallow_shortfall" in reason_codes(slope)
    edit(slope, softened_cohesion=5)
    assert (score_of(slope).stability_state, reason_codes(slope)[0]) == ("unstable", "low_shallow_fos")


def test_asking_less_of_the_shallow_check_clears_no_flag():
    clay = FIRM | {"material": "expansive_soil", "cohesion": 20, "friction_angle": 16, "slope_angle": 25, "height": 6}
    slope = make_slope(**clay, softened_cohesion=5)
    cohesions = (tenths / 10 for tenths in range(50, 200, 5))
    while score_of(slope).stability_state == "unstable":
        edit(slope, softened_cohesion=next(cohesions))
    assert reason_codes(slope)[0] == "low_shallow_fos"
    RuleSet.objects.update(shallow_required=1)
    edit(slope, name="scored again")
    assert (open_causes(slope), reason_codes(slope)[0]) == ({"stability"}, "stability_held")
    edit(slope, softened_cohesion=19)
    assert open_causes(slope) == set()


def test_a_section_speaks_before_the_six_parameters():
    slope = make_slope()
    layers = [{"unit_weight": 20, "cohesion": 3, "friction_angle": 19.6}]
    geometry = {"ground": [[0, 25], [30, 25], [50, 35], [90, 35]], "layers": layers, "firm_base": 20}
    section = CrossSection.objects.create(slope=slope, geometry=geometry)
    assert score_of(slope).fos == pytest.approx(0.987, rel=0.01)
    edit(section, retired=True)
    assert reason_codes(slope)[0] == "stability_held"


@pytest.mark.parametrize(
    "change",
    [{"wall": True}, {"anchors": True}, {"material": "rock"}, {"cohesion": None}, {"ru": None}, {"safety_class": None}],
)
def test_knowing_less_never_clears_a_flag(change):
    slope = make_slope(**sand(2.2, ru=0.45))
    risk = score_of(slope).risk
    assert open_causes(slope) == {"stability"}
    edit(slope, **change)
    assert open_causes(slope) == {"stability"}
    assert score_of(slope).needs_measures and score_of(slope).risk >= risk


@pytest.mark.parametrize(
    ("flagged", "change"),
    [
        (sand(1.5, kh=0.25), {"kh": None}),
        (FIRM | {"material": "expansive_soil", "softened_cohesion": 1}, {"material": "soil"}),
        (FIRM | {"material": "expansive_soil", "softened_cohesion": 1}, {"softened_cohesion": None}),
    ],
)
def test_dropping_a_load_case_never_clears_a_flag(flagged, change):
    slope = make_slope(**flagged)
    edit(slope, **change)
    assert reason_codes(slope)[0] == "stability_held"


def test_one_given_circle_does_not_vouch_for_a_slope():
    slope = make_slope(**WEAK)
    layers = [{"unit_weight": 20, "cohesion": 3, "friction_angle": 19.6}]
    deep = {"x": 40, "y": 45, "radius": 30}
    geometry = {"ground": [[0, 25], [30, 25], [50, 35], [90, 35]], "layers": layers, "circle": deep}
    CrossSection.objects.create(slope=slope, geometry=geometry)
    assert score_of(slope).fos > 1.35
    assert {"stability_held", "given_circle"} <= set(reason_codes(slope))


def test_better_parameters_clear_a_flag():
    slope = make_slope(**WEAK)
    edit(slope, **FIRM)
    assert open_causes(slope) == set()
    assert slope.flag_set.get().status == "cleared"


def test_an_assessment_overrules_the_factor_and_the_model_and_clears_the_flag():
    slope = make_slope(**WEAK)
    Assessment.objects.create(slope=slope, fos=1.6, reference="Report 7")
    score = score_of(slope)
    assert (score.fos, score.stability_state, score.tier, score.likelihood) == (1.6, "stable", Tier.REST, 2)


def test_an_adverse_assessment_stands_until_superseded():
    slope = make_slope()
    Assessment.objects.create(slope=slope, date=days_ago(4000), state="under_stable")
    edit(slope, height=5)
    assert (score_of(slope).stability_state, open_causes(slope)) == ("under_stable", {"stability"})
    Assessment.objects.create(slope=slope, state="stable", reference="Report 7")
    assert open_causes(slope) == set()


@pytest.mark.parametrize(
    ("event", "lapse"),
    [
        (lambda slope: edit(slope, height=13), "changed"),
        (lambda slope: edit(slope, ru=0.2), "changed"),
        (lambda slope: inspect(slope, R2=6), "wall"),
        (lambda slope: Failure.objects.create(slope=slope), "failure"),
    ],
)
def test_a_favourable_assessment_lapses_on_bad_news(event, lapse):
    slope = make_slope(wall=True)
    Assessment.objects.create(slope=slope, date=days_ago(10), state="stable")
    assert not score_of(slope).needs_assessment
    event(slope)
    score = score_of(slope)
    assert score.needs_assessment
    assert [reason["lapse"] for reason in score.reasons if "lapse" in reason] == [lapse]


def test_a_crack_that_the_engineer_knew_of_does_not_end_the_assessment():
    slope = make_slope(wall=True)
    inspect(slope, ago=20, R2=6)
    Assessment.objects.create(slope=slope, date=days_ago(10), state="stable")
    inspect(slope, R2=7)
    assert score_of(slope).stability_state == "stable"


def test_undoing_a_change_does_not_let_a_lapsed_assessment_clear_a_flag():
    slope = make_slope(**WEAK | {"ru": None})
    Assessment.objects.create(slope=slope, state="stable")
    edit(slope, ru=0.5)
    edit(slope, ru=None)
    assert open_causes(slope) == {"stability"}


def test_an_assessment_expires_on_a_night_when_only_the_clock_moved():
    slope = make_slope(wall=True)
    Assessment.objects.create(slope=slope, state="stable")
    for days, state in ((5 * 365 - 2, "stable"), (5 * 365 + 3, "not_assessed")):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            call_command("score")
        assert score_of(slope).stability_state == state


def test_a_failed_slope_is_unstable_until_an_engineer_resolves_it(engineer):
    slope = make_slope()
    failure = Failure.objects.create(slope=slope, date=days_ago(500))
    Assessment.objects.create(slope=slope, state="stable")
    score = score_of(slope)
    assert (score.stability_state, score.tier, score.risk) == ("unstable", Tier.URGENT, 25)
    assert Notice.objects.get().kind == "failure"
    failure.resolve(engineer, "Rebuilt")
    assert (score_of(slope).stability_state, open_causes(slope)) == ("stable", set())


def test_an_old_imported_failure_needs_assessment_and_tells_nobody():
    slope = make_slope()
    Failure.objects.create(slope=slope, date=days_ago(500), is_history=True)
    assert (score_of(slope).tier, Notice.objects.count()) == (Tier.ASSESSMENT, 0)
    Assessment.objects.create(slope=slope, state="stable")
    assert score_of(slope).tier == Tier.REST
