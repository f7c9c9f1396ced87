import csv
import io
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.utils import timezone

from inspections.models import UrgentReport
from maintenance import tasks
from maintenance.models import Measure, Sizing, WorkOrder
from maintenance.services import programme, quantities
from maintenance.services.proposals import propose
from scoring.engine.stability.section import simple_section
from scoring.models import Flag
from scoring.services import flags
from slopes.models import Assessment, CrossSection, Slope
from tests.maintenance.conftest import price
from tests.records import FIRM, WEAK, edit, inspect, open_causes, score_of

# Its factor of safety is about 1.2.
SHORT = FIRM | {"cohesion": 12, "slope_angle": 38, "ru": 0.2}


def planned(budget, **options):
    return programme.plan(Slope.objects.all(), Decimal(budget), **options)


def lines_of(slope):
    return [(line.need, line.quantity, line.cost) for one in propose([slope.pk])[0] for line in one.lines]


def test_quantities_come_from_the_inspection_and_the_cheapest_measure_is_proposed(new_slope):
    slope = new_slope("A")
    inspect(slope, D1=20, S2=50, R2=6)
    price(D1=10, S2=2)
    Measure.objects.create(need="D1", name="By machine", unit_cost=1, fixed_cost=150)
    # Half of a face that is 100 m long and 12 m ÷ sin 30° wide.
    assert lines_of(slope) == [("D1", 20, 170), ("S2", 1200, 2400), ("R2", 1, None)]


def test_a_measure_with_no_price_or_no_quantity_is_unpriced_and_never_free(new_slope):
    inspect(new_slope("A"), D1=20)
    inspect(new_slope("B", chainage_end=None), S2=60)
    price(S2=2)
    plan = planned(10**9)
    assert [(item.outcome, item.proposal.cost) for item in plan.items] == [("unpriced", None)] * 2
    assert plan.risk_reduction == 0
    assert "2 items are unpriced" in plan.warnings[0]


def test_the_proposed_cut_clears_the_flag_and_a_tenth_less_does_not(new_slope):
    slope = new_slope("A", **SHORT)
    price(cut_back=1)
    [(need, volume, _cost)] = lines_of(slope)
    assert need == "cut_back"

    def angle_after(cut):
        return np.degrees(np.arctan(1 / (2 * cut / 100 / 12**2 + 1 / np.tan(np.radians(38)))))

    edit(slope, slope_angle=angle_after(0.9 * volume))
    assert open_causes(slope) == {"stability"}
    edit(slope, slope_angle=angle_after(volume))
    assert open_causes(slope) == set()


@pytest.mark.parametrize("kh", [None, 0.2])
def test_six_parameters_and_the_same_cross_section_are_sized_alike(new_slope, kh):
    plain, drawn = new_slope("A", kh=kh, **SHORT), new_slope("B", kh=kh, **SHORT)
    CrossSection.objects.create(slope=drawn, geometry=simple_section(**SHORT).to_dict())
    sizes = quantities.sizes_of([plain.pk, drawn.pk], set(), 60)
    assert sizes[plain.pk]["cut_back"] == pytest.approx(sizes[drawn.pk]["cut_back"], rel=0.06)
    assert sizes[plain.pk].get("drain") == pytest.approx(sizes[drawn.pk].get("drain"))


def test_anchors_are_sized_where_nothing_else_is_priced_and_sizes_follow_the_slope(new_slope):
    slope = new_slope("A", **SHORT)
    price(anchor=10)
    [(need, force, cost)] = lines_of(slope)
    assert (need, float(cost)) == ("anchor", pytest.approx(10 * force))
    edit(slope, cohesion=9)
    assert lines_of(slope)[0][1] > force


def test_sizing_that_runs_out_of_time_says_so_and_keeps_what_it_did(new_slope):
    ids = [new_slope(code, **SHORT).pk for code in "AB"]
    with pytest.raises(quantities.TooSlow):
        quantities.sizes_of(ids, {"anchor"}, seconds=0)
    assert sum("anchor" in row.per_metre for row in Sizing.objects.all()) == 1
    assert all("anchor" in sizes for sizes in quantities.sizes_of(ids, {"anchor"}, seconds=0).values())


def test_a_slope_too_slow_for_a_request_is_handed_to_the_task_once(new_slope, monkeypatch, request):
    request.addfinalizer(cache.clear)
    ids, queued = [new_slope("A", **SHORT).pk], []
    monkeypatch.setattr(quantities, "SECONDS_A_SLOPE", -1)
    monkeypatch.setattr(tasks.size_measures, "delay", queued.append)
    for _view in range(3):
        with pytest.raises(quantities.TooSlow):
            quantities.sizes_of(ids, {"anchor"}, seconds=8)
    assert queued == [ids]
    quantities.sizes_of(ids, {"anchor"}, seconds=60, in_request=False)
    assert "anchor" in quantities.sizes_of(ids, {"anchor"}, seconds=8)[ids[0]]


def test_an_engineers_adverse_finding_is_not_sized_from_the_parameters(new_slope):
    slope = new_slope("A", **SHORT)
    Assessment.objects.create(slope=slope, fos=1.1)
    assert lines_of(slope) == [("strengthen", 1, None)]


def test_mending_a_lesser_cause_removes_no_risk_while_a_worse_one_stays(new_slope):
    slope = new_slope("A", **WEAK)
    inspect(slope, D1=20)
    price(D1=1)
    assert (score_of(slope).risk, planned(100).cost, planned(100).risk_reduction) == (25, 20, 0)
    price(cut_back=1, strengthen=5000)
    assert [item.proposal.risk_reduction for item in planned(10**7).items] == [10, 5]


