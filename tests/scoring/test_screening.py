"""Screening, history and the agency's own ratings. All but the last tests judge states and use no database."""

import io
import random
from datetime import UTC, date, datetime, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from inspections.checklist import NOT_PRESENT
from maintenance.models import WorkOrder
from maintenance.services import ordering, orders
from scoring.models import Score, ScoreChange
from scoring.services.rules import copy_as_draft, load_rules, put_in_use, rule_set_in_use
from scoring.services.training.in_use import starter_models
from scoring.verdicts.chance import inputs_of
from scoring.verdicts.judge import judge
from scoring.verdicts.screening import Seen, screen
from scoring.verdicts.state import AssessmentFacts, IncidentFacts, InspectionFacts, Moment, SlopeFacts, SlopeState
from scoring.wording import word
from slopes.models import Failure, RuleSet, Slope
from tests.records import FIRM, WEAK, days_ago, edit, inspect, make_slope, reason_codes, score_of

TODAY = date(2026, 6, 1)
SOUND = dict.fromkeys(("G1", "G2", "G5", "G6", "K1"), 0)
LOW_CUT = {"material": "soil", "slope_type": "cut", "height": 5, "slope_angle": 25}
NO_WORKS = dict.fromkeys(("drains", "surface", "wall", "anchors"), False)
RANGES = {"G1": 150, "G2": 150, "K1": 2, "G4": 3, "K3": 3, "K4": 3, "F1": 3}


@pytest.fixture(scope="module")
def rules():
    return load_rules(RuleSet(), starter_models())


def moment(days):
    return Moment(TODAY - timedelta(days=days), datetime(2026, 6, 1, tzinfo=UTC))


def failed(days, is_minor=False):
    return IncidentFacts(moment(days), moment(days).day, is_minor=is_minor)


def assessed(days, finding="stable"):
    return AssessmentFacts(1, moment(days), finding, None, None, True, {})


def soundest(rules):
    return SOUND | {item.code: item.options[0].word for item in rules.checklist.of_ground if item.options}


def visit(rules, days=10, approved=True, **answers):
    return InspectionFacts(1, moment(days).day, None, None, approved, False, "", soundest(rules) | answers)


def verdict(rules, slope, **records):
    return judge([SlopeState(SlopeFacts("S", **NO_WORKS | slope), TODAY, **records)], rules)[0]


def codes(found):
    return [reason.code for reason in found.reasons]


@pytest.mark.parametrize(
    ("slope", "seen", "expected"),
    [
        (
            LOW_CUT | {"height": 15.2, "slope_angle": 34},
            {"G4": 3, "G1": 25, "G2": 0, "F1": 0},
            (9 + 27 + 81 + 9 + 3) / 5,
        ),
        ({"material": "rock", "slope_type": "cut", "height": 50, "slope_angle": 55}, {}, (100 + 9 + 5 * 27) / 7),
        (LOW_CUT | {"slope_type": "wall", "height": 7.6, "slope_angle": 90}, {}, (3 + 3 * 27) / 4),
        (LOW_CUT | {"height": 11.4, "slope_angle": 20}, {}, (3**1.5 + 3 + 3 * 27) / 5),
    ],
)
def test_screening_is_the_mean_of_the_items_that_apply(rules, slope, seen, expected):
    [found] = screen([Seen(SlopeFacts("S", **slope), seen, 0)], rules.screening)
    assert found.score == pytest.approx(expected, abs=0.01)


def random_slopes(count):
    draw = random.Random(15)
    for _ in range(count):
        slope = SlopeFacts(
            "S",
            height=draw.choice([None, draw.uniform(1, 50), draw.uniform(1, 15)]),
            slope_angle=draw.choice([None, draw.uniform(10, 90), draw.uniform(10, 40)]),
            material=draw.choice(["", "soil", "expansive_soil", "rock", "mixed"]),
            slope_type=draw.choice(["", "cut", "fill", "natural", "wall"]),
        )
        share_seen = draw.choice([0, 0.7, 1])
        seen = {code: draw.randint(0, most) for code, most in RANGES.items() if draw.random() < share_seen}
        yield Seen(slope, seen, draw.choice([0, draw.uniform(0, 1.5)]))


def changed(seen, name, value):
    if name in RANGES:
        return seen._replace(checklist=seen.checklist | {name: value})
    return seen._replace(slope=seen.slope._replace(**{name: value}))


def value_of(seen, name):
    return seen.checklist.get(name) if name in RANGES else getattr(seen.slope, name)


