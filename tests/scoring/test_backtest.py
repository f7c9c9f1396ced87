"""The list as it would have stood, and how it is measured."""

import csv
import io
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from unittest.mock import patch

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone
from sklearn.metrics import roc_auc_score

from inspections.models import Inspection, UrgentReport
from inspections.services.review import approve
from monitoring.models import Alarm, Instrument
from scoring.engine.learning.orders import compare_orders
from scoring.models import Backtest, TrainedModel
from scoring.services.past_state import Past
from scoring.services.rules import copy_as_draft, load_rules, rule_set_in_use
from scoring.services.sections import checked_joints
from scoring.services.state import load_state
from scoring.services.training.in_use import models_on, starter_models
from scoring.verdicts.judge import judge
from scoring.verdicts.state import IncidentFacts, Moment, SlopeFacts, SlopeState
from slopeasset.tabular.models import Import
from slopeasset.tabular.undo import undo_import
from slopes.models import Assessment, CrossSection, Failure, JointSurvey, Route, RuleSet, Slope, Stretch
from slopes.services.suggestions import register_named
from slopes.services.withdrawal import withdraw
from tests.api.world import JOINT_SET, SECTION, add_agency_records
from tests.pages import signed_in
from tests.records import days_ago, edit, inspect, make_slope


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def load(tmp_path, table, text, *options):
    (file := tmp_path / f"{table}.csv").write_text(text)
    run(f"import_{table}", file, *options)


def states_on(day):
    return Past(list(Slope.objects.values_list("pk", flat=True)), day, day).states(day)


@contextmanager
def days_later(days):
    # A field's default holds the function itself, so the clock beneath it is replaced.
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=days)

    with patch("django.utils.timezone.datetime", Later):
        yield


def test_ties_share_their_places():
    random = np.random.default_rng(0)
    scores = random.integers(4, size=300).astype(float)
    failed = random.random(300) < scores / 6
    merits = compare_orders(failed, {"ours": scores, "flat": np.zeros(300)})
    auc = merits["ours"]["figures"]["auc"]
    assert auc["value"] == pytest.approx(roc_auc_score(failed, scores), abs=1e-4)
    assert auc["low"] < auc["value"] < auc["high"]
    assert [one["value"] for one in merits["flat"]["figures"].values()] == [0.5, 0.1, 0.2]
    assert merits["flat"]["behind"]["low"] > 0
    at_top = scores == 3
    expected = failed[at_top].sum() * 30 / at_top.sum() / failed.sum()
    assert merits["ours"]["figures"]["top_10"]["value"] == pytest.approx(expected, abs=1e-4)


