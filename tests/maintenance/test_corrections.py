"""A correction leaves visits, rounds and orders as if the right value had come first."""

import re
from datetime import time, timedelta

import pytest
from django.utils import timezone

from maintenance import tasks
from maintenance.models import Round, Visit, WorkOrder
from maintenance.services import ordering, orders, visits
from maintenance.services.proposals import propose
from monitoring.models import Storm
from slopes.models import Assessment, Slope
from tests.maintenance.conftest import IN_THE_RAIN, coded, pour
from tests.records import FIRM, WEAK, days_ago, edit, inspect


@pytest.fixture
def visit(slope, manager):
    return visits.call_round(coded(slope.code), "Spring", days_ago(0), manager).round.visits.get()


def status_of(visit):
    visit.refresh_from_db()
    return visit.status


@pytest.mark.parametrize("status", ["withdrawn", "returned"])
def test_a_visit_opens_again_when_its_inspection_no_longer_counts(slope, visit, status):
    made = inspect(slope, status="submitted")
    assert status_of(visit) == "done"
    edit(made, status=status)
    assert (status_of(visit), visit.inspection) == ("open", None)


@pytest.mark.parametrize(("code", "ago", "status"), [("other", 0, "open"), ("N-1", 5, "open"), ("N-1", 0, "done")])
def test_a_visit_follows_the_revision_of_its_inspection(slope, new_slope, visit, code, ago, status):
    new_slope("other")
    made = inspect(slope)
    revision = inspect(coded(code).get(), ago, "submitted", revises=made)
    assert status_of(visit) == status
    edit(revision, status="withdrawn")
    assert (status_of(visit), visit.inspection) == ("done", made)


def test_an_inspection_made_before_the_call_and_sent_after_it_does_not_count(slope, manager, time_machine):
    time_machine.move_to(timezone.localtime().replace(hour=12, minute=0, second=30))
    visit = visits.call_round(coded(slope.code), "Earthquake", days_ago(0), manager).round.visits.get()
    inspect(slope, time=time(8))
    assert status_of(visit) == "open"
    inspect(slope, time=time(12))
    assert status_of(visit) == "done"


def test_a_slope_retired_by_mistake_gets_its_visit_back(slope, visit):
    edit(slope, retired=True)
    assert status_of(visit) == "cancelled"
    edit(slope, retired=False)
    assert status_of(visit) == "open"


def correct(storm, downpour, stands):
    edit(downpour, storm=storm if stands else None)
    edit(storm, changed_at=timezone.now())
    tasks.call_rain_rounds()
    return dict(Visit.objects.values_list("slope__code", "status"))


def test_a_storms_round_loses_and_regains_visits_with_the_rain(new_slope, client, manager):
    for code in ("waiting", "visited", "called off"):
        new_slope(code, **IN_THE_RAIN)
    new_slope("far", longitude=110, latitude=22)
    storm = Storm.objects.create(started_at=timezone.now())
    near, far = pour(storm), pour(storm, "G2", 110)
    tasks.call_rain_rounds()
    inspect(coded("visited").get())
    visits.cancel_visits(Visit.objects.filter(slope__code="called off"))
    right = {"waiting": "open", "visited": "done", "called off": "cancelled", "far": "open"}

    assert correct(storm, near, stands=False) == dict.fromkeys(right, "cancelled") | {"far": "open"}
    assert correct(storm, far, stands=False) == dict.fromkeys(right, "cancelled")
    client.force_login(manager)
    assert "The rain was corrected" in client.get(Round.objects.get().get_absolute_url()).text
    correct(storm, far, stands=True)
    assert correct(storm, near, stands=True) == right


def test_a_visit_made_before_the_real_rain_does_not_answer_it(new_slope):
    slope = new_slope("A", **IN_THE_RAIN)
    storm = Storm.objects.create(started_at=timezone.now() - timedelta(hours=5))
    downpour = pour(storm)
    tasks.call_rain_rounds()
    inspect(slope)
    correct(storm, downpour, stands=False)
    storm.started_at = timezone.now()
    assert correct(storm, downpour, stands=True) == {"A": "open"}


@pytest.mark.parametrize("corrected_first", [True, False])
def test_real_rain_calls_again_what_a_typo_called_though_another_gauge_kept_the_storm(new_slope, corrected_first):
    for code in ("visited", "called off"):
        new_slope(code, **IN_THE_RAIN)
    new_slope("far", longitude=110, latitude=22)
    storm = Storm.objects.create(started_at=timezone.now() - timedelta(hours=9))
    typo = pour(storm)
    pour(storm, "G2", 110)
    tasks.call_rain_rounds()
    for code in ("visited", "far"):
        inspect(coded(code).get())
    visits.cancel_visits(Visit.objects.filter(slope__code="called off"))
    if corrected_first:
        correct(storm, typo, stands=False)
    typo.started_at = typo.ended_at = timezone.now()
    assert correct(storm, typo, stands=True) == {"visited": "open", "called off": "open", "far": "done"}
    visits.cancel_visits(Visit.objects.filter(slope__code="called off"))
    assert correct(storm, typo, stands=True)["called off"] == "cancelled"


def test_an_order_says_when_no_flag_calls_for_it_any_more(new_slope, api, client, manager):
    slope = new_slope("A", **WEAK)
    ordering.raise_orders(Slope.objects.all(), manager)
    client.force_login(manager)
    pages = (WorkOrder.objects.get().get_absolute_url(), slope.get_absolute_url(), "/admin/maintenance/workorder/")

    def says_so():
        listed = api(manager).get("/api/v1/work-orders/?stage=flag_gone").json()["results"]
        shown = {
            bool(re.search(r'level-3">No longer called for|banner">Its flag has gone', client.get(url).text))
            for url in pages
        }
        return shown | {any(r["flag_gone"] for r in listed)}

    assert says_so() == {False}
    edit(slope, **FIRM)
    assert says_so() == {True}
    edit(slope, **WEAK)
    assert says_so() == {False}


def test_an_order_awaits_evidence_again_when_its_reinspection_is_withdrawn(slope, engineer):
    inspect(slope, ago=3, D1=20)
    ordering.raise_orders(Slope.objects.all(), engineer)
    order = orders.finish(WorkOrder.objects.get())
    edit(inspect(slope), status="withdrawn")
    assert (list(WorkOrder.objects.awaiting_evidence()), Visit.objects.get().status) == ([order], "open")
    assert propose([slope.pk]) == []


def test_a_withdrawn_assessment_is_no_evidence_for_an_order(new_slope, engineer):
    slope = new_slope("A", **WEAK)
    ordering.raise_orders(Slope.objects.all(), engineer)
    order = orders.finish(WorkOrder.objects.get())
    assessment = Assessment.objects.create(slope=slope, state="unstable")
    assert not WorkOrder.objects.awaiting_evidence()
    edit(assessment, withdrawn_at=timezone.now())
    assert list(WorkOrder.objects.awaiting_evidence()) == [order]