@pytest.mark.parametrize("name", ["height", "slope_angle", "failures", *RANGES])
def test_worse_input_never_lowers_a_screening(rules, name):
    if name == "failures":
        pairs = [(one, one._replace(failures_a_year=one.failures_a_year + 0.3)) for one in random_slopes(500)]
    else:
        known = [one for one in random_slopes(500) if value_of(one, name) is not None]
        pairs = [(one, changed(one, name, value_of(one, name) + 1)) for one in known]
    before, after = (screen(side, rules.screening) for side in zip(*pairs, strict=True))
    assert any(new.score > old.score for old, new in zip(before, after, strict=True))
    for old, new in zip(before, after, strict=True):
        assert new.score >= old.score and new.likelihood >= old.likelihood and new.worst >= old.worst


@pytest.mark.parametrize("name", ["height", "slope_angle", *RANGES])
def test_a_missing_value_is_never_better_than_a_sound_one_and_its_range_holds_every_value(rules, name):
    slopes = list(random_slopes(500))
    blank, sound, dire = (
        screen([changed(one, name, value) for one in slopes], rules.screening) for value in (None, 0, 999)
    )
    for unknown, best, worst in zip(blank, sound, dire, strict=True):
        assert unknown.best <= best.score <= unknown.score and unknown.likelihood >= best.likelihood
        assert unknown.worst >= worst.score
        # The record of failures answers for F1.
        assert unknown.is_provisional or unknown.score == worst.score or name == "F1"


@pytest.mark.parametrize("name", ["material", "slope_type"])
def test_a_blank_material_or_kind_never_lowers_a_screening(rules, name):
    slopes = list(random_slopes(500))
    known, blank = screen(slopes, rules.screening), screen([changed(one, name, "") for one in slopes], rules.screening)
    for old, new in zip(known, blank, strict=True):
        assert new.score >= old.score and new.worst >= old.worst and new.is_provisional >= old.is_provisional


def test_a_provisional_screening_gives_its_range_and_what_to_find_out(rules):
    found = verdict(rules, LOW_CUT | {"height": None})
    assert (found.evidence, found.likelihood, found.needs_assessment) == ("screening", 3, True)
    assert str(word(found.reasons[0])) == (
        "Screening 22.9 is provisional, and could be from 3.3 to 81.3. Find out first: height"
        " → measure it, and add it to the register"
    )
    assert verdict(rules, {}).evidence == "none"


def test_a_quiet_slope_leaves_the_assessment_list_once_its_visit_is_approved(rules):
    assert verdict(rules, LOW_CUT, inspections=[visit(rules, approved=False)]).needs_assessment
    found = verdict(rules, LOW_CUT, inspections=[visit(rules)])
    assert (found.needs_assessment, found.stability_state, found.likelihood) == (False, "not_assessed", 1)
    assert "screened" in codes(found)


@pytest.mark.parametrize(
    ("slope", "answers", "failures", "why"),
    [
        ({"height": 21, "slope_angle": 15}, {}, [], "high_slope"),
        ({"consequence": 5}, {}, [], "high_consequence"),
        ({"slope_angle": 50}, {}, [], "high_screening"),
        ({}, {"G5": 40}, [], "ground_not_quiet"),
        ({}, {}, [failed(100)], "ground_not_quiet"),
    ],
)
def test_screening_alone_is_not_enough_for_every_slope(rules, slope, answers, failures, why):
    found = verdict(rules, LOW_CUT | slope, inspections=[visit(rules, **answers)], failures=failures)
    assert found.needs_assessment and why in codes(found)


def test_a_visit_is_complete_without_the_crews_word_which_still_does_not_count_as_good(rules):
    without = visit(rules)
    del without.answers["F1"]
    found = verdict(rules, LOW_CUT | {"prior_likelihood": 5}, inspections=[without])
    assert (found.needs_assessment, found.likelihood) == (False, 2)
    assert found.screening.score == verdict(rules, LOW_CUT, inspections=[visit(rules, F1="every 2")]).screening.score


@pytest.mark.parametrize(("code", "meaning"), [("G1", 0), ("G4", "dry"), ("K1", 0), ("K3", "none"), ("K4", "adverse")])
def test_not_present_is_an_answer_and_a_missing_ditch_is_the_worst(rules, code, meaning):
    absent, plain, waiting = (
        verdict(rules, LOW_CUT | {"material": "mixed"}, inspections=[one]).screening
        for one in (
            visit(rules, **{code: NOT_PRESENT}),
            visit(rules, **{code: meaning}),
            visit(rules, approved=False, **{code: NOT_PRESENT}),
        )
    )
    assert absent == plain and not absent.is_provisional and waiting.is_provisional


