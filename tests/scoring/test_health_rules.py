import numpy as np
import pytest
from dateutil.relativedelta import relativedelta
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inspections.checklist import NOT_PRESENT
from inspections.starter import STARTER
from scoring.engine.health.history import values_in_use
from scoring.services.rules import grading_of
from scoring.wording import as_text
from slopes.models import RuleSet
from tests.records import NO_DEFECTS, days_ago, edit, inspect, make_slope, open_causes, reason_codes, score_of

pytestmark = pytest.mark.any_database
GRADING = grading_of(RuleSet())
NO_WALL = dict.fromkeys(("R1", "R2", "R3", "R4", "R5"), NOT_PRESENT)
WALL_NOT_SEEN = dict.fromkeys(NO_WALL)


def grade_of(**values):
    row = np.array([[values.get(code, 0) for code in GRADING.codes]], dtype=float)
    return " ABCD"[GRADING.weighted_grade(GRADING.indicator_grades(row))[0]]


@pytest.mark.parametrize(
    ("values", "grade"),
    [
        ({}, "A"),
        ({"R4": 19.9}, "A"),
        ({"R4": 20}, "C"),
        ({"R4": 50}, "D"),
        ({"R2": 15}, "D"),
        ({"R5": 20}, "C"),
        ({"D1": 5}, "A"),
        ({"D1": 15}, "C"),
        ({"D1": 5, "S4": 20}, "C"),
        ({"C1": 120, "C2": 50, "C3": 60}, "A"),
        ({indicator.code: indicator.limits[0] for indicator in STARTER.weighted}, "B"),
        ({indicator.code: indicator.limits[1] for indicator in STARTER.weighted}, "C"),
    ],
)
def test_weighted_grade(values, grade):
    assert grade_of(**values) == grade


def test_works_that_are_not_present_give_up_their_weight():
    absent = dict.fromkeys(GRADING.codes[2:], np.nan)
    assert (grade_of(D1=1, D2=1), grade_of(D1=1, D2=1, **absent)) == ("A", "B")


@given(arrays(float, 14, elements=st.floats(0, 100) | st.just(np.nan)), st.integers(0, 13), st.floats(0, 100))
def test_a_worse_value_never_gives_a_better_grade(values, column, more):
    worse = values.copy()
    worse[column] += more
    before, after = GRADING.weighted_grade(GRADING.indicator_grades(np.array([values, worse])))
    assert after >= before


@given(st.lists(st.lists(st.tuples(st.none() | st.integers(-1, 5), st.booleans()), min_size=1), min_size=1))
def test_values_in_use_equal_a_walk_through_the_visits(slopes):
    expected = []
    for visits in slopes:
        value = np.nan
        for seen, approved in visits:
            if seen is not None:
                value = seen if approved else np.fmax(value, seen)
        expected.append(value)
    values, approved = zip(*(visit for visits in slopes for visit in visits), strict=True)
    starts = np.cumsum([0, *map(len, slopes[:-1])])
    in_use = values_in_use(np.array(values, dtype=float)[:, None], np.array(approved), np.arange(len(values)), starts)
    np.testing.assert_array_equal(in_use.values[:, 0], expected)


def test_bad_news_flags_on_submission_with_its_reason_and_measure(slope):
    inspection = inspect(slope, status="submitted", R4=62)
    score = score_of(slope)
    assert (score.health_grade, score.needs_measures, score.risk, score.inspection) == ("D", True, 25, inspection)
    assert as_text(score.reasons).startswith(
        "R4 wall sliding 62 mm is grade D – needs urgent work → assess; drain, anchor or pile"
    )


def test_the_worst_cause_is_told_first(db):
    inspect(slope := make_slope(cohesion=5, ru=0.15), D2=4, grade="D")
    assert reason_codes(slope)[:3] == ["confirmed_grade", "defect", "low_fos"]


def test_good_news_clears_a_flag_only_once_approved(slope):
    inspect(slope, ago=9, R4=62)
    repaired = inspect(slope, status="submitted")
    assert (score_of(slope).health_grade, open_causes(slope)) == ("D", {"health"})
    edit(repaired, status="approved")
    assert (score_of(slope).health_grade, open_causes(slope)) == ("A", set())