def test_nothing_dated_later_changes_a_backtest(north, engineer, administrator, tmp_path):
    route, now = Route.objects.create(name="G1"), timezone.now()
    stretch = Stretch.objects.create(route=route, road_class="local", aadt=100, speed=40)
    place = {"district": north, "route": route, "chainage_start": 100, "chainage_end": 150}
    rated = {"prior_likelihood": 2, "prior_rated_on": days_ago(900), "stabilised_on": days_ago(700)}
    full, bare = make_slope("full", **place, **rated), Slope.objects.create(code="bare", district=north)
    section = CrossSection.objects.create(slope=full, geometry=SECTION)
    survey = JointSurvey.objects.create(slope=full, face_direction=180, joints=checked_joints([JOINT_SET]))
    assessment = Assessment.objects.create(slope=full, date=days_ago(300), state="stable", reference="R1")
    failure, mistake = (Failure.objects.create(slope=full, date=days_ago(ago)) for ago in (30, 800))
    report = UrgentReport.objects.create(slope=full, date=days_ago(3))
    approved, waiting = inspect(full, ago=90, D1=5), inspect(full, ago=9, status="submitted")
    load(tmp_path, "inspections", f"slope,date,G1\nbare,{days_ago(50)},5\n")
    meter = Instrument.objects.create(code="M1", kind="crack", slope=full, warning=5, alarm=10)
    alarm = Alarm.objects.create(instrument=meter, slope=full, cause="value", value=12, level=10, read_at=now)

    day = days_ago(-1)
    before = states_on(day)
    # With nothing to undo, the past is what scoring sees, but for what follows from the verdict itself.
    for past, present in zip(before, load_state([full.pk, bare.pk], day), strict=True):
        expected = present._replace(flags={}, lately_cleared=None, solutions={}, simple_solutions={})
        assert past._replace(inspections=[one[:3] + one[4:] for one in past.inspections]) == expected._replace(
            inspections=[one[:3] + one[4:] for one in present.inspections], warnings=past.warnings, silent=past.silent
        )

    with days_later(1):
        printed = run("backtest", "--as-of", day)[0]
        today = timezone.localdate()
        Inspection.objects.create(slope=bare, date=today, status="approved", answers={"G1": 200})
        revision = Inspection.objects.create(slope=full, date=approved.date, revises=approved, answers={"D1": 90})
        approve(revision, engineer)
        approve(waiting, engineer)
        load(tmp_path, "inspections", f"slope,date,G1,G2\nbare,{days_ago(51)},150,40\n")
        edit(failure, volume=0.1)
        failure.resolve(engineer, "cleared")
        report.resolve(engineer, "seen")
        withdraw(mistake, engineer, "a mistake")
        withdraw(assessment, engineer, "a mistake")
        Assessment.objects.create(slope=bare, date=today, state="unstable")
        UrgentReport.objects.create(slope=bare, date=today)
        alarm.clear(engineer, "seen")
        later = timezone.now()
        Alarm.objects.create(instrument=meter, slope=bare, cause="value", value=12, level=10, read_at=later)
        edit(section, geometry=SECTION | {"kh": 0.2})
        edit(survey, retired=True)
        CrossSection.objects.create(slope=bare, geometry=SECTION)
        edit(stretch, aadt=50_000)
        Stretch.objects.create(route=route, road_class="expressway")
        load(tmp_path, "slopes", "code,height,prior_likelihood,route\nbare,60,5,G1\n")
        edit(full, cohesion=1, chainage_end=900, prior_likelihood=5, prior_rated_on=today, stabilised_on=today)
        edit(full, datum_reset_on=today, retired=True)
        add_agency_records()
        edit(TrainedModel.objects.get(), promoted_at=later)

        assert run("backtest", "--as-of", day)[0] == printed
        Failure.objects.create(slope=bare, date=today)
        assert run("backtest", "--as-of", day)[0].splitlines()[-1].endswith(",1")
        assert models_on(day) == starter_models() != models_on(days_ago(-1))
        for now_seen, then in zip(states_on(day), before, strict=True):
            assert now_seen._replace(slope=now_seen.slope._replace(revision=then.slope.revision)) == then


def test_what_was_entered_since_counts_by_its_own_date_as_first_recorded(db, tmp_path):
    load(tmp_path, "slopes", "code,height,prior_likelihood,prior_rated_on\nA,10,5,2015-01-01\nB,20,4,2001-01-01\n")
    load(tmp_path, "slopes", "code,height,stabilised_on\nA,50,2009-01-01\n")
    load(tmp_path, "failures", "slope,date,resolved_on\nA,2010-12-31,2011-01-05\nB,2011-01-01,\nA,2013-01-01,\n")
    load(tmp_path, "slopes", "code\nwrong\n")
    load(tmp_path, "failures", "slope,date\nB,2005-01-01\n")
    for record in Import.objects.order_by("-pk")[:2]:
        undo_import(record, None)

    a, b = states_on(date(2011, 1, 1))
    assert (a.slope.height, a.slope.prior_likelihood, a.slope.stabilised_on) == (10, None, date(2009, 1, 1))
    assert [(one.resolved_on, one.is_urgent) for one in a.failures] == [(None, False)]
    assert b.slope.prior_likelihood == 4 and not b.failures
    listed, figures = run("backtest", "--as-of", "2011-01-01", "--years", 2)
    assert listed.splitlines() == ["code,priority,risk,failed_later", "B,1,20,1", "A,2,20,0"]
    assert "Too few slopes failed" in figures and "Height alone" in figures
    for arguments in (["--as-of", days_ago(-1)], ["--as-of", "soon"], ["--as-of", "2011-01-01", "--years", 0]):
        with pytest.raises(CommandError):
            run("backtest", *arguments)


