from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from inspections.models import UrgentReport
from scoring import tasks
from scoring.models import Flag, Run, Score, ScoreChange
from scoring.services import judging, rules, runs, scores
from scoring.verdicts.reasons import Code, Reason
from scoring.wording import word
from slopeasset.notices.models import Notice
from slopes.models import CrossSection, Slope
from slopes.models.register import new_revision
from tests.records import WEAK, days_ago, edit, inspect, make_slope, open_causes, score_of

pytestmark = pytest.mark.usefixtures("db")


def change_unheard(slope, **fields):
    """As when a process dies between saving a slope and scoring it."""
    Slope.objects.filter(pk=slope.pk).update(revision=new_revision(), **fields)


def test_the_list_runs_worst_first():
    make_slope("rest")
    make_slope("assessment", cohesion=None)
    make_slope("measures, low risk", consequence=1, **WEAK)
    make_slope("measures b", **WEAK)
    make_slope("measures a", **WEAK)
    make_slope("measures, lowest factor", **WEAK | {"cohesion": 2})
    UrgentReport.objects.create(slope=make_slope("urgent", consequence=1))
    assert list(Score.objects.values_list("code", flat=True)) == [
        "urgent",
        "measures, lowest factor",
        "measures a",
        "measures b",
        "measures, low risk",
        "assessment",
        "rest",
    ]


def test_a_run_from_scratch_counts_no_slope_that_is_retired(slope, capsys):
    edit(make_slope("Gone"), retired=True)
    call_command("score", "--from-scratch")
    assert "1 slopes checked, of which 1 were" in capsys.readouterr().err


def test_history_gains_a_row_only_on_a_change(slope):
    edit(slope, name="Renamed")
    call_command("score", "--from-scratch")
    for sliding in (0, 60, 60, 80):
        inspect(slope, R4=sliding)
    assert list(ScoreChange.objects.order_by("pk").values_list("health_grade", "worsened")) == [
        ("", False),
        ("A", False),
        ("D", True),
        ("D", True),
    ]


def test_a_run_scores_what_is_out_of_date_and_reuses_the_rest(monkeypatch):
    monkeypatch.setattr(runs, "CHUNK_SIZE", 2)
    slopes = [make_slope(f"S{number}") for number in range(7)]
    for slope in slopes[:5]:
        change_unheard(slope, **WEAK)
    run = Run.objects.get(pk=tasks.start_run(Run.Trigger.ON_DEMAND).pk)
    assert (run.status, run.slopes, run.scored, run.changed, run.percent) == ("done", 7, 5, 5, 100)
    assert Flag.objects.count() == 5


def test_a_bad_slope_is_reported_on_every_run_and_stops_nothing():
    good, bad, broken = make_slope("good"), make_slope("bad"), make_slope("broken")
    inspect(broken, R4=60)
    CrossSection.objects.create(slope=broken, geometry={"ground": []})
    change_unheard(good, **WEAK)
    change_unheard(bad, height=-5)
    for _ in range(2):
        with pytest.raises(CommandError, match="2 of the slopes"):
            call_command("score")
        errors = dict(Run.objects.first().errors.values_list("slope__code", "message"))
        assert errors.keys() == {"bad", "broken"} and "height -5" in errors["bad"]
    assert score_of(good).stability_state == "unstable"
    assert (score_of(bad).stability_state, score_of(bad).needs_assessment) == ("not_assessed", True)
    assert open_causes(broken) == {"health"}


def test_a_chunk_that_always_crashes_fails_the_run_loudly_and_spares_the_rest(monkeypatch):
    monkeypatch.setattr(runs, "CHUNK_SIZE", 1)
    doomed, spared = make_slope("doomed"), make_slope("spared")
    score_slopes = scores.score_slopes
    monkeypatch.setattr(
        scores, "score_slopes", lambda ids, **how: 1 / 0 if doomed.pk in ids else score_slopes(ids, **how)
    )
    for slope in (doomed, spared):
        change_unheard(slope, **WEAK)
    with pytest.raises(CommandError, match="ZeroDivisionError"):
        call_command("score")
    assert (Run.objects.get().status, Notice.objects.get().kind) == ("failed", "run_failed")
    assert (open_causes(doomed), open_causes(spared)) == (set(), {"stability"})


