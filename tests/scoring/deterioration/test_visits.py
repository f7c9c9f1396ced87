"""Which visits count, and at what grade."""

import numpy as np
import pytest

from inspections.engine.grades import LETTERS
from inspections.models import Inspection
from maintenance.models import WorkOrder
from scoring.engine.deterioration.visits import Link
from scoring.services import graded_visits
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.training.in_use import starter_models
from tests.records import SOUND_SOIL, days_ago, edit, inspect, make_slope, score_of


def sample():
    return graded_visits.read_visits(load_rules(rule_set_in_use(), starter_models()), 0, lambda done, total: None)


def history():
    """The grades, with a bar before each that cannot be compared with the one before it."""
    visits = sample().visits
    marks = np.where(visits.links == Link.CONTINUES, "", "|")
    return "".join(mark + LETTERS[grade + 1] for mark, grade in zip(marks, visits.grades, strict=True))


def test_each_visit_has_the_worse_of_the_grades_that_the_slope_then_had(slope):
    then = ""
    steps = [SOUND_SOIL, {"G1": 3}, {"G2": 0}, {"G1": 0, "R4": 500}, {"R4": None}, {"grade": "C"}, {}]
    for number, seen in enumerate(steps):
        inspect(slope, ago=1000 - 100 * number, **seen)
        then += max(score_of(slope).health_grade, score_of(slope).ground_grade)
    assert history() == "|" + then == "|ABBDDCA"


def test_only_approved_visits_count_and_the_worst_of_a_day(slope):
    inspect(slope, ago=500, **SOUND_SOIL)
    for status in ("submitted", "returned", "superseded", "withdrawn"):
        inspect(slope, ago=400, status=status, G1=60)
    inspect(slope, ago=300, G1=3)
    inspect(slope, ago=300, G1=0)
    Inspection.objects.create(slope=slope, date=days_ago(200), status="approved")  # it saw nothing
    assert history() == "|AB"


def test_works_part_a_pair_and_so_does_a_first_look_at_the_ground(slope, engineer):
    for ago, seen in ((900, {}), (800, {"G1": 12}), (700, {}), (600, {"G1": 0}), (500, {}), (400, {}), (300, {})):
        inspect(slope, ago=ago, **seen)
    for need, ago in (("G1", 650), ("soil_tests", 550)):
        WorkOrder.objects.create(
            slope=slope, need=need, owner=engineer, deadline=days_ago(0), status="finished", finished_on=days_ago(ago)
        )
    edit(slope, stabilised_on=days_ago(350))
    assert history() == "|A|CC|AAA|A"


def test_a_value_counts_until_its_datum_is_reset(slope):
    for ago, sliding in ((400, 500), (300, None), (100, None)):
        inspect(slope, ago=ago, R4=sliding)
    edit(slope, datum_reset_on=days_ago(200))
    assert history() == "|DD|A"


@pytest.mark.django_db
def test_a_common_kind_is_sampled_and_a_rare_one_is_read_whole(monkeypatch):
    monkeypatch.setattr(graded_visits, "MOST_VISITS_A_KIND", 4)
    monkeypatch.setattr(graded_visits, "VISITS_A_BATCH", 3)
    slopes = [make_slope(f"S{number}", slope_type="cut" if number else "fill") for number in range(4)]
    for slope in slopes:
        inspect(slope, ago=100)
        inspect(slope)
    drawn = sample()
    assert (drawn.slopes, drawn.of_slopes, len(drawn.visits.pairs)) == (3, 4, 3) and slopes[0].pk in drawn.visits.slopes
