"""What the money bought is what the evidence showed, counted once."""

from datetime import date

import pytest
import time_machine
from django.utils import timezone

from desk.services import figures
from desk.services.reports import district_year
from desk.tasks import recount_a_year
from maintenance.models import WorkOrder
from maintenance.services import ordering, orders
from maintenance.services.outcomes import outcomes_by_order
from slopes.models import Failure, Slope
from slopes.services.withdrawal import withdraw
from tests.desk.conftest import LIST
from tests.records import FIRM, WEAK, edit, inspect, score_of


@pytest.fixture
def go_to():
    with time_machine.travel("2025-03-01 04:00Z") as clock:
        yield lambda day: clock.move_to(f"{day} 04:00Z")


def finish_all(slope, manager, cost=1000, **options):
    ordering.raise_orders(Slope.objects.filter(pk=slope.pk), manager)
    unfinished = list(WorkOrder.objects.unfinished().filter(slope=slope))
    return [orders.finish(order, actual_cost=cost, **options) for order in unfinished]


def outcome_of(order):
    return outcomes_by_order([order])[order.pk]


def test_a_gain_awaits_approved_evidence_outlasts_later_wear_and_goes_with_a_withdrawal(
    go_to, new_slope, manager, engineer, api, client
):
    inspect(slope := new_slope("N-1"), R4=60)
    (order,) = finish_all(slope, manager)
    client.force_login(manager)
    go_to("2025-03-10")
    evidence = inspect(slope, status="submitted")
    waiting = api(manager).get("/api/v1/work-orders/").json()["results"][0]["outcome"]
    assert (waiting["showing"], waiting["before"]["risk"], waiting["after"]) == ("awaiting_evidence", 25, None)
    assert "No gain is counted until" in client.get(order.get_absolute_url()).text

    go_to("2025-03-20")
    edit(evidence, status="approved", reviewed_at=timezone.now())
    risk = score_of(slope).risk
    go_to("2025-11-01")
    worn = inspect(slope, R4=25)
    shown = outcome_of(order)
    assert (shown.before.health_grade, shown.after.health_grade, shown.after.risk) == ("D", "A", risk)
    assert shown.after.loss < shown.before.loss and shown.shown_on == date(2025, 3, 20)

    withdraw(evidence, engineer, "Another slope")
    assert outcome_of(order).after.health_grade == score_of(slope).health_grade != "A"
    withdraw(worn, engineer, "Another slope")
    assert outcome_of(order).after is None


def test_a_revision_of_what_was_seen_before_the_work_corrects_the_starting_point(go_to, new_slope, manager):
    mistaken = inspect(slope := new_slope("N-1"), R4=60)
    go_to("2025-03-03")
    (order,) = finish_all(slope, manager)
    go_to("2025-03-05")
    inspect(slope, ago=4, R4=25, revises=mistaken)
    assert (outcome_of(order).before.health_grade, outcome_of(order).after) == ("C", None)
    go_to("2025-03-09")
    inspect(slope)
    assert (outcome_of(order).before.health_grade, outcome_of(order).after.health_grade) == ("C", "A")


def test_new_parameters_are_evidence_and_their_correction_corrects_the_gain(go_to, new_slope, manager):
    (order,) = finish_all(slope := new_slope("N-1", **WEAK), manager)
    slope.refresh_from_db()
    go_to("2025-03-05")
    inspect(slope)
    assert outcome_of(order).after is None
    edit(slope, **FIRM)
    assert outcome_of(order).after.risk == score_of(slope).risk < 25
    go_to("2025-03-25")
    edit(slope, **WEAK | {"cohesion": 9})
    assert outcome_of(order).after.risk == 25


def test_work_on_a_failure_needs_both_the_visit_and_the_resolution(go_to, new_slope, manager, engineer):
    failure = Failure.objects.create(slope=(slope := new_slope("N-1")), volume=5)
    order = next(order for order in finish_all(slope, manager) if order.flag)
    go_to("2025-03-05")
    inspect(slope)
    assert outcome_of(order).after is None
    go_to("2025-09-05")
    failure.resolve(engineer, "Cleared")
    assert outcome_of(order).after.risk == score_of(slope).risk < outcome_of(order).before.risk


def test_orders_that_no_flag_called_for_await_evidence_too_and_finding_out_is_no_gain(go_to, new_slope, manager):
    inspect(slope := new_slope("N-1"))
    chosen = {"slope": slope, "origin": "chosen", "owner": manager, "deadline": date(2025, 4, 1)}
    work, survey = (orders.finish(WorkOrder.objects.create(need=need, **chosen)) for need in ("D1", "wall_survey"))
    assert outcome_of(work).after is outcome_of(survey).after is None
    go_to("2025-03-09")
    inspect(slope)
    assert (outcome_of(work).showing, outcome_of(survey).showing) == ("shown", "found_out")
    assert outcome_of(work).after == outcome_of(work).before
    assert [row["orders"] for row in district_year(manager, None, 2025)["bought"]["spending"]] == [1, 1]


def test_a_year_counts_each_gain_once_whether_counted_now_or_before(
    go_to, new_slope, manager, south, client, monkeypatch
):
    slope, waiting, outside = new_slope("N-1"), new_slope("N-2"), new_slope("S-1", district=south)
    inspect(slope, R4=60, R5=500)
    inspect(waiting, R4=60)
    inspect(outside, R4=60)
    go_to("2025-04-01")
    ordering.raise_orders(Slope.objects.filter(pk=slope.pk), manager)
    go_to("2025-04-09")
    inspect(slope)
    mended = score_of(slope).risk
    go_to("2025-04-20")
    first, second = finish_all(slope, manager, finished_on=date(2025, 4, 5))  # reported after the re-inspection
    finish_all(waiting, manager, cost=70)
    go_to("2025-08-01")
    inspect(slope, R4=60)
    (third,) = finish_all(slope, manager, cost=500)
    go_to("2026-01-10")
    inspect(slope, R4=61)
    assert outcome_of(first).order_ids == outcome_of(second).order_ids == [first.pk, second.pk]
    assert outcome_of(third).order_ids == [third.pk]

    live = district_year(manager, None, 2025)
    bought = live["bought"]
    assert [(row["orders"], row["spent"]) for row in bought["spending"]] == [(3, 2500), (1, 70)]
    assert (bought["change"]["risk"], bought["change"]["poor"], bought["no_better"]) == (mended - 25, -1, 1)
    assert (bought["road_assumed"], bought["assumed"]) == (2, 1)
    assert [order for order, _outcome in bought["largest"]] == [first, third]

    monkeypatch.setattr(figures, "MOST_COUNTED_LIVE", 0)
    recount_a_year()
    recount_a_year()
    client.force_login(manager)
    page = client.get(LIST + "reports/", {"year": 2025})
    assert page.context["counted_at"] and "The works that saved most" in page.text
    for name in ("slopes", "standing", "inspections", "flags", "works", "bought"):
        assert page.context[name] == live[name]
