"""The verdict is a function of a slope's state and the rules, and of nothing else."""

from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from scoring.services import basis
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.judge import judge
from slopes.models import Assessment, Failure, Slope
from tests.records import WEAK, days_ago, inspect, make_slope, score_of

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture
def rules():
    return load_rules(rule_set_in_use(), models_in_use())


def test_judging_reads_neither_the_database_nor_the_clock(rules, django_assert_num_queries):
    slope = make_slope(wall=True)
    Failure.objects.create(slope=slope, date=days_ago(900), is_history=True)
    inspect(slope, ago=9, R2=2)
    Assessment.objects.create(slope=slope, state="stable")
    [state] = load_state([slope.pk], timezone.localdate())
    ten_years = timedelta(days=3650)
    with django_assert_num_queries(0), time_machine.travel(timezone.now() + ten_years):
        today, later = judge([state, state._replace(as_of=state.as_of + ten_years)], rules)
    assert (today.stability_state, later.stability_state) == ("stable", "not_assessed")


@pytest.mark.parametrize(
    ("fields", "defects", "now", "left"),
    [(WEAK, {}, 5, 1), ({}, {"R4": 60}, 5, 2), ({"cohesion": None}, {"R4": 60}, 5, 3)],
)
def test_measures_remove_findings_but_not_doubts(fields, defects, now, left):
    slope = make_slope(**fields)
    inspect(slope, **defects)
    assert (score_of(slope).likelihood, score_of(slope).likelihood_left) == (now, left)


def test_a_slope_that_cannot_be_scored_is_logged_with_its_traceback(rules, caplog):
    slope = make_slope()
    Slope.objects.update(ru=45)
    judge(load_state([slope.pk], timezone.localdate()), rules)
    assert "Traceback" in caplog.text and "ru 45 is not from 0 to 1" in caplog.text


@pytest.mark.parametrize(
    ("app", "file"),
    [("inspections", "checklist.py"), ("scoring", "engine/learning/trees.py"), ("scoring", "services/state.py")],
)
def test_the_program_digest_changes_with_any_code_that_a_score_depends_on(app, file, monkeypatch):
    edited, read = Path(apps.get_app_config(app).path, file), Path.read_bytes
    before = basis.program_digest()
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == edited))
    assert basis.program_digest.__wrapped__() != before
