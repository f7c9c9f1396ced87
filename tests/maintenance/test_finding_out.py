import csv
import io
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from inspections.models import UrgentReport
from maintenance.models import Visit, WorkOrder
from maintenance.services import ordering, orders, programme
from maintenance.services.finding_out import needs_of
from scoring.models import Score
from slopes.models import Assessment, Slope
from tests.maintenance.conftest import coded, mine, price
from tests.records import FIRM, edit, inspect, score_of

UNTESTED = {"unit_weight": None, "cohesion": None, "friction_angle": None, "ru": None, "slope_type": "cut"}
CLIFF = UNTESTED | {"material": "rock", "height": 45, "slope_angle": 80}
QUIET = {"G1": 0, "G2": 0, "G4": "dry", "F1": "every 10 years or less often"}
QUIET_ROCK = QUIET | {"K1": 0, "K2": "none", "K3": "good", "K4": "favourable"}
QUIET_SOIL = QUIET | {"G3": "none", "G5": 0, "G6": 0}


def planned(budget, **options):
    return programme.plan(Slope.objects.all(), Decimal(budget), **options)


def funded(plan):
    return [(one.site.code, line.need) for one in plan.funded for line in one.lines]


def order_of(need):
    return WorkOrder.objects.with_state().get(need=need)


@pytest.mark.parametrize(
    ("reasons", "needs"),
    [
        ({"provisional_screening": "visit", "rock": None}, ["screening_visit"]),
        ({"provisional_screening": "register", "ground_unseen": None}, ["measure_up", "screening_visit"]),
        ({"high_screening": "rock", "missing_parameters": None}, ["joint_mapping"]),
        ({"high_slope": "wall", "supported": None, "ground_moved": None}, ["assessment", "wall_survey"]),
        ({"missing_parameters": None}, ["assessment"]),
        ({"screened": None, "ground_unseen": None, "defect": None}, []),
    ],
)
def test_the_need_fits_the_doubt(reasons, needs):
    assert needs_of([{"code": code} | ({"advice": one} if one else {}) for code, one in reasons.items()]) == needs


def test_a_new_register_funds_visits_in_the_lists_order_and_says_what_is_left(new_slope):
    for code, height in (("A", 8), ("B", 45), ("C", 25)):
        new_slope(code, **CLIFF | {"height": height})
    out, err = io.StringIO(), io.StringIO()
    call_command("plan", budget="2500", stdout=out, stderr=err)
    visit = ["Make a screening visit (example price)", "1000", "0"]
    rows = list(csv.reader(io.StringIO(out.getvalue())))[1:]
    assert rows == [["B", *visit, "true"], ["C", *visit, "true"], ["A", *visit, "false"]]
    assert "removes no risk" in err.getvalue() and "500.00 is not spent. It does not cover" in err.getvalue()
    assert "All that is called for now is funded" in planned(5_000_000).why_unspent
    assert funded(planned(1000, must_do=["A"])) == [("A", "screening_visit")]


def test_finding_out_never_goes_before_must_do_work(new_slope):
    for code in "AB":
        new_slope(code, **CLIFF)
    inspect(new_slope("W"), D1=20)
    UrgentReport.objects.create(slope=new_slope("U"))
    plan = planned(10_000)
    assert (plan.cost, "no price yet" in plan.why_unspent) == (1000, True)
    price(urgent_report=3000, D1=50)
    assert funded(planned(2999, set_aside=Decimal(2000))) == []
    assert funded(planned(4000)) == [("U", "urgent_report"), ("W", "D1")]
    assert funded(planned(4000, set_aside=Decimal(4000))) == [("U", "urgent_report"), ("A", "screening_visit")]
    # What finding out cannot use goes back to the works.
    assert len(planned(6000, set_aside=Decimal(3000)).funded) == 4
    with pytest.raises(ValidationError, match="set aside"):
        planned(1, set_aside=Decimal(2))


def test_a_long_list_is_read_only_a_little_past_the_money(new_slope, monkeypatch):
    for code in "ABCD":
        new_slope(code, **CLIFF)
    monkeypatch.setattr(programme, "MOST_PASSED_OVER", 2)
    plan = planned(1000)
    assert [item.funded for item in plan.items] == [True, False, False]
    assert "list goes on" in plan.warnings[0]


def test_a_loose_block_is_funded_though_screening_keeps_the_risk_up(new_slope):
    inspect(new_slope("A", **CLIFF), **QUIET_ROCK | {"K1": 0.8, "K3": "none", "K4": "adverse"})
    price(K1=100)
    assert (funded(planned(100)), planned(100).risk_reduction) == ([("A", "K1")], 0)
    assert funded(planned(10**9)) == [("A", "K1"), ("A", "joint_mapping")]


def test_a_screening_visit_is_on_the_phone_until_a_complete_one_is_approved(new_slope, api, manager, inspector):
    slope = new_slope("A", **CLIFF)
    plan = api(manager).post("/api/v1/programmes/plan/", {"budget": 1000}).json()
    assert (plan["finding_out_cost"], plan["risk_reduction"], plan["items"][0]["is_example"]) == (1000, 0, True)
    body = {"budget": 1000, "fingerprint": plan["fingerprint"], "owner": "manager"}
    assert api(manager).post("/api/v1/programmes/", body).status_code == 201
    assert api(manager).post("/api/v1/programmes/", body).status_code == 400
    assert [(one["slope"], one["purpose"]) for one in mine(api(inspector))] == [("A", "screening")]

    inspect(slope, G1=0)
    assert (order_of("screening_visit").status, Visit.objects.open().count()) == ("open", 1)
    complete = inspect(slope, status="submitted", **QUIET_ROCK)
    assert (order_of("screening_visit").status, Visit.objects.open().count()) == ("open", 0)
    edit(complete, status="approved")
    assert (order_of("screening_visit").status, Visit.objects.open().count()) == ("finished", 0)

    assert ordering.raise_orders(Score.objects.all(), manager) == 1
    Assessment.objects.create(slope=slope, state="stable", reference="Report 7")
    assert order_of("joint_mapping").status == "finished" and not score_of(slope).needs_assessment


def test_an_investigation_is_in_hand_until_its_results_are_recorded(new_slope, manager, client):
    for code in "AB":
        inspect(new_slope(code, **UNTESTED | {"height": 22}), **QUIET_SOIL)
    assert ordering.raise_orders(Slope.objects.all(), manager) == 2
    first, second = WorkOrder.objects.filter(need="soil_tests").order_by("slope__code")
    orders.finish(first)
    assert list(WorkOrder.objects.awaiting_evidence()) == [first] and not planned(10**6).items
    client.force_login(manager)
    assert "over 20 m high" in client.get(first.get_absolute_url()).text
    for slope in Slope.objects.all():
        edit(slope, **FIRM | {"height": 22})
    second.refresh_from_db()
    assert second.status == "finished" and not WorkOrder.objects.in_hand()


def test_an_order_that_nothing_calls_for_is_marked_and_cancelling_it_calls_off_its_visit(new_slope, inspector):
    slope = new_slope("A", **UNTESTED)
    ordering.raise_orders(coded("A"), inspector)
    assert Visit.objects.open().get().assignee == inspector
    edit(slope, **FIRM)
    assert (order_of("screening_visit").status, order_of("screening_visit").flag_gone) == ("open", True)
    edit(slope, cohesion=None)
    assert not order_of("screening_visit").flag_gone
    orders.cancel(order_of("screening_visit"), "Next year")
    assert not Visit.objects.open() and funded(planned(1000)) == [("A", "screening_visit")]