def test_a_visit_that_finds_nothing_present_lowers_nothing(rules):
    nothing = visit(rules, **dict.fromkeys(soundest(rules), NOT_PRESENT))
    assert verdict(rules, LOW_CUT, inspections=[nothing]).screening == verdict(rules, LOW_CUT).screening


def test_the_learned_model_reads_benches_blanks_and_a_missing_ditch_as_screening_does(rules):
    slope = SlopeFacts("S", material="rock", benches="8@1:0.75/8@1:1")
    state = SlopeState(slope, TODAY, [visit(rules, K1=NOT_PRESENT, K3=NOT_PRESENT)], blanked={"slope_angle": 80})
    read = inputs_of([state], rules.checklist)
    assert [read[name][0] for name in ("height", "slope_angle", "item:K1", "item:K3")] == [16, 80, 0, 3]


def test_blanking_a_height_does_not_lower_a_screening(client, engineer, north):
    slope = Slope.objects.create(code="S", district=north, material="soil", slope_type="cut", height=50, slope_angle=50)
    inspect(slope, F1="yearly", G1=0, G2=0, G4="damp")
    before = score_of(slope)
    edit(slope, height=None)
    after = score_of(slope)
    assert (after.screening, after.likelihood) == (before.screening, 5) and "provisional_screening" in reason_codes(
        slope
    )
    client.force_login(engineer)
    assert "which last had 50 m" in client.get(slope.get_absolute_url()).text
    edit(slope, height=5)
    assert score_of(slope).screening < before.screening


def test_a_wall_is_screened_only_once_it_has_been_seen_sound(rules):
    wall, sound = LOW_CUT | {"slope_type": "wall", "wall": True}, dict.fromkeys(("R1", "R2", "R3", "R4", "R5"), 0)
    for answers, needs_assessment in (({}, True), (sound | {"R4": 60}, True), (sound, False)):
        assert verdict(rules, wall, inspections=[visit(rules, **answers)]).needs_assessment == needs_assessment


def test_a_cliff_is_not_sent_for_a_soil_test(rules):
    cliff = {"material": "rock", "slope_type": "natural", "height": 50, "slope_angle": 85}
    for visits in ([], [visit(rules)]):
        advice = " ".join(str(word(reason)) for reason in verdict(rules, cliff, inspections=visits).reasons)
        assert "cohesion" not in advice and "test" not in advice
    assert "map the joints" in advice


def test_the_agencys_rating_counts_until_a_later_complete_visit_is_approved(rules):
    rated = LOW_CUT | {"prior_likelihood": 5, "prior_rated_on": moment(50).day}
    for visits in ([], [visit(rules, days=60)], [visit(rules, approved=False)], [visit(rules, G1=None)]):
        assert verdict(rules, rated, inspections=visits).likelihood == 5
    assert verdict(rules, rated, inspections=[visit(rules)]).likelihood == 1
    assert verdict(rules, LOW_CUT | {"prior_likelihood": 1}).likelihood == verdict(rules, LOW_CUT).likelihood
    assert verdict(rules, FIRM | {"prior_likelihood": 4}).needs_assessment


def test_a_rating_that_is_newer_than_the_last_visit_calls_for_a_visit_and_not_for_soil_tests(rules):
    rated = LOW_CUT | {"prior_likelihood": 3, "prior_rated_on": moment(5).day}
    assert verdict(rules, rated, inspections=[visit(rules)]).reasons[0].values["advice"] == "visit"


def test_an_adverse_assessment_does_not_lower_what_screening_gives(rules):
    cliff = {"material": "rock", "height": 50, "slope_angle": 85}
    assert verdict(rules, cliff, assessments=[assessed(5, "basically_stable")]).likelihood == 4
    assert verdict(rules, cliff, assessments=[assessed(5)]).likelihood == 1


def test_eight_cleared_slips_do_not_leave_a_slope_stable(rules):
    found = verdict(rules, FIRM, failures=[failed(30 * months) for months in range(8, 0, -1)])
    assert (found.likelihood, found.needs_assessment, found.stability_state) == (5, True, "not_assessed")
    assert "Failures that raise its likelihood: 8 (0 minor)" in " ".join(str(word(one)) for one in found.reasons)


def test_a_failure_fades_over_ten_years(rules):
    by_age = [verdict(rules, FIRM, failures=[failed(366 * years)]) for years in range(11)]
    assert [found.history.likelihood for found in by_age] == [4, 4, 4, 3, 3, 3, 3, 3, 2, 2, 1]
    assert by_age[0].history.recheck_on == date(2027, 6, 1)
    assert (by_age[-1].likelihood, by_age[-1].needs_assessment) == (1, False)


