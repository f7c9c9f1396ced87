"""Called work is always on the list of somebody who can do it."""

import pytest
from django.utils import timezone

from inspections.models import UrgentReport
from maintenance import tasks
from maintenance.models import Round, Visit, WorkOrder
from maintenance.services import ordering, orders, visits
from monitoring.models import Alarm, Instrument, Storm
from slopes.models import Failure, Slope
from slopes.models.register import touch
from tests.conftest import member
from tests.maintenance.conftest import IN_THE_RAIN, coded, mine, pour
from tests.maintenance.lists import whole_list
from tests.records import WEAK, days_ago, edit, inspect

WAYS_TO_LOSE_WORK = {
    "deactivated": lambda person: edit(person, is_active=False),
    "made a viewer": lambda person: edit(person, role="viewer"),
    "taken off the district": lambda person: person.districts.clear(),
}


@pytest.fixture
def colleague(north):
    return member("colleague", "inspector", north)


def listed(person):
    return [(stop.slope.code, stop.visit.purpose) for stop in whole_list(person).stops]


def rain():
    pour(Storm.objects.create(started_at=timezone.now()))
    tasks.call_rain_rounds()


@pytest.mark.parametrize("lose", WAYS_TO_LOSE_WORK.values(), ids=WAYS_TO_LOSE_WORK)
def test_the_visits_of_somebody_who_cannot_make_them_fall_to_the_district(
    new_slope, api, client, inspector, colleague, manager, lose
):
    slope = new_slope("A", **IN_THE_RAIN)
    called = visits.call_round(coded("A"), "Spring", days_ago(-3), manager, colleague).round
    assert mine(api(inspector)) == []
    lose(colleague)

    assert [(row["slope"], row["assignee"]) for row in mine(api(inspector))] == [("A", None)]
    assert [row["assignee"] for row in api(manager).get("/api/v1/called-visits/").json()["results"]] == [None]
    client.force_login(manager)
    lists = ("/admin/maintenance/visit/", "/admin/maintenance/duevisit/")
    for url in (*lists, called.get_absolute_url(), slope.get_absolute_url()):
        page = client.get(url).text
        assert "colleague" not in page and "Any inspector" in page
    assert not client.get(lists[0] + "?q=colleague").context["cl"].result_list
    rain()
    assert Visit.objects.get(purpose="rain").assignee is None


def test_a_moved_slopes_visit_goes_to_its_new_district_and_comes_back_with_it(slope, north, south, inspector, api):
    southerner = member("southerner", "inspector", south)
    visits.assign_visits(coded(slope.code), inspector)
    edit(slope, district=south)
    assert [row["assignee"] for row in mine(api(southerner))] == [None]
    edit(slope, district=north)
    assert [row["assignee"] for row in mine(api(inspector))] == ["inspector"]


def test_a_storm_visit_follows_somebody_who_can_make_it(new_slope, inspector, colleague):
    new_slope("A", **IN_THE_RAIN)
    visits.assign_visits(coded("A"), inspector)
    rain()
    assert (listed(inspector), listed(colleague)) == ([("A", "rain")], [])


@pytest.mark.parametrize("assigned_afterwards", [False, True])
def test_a_later_round_leaves_a_storm_visit_with_its_inspector(
    new_slope, client, inspector, colleague, manager, assigned_afterwards
):
    new_slope("A", **IN_THE_RAIN)
    rain()
    visits.assign_visits(coded("A"), inspector)
    visits.call_round(coded("A"), "Spring", days_ago(-20), manager, None if assigned_afterwards else colleague)
    if assigned_afterwards:
        client.force_login(manager)
        url = f"/admin/maintenance/round/{Round.objects.get(storm=None).pk}/assign/"
        client.post(url, {"confirmed": "", "assignee": colleague.pk})
    assert Visit.objects.get(purpose="rain").assignee == inspector
    assert (listed(inspector), listed(colleague)) == ([("A", "rain")], [("A", "round")])


def test_assigning_a_slope_says_whose_visits_it_takes(slope, client, inspector, manager):
    visits.assign_visits(coded(slope.code), inspector)
    client.force_login(manager)
    assert "taken from: inspector" in client.get(f"/admin/maintenance/workorder/slope/{slope.pk}/assign/").text


@pytest.mark.parametrize("has_district", [True, False])
def test_work_that_reaches_no_inspector_is_on_the_offices_list_and_dashboard(
    new_slope, north, client, inspector, manager, has_district
):
    new_slope("A", district=north if has_district else None)
    edit(inspector, is_active=not has_district)
    edit(manager, all_districts=True)
    visits.call_round(coded("A"), "Spring", days_ago(0), manager)
    assert (listed(inspector), listed(manager)) == ([], [("A", "round")])

    client.force_login(manager)
    lists = [f"/admin/maintenance/{name}/?whose=no_inspector" for name in ("visit", "duevisit")]
    assert lists[0] in client.get("/admin/").text
    assert [len(client.get(url).context["cl"].result_list) for url in lists] == [1, 1]
    edit(inspector, is_active=True, all_districts=True)
    assert lists[0] not in client.get("/admin/").text
    assert [len(client.get(url).context["cl"].result_list) for url in lists] == [0, 0]


