import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from maintenance import tasks
from maintenance.admin.visits import DueVisitAdmin
from maintenance.models import Round, Visit
from maintenance.services import visit_upkeep, visits
from monitoring.models import Storm
from monitoring.services.storms import storm_changed
from scoring.models import Score
from slopeasset.accounts.access import visible
from slopes.models import Slope
from tests.maintenance.conftest import coded, mine, pour
from tests.records import days_ago, edit, inspect


def test_my_visits_are_mine_or_nobodys_with_the_due_ones_first(new_slope, south, api, inspector, engineer, manager):
    for code, ago in {"overdue": 400, "soon": 350, "later": 10, "assigned": 10, "theirs": 400, "called": 10}.items():
        inspect(new_slope(code), ago)
    new_slope("elsewhere", district=south)
    visits.assign_visits(coded("assigned"), inspector, days_ago(-5))
    visits.assign_visits(coded("theirs"), engineer)
    for name in ("Earthquake", "Again"):
        visits.call_round(coded("called"), name, days_ago(0), manager)

    rows = mine(api(inspector))
    assert [(row["slope"], row["overdue"], row["why"], row["assignee"]) for row in rows] == [
        ("called", False, "Earthquake", None),
        ("overdue", True, "Routine visit", None),
        ("assigned", False, "Routine visit", "inspector"),
        ("soon", False, "Routine visit", None),
    ]
    assert mine(api(inspector), "?page_size=1") == mine(api(inspector), "?page_size=3") == rows


def test_a_visit_leaves_the_list_when_inspected_and_comes_back_if_that_is_returned(slope, api, inspector):
    visits.assign_visits(coded(slope.code), inspector)
    made = inspect(slope, status="submitted")
    assert mine(api(inspector)) == []
    edit(made, status="returned")
    assert [row["assignee"] for row in mine(api(inspector))] == ["inspector"]


def test_a_date_cannot_put_a_visit_off(slope, inspector):
    inspect(slope, ago=400)
    visits.assign_visits(coded(slope.code), inspector, days_ago(-60))
    assert Visit.objects.get().is_overdue
    assert Score.objects.filter(visits.overdue()).count() == 1


def test_every_list_finds_the_same_visits_overdue(new_slope, api, client, manager):
    for code, ago in {"routine": 400, "called": 10, "behind rain": 10, "today": 10, "fine": 10}.items():
        inspect(new_slope(code), ago)
    for code, purpose, late in (
        ("called", "round", 1),
        ("behind rain", "round", 3),
        ("behind rain", "rain", -1),
        ("today", "round", 0),
    ):
        Visit.objects.create(slope=coded(code).get(), purpose=purpose, due_on=days_ago(late))
    late = {"routine", "called", "behind rain"}

    client.force_login(manager)
    listed = client.get("/admin/scoring/score/?only=overdue").context["page"].rows
    filtered = client.get("/admin/maintenance/duevisit/?due=overdue").context["cl"].result_list
    agenda = {row["slope"]: row for row in mine(api(manager))}
    assert {row.slope.code for row in listed} == {score.code for score in filtered} == late
    assert {code for code, row in agenda.items() if row["overdue"]} == late
    assert all(agenda[score.code]["due_on"] == str(score.due_on) for score in filtered)
    assert client.get("/admin/").context["figures"].counts["only=overdue"] == len(late)


def test_a_visit_goes_only_to_somebody_who_can_make_it(slope, outsider, viewer):
    for person in (outsider, viewer):
        with pytest.raises(ValidationError):
            visits.assign_visits(coded(slope.code), person)


def test_only_an_inspection_made_after_the_call_counts_towards_a_round(new_slope, manager):
    slopes = [new_slope(code) for code in "ABCD"]
    this_morning = inspect(slopes[0])
    visits.call_round(Slope.objects.all(), "Earthquake", days_ago(-3), manager)
    inspect(slopes[0], revises=this_morning)
    inspect(slopes[1], ago=2)  # uploaded late
    inspect(slopes[2])
    edit(slopes[3], retired=True)
    called = visits.with_progress(visible(Round.objects.all(), manager), manager).get()
    assert (called.done, called.total) == (1, 3)


def test_a_lost_signal_is_made_good_by_the_periodic_task(slope, manager, monkeypatch):
    visits.call_round(Slope.objects.all(), "Spring", days_ago(0), manager)
    with monkeypatch.context() as patched:
        patched.setattr(visit_upkeep, "settle", lambda ids: None)
        inspect(slope)
    assert Visit.objects.get().status == "open"
    tasks.settle_visits()
    assert Visit.objects.get().status == "done"