def test_registering_named_slopes_gives_them_no_other_failures(administrator, tmp_path):
    load(tmp_path, "failures", "slope,date,longitude,latitude\nA,2010-01-01,114,22\n,2012-01-01,114.001,22\n")
    assert register_named(administrator) == 1 and Failure.objects.filter(slope=None).count() == 1


def test_the_page_and_the_api_cover_the_users_districts_and_compare_a_draft(north, south, manager, outsider, viewer):
    slopes = [Slope(code=f"N{n}", district=north, height=5 + n, material="rock") for n in range(60)]
    slopes = Slope.objects.bulk_create([*slopes, Slope(code="S", district=south)])
    Failure.objects.bulk_create(Failure(slope=slope, date=date(2021, 6, 1)) for slope in slopes[25:])
    draft = copy_as_draft(rule_set_in_use(), "Blind to height")
    draft.screening_rules.filter(source="height").delete()

    client, asked = signed_in(manager), {"as_of": "2020-01-01", "draft": draft.pk, "confirmed": ""}
    page = client.post(reverse("admin:scoring_backtest_start"), asked, follow=True).text
    assert "Slopes on the list: 60. Of those, failed later: 35." in page and "ranks worse" in page
    download = reverse("admin:scoring_backtest_download", args=[Backtest.objects.get().pk])
    assert client.get(download).getvalue().count(b"\n") == 61
    assert signed_in(outsider).get(download).status_code == 404

    asked = {"as_of": "2020-01-01", "years": 1, "draft": draft.name}
    assert client.post("/api/v1/backtests/", asked, "application/json").status_code == 202
    latest = client.get("/api/v1/backtests/").json()["results"][0]
    assert latest["until"] == "2020-12-31" and latest["results"]["all"] == {"slopes": 60, "failed": 0, "orders": {}}
    assert signed_in(viewer).post("/api/v1/backtests/", asked, "application/json").status_code == 403


def test_the_list_foresees_hong_kongs_repeat_failures(shared_data):
    """benchmarks/backtest.py does the same through the imports and the command."""
    rows = csv.DictReader((shared_data / "files/hong-kong-landslides.csv").read_text().splitlines())
    named = {(row["failed"] or row["reported"], row["slope"], row["volume_m3"]) for row in rows if row["slope"]}
    earlier, again = {}, set()
    for day, code, volume in sorted(named):
        if day < "2011":
            happened, is_minor = Moment(date.fromisoformat(day), timezone.now()), 0 < float(volume or 0) < 0.5
            earlier.setdefault(code, []).append(IncidentFacts(happened, None, True, is_minor))
        else:
            again.add(code)
    states = [SlopeState(SlopeFacts(code), date(2011, 1, 1), failures=its) for code, its in earlier.items()]
    verdicts = judge(states, load_rules(RuleSet(), starter_models()))
    assert roc_auc_score([code in again for code in earlier], [-verdict.rank for verdict in verdicts]) >= 0.67


def test_a_blanked_height_is_remembered_from_then_on_unless_its_import_is_undone(db, tmp_path):
    load(tmp_path, "slopes", "code,height\ncliff,50\ntypo,\n")
    load(tmp_path, "slopes", "code,height\ncliff,\n")
    load(tmp_path, "slopes", "code,height\ntypo,500\n")
    undo_import(Import.objects.latest("pk"), None)
    assert [state.blanked for state in states_on(days_ago(-1))] == [{"height": 50}, {}]
    assert [state.blanked for state in states_on(days_ago(0))] == [{}, {}]
