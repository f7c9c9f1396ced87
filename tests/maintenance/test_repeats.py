"""A double click, or a request sent twice, does the thing once and says what happened."""

from decimal import Decimal

import pytest

from maintenance.models import Programme, Round, Visit, WorkOrder
from maintenance.services import ordering, orders, programme, visits
from slopeasset.common.models import AuditEntry
from slopes.models import Slope
from tests.maintenance.conftest import price
from tests.records import days_ago, inspect

REPEATED = "sent more than once"


@pytest.fixture
def post(slope, client, manager):
    """Post a form as it was shown on one page."""
    inspect(slope, ago=3, D1=20)
    price(D1=10)
    client.force_login(manager)

    def send(url, page="first", **values):
        return client.post(url, {"confirmed": "", "csrfmiddlewaretoken": page} | values, follow=True).text

    return send


@pytest.mark.parametrize(
    ("step", "values", "said"),
    [
        ("start", {}, "Under way"),
        ("finish", {"finished_on": days_ago(0)}, "Finished"),
        ("cancel", {"reason": "No"}, "Cancelled"),
    ],
)
def test_a_step_of_an_order_is_taken_once(post, manager, step, values, said):
    ordering.raise_orders(Slope.objects.all(), manager)
    order = WorkOrder.objects.get()
    post(url := f"/admin/maintenance/workorder/{order.pk}/{step}/", **values)
    page = post(url, **values)
    assert f"{order}: {said}" in page and REPEATED in page
    assert AuditEntry.objects.filter(kind="maintenance.workorder", action="changed").count() == 1
    assert Visit.objects.count() == (step == "finish")


def test_an_old_page_is_told_what_became_of_the_order(post, manager):
    ordering.raise_orders(Slope.objects.all(), manager)
    order = orders.cancel(WorkOrder.objects.get(), "Wrong slope")
    assert "already cancelled" in post(f"/admin/maintenance/workorder/{order.pk}/finish/", finished_on=days_ago(0))


def test_orders_are_raised_once(post, slope, manager):
    post(url := f"/admin/maintenance/workorder/slope/{slope.pk}/order/", owner=manager.pk)
    page = post(url, owner=manager.pk)
    assert "1 work order was raised" in page and REPEATED in page
    assert WorkOrder.objects.count() == 1


def test_a_programme_is_accepted_once(post, manager):
    shown = programme.plan_for(manager, Decimal(1000), ()).fingerprint
    post(url := f"/admin/maintenance/programme/accept/?budget=1000&shown={shown}", owner=manager.pk)
    page = post(url, owner=manager.pk)
    assert "The programme is accepted" in page and REPEATED in page
    assert (Programme.objects.count(), WorkOrder.objects.count()) == (1, 1)


def test_a_round_is_called_once(post, slope):
    values = {"action": "call_round", "_selected_action": slope.pk, "name": "Floods", "due_on": days_ago(-7)}
    post(url := "/admin/maintenance/duevisit/", **values)
    assert REPEATED in post(url, **values)
    assert "called already" in post(url, page="second", **values)
    assert Round.objects.count() == 1


def test_the_api_calls_the_same_round_once_and_another_anew(slope, new_slope, api, manager, inspector):
    def call(**changes):
        body = {"slopes": [slope.code], "name": "Floods", "due_on": days_ago(-7)} | changes
        answer = api(manager).post("/api/v1/rounds/", body)
        return answer.status_code, answer.json()["id"]

    status, first = call()
    assert (status, call()) == (201, (200, first))
    others = (
        {"name": "Again"},
        {"due_on": days_ago(-8)},
        {"slopes": [slope.code, new_slope("B").code]},
        {"assignee": "inspector"},
    )
    assert [call(**changes)[0] for changes in others] == [201] * 4
    visits.cancel_visits(Visit.objects.all())
    assert call()[0] == 201
