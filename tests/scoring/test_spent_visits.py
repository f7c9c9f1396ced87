"""Leaving out spent visits must never change a verdict. After changing a verdict, try more with SPENT_VISITS=100."""

import os
import random
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pytest
from django.core.management import call_command

from inspections.checklist import NOT_PRESENT, Checklist
from inspections.models import Inspection
from scoring.engine.stability import solutions
from scoring.models import Run, Score
from scoring.services import judging, state
from scoring.services.rules import copy_as_draft, load_rules, put_in_use, rule_set_in_use
from scoring.services.training.in_use import starter_models
from scoring.verdicts.chance import inputs_of
from scoring.verdicts.judge import judge
from scoring.verdicts.spent_visits import without_spent_visits
from scoring.verdicts.state import AssessmentFacts, InspectionFacts, Moment, SlopeFacts, SlopeState
from slopes.models import CrossSection, RuleSet
from slopes.models.register import touch
from tests.records import FIRM, SOUND_SOIL, edit, inspect, make_slope, reason_codes, score_of

TODAY = date(2026, 6, 1)
RULES = load_rules(RuleSet(), starter_models())
ITEMS = list(RULES.checklist)


class Gloomy:
    """A health model that disagrees with the weights."""

    def predict_by_code(self, grades, codes):
        return 1 + 2 * ((grades == 2).sum(axis=1) >= 2)


def random_rules(rng):
    """Any checklist must do, since the visits were chosen without one."""
    retired = rng.sample([item for item in ITEMS if item.role == "ground"], rng.randrange(3))
    items = [
        replace(item, from_datum=rng.random() < 0.2, asked_since=rng.choice([None] * 9 + [TODAY - timedelta(40)]))
        for item in ITEMS
        if item not in retired
    ]
    grading = replace(RULES.grading, bands=RULES.grading.bands - rng.choice([0, 0.4, 1]))
    model = rng.choice([None, Gloomy()])
    return replace(RULES, checklist=Checklist(items), retired_items=retired, grading=grading, health_model=model)


def random_answer(rng, item, badness, worst):
    if rng.random() < 0.05:
        return NOT_PRESENT
    grade = rng.randint(1, worst) if rng.random() < badness else 0
    return item.options[grade].word if item.options else (0, *item.limits)[grade]


def random_state(rng, number):
    usual = [item for item in ITEMS if rng.random() < (0.1 if item.is_of_site else rng.choice([1, 1, 1, 0.97]))]
    slips, badness, day, visits = rng.choice([0, 0.1, 0.4]), rng.choice([0, 0.02, 0.1]), TODAY - timedelta(150), []
    worst, letters = rng.choice([(1, "AB"), (3, "ABCD")])
    for place in range(rng.randrange(14)):
        day += timedelta(0 if rng.random() < slips else 10)
        seen = usual
        if rng.random() < slips:
            seen = (
                rng.sample(ITEMS, rng.randrange(len(ITEMS)))
                if rng.random() < 0.3
                else rng.sample(usual, len(usual) - 1)
            )
        answers = {item.code: random_answer(rng, item, badness, worst) for item in seen}
        approved = rng.random() >= slips / 2
        clock, received = rng.choice([None, time(place)]), datetime.combine(day, time(place), UTC)
        grade, returned = rng.choice([""] * 16 + list(letters)), not approved and rng.random() < 0.5
        visits.append(InspectionFacts(place, day, clock, received, approved, returned, grade, answers))

    def some_day(chance):
        return TODAY - timedelta(10 * rng.randrange(17)) if rng.random() < chance else None

    register = FIRM | {"material": rng.choice(["soil", "rock", "mixed", ""]), "height": rng.choice([5, 20, 20, None])}
    register |= {works: rng.choice([True, False, None]) for works in ("drains", "surface", "wall", "anchors")}
    register |= {"datum_reset_on": some_day(0.2), "prior_likelihood": 4, "prior_rated_on": some_day(0.5)}
    assessments = [
        AssessmentFacts(1, Moment(made, datetime.combine(made, time(6), UTC)), "stable", None, None, True, {})
        for made in sorted(filter(None, [some_day(0.2), some_day(0.1)]))
    ]
    return SlopeState(SlopeFacts("N", **register, id=number), TODAY, visits, assessments=assessments)


