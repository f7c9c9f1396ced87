import csv
import io
from itertools import product

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from inspections.engine.grades import NO_GRADE, A, B, C, D
from maintenance.engine.network import Stage
from maintenance.models import Forecast, Measure
from maintenance.services import ordering
from maintenance.services.forecast_results import word_note
from maintenance.services.network import load_inputs
from maintenance.services.scenarios import _on_steady
from scoring.models import Score
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts import what_if
from scoring.verdicts.judge import judge
from slopes.models import Failure, Slope
from tests.maintenance.conftest import coded, price
from tests.records import WEAK, days_ago, edit, inspect

pytestmark = pytest.mark.django_db


def forecast(*arguments):
    out, said = io.StringIO(), io.StringIO()
    call_command("forecast", *arguments, stdout=out, stderr=said)
    rows = csv.DictReader(io.StringIO(out.getvalue()))
    return [{name: float(value) for name, value in row.items()} for row in rows], said.getvalue()


@pytest.fixture
def network(new_slope, south):
    inspect(new_slope("SOUND"))
    inspect(new_slope("WORN"), R2=2, R1=1, R3=1, D1=2, D2=1, S1=2)
    inspect(new_slope("CRACKED"), R2=20)
    inspect(new_slope("WEAK", **WEAK), R2=6)
    new_slope("UNSEEN", district=south)


@pytest.mark.any_database
def test_what_is_stored_with_a_score_equals_judging_each_slope_after_each_change(network, new_slope):
    inspect(new_slope("GULLIED", cohesion=None, prior_likelihood=4), G5=40)
    inspect(new_slope("MOVED", **WEAK), G1=60)
    for slope in (new_slope("FELL", **WEAK), new_slope("SLID")):
        inspect(slope, ago=30)
        Failure.objects.create(slope=slope, date=days_ago(3))
    inspect(held := new_slope("HELD"), ago=9, R2=20)
    inspect(held, status="submitted")
    inputs, rules = load_inputs(Slope.objects.all()), load_rules(rule_set_in_use(), models_in_use())
    by_id = {state.slope.id: state for state in load_state(inputs.slope_ids, timezone.localdate())}
    states, today = [by_id[pk] for pk in inputs.slope_ids], inputs.today
    rows = np.arange(len(states))
    assert set(today.grade) == {NO_GRADE, A, B, C, D} and set(today.stage) == set(Stage)
    assert today.likelihood[rows, today.stage, today.grade].tolist() == [one.likelihood for one in judge(states, rules)]

    changes = {
        Stage.URGENT: lambda state: state,
        Stage.WEAK: what_if.attended,
        Stage.STRONG: lambda state: what_if.strengthened(what_if.attended(state)),
    }
    for (stage, change), grade in product(changes.items(), (A, B, C, D)):
        verdicts = judge([what_if.at_grade(change(state), grade) for state in states], rules)
        stored = today.likelihood[rows, np.maximum(today.stage, stage), np.where(today.grade, grade, NO_GRADE)]
        assert stored.tolist() == [verdict.likelihood for verdict in verdicts]
    assert (today.likelihood[:, Stage.STRONG] < today.likelihood[:, Stage.WEAK]).any()


def test_the_command_compares_budgets_and_says_why_one_funds_nothing(network, engineer):
    rows, said = forecast("--years", "3", "--budget", "1000000", "--hold-steady")
    assert ",".join(rows[0]) == "budget,year,a,b,c,d,ungraded,spent,expected_failures,expected_loss"
    assert [rows[0][name] for name in ("year", "a", "b", "c", "d", "ungraded")] == [0, 1, 1, 1, 1, 1]
    assert not any(row["spent"] for row in rows) and rows[-1]["expected_loss"] > rows[0]["expected_loss"] > 0
    assert "no measure that is needed has a price" in said and "No budget holds the network steady" in said

    price(R2=5000, upkeep=1000, cut_back=1)
    rows, said = forecast("--years", "3", "--budget", "10", "--budget", "1000000", "--hold-steady")
    ends = [row for row in rows if row["year"] == 3]
    assert [row["budget"] for row in ends][::2] == [10, 1_000_000] and "A budget of 10 funds nothing" in said
    assert ends[0]["expected_loss"] > rows[0]["expected_loss"] >= ends[1]["expected_loss"] >= ends[2]["expected_loss"]
    assert all(row["spent"] <= row["budget"] and row["ungraded"] == 1 for row in rows)
    assert "The steady budget leaves out ungraded slopes" in said

    ordering.raise_orders(coded("CRACKED"), engineer)
    rows, said = forecast("--years", "1", "--budget", "0", "--district", "North")
    assert rows[0]["d"] == 1 and rows[1]["d"] < 0.5 and rows[1]["ungraded"] == 0 and "in every scenario: 1" in said
    for bad in (["--years", "31", "--budget", "1"], ["--budget", "nan"], ["--budget", "x"], [], ["--budget=-1"]):
        with pytest.raises(CommandError):
            forecast(*bad)