@pytest.mark.parametrize(("fields", "defects"), [({}, {"R2": 20}), ({"cohesion": None}, {"R2": 20}), ({}, {"D1": 20})])
def test_the_risk_said_to_be_removed_is_what_scoring_finds_after_the_repair(new_slope, fields, defects):
    slope = new_slope("A", **fields)
    inspect(slope, ago=1, **defects)
    price(R2=1, D1=1)
    before, promised = score_of(slope).risk, planned(100).risk_reduction
    inspect(slope, R2=2)  # grade B
    assert 0 < promised <= before - score_of(slope).risk
    assert before - promised == (15 if fields else 10)


@pytest.fixture
def three(new_slope):
    """Risk removed for cost: A 15 for 60, B 12 for 50, C 12 for 50."""
    for code, consequence, defect in (("A", 5, "R2"), ("B", 4, "R4"), ("C", 4, "R5")):
        inspect(new_slope(code, consequence=consequence), **{defect: 60})
    price(R2=60, R4=50, R5=50, urgent_report=70)


def funded(plan):
    return [proposal.site.code for proposal in plan.funded]


def test_the_programme_gains_over_worst_first(three):
    plan = planned(100)
    assert (funded(plan), plan.risk_reduction, plan.worst_first_reduction) == (["B", "C"], 24, 15)
    assert "left with a cause at the highest likelihood: 1." in plan.warnings[0]


def test_must_do_items_are_pinned(three, new_slope):
    assert funded(planned(100, must_do=["A"])) == ["A"]
    UrgentReport.objects.create(slope=new_slope("U", consequence=1))
    assert funded(planned(130)) == ["U", "A"]


def test_must_do_items_that_pass_the_budget_are_reported_and_the_budget_still_holds(three):
    plan = planned(115, must_do=["A", "B", "C"])
    assert (funded(plan), plan.cost) == (["A", "B"], 110)
    assert "alone cost 160.00, which passes the budget by 45.00" in plan.warnings[0]


def test_a_deferred_flag_is_listed_and_not_funded(three):
    flags.defer(Flag.objects.get(slope__code="A"), timezone.localdate() + timedelta(days=9), "Road closed")
    assert [item.outcome for item in planned(1000).items] == ["deferred", "funded", "funded"]


def test_accepting_raises_the_orders_once_and_only_as_they_were_shown(three, manager):
    shown = planned(100)
    price(R4=49)
    with pytest.raises(ValidationError, match="changed"):
        programme.accept(planned(100), shown.fingerprint, manager, manager)
    shown = planned(100)
    accepted = programme.accept(shown, shown.fingerprint, manager, manager)
    assert sorted(accepted.work_orders.values_list("slope__code", "estimated_cost")) == [("B", 49), ("C", 50)]
    with pytest.raises(ValidationError, match="changed"):
        programme.accept(shown, shown.fingerprint, manager, manager)
    assert (WorkOrder.objects.count(), funded(planned(100))) == (2, ["A"])


def test_the_command_prints_the_programme_as_csv(three):
    Measure.objects.filter(need="R2").update(unit_cost=None)
    out, err = io.StringIO(), io.StringIO()
    call_command("plan", budget="50", stdout=out, stderr=err)
    assert list(csv.reader(io.StringIO(out.getvalue()))) == [
        ["code", "measure", "cost", "risk_reduction", "funded"],
        ["A", "Grout and monitor the wall crack", "", "0", "false"],
        ["B", "Restrain the sliding wall", "50", "12", "true"],
        ["C", "Underpin the wall", "50", "12", "false"],
    ]
    assert "1 item is unpriced" in err.getvalue()


@pytest.mark.parametrize(
    "options",
    [{"budget": text} for text in ("-1", "nan", "inf", "1e99", "a lot")]
    + [{"budget": "1", "district": "Nowhere"}, {"budget": "1", "must_do": ["X"]}],
)
def test_the_command_refuses_bad_input(db, options):
    with pytest.raises(CommandError):
        call_command("plan", **options)


def test_the_page_and_the_api_plan_for_the_users_own_districts(three, client, api, manager, outsider, viewer):
    url = "/admin/maintenance/programme/plan/?budget=100"
    for user, expected in ((manager, ["B", "C"]), (outsider, [])):
        client.force_login(user)
        assert funded(client.get(url).context["plan"]) == expected
        plan = api(user).post("/api/v1/programmes/plan/", {"budget": 100}).json()
        assert [item["code"] for item in plan["items"] if item["funded"]] == expected
    assert "There is no slope" in client.get(url + "&must_do=A").text
    client.force_login(viewer)
    assert client.get(url).status_code == 403


def test_only_a_manager_accepts_through_the_api(three, api, manager, engineer):
    plan = api(engineer).post("/api/v1/programmes/plan/", {"budget": 100}).json()
    body = {"budget": 100, "fingerprint": plan["fingerprint"], "owner": "engineer"}
    assert api(engineer).post("/api/v1/programmes/", body).status_code == 403
    assert api(manager).post("/api/v1/programmes/", body).json()["cost"] == 100
    assert WorkOrder.objects.filter(owner=engineer).count() == 2


@pytest.mark.parametrize("budget", ["0", "0.01", "100", "1000000000000"])
def test_the_page_draws_and_downloads_any_budget(three, client, manager, budget):
    client.force_login(manager)
    assert "<polyline" in client.get(f"/admin/maintenance/programme/plan/?budget={budget}").text
    assert len(client.get(f"/admin/maintenance/programme/csv/?budget={budget}").text.splitlines()) == 4