def all_but_its_state(verdict):
    # `ever_bad` is only a step on the way to `unmended`.
    health, ground = (replace(part, ever_bad=False) for part in (verdict.health, verdict.ground))
    return replace(verdict, state=None, health=health, ground=ground)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SPENT_VISITS", 4))))
def test_random_histories_are_judged_as_if_whole(seed, monkeypatch):
    rng = random.Random(seed)
    rules, whole = random_rules(rng), [random_state(rng, number) for number in range(400)]
    shortened = list(map(without_spent_visits, whole))
    monkeypatch.setattr(judging, "load_state", lambda ids, as_of: [whole[number] for number in ids])

    expected = judge(whole, rules)
    assert not any(verdict.errors or verdict.needs_every_visit for verdict in expected)
    for states in (whole, shortened):
        verdicts = judging.judge_stored(states, TODAY, rules)
        assert list(map(all_but_its_state, verdicts)) == list(map(all_but_its_state, expected))
    assert sum(bool(verdict.state.every_visit_from) for verdict in verdicts) > 100
    np.testing.assert_equal(inputs_of(shortened, rules.checklist), inputs_of(whole, rules.checklist))


def change_the_rules(**values):
    draft = copy_as_draft(rule_set_in_use(), f"Version {RuleSet.objects.count()}")
    edit(draft, **values)
    put_in_use(draft)


@pytest.fixture
def visits_read(monkeypatch):
    ids, read = [], state._inspections

    def noting(*arguments):
        found = read(*arguments)
        ids.extend(visit.id for visits in found.values() for visit in visits)
        return found

    monkeypatch.setattr(state, "_inspections", noting)
    return ids


@pytest.mark.usefixtures("db")
def test_a_new_visit_interval_scores_once_solves_no_section_and_reads_no_spent_visit(visits_read, monkeypatch):
    slope = make_slope()
    soil = {name: FIRM[name] for name in ("unit_weight", "cohesion", "friction_angle")}
    CrossSection.objects.create(
        slope=slope, geometry={"ground": [[0, 0], [20, 0], [41, 12], [70, 12]], "layers": [soil]}
    )
    site, _spent, last = inspect(slope, 90, C2=12), inspect(slope, 60, R4=60), inspect(slope, 30)
    due_on, runs = score_of(slope).visit_due_on, Run.objects.count()
    visits_read.clear()
    monkeypatch.setattr(solutions, "by_mechanism", lambda *arguments: 1 / 0)

    change_the_rules(visit_months_a=2, visit_months_b=2)

    assert visits_read == [site.pk, last.pk]
    assert score_of(slope).visit_due_on < due_on and "scoring_failed" not in reason_codes(slope)
    assert Run.objects.count() == runs + 1


@pytest.mark.usefixtures("db")
def test_a_spent_visit_counts_again_when_what_replaced_it_goes(monkeypatch):
    slope = make_slope()
    inspect(slope, 60, R4=60)
    mended = Inspection.objects.filter(pk=inspect(slope, 30).pk)

    # Only a run hears of it, as when many slopes change at once.
    monkeypatch.setattr("scoring.tasks.SCORE_AT_ONCE", 0)
    for status, grade in (("withdrawn", "D"), ("approved", "A"), ("submitted", "D"), ("approved", "A")):
        mended.update(status=status)
        touch([slope.pk])
        assert score_of(slope).health_grade == grade

    mended.update(status="returned")
    call_command("score", "--from-scratch")
    assert score_of(slope).health_grade == "D"


@pytest.mark.usefixtures("db")
def test_a_checklist_under_which_the_repair_was_never_shown_brings_the_old_defect_back():
    slope = make_slope()
    inspect(slope, 60, **SOUND_SOIL | {"G4": "muddy"})
    inspect(slope, 30, **SOUND_SOIL)
    assert Score.objects.get().every_visit_from and not score_of(slope).needs_measures

    draft = copy_as_draft(rule_set_in_use(), "Loose blocks on soil too")
    edit(draft.checklist_items.get(code="K1"), materials=[])
    put_in_use(draft)

    assert "ground_held" in reason_codes(slope)