@pytest.mark.any_database
def test_a_slope_with_no_score_is_ungraded_and_its_loss_is_not_zero(new_slope, manager, client):
    assert "There is no slope" in forecast("--budget", "5", "--hold-steady")[1]
    new_slope("NEW")
    Score.objects.all().delete()
    rows, said = forecast("--budget", "5", "--hold-steady", "--years", "1")
    assert all(row["ungraded"] == 1 and row["expected_loss"] > 0 for row in rows)
    assert "out of date: 1" in said and "cannot be told until most slopes have grades" in said
    client.force_login(manager)
    asked = {"budgets": "5", "years": 1, "discount": 3, "confirmed": 1}
    page = client.post("/admin/maintenance/forecast/start/", asked, follow=True).text
    assert "≥&nbsp;" in page and "Loss a year, at least" in page
    inspect(new_slope("SEEN"))
    assert "cannot be told" in forecast("--hold-steady", "--years", "1")[1]


def test_a_steady_budget_that_lets_failures_rise_on_the_way_says_so():
    years = [{"ungraded": 0, "expected_failures": failures} for failures in (4, 4.5, 5, 4)]
    said = [word_note(note) for note in _on_steady({"budget": 100, "years": years})]
    assert said == ["Even at the steady budget, failures first rise by 25 per cent, until year 2."]


def test_a_manager_forecasts_their_own_districts_and_nobody_else_sees_it(network, manager, engineer, api, client):
    price(R2=5000, upkeep=1000)
    asked = {"budgets": ["2000"], "years": 4, "hold_steady": True}
    assert api(manager).post("/api/v1/forecasts/", asked | {"years": 0}, format="json").status_code == 400
    assert api(manager).post("/api/v1/forecasts/", asked | {"district": "South"}, format="json").status_code == 400
    assert api(manager).post("/api/v1/forecasts/", asked, format="json").status_code == 202
    (made,) = api(manager).get("/api/v1/forecasts/").json()["results"]
    assert (made["district"], made["results"]["slopes"]) == ("North", 4)
    assert api(engineer).get(f"/api/v1/forecasts/{made['id']}/").status_code == 404
    exported = api(manager).get(f"/api/v1/forecasts/{made['id']}/csv/").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert {row["approach"] for row in rows} == {"nothing", "best_value", "worst_first"}
    assert float(rows[4]["backlog_low"]) < float(rows[4]["backlog"]) < float(rows[4]["backlog_high"])
    assert rows[4]["poor_assumed"] == "1"

    client.force_login(manager)
    start, form = "/admin/maintenance/forecast/start/", {"years": 2, "discount": 3, "confirmed": 1}
    assert "is not a sum of money" in client.post(start, form | {"budgets": "1000,2000"}).text
    page = client.post(start, form | {"budgets": "1,000， 20000"}, follow=True)
    latest = Forecast.objects.latest("pk")
    assert latest.asked["budgets"] == [1000, 20_000] and "At 1,000 a year" in page.text
    assert "100 per cent of each loss here rests on assumed figures" in page.text and "of 4 graded" in page.text
    brief = client.get(f"/admin/maintenance/forecast/{latest.pk}/brief/?budget=20000.00&language=zh-hans")
    assert "每年 20,000" in brief.text


@pytest.mark.any_database
def test_a_measure_has_our_effect_and_life_until_it_is_given_its_own(network, api, manager):
    edit(manager, all_districts=True)
    url = f"/api/v1/measures/{Measure.objects.get(need='R2').pk}/"
    ours = api(manager).get(url).json()
    assert [ours[name] for name in ("effect", "effect_in_use", "service_life_in_use")] == ["", "grade_b", 5]
    assert api(manager).patch(url, {"effect": "strengthens"}, format="json").status_code == 400
    assert api(manager).patch(url, {"effect": "grade_a", "service_life": 12}, format="json").status_code == 200
    cracked = load_inputs(coded("CRACKED")).network
    assert (cracked.treat_to[0, D], cracked.treat_life[0, D]) == (A, 12)