def test_an_inspection_that_arrives_while_a_batch_is_judged_wins(slope, monkeypatch):
    judge = judging.judge

    def judge_then_inspect(*arguments):
        verdicts = judge(*arguments)
        monkeypatch.setattr(judging, "judge", judge)
        inspect(slope, R4=60)
        return verdicts

    monkeypatch.setattr(judging, "judge", judge_then_inspect)
    scores.score_slopes([slope.pk])
    assert (score_of(slope).health_grade, Flag.objects.count(), ScoreChange.objects.count()) == ("D", 1, 2)


def test_only_one_run_is_under_way():
    assert runs.create_run(Run.Trigger.NIGHTLY) is not None
    assert runs.create_run(Run.Trigger.ON_DEMAND) is None


def test_two_schedulers_start_one_nightly_run():
    tasks.score_nightly()
    tasks.score_nightly()
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        tasks.score_nightly()
    assert Run.objects.count() == 2


def test_the_sweep_scores_a_change_whose_re_score_was_lost(slope):
    tasks.score_nightly()
    tasks.sweep()
    assert Run.objects.count() == 1
    change_unheard(slope, **WEAK)
    tasks.sweep()
    assert open_causes(slope) == {"stability"}


def test_the_sweep_takes_over_a_chunk_whose_worker_died(slope):
    change_unheard(slope, **WEAK)
    run = runs.create_run(Run.Trigger.NIGHTLY)
    runs.plan(run.pk)
    run.chunks.update(status="running", attempts=1, alive_at=timezone.now())
    tasks.sweep()
    assert Run.objects.get().status == "running"
    with time_machine.travel(timezone.now() + timedelta(minutes=5)):
        tasks.sweep()
    assert (Run.objects.get().status, open_causes(slope)) == ("done", {"stability"})


def test_new_rules_re_score_every_slope_and_are_recorded(slope):
    strict = rules.copy_as_draft(rules.rule_set_in_use(), "Strict")
    edit(strict.required_factors.first(), factor=2.9)
    assert not score_of(slope).needs_measures
    rules.put_in_use(strict)
    assert (score_of(slope).needs_measures, score_of(slope).basis.rule_set) == (True, strict)


def test_a_retired_slope_leaves_the_list_and_keeps_its_history():
    slope = make_slope(**WEAK)
    edit(slope, retired=True)
    assert (Score.objects.count(), ScoreChange.objects.count(), open_causes(slope)) == (0, 1, set())


def test_restoring_a_retired_slope_brings_back_a_flag_that_was_being_held():
    slope = make_slope(**WEAK)
    edit(slope, wall=True)
    edit(slope, retired=True)
    edit(slope, retired=False)
    assert open_causes(slope) == {"stability"}


@pytest.fixture
def deferred(slope):
    inspect(slope, ago=9, R2=6)
    flag = Flag.objects.get()
    edit(flag, status="deferred", deferred_until=days_ago(-30), deferral_reason="No budget")
    return flag


def test_a_deferral_ends_on_its_date(deferred):
    for days, status in ((29, "deferred"), (30, "open")):
        with time_machine.travel(timezone.now() + timedelta(days=days)):
            call_command("score")
        assert Flag.objects.get().status == status


@pytest.mark.parametrize(
    ("values", "status"), [({"R2": 6}, "deferred"), ({"R2": 7}, "open"), ({"R2": 6, "D1": 6}, "open")]
)
def test_a_deferral_ends_early_if_the_slope_gets_worse(deferred, values, status):
    inspect(deferred.slope, **values)
    assert Flag.objects.get().status == status


@pytest.mark.parametrize("code", Code)
def test_every_reason_can_be_worded(code):
    values = dict.fromkeys(("fos", "required", "likelihood", "threshold", "mean", "level", "value", "ru"), 1.349)
    values |= {"date": "2026-05-01", "instrument": "100%", "error": "e", "grade": "C", "state": "unstable"}
    values |= {"indicator": "S2", "indicators": ["D1"], "fields": ["ru"], "assumptions": ["ru"], "lapse": "wall"}
    values |= dict.fromkeys(("screening", "best", "worst", "limit", "chance", "height", "angle", "depth"), 0.5)
    values |= {"item": "height", "rating": 3, "count": 2, "minor": 1, "sets": ["J1"]}
    assert "%(" not in word(Reason(code, values)).text


def test_a_factor_just_short_never_reads_as_equal_to_the_required_one():
    assert "1.34 is below the required 1.35" in word(Reason(Code.LOW_FOS, {"fos": 1.3499, "required": 1.35})).text
