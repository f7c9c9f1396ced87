import pytest

from scoring.models import Flag, Run, Score
from slopes.models import Slope
from tests.api.conftest import api, codes
from tests.api.world import SECTION
from tests.records import FIRM, WEAK, days_ago, edit, inspect, make_slope, score_of

PUBLIC_COLUMNS = (
    "code fos seismic_fos required_fos stability_state failure_likelihood health_grade risk needs_measures "
    "needs_assessment reasons scored_at"
)


@pytest.fixture
def weak(north):
    return make_slope("N-9", district=north, **WEAK)


def test_scores_come_worst_first_with_the_public_columns(viewer, slope, weak):
    answer = api(viewer).get("/api/v1/scores/")
    assert codes(answer) == ["N-9", "N-1"]
    assert set(PUBLIC_COLUMNS.split()) <= set(answer.data["results"][0])
    assert codes(api(viewer).get("/api/v1/scores/?needs_measures=true")) == ["N-9"]


def test_a_reason_has_its_code_its_values_and_its_words(viewer, weak):
    inspect(weak, R2=20)
    score = api(viewer).get("/api/v1/scores/N-9/").json()
    reason = next(reason for reason in score["reasons"] if reason["code"] == "low_fos")
    assert (reason["kind"], reason["values"]["required"]) == ("measures", 1.35)
    assert "below the required 1.35" in reason["text"]
    assert score["health_grade_text"] == "D – needs urgent work"


def test_a_score_says_when_it_is_out_of_date(viewer, slope):
    assert api(viewer).get("/api/v1/scores/N-1/").data["out_of_date"] is False
    Slope.objects.update(revision=1)
    assert api(viewer).get("/api/v1/scores/N-1/").data["out_of_date"] is True


def test_history_is_newest_first(viewer, slope):
    edit(slope, **WEAK)
    history = api(viewer).get("/api/v1/score-history/?slope=N-1").data["results"]
    assert [change["stability_state"] for change in history] == ["unstable", "stable"]


def test_a_flag_is_acknowledged_and_deferred_by_office_staff(manager, viewer, inspector, outsider, weak):
    url = f"/api/v1/flags/{Flag.objects.get().pk}"
    assert [api(user).post(f"{url}/acknowledge/").status_code for user in (viewer, inspector, outsider)] == [
        403,
        403,
        404,
    ]
    client = api(manager)
    assert client.post(f"{url}/acknowledge/").data["status"] == "acknowledged"
    assert list(client.post(f"{url}/defer/", {"until": days_ago(1), "reason": "No money"}).data) == ["until"]
    assert client.post(f"{url}/defer/", {"until": days_ago(-30), "reason": "No money"}).data["status"] == "deferred"
    assert [len(client.get(f"/api/v1/flags/?cleared={it}").data["results"]) for it in ("false", "true")] == [1, 0]


def test_one_run_starts_at_a_time_and_its_counts_are_for_the_whole_agency(manager, viewer, administrator):
    assert api(viewer).post("/api/v1/runs/").status_code == 403
    started = api(manager).post("/api/v1/runs/")
    assert (started.status_code, started.data["slopes"], Run.objects.get().user) == (202, None, manager)
    Run.objects.create(trigger="nightly")
    assert api(manager).post("/api/v1/runs/").status_code == 409
    assert api(administrator).get("/api/v1/runs/").data["results"][0]["slopes"] == 0


def test_the_rules_hold_every_indicators_limits(inspector):
    rules = api(inspector).get("/api/v1/rules/").json()
    crack = {rule["code"]: rule for rule in rules["indicators"]}["R2"]
    assert (rules["permanent_1"], len(rules["indicators"])) == (1.35, 14)
    assert (crack["b_from"], crack["c_from"], crack["d_from"], crack["indicator"]["unit"]) == (1, 5, 15, "mm")


def test_assessing_agrees_with_the_register_and_stores_nothing(viewer, weak):
    rows = [WEAK | {"code": "w", "material": "soil", "safety_class": 1}, FIRM, {"height": 9}]
    results = api(viewer).post("/api/v1/assess/slopes/", rows).json()
    assert [(row["code"], row["stability_state"]) for row in results] == [
        ("w", "unstable"),
        ("2", "stable"),
        ("3", "not_assessed"),
    ]
    assert results[0]["fos"] == pytest.approx(score_of(weak).fos, abs=1e-3)
    assert results[2]["needs_assessment"]
    assert Score.objects.count() == 1


def test_a_section_is_assessed_or_refused_with_its_reason(viewer):
    client, url = api(viewer), "/api/v1/assess/sections/"
    # Bishop and Morgenstern's charts give 1.38 for c/γH = 0.05, φ = 20° and a face of 2:1.
    assert client.post(url, [SECTION]).data[0]["fos"] == pytest.approx(1.38, abs=0.02)
    assert "watter_table" in client.post(url, [SECTION | {"watter_table": []}]).data["non_field_errors"][0]
    assert client.post(url, [SECTION] * 101).status_code == 400