def test_a_returned_inspection_keeps_its_bad_news_and_vouches_for_nothing(slope):
    inspect(slope, status="returned", R4=62)
    score = score_of(slope)
    assert (score.health_grade, score.partial) == ("D", True)


def test_the_latest_by_visit_date_counts_whenever_it_arrived(slope):
    inspect(slope, ago=1, R4=62)
    inspect(slope, ago=30)
    assert score_of(slope).health_grade == "D"


def test_a_revision_that_moves_the_date_back_still_brings_its_bad_news(slope):
    inspect(slope, ago=5, status="submitted", revises=inspect(slope), R4=62)
    assert score_of(slope).health_grade == "D"


def test_a_value_not_seen_is_carried_with_its_date(slope):
    inspect(slope, ago=100, R4=62)
    inspect(slope, R4=None)
    score = score_of(slope)
    assert score.health_grade == "D"
    assert f"the values of {days_ago(100)} are used: R4" in as_text(score.reasons)
    assert score.visit_due_on == days_ago(100) + relativedelta(months=1)


def test_carried_values_never_clear_a_flag(slope):
    inspect(slope, ago=9, R4=62)
    inspect(slope, ago=5, D1=None)
    assert (score_of(slope).health_grade, reason_codes(slope)[0], score_of(slope).risk) == ("A", "health_held", 25)
    inspect(slope)
    assert open_causes(slope) == set()


def test_a_partial_grade_is_marked_due_now_and_clears_nothing(slope):
    inspect(slope, ago=9, D1=20, **WALL_NOT_SEEN)
    inspect(slope, ago=5, **WALL_NOT_SEEN)
    score = score_of(slope)
    assert (score.health_grade, score.partial, score.needs_measures) == ("A", True, True)
    assert score.visit_due_on <= days_ago(0)


def test_zero_not_present_and_not_seen_are_three_things(db):
    scores = {}
    for name, wall in (("zero", {}), ("not present", NO_WALL), ("not seen", WALL_NOT_SEEN)):
        inspect(slope := make_slope(name, height=5, slope_angle=20), D1=1, D2=1, S1=1, S3=1, **wall)
        scores[name] = score_of(slope).health_grade, score_of(slope).partial
    assert scores == {"zero": ("A", False), "not present": ("B", False), "not seen": ("B", True)}


def test_a_recorded_value_is_graded_whatever_the_register_lists(db):
    inspect(slope := make_slope(wall=False), R4=62)
    assert score_of(slope).health_grade == "D"


def test_works_that_the_register_rules_out_need_not_be_seen(db):
    inspect(slope := make_slope(wall=False), **WALL_NOT_SEEN)
    assert not score_of(slope).partial


def test_with_no_value_of_the_works_there_is_no_grade(slope):
    inspect(slope, **dict.fromkeys(NO_DEFECTS), C2=30)
    assert (score_of(slope).health_grade, score_of(slope).likelihood) == ("", 2)
    assert "never_inspected" in reason_codes(slope)


@pytest.mark.parametrize(
    ("values", "confirmed", "grade"), [({}, "D", "D"), ({"R4": 25}, "A", "C"), ({"D1": 1, "D2": 1}, "B", "B")]
)
def test_a_confirmed_grade_stands_but_not_below_the_floor(slope, values, confirmed, grade):
    inspect(slope, grade=confirmed, **values)
    assert score_of(slope).health_grade == grade


def test_an_unapproved_visit_does_not_lift_a_confirmed_bad_grade(slope):
    inspect(slope, ago=9, grade="D")
    inspect(slope, status="submitted")
    assert score_of(slope).health_grade == "D"


def test_resetting_the_datum_needs_a_new_measurement_to_clear_the_flag(slope):
    inspect(slope, ago=9, R4=62)
    edit(slope, datum_reset_on=days_ago(2), wall=False)
    assert (score_of(slope).partial, open_causes(slope)) == (True, {"health"})
    inspect(slope)
    assert open_causes(slope) == set()


@pytest.mark.parametrize(("values", "months"), [({}, 12), ({"R2": 6}, 3), ({"R4": 62}, 1)])
def test_the_next_visit_follows_the_grade(slope, values, months):
    inspect(slope, ago=3, **values)
    assert score_of(slope).visit_due_on == days_ago(3) + relativedelta(months=months)