def test_a_round_is_called_for_a_filtered_list_and_seen_only_in_its_districts(new_slope, client, manager, outsider):
    inspect(new_slope("late"), ago=400)
    inspect(new_slope("fresh"))
    client.force_login(manager)
    asked = {"action": "call_round", "select_across": 1, "_selected_action": 0, "confirmed": ""}
    url = "/admin/maintenance/duevisit/?due=overdue"
    page = client.post(url, asked | {"name": "Floods", "due_on": days_ago(-7)}, follow=True)
    assert "0 of 1 visited" in page.text
    called = Round.objects.get()
    assert [visit.slope.code for visit in called.visits.all()] == ["late"]
    client.post(f"/admin/maintenance/round/{called.pk}/assign/", {"confirmed": "", "assignee": manager.pk})
    assert "manager" in client.get(f"/admin/maintenance/visit/?round__id__exact={called.pk}").text
    assert Visit.objects.get().assignee == manager
    client.force_login(outsider)
    assert client.get(called.get_absolute_url()).status_code == 404
    assert "Floods" not in client.get("/admin/maintenance/round/").text


def test_the_api_calls_assigns_and_calls_off(slope, api, manager, inspector):
    body = {"slopes": [slope.code], "name": "Floods", "due_on": days_ago(-7)}
    assert api(inspector).post("/api/v1/rounds/", body).status_code == 403
    called = api(manager).post("/api/v1/rounds/", body).json()
    api(manager).post("/api/v1/visits/assign/", {"slopes": [slope.code], "assignee": "inspector"})
    [visit] = api(manager).get(f"/api/v1/called-visits/?round={called['id']}").json()["results"]
    assert (called["total"], visit["assignee"]) == (1, "inspector")
    assert api(manager).post(f"/api/v1/called-visits/{visit['id']}/cancel/").json() == {"count": 1}


def test_one_storm_makes_one_round_ordered_by_the_factor_when_wet(new_slope, api, inspector):
    near, far = {"longitude": 108, "latitude": 22}, {"longitude": 110, "latitude": 22}
    # Dry, the sand is the stronger of the two. Wet, it fails and the clay stands.
    sand = {"cohesion": 2, "friction_angle": 38, "slope_angle": 22, "ru": 0, "storm_ru": 0.5}
    clay = {"cohesion": 60, "friction_angle": 3, "ru": 0}
    for code, fields in {"clay": clay | near, "sand": sand | near, "unknown": {"cohesion": None} | far}.items():
        inspect(new_slope(code, **fields), ago=5)
    inspect(new_slope("dry and overdue"), ago=400)
    assert Score.objects.get(code="sand").fos > Score.objects.get(code="clay").fos
    storm = Storm.objects.create(started_at=timezone.now())
    pour(storm, "G1", 108)
    for _ in range(2):
        storm_changed.send(None, storm_id=storm.pk)
    assert [row["slope"] for row in mine(api(inspector))] == ["sand", "clay", "dry and overdue"]

    pour(storm, "G2", 110)  # and the process dies before its signal
    tasks.call_rain_rounds()
    called = Round.objects.get().visits.order_by("position")
    assert [(visit.slope.code, visit.wet_fos is None) for visit in called] == [
        ("sand", False),
        ("unknown", True),
        ("clay", False),
    ]


@pytest.mark.parametrize("per_page", [2, 50])
def test_next_visits_are_in_due_order(new_slope, client, manager, monkeypatch, per_page):
    monkeypatch.setattr(DueVisitAdmin, "list_per_page", per_page)
    for code, ago in {"first": 400, "second": 1, "third": 350, "fourth": 2, "fifth": 200, "sixth": 100}.items():
        inspect(new_slope(code), ago)
    visits.call_round(coded("second"), "Today", days_ago(0), manager)
    visits.call_round(coded("first", "fourth"), "Later", days_ago(-40), manager)
    client.force_login(manager)
    pages = [client.get(f"/admin/maintenance/duevisit/?p={page}") for page in range(1, 2 + 5 // per_page)]
    codes = [score.code for page in pages for score in page.context["cl"].result_list]
    assert codes == ["first", "second", "third", "fourth", "fifth", "sixth"]
