from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from inspections.models import UrgentReport
from maintenance.models import Visit, WorkOrder
from maintenance.services import ordering, orders, visits
from maintenance.services.proposals import propose
from scoring.models import Flag
from slopeasset.common.models import AuditEntry
from slopes.models import Slope
from tests.maintenance.conftest import price
from tests.records import FIRM, WEAK, days_ago, edit, inspect, open_causes


@pytest.fixture
def order(slope, engineer):
    inspect(slope, ago=3, D1=20)
    price(D1=10)
    assert ordering.raise_orders(Slope.objects.all(), engineer) == 1
    return WorkOrder.objects.get()


def test_an_order_has_an_owner_a_deadline_and_an_estimate_and_is_raised_once(order, engineer):
    assert (order.owner, order.deadline, order.estimated_cost) == (engineer, days_ago(-90), 200)
    assert Flag.objects.get().status == "acted_on"
    assert AuditEntry.objects.filter(kind="maintenance.workorder", slope=order.slope).count() == 1
    assert ordering.raise_orders(Slope.objects.all(), engineer) == 0


def test_finishing_calls_a_reinspection_and_only_its_approval_clears_the_flag(order, slope):
    orders.finish(order, actual_cost=Decimal(250))
    assert (open_causes(slope), Visit.objects.get().status, propose([slope.pk])) == ({"health"}, "open", [])
    again = inspect(slope, status="submitted")
    assert (open_causes(slope), Visit.objects.get().status, propose([slope.pk])) == ({"health"}, "done", [])
    edit(again, status="approved")
    assert open_causes(slope) == set()
    assert not WorkOrder.objects.awaiting_evidence()


def test_work_that_did_not_serve_is_proposed_again(order, slope, engineer):
    orders.finish(order)
    inspect(slope, D1=16)
    assert "has not cleared" in WorkOrder.objects.get().next_step
    assert ordering.raise_orders(Slope.objects.all(), engineer) == 1


@pytest.mark.parametrize(("after", "causes"), [(FIRM, set()), ({"slope_angle": 39}, {"stability"})])
def test_finished_strengthening_waits_for_new_parameters(new_slope, engineer, after, causes):
    slope = new_slope("A", **WEAK)
    ordering.raise_orders(Slope.objects.all(), engineer)
    order = orders.finish(WorkOrder.objects.get())
    assert "new parameters" in order.next_step
    assert (open_causes(slope), propose([slope.pk])) == ({"stability"}, [])
    edit(slope, **after)
    assert open_causes(slope) == causes
    assert len(propose([slope.pk])) == len(causes)


def test_cancelling_opens_the_flag_again(order, slope):
    orders.cancel(order, "Wrong slope")
    assert Flag.objects.get().status == "open"
    assert len(propose([slope.pk])) == 1
    with pytest.raises(ValidationError, match="already"):
        orders.finish(order)


@pytest.mark.parametrize("ago", [-1, 30])
def test_an_impossible_finishing_date_is_refused(order, ago):
    with pytest.raises(ValidationError):
        orders.finish(order, days_ago(ago))


def test_a_lists_deadline_does_not_put_off_an_urgent_report(slope, engineer):
    UrgentReport.objects.create(slope=slope)
    ordering.raise_orders(Slope.objects.all(), engineer, days_ago(-200))
    assert WorkOrder.objects.get().deadline == days_ago(-2)


def test_an_owner_must_work_in_the_district(slope, outsider):
    inspect(slope, D1=20)
    with pytest.raises(ValidationError, match="does not work"):
        ordering.raise_orders(Slope.objects.all(), outsider)


