"""The ground's own grade and flag. The verdict is a pure function, so most of these need no database."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from inspections.checklist import NOT_PRESENT, Checklist, Item
from scoring.engine.learning.health_model import HealthModel
from scoring.services.rules import load_rules
from scoring.services.training.in_use import starter_models
from scoring.verdicts.judge import judge
from scoring.verdicts.state import AssessmentFacts, InspectionFacts, Moment, SlopeFacts, SlopeState
from slopes.models import RuleSet
from tests.records import FIRM, NO_DEFECTS, SOUND_SOIL

TODAY, NOON = date(2026, 6, 1), datetime(2026, 6, 1, 12, tzinfo=UTC)
RULES = load_rules(RuleSet(), starter_models())
A, B, C, D = 1, 2, 3, 4


def visit(ago, approved=True, **answers):
    return InspectionFacts(ago, TODAY - timedelta(days=ago), None, NOON, approved, False, "", NO_DEFECTS | answers)


def verdict_on(*visits, rules=RULES, assessed_ago=None, **register):
    slope = SlopeFacts("N-1", **FIRM | {"material": "soil", "safety_class": 1} | register)
    made = assessed_ago and Moment(TODAY - timedelta(days=assessed_ago), NOON)
    assessments = [AssessmentFacts(1, made, "stable", None, None, True, {})] if made else []
    [verdict] = judge([SlopeState(slope, TODAY, visits, assessments=assessments)], rules)
    assert not verdict.errors
    return verdict


def codes(verdict):
    return [reason.code for reason in verdict.reasons]


def with_item(**fields):
    return replace(RULES, checklist=Checklist([*RULES.checklist, Item(code="X1", name="new", **fields)]))


def test_unseen_ground_and_supports_change_no_grade_and_raise_no_flag():
    verdict = verdict_on(visit(20, R4=60), visit(10), anchors=True)
    assert (verdict.health.grade, verdict.health.partial, verdict.ground.grade, verdict.findings) == (A, False, 0, {})
    assert {"ground_unseen", "awaited"} <= set(codes(verdict))


@pytest.mark.parametrize(
    ("found", "grade", "needs_assessment"),
    [
        ({}, A, False),
        ({"G1": 2}, B, False),
        ({"G4": "flowing"}, C, False),
        ({"G3": "fresh"}, C, True),
        ({"G1": 80}, D, True),
    ],
)
def test_the_ground_has_its_worst_items_grade_and_movement_needs_assessment(found, grade, needs_assessment):
    verdict = verdict_on(visit(1, **SOUND_SOIL | found))
    assert (verdict.ground.grade, verdict.ground.partial, verdict.health.grade) == (grade, False, A)
    assert ("ground" in verdict.findings, "ground_moved" in codes(verdict)) == (grade >= C, needs_assessment)


def test_bad_news_counts_at_once_and_good_news_waits_for_a_complete_approved_visit():
    bad = visit(30, approved=False, G4="muddy")
    assert verdict_on(bad).findings["ground"].likelihood == 5
    assert "ground" in verdict_on(bad, visit(20, approved=False, **SOUND_SOIL)).findings
    assert "carried" in codes(verdict_on(bad, visit(20)))
    assert "ground_held" in codes(verdict_on(bad, visit(20, G4="dry")))
    assert verdict_on(bad, visit(20, **SOUND_SOIL), visit(10)).findings == {}
    first = verdict_on(visit(1, approved=False, **SOUND_SOIL, F1="every 10 years or less often")).ground
    assert (first.grade, first.values, first.completely_seen_on) == (0, {}, None)


def test_a_blank_material_is_asked_everything_and_screening_items_give_values_but_no_grade():
    soil = visit(9, **SOUND_SOIL, F1="yearly")
    ground = verdict_on(soil).ground
    assert (ground.grade, ground.values["F1"], ground.completely_seen_on) == (A, 3, soil.date)
    unknown = verdict_on(soil, material="").ground
    assert (unknown.partial, unknown.completely_seen_on) == (True, None)


def test_movement_ends_an_earlier_assessment_and_is_answered_by_a_later_one():
    crack = visit(20, **SOUND_SOIL | {"G1": 60})
    assert {"assessment_lapsed", "ground_moved"} <= set(codes(verdict_on(crack, assessed_ago=30)))
    answered = verdict_on(crack, visit(5, **SOUND_SOIL | {"G1": 60}), assessed_ago=10)
    assert (answered.needs_assessment, list(answered.findings)) == (False, ["ground"])
    assert "ground_moved" in codes(verdict_on(crack, visit(5, G1=90), assessed_ago=10))


@pytest.mark.parametrize(("found", "grade"), [({"P1": 5}, A), ({"P2": 1}, C), ({"P3": "broken"}, D)])
def test_supports_count_only_as_severe_defects(found, grade):
    health, without = verdict_on(visit(1, **found)).health, verdict_on(visit(1)).health
    assert (health.grade, health.weighted_mean) == (grade, without.weighted_mean)
    no_other_works = dict.fromkeys(NO_DEFECTS, NOT_PRESENT)
    assert verdict_on(visit(1, **no_other_works | found)).health.grade == max(grade, B)


def test_an_item_that_is_worse_when_low_is_graded_and_reported_in_its_own_terms():
    rules = with_item(worse="low", high=20, b_from=3, c_from=2, d_from=1)
    grades = [verdict_on(visit(1, X1=width), rules=rules).ground.grade for width in (3.1, 3, 2, 0)]
    worst = verdict_on(visit(2, X1=5), visit(1, approved=False, X1=0.5), rules=rules).ground
    assert (grades, worst.values, worst.wrong[0].values["value"]) == ([A, B, C, D], {"X1": 0.5}, 0.5)


def test_a_new_item_does_not_bring_back_a_flag_that_was_mended_before_it():
    rules = with_item(b_from=1, asked_since=TODAY)
    verdict = verdict_on(visit(20, G1=80), visit(10, **SOUND_SOIL), rules=rules)
    assert (verdict.findings, verdict.ground.partial, "awaited" in codes(verdict)) == ({}, False, True)


def test_a_stored_choice_keeps_its_meaning_when_choices_are_inserted_or_reworded():
    later = with_item(choices="fine | 好 | A\nworn | 旧 | B\nbroken / bad | 坏 | C\ngone | 没了 | D")
    assert verdict_on(visit(1, X1="bad"), rules=later).ground.grade == C
    assert verdict_on(visit(1, X1="a word of a rule set since rolled back"), rules=later).ground.grade == D


def test_a_health_model_finds_its_items_by_code():
    arrays = ([1, 0], 1, [[1, 0], [4, 0]], [[1], [-1]], [0], [A, D], ["R4", "D1"])
    model = HealthModel.from_bytes(HealthModel(*map(np.array, arrays)).to_bytes())
    assert model.predict_by_code(np.array([[4, 1], [1, 4]]), ["X1", "R4"]).tolist() == [A, D]


def test_ground_that_has_moved_is_not_called_stable_until_it_is_assessed():
    crack = visit(20, **SOUND_SOIL | {"G1": 80})
    verdicts = (verdict_on(visit(20, G4="muddy")), verdict_on(crack), verdict_on(crack, assessed_ago=10))
    assert [verdict.stability_state for verdict in verdicts] == ["stable", "not_assessed", "stable"]


def test_a_defect_whose_item_is_retired_needs_assessment_until_somebody_has_looked_again():
    kept = Checklist(item for item in RULES.checklist if item.code != "G1")
    rules = replace(RULES, checklist=kept, retired_items=[RULES.checklist["G1"]])
    complete = {code: answer for code, answer in SOUND_SOIL.items() if code != "G1"} | {"F1": "every 5 years"}
    crack = visit(20, G1=80, **complete)
    verdict = verdict_on(crack, visit(10), rules=rules)
    assert (verdict.findings, verdict.needs_assessment, codes(verdict)[0]) == ({}, True, "retired_defect")
    assert verdict_on(crack, visit(10, approved=False, **complete), rules=rules).needs_assessment
    assert not verdict_on(crack, visit(10, **complete), rules=rules).needs_assessment
    assert not verdict_on(crack, assessed_ago=10, rules=rules).needs_assessment
    assert not verdict_on(visit(20, G1=5), rules=rules).needs_assessment