def test_only_works_or_an_assessment_that_follow_a_failure_end_it(rules):
    failures = [failed(100)]
    for days, likelihood in ((200, 4), (50, 1)):
        assert verdict(rules, FIRM, failures=failures, assessments=[assessed(days)]).likelihood == likelihood
        stabilised = verdict(rules, FIRM | {"stabilised_on": moment(days).day}, failures=failures)
        assert stabilised.history.likelihood == likelihood


def test_a_minor_fall_is_history_and_no_more(rules):
    found = verdict(rules, FIRM, failures=[failed(5, is_minor=True)._replace(resolved_on=None)])
    assert (found.likelihood, found.needs_measures, found.needs_assessment) == (2, False, False)


def test_another_failure_never_moves_a_slope_down_the_list(rules):
    draw = random.Random(3)
    for _ in range(150):
        slope = draw.choice([FIRM, WEAK, LOW_CUT, {}])
        days = sorted((draw.randint(1, 9000) for _ in range(draw.randint(1, 5))), reverse=True)
        failures = [failed(day, draw.random() < 0.4) for day in days]
        fewer = failures[: (gone := draw.randrange(len(failures)))] + failures[gone + 1 :]
        assert verdict(rules, slope, failures=failures).rank <= verdict(rules, slope, failures=fewer).rank


def test_an_engineer_changes_the_screening_without_a_change_of_code(db):
    slope = Slope.objects.create(code="S", **LOW_CUT, length=900)
    before = score_of(slope).screening
    draft = copy_as_draft(rule_set_in_use(), "Long slopes")
    rule = draft.screening_rules.model(rule_set=draft, item="Extent", source="lenght", at_3=1, at_9=2, at_27=3, at_81=4)
    with pytest.raises(ValidationError, match="code of a checklist item"):
        rule.full_clean()
    rule.source = "length"
    rule.save()
    put_in_use(draft)
    assert score_of(slope).screening == pytest.approx((5 * before + 100) / 6, abs=0.01)


def test_finished_stabilising_works_end_the_history(north, manager):
    slope = make_slope(district=north, **WEAK)
    Failure.objects.create(slope=slope, date=days_ago(30), resolved_on=days_ago(29))
    assert "history" in reason_codes(slope)
    ordering.raise_orders(Slope.objects.all(), manager)
    orders.finish(WorkOrder.objects.get())
    assert "history_ended" in reason_codes(slope)


def test_the_first_screening_after_an_upgrade_is_not_reported_as_a_worsening(db):
    slope = Slope.objects.create(code="S", material="rock", height=60, slope_angle=85, registered_on=days_ago(400))
    Score.objects.update(screening=None, evidence="", likelihood=3, risk=15)
    slope.save()
    assert score_of(slope).risk == 20 and not ScoreChange.objects.filter(worsened=True).exists()


def test_the_slope_page_shows_each_item(client, engineer, north):
    slope = Slope.objects.create(code="S", district=north, material="rock", height=50, slope_angle=85)
    inspect(slope, K1=0.9)
    client.force_login(engineer)
    page = client.get(slope.get_absolute_url()).text
    assert "K1 largest loose block: 0.9 m" in page and "K3 ditch catchment: not seen" in page
    assert "Provisional: from" in page


def test_the_list_counts_the_failures_behind_a_risk(client, engineer, slope):
    for days in (30, 60):
        Failure.objects.create(slope=slope, date=days_ago(days), resolved_on=days_ago(0))
    client.force_login(engineer)
    assert "Failures that raise its likelihood: 2" in client.get("/admin/scoring/score/").text


def ranked(*arguments):
    call_command("import_slopes", *map(str, arguments), stdout=io.StringIO())
    call_command("score", stdout=io.StringIO())
    return list(Score.objects.select_related("slope"))


def test_changwon_comes_out_in_an_order_of_its_own(db, shared_data):
    words = {"토사": "soil", "암반": "rock", "복합": "mixed", "석축": "", "옹벽": "", "콘크리트옹벽": "", "기타": ""}
    values = [f"--value=material:{theirs}={ours}" for theirs, ours in words.items()]
    scores = ranked(shared_data / "files/changwon-214.csv", "--map=gid=code", "--map=slope_rescue=material", *values)
    screenings = [score.screening for score in scores]
    assert len(scores) == 214 and len(set(screenings)) >= 100
    assert screenings == sorted(screenings, reverse=True)


def test_the_steepest_cliffs_head_the_list_of_g209(db, shared_data):
    scores = ranked(shared_data / "files/g209-ledger-gbk.csv", "--crs=EPSG:4546")
    assert [score.slope.slope_angle for score in scores[:5]] == [90, 90, 90, 72, 68]
