from datetime import date, datetime

import pytest
import time_machine
from django.utils import timezone

from maintenance import tasks
from maintenance.models import Measure, UpkeepSchedule, Visit, WorkOrder
from maintenance.services import orders, schedules
from slopes.models import Route
from tests.records import days_ago, edit

SCHEDULES = "/api/v1/upkeep-schedules/"
YEAR = timezone.localdate().year + 1


def on(years_later, month, day):
    return time_machine.travel(datetime(YEAR + years_later, month, day, 12, tzinfo=timezone.get_current_timezone()))


def states(schedule):
    return [one.state for one in schedule.counted_rounds()][::-1]


def is_behind():
    return UpkeepSchedule.objects.with_state().get().is_behind


@pytest.fixture
def body(new_slope, south, contractor):
    route = Route.objects.create(name="G1")
    new_slope("A", route=route)
    new_slope("no drains", route=route, drains=False)
    new_slope("elsewhere", route=route, district=south)
    where = {"name": "Drains", "route": "G1", "district": "North", "owner": "contractor", "quantity": 40}
    return where | {"measure": Measure.objects.get(need="D1").pk, "next_due_on": f"{YEAR}-05-01"}


@pytest.fixture
def schedule(body, api, manager):
    assert api(manager).post(SCHEDULES, body).status_code == 201
    return UpkeepSchedule.objects.get()


def test_each_round_is_raised_ahead_once_and_a_missed_one_shows(schedule, contractor, api, manager):
    with on(0, 4, 9):
        tasks.raise_upkeep()
        assert not WorkOrder.objects.exists()
    with on(0, 4, 10):
        tasks.raise_upkeep()
        schedules.raise_due(schedule)  # a second worker, which read the schedule before the first had finished
        order = WorkOrder.objects.get()
        assert (order.slope.code, order.owner, order.deadline, order.quantity) == (
            "A",
            contractor,
            date(YEAR, 5, 1),
            40,
        )
        assert (states(schedule), is_behind()) == (["in_hand"], False)
    with on(0, 5, 2):
        assert (states(schedule), is_behind()) == (["missed"], True)
        orders.finish(order)
        assert (states(schedule), is_behind(), Visit.objects.count()) == (["done_late"], False, 0)

    edit(contractor, is_active=False)
    with on(2, 6, 1):  # after two years with no worker
        assert is_behind()
        tasks.raise_upkeep()
        tasks.raise_upkeep()
        rounds = api(manager).get(f"{SCHEDULES}{schedule.pk}/rounds/").json()["rounds"]
        assert [one["state"] for one in rounds] == ["missed", "not_raised", "done_late"]
        orders.finish(WorkOrder.objects.ownerless().overdue().get())
        assert not is_behind()


def test_a_schedule_is_changed_paused_resumed_and_ended(schedule, api, manager):
    client, url = api(manager), f"{SCHEDULES}{schedule.pk}/"
    assert client.patch(url, {"every_months": 6, "route": None, "slopes": ["no drains"]}).status_code == 200
    client.post(url + "pause/")
    with on(0, 10, 20):
        tasks.raise_upkeep()
        assert (WorkOrder.objects.count(), is_behind()) == (0, False)
        assert client.post(url + "resume/").json()["next_due_on"] == f"{YEAR + 1}-05-01"
        assert (states(schedule), WorkOrder.objects.get().slope.code) == (["paused", "in_hand"], "no drains")
        assert client.patch(url, {"next_due_on": f"{YEAR}-11-01"}).status_code == 400
        client.post(url + "end/")
        assert client.patch(url, {"name": "Other"}).status_code == 400
    with on(1, 4, 30):
        tasks.raise_upkeep()
        assert schedule.rounds.count() == 2


def test_a_schedule_that_could_not_work_is_refused(body, api, manager, outsider):
    for wrong in (
        {"district": None},
        {"route": None},
        {"slopes": ["A"]},
        {"route": None, "slopes": ["elsewhere"]},
        {"next_due_on": days_ago(1)},
        {"every_months": 1, "days_ahead": 30},
        {"owner": "outsider"},
    ):
        assert api(manager).post(SCHEDULES, body | wrong).status_code == 400, wrong


def test_a_schedule_is_made_from_the_risk_list(slope, north, client, manager):
    client.force_login(manager)
    page = client.post(
        "/admin/scoring/score/", {"action": "schedule_upkeep", "_selected_action": slope.pk}, follow=True
    )
    assert page.context["adminform"].form["slopes"].value() == [str(slope.pk)]
    form = {"name": "Drains", "measure": Measure.objects.get(need="D1").pk, "owner": manager.pk, "slopes": slope.pk}
    form |= {"next_due_on": days_ago(-5), "every_months": 12, "days_ahead": 21}
    add = "/admin/maintenance/upkeepschedule/add/"
    assert "Choose one of your districts" in client.post(add, form).text
    client.post(add, form | {"district": north.pk})
    schedule = UpkeepSchedule.objects.get()
    link = f"/admin/maintenance/workorder/?upkeep_rounds={schedule.rounds.get().pk}"
    assert link in client.get(schedule.get_absolute_url()).text
    assert [order.origin for order in client.get(link).context["cl"].result_list] == ["upkeep"]
