import pytest

from maintenance.models import Measure, Visit, WorkOrder
from maintenance.services import order_upkeep, ordering, orders
from maintenance.services.ordering import Wanted
from maintenance.services.proposals import propose
from scoring.models import Flag
from tests.maintenance.conftest import price
from tests.records import FIRM, WEAK, days_ago, edit, inspect, open_causes

ORDERS = "/api/v1/work-orders/"


def measure(need):
    return Measure.objects.get(need=need)


def test_any_measure_is_ordered_on_an_unflagged_slope_and_a_request_that_makes_nothing_says_why(
    new_slope, api, manager
):
    slope = new_slope("A", **FIRM)
    inspect(slope, ago=2)
    price(rock=20)
    client, body = api(manager), {"slopes": ["A"], "owner": "manager"}
    refused = client.post(ORDERS, body)
    assert (refused.status_code, "Nothing calls for a new order on: A" in refused.text) == (400, True)
    assert client.post(ORDERS, body | {"quantity": 5}).status_code == 400

    body |= {"measure": measure("rock").pk, "quantity": 50}
    made, again = client.post(ORDERS, body), client.post(ORDERS, body)
    assert (made.status_code, made.json()) == (201, {"count": 1})
    assert (again.status_code, again.json()) == (
        200,
        {"count": 0, "detail": "This measure is already on order for: A."},
    )
    order_upkeep.settle()
    [row] = client.get(ORDERS).json()["results"]
    assert (row["origin"], row["estimated_cost"], row["flag_gone"]) == ("chosen", 1000, False)

    orders.finish(WorkOrder.objects.get())
    slope.refresh_from_db()
    assert (slope.stabilised_on, Visit.objects.get().purpose) == (None, "after_works")
    assert WorkOrder.objects.awaiting_evidence().exists()
    inspect(slope)
    assert not WorkOrder.objects.awaiting_evidence().exists()


def test_a_chosen_measure_is_tied_to_the_flag_that_calls_for_it_and_clears_none(slope, client, manager):
    inspect(slope, ago=2, D1=20)
    client.force_login(manager)
    form = {"confirmed": "", "owner": manager.pk, "measure": measure("S4").pk, "quantity": 3}
    client.post(f"/admin/maintenance/workorder/slope/{slope.pk}/order/", form)
    orders.finish(WorkOrder.objects.get(need="S4", flag=None, quantity=3))
    assert (open_causes(slope), Flag.objects.get().status) == ({"health"}, "open")

    [pk] = ordering.order_measures([Wanted(slope.pk, measure("D1"))] * 2, manager)
    order = orders.finish(WorkOrder.objects.get(pk=pk))
    assert (order.quantity, order.flag.status, open_causes(slope)) == (20, "acted_on", {"health"})


def test_work_ordered_before_a_slope_was_found_unstable_does_not_hide_its_remedy(new_slope, manager):
    slope = new_slope("A", **FIRM)
    ordering.order_measures([Wanted(slope.pk, measure("bolt"), 1)], manager)
    edit(slope, **WEAK)
    assert len(propose([slope.pk])) == 1


@pytest.mark.parametrize("first_reopened", [0, 1])
def test_reopening_puts_back_the_day_that_the_slope_was_stabilised(new_slope, manager, first_reopened):
    slope = new_slope("A", **WEAK, stabilised_on=days_ago(900))
    Flag.objects.update(opened_at=Flag.objects.get().opened_at.replace(year=2000, day=1))
    ordering.order_measures([Wanted(slope.pk, measure(need), 1) for need in ("drain", "anchor")], manager)
    both = [orders.finish(order, days_ago(ago)) for order, ago in zip(WorkOrder.objects.all(), (9, 2), strict=True)]
    seen = []
    for order in (both[first_reopened], both[1 - first_reopened]):
        assert orders.reopen(order, "Wrong order").status == "open"
        slope.refresh_from_db()
        seen.append(slope.stabilised_on)
    assert seen == [days_ago(9 if first_reopened else 2), days_ago(900)]