@pytest.mark.parametrize("lose", WAYS_TO_LOSE_WORK.values(), ids=WAYS_TO_LOSE_WORK)
def test_an_order_whose_owner_cannot_see_to_it_falls_to_the_office(slope, api, client, engineer, manager, lose):
    inspect(slope, D1=20)
    ordering.raise_orders(Slope.objects.all(), engineer)
    client.force_login(manager)
    ownerless = "/admin/maintenance/workorder/?whose=nobody"
    assert ownerless not in client.get("/admin/").text
    assert whole_list(manager).orders == []
    lose(engineer)

    order = WorkOrder.objects.get()
    assert [row["owner"] for row in api(manager).get("/api/v1/work-orders/?whose=mine").json()["results"]] == [None]
    assert whole_list(manager).orders == [order]
    assert ownerless in client.get("/admin/").text
    assert list(client.get(ownerless).context["cl"].result_list) == [order]
    for url in (ownerless, order.get_absolute_url(), slope.get_absolute_url()):
        assert "No owner" in client.get(url).text
    assert api(manager).patch(f"/api/v1/work-orders/{order.pk}/", {"owner": "manager"}).json()["owner"] == "manager"


def test_a_finished_order_keeps_its_owner_and_takes_its_cost_after_they_leave(slope, api, engineer, manager):
    inspect(slope, D1=20)
    ordering.raise_orders(Slope.objects.all(), engineer)
    order = orders.finish(WorkOrder.objects.get())
    engineer.districts.clear()
    row = api(manager).patch(f"/api/v1/work-orders/{order.pk}/", {"actual_cost": 7}).json()
    assert (row["owner"], row["actual_cost"]) == ("engineer", 7)


def raise_alarm(slope):
    instrument = Instrument.objects.create(code="X1", kind="displacement", slope=slope)
    alarm = Alarm.objects.create(
        instrument=instrument, slope=slope, cause="value", value=9, level=5, read_at=timezone.now()
    )
    touch([slope.pk])
    return alarm


EMERGENCIES = {
    "alarm": raise_alarm,
    "urgent_report": lambda slope: UrgentReport.objects.create(slope=slope),
    "failure": lambda slope: Failure.objects.create(slope=slope),
}


@pytest.mark.parametrize("purpose", EMERGENCIES)
def test_an_emergency_heads_the_list_until_the_slope_is_visited(new_slope, api, inspector, engineer, purpose):
    slope = new_slope("Z")
    inspect(slope)
    new_slope("wet", **IN_THE_RAIN | WEAK)
    rain()
    EMERGENCIES[purpose](slope)
    assert [(row["slope"], row["purpose"]) for row in mine(api(inspector))] == [("Z", purpose), ("wet", "rain")]

    visits.assign_visits(coded("Z"), engineer)
    assert visits.cancel_visits(slope.visits.all()) == 0
    tasks.settle_visits()
    assert listed(inspector) == [("Z", purpose), ("wet", "rain")]
    inspect(slope, status="submitted")
    assert listed(inspector) == [("wet", "rain")]
    assert slope.visits.count() == 1


def test_a_second_emergency_calls_a_second_visit(slope, inspector):
    UrgentReport.objects.create(slope=slope)
    inspect(slope)
    Failure.objects.create(slope=slope)
    assert listed(inspector) == [(slope.code, "failure")]


@pytest.mark.parametrize("ended", [{"resolved_on": days_ago(0)}, {"withdrawn_at": timezone.now()}])
def test_an_emergencys_visit_ends_and_returns_with_its_cause(slope, inspector, ended):
    inspect(slope, ago=1)
    report = UrgentReport.objects.create(slope=slope)
    edit(report, **ended)
    assert listed(inspector) == []
    edit(report, **dict.fromkeys(ended))
    assert listed(inspector) == [(slope.code, "urgent_report")]


def test_a_failure_that_is_history_calls_no_visit(slope):
    Failure.objects.create(slope=slope, date=days_ago(900), is_history=True)
    assert not Visit.objects.exists()


def test_a_slope_whose_inspection_awaits_review_leaves_the_routine_list(slope, api, client, inspector, manager):
    made = inspect(slope, status="submitted", D1=None)  # a partial inspection leaves the slope due
    assert mine(api(inspector)) == []
    assert visits.assign_visits(coded(slope.code), inspector) == 0
    client.force_login(manager)
    assert "Awaiting review" in client.get("/admin/maintenance/duevisit/").text
    edit(made, status="returned")
    assert listed(inspector) == [(slope.code, "routine")]
    assert "Awaiting review" not in client.get("/admin/maintenance/duevisit/").text