def test_an_order_is_edited_finished_and_listed_in_the_admin(order, client, manager):
    client.force_login(manager)
    edited = {"owner": manager.pk, "deadline": days_ago(1), "quantity": 20, "estimated_cost": 300}
    assert client.post(order.get_absolute_url(), edited).status_code == 302
    listed = "/admin/maintenance/workorder/?stage="
    assert [row.owner for row in client.get(listed + "overdue").context["cl"].result_list] == [manager]
    finish = f"/admin/maintenance/workorder/{order.pk}/finish/"
    client.get(finish)
    assert WorkOrder.objects.unfinished().exists()
    page = client.post(finish, {"confirmed": "", "finished_on": days_ago(0), "actual_cost": 5}, follow=True)
    assert "until a complete re-inspection is approved" in page.text
    assert [row.actual_cost for row in client.get(listed + "awaiting").context["cl"].result_list] == [5]


def test_the_api_takes_an_order_from_raising_to_finishing(slope, api, manager, viewer, outsider):
    inspect(slope, ago=1, D1=20)
    body = {"slopes": [slope.code], "owner": "manager"}
    assert api(viewer).post("/api/v1/work-orders/", body).status_code == 403
    assert api(outsider).post("/api/v1/work-orders/", body | {"owner": "outsider"}).status_code == 400
    assert api(manager).post("/api/v1/work-orders/", body).json() == {"count": 1}
    [row] = api(manager).get("/api/v1/work-orders/?stage=unfinished").json()["results"]
    url = f"/api/v1/work-orders/{row['id']}/"
    assert row["estimated_cost"] is None
    assert api(outsider).post(url + "start/").status_code == 404
    assert api(manager).post(url + "start/").json()["status"] == "started"
    assert api(manager).post(url + "finish/", {}).json()["status"] == "finished"
    assert api(manager).patch(url, {"actual_cost": 7}).json()["actual_cost"] == 7
    assert api(manager).patch(url, {"estimated_cost": 7}).status_code == 400


def test_orders_are_exported_with_their_quantities_and_costs(order, client, manager):
    client.force_login(manager)
    file = client.post("/admin/maintenance/workorder/", {"action": "export_csv", "_selected_action": order.pk})
    assert "N-1,Clear drains and weepholes,,20,m,engineer,200,," in b"".join(file.streaming_content).decode()


@pytest.mark.parametrize(("everywhere", "page", "posted"), [(False, 403, 403), (True, 200, 201)])
def test_prices_hold_for_all_districts_so_only_their_staff_set_them(client, api, manager, everywhere, page, posted):
    edit(manager, all_districts=everywhere)
    client.force_login(manager)
    assert client.get("/admin/maintenance/measure/add/").status_code == page
    assert api(manager).post("/api/v1/measures/", {"need": "D1", "unit_cost": 1}).status_code == posted


def test_a_reinspection_can_be_called_off_and_any_later_inspection_ends_the_wait(order, slope):
    orders.finish(order)
    assert visits.cancel_visits(Visit.objects.all()) == 1
    assert "re-inspection was called off" in WorkOrder.objects.get().next_step
    assert propose([slope.pk]) == []
    inspect(slope, D1=16)
    assert not WorkOrder.objects.awaiting_evidence()
    assert len(propose([slope.pk])) == 1


@pytest.mark.parametrize(
    ("before", "change", "estimate"),
    [
        ({}, {"quantity": 50}, 550),
        ({"estimated_cost": 450}, {"quantity": 50}, 1050),  # at the order's own rate
        ({"quantity": None, "estimated_cost": None}, {"quantity": 50}, 550),
        ({}, {"quantity": 50, "estimated_cost": 7}, 7),
        ({}, {"notes": "Agreed"}, 250),
    ],
)
@pytest.mark.parametrize("route", ["api", "admin"])
def test_an_estimate_follows_the_quantity(order, api, client, manager, route, before, change, estimate):
    edit(order.measure, fixed_cost=50)
    edit(order, **{"estimated_cost": 250} | before)
    if route == "api":
        api(manager).patch(f"/api/v1/work-orders/{order.pk}/", change)
    else:
        client.force_login(manager)
        form = client.get(order.get_absolute_url()).context["adminform"].form
        shown = {field.name: field.value() for field in form if field.value() is not None}
        client.post(order.get_absolute_url(), shown | change)
    assert WorkOrder.objects.get().estimated_cost == estimate
