import csv
import io
from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest
import time_machine
from django.db.models import F, Sum
from django.utils import timezone
from playwright.sync_api import expect

from inspections.models import UrgentReport
from maintenance.engine.neighbours import groups_of
from maintenance.models import Measure, MultiYearProgramme, ProgrammeItem, WorkOrder
from maintenance.services import ordering, orders
from maintenance.services.multi_year import planning, saving
from scoring.models import Flag
from scoring.services import flags
from slopeasset.common.models import Job
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopes.models import Route, Slope
from tests.conftest import member, sign_in
from tests.maintenance.conftest import coded, price
from tests.pages import at_once
from tests.records import edit, inspect

pytestmark = pytest.mark.django_db
URL = "/api/v1/multi-year-programmes/"


def year(ahead=0):
    return timezone.localdate().year + ahead


class Saved:
    """A programme, as a client of the API uses it."""

    def __init__(self, client, *budgets, **more):
        asked = {"name": "Five-year works", "district": "North", "first_year": year(), "budgets": budgets} | more
        made = client.post(URL, asked)
        assert made.status_code == 201, made.text
        self.client, self.id = client, made.json()["id"]
        self.url = f"{URL}{self.id}/"

    def summary(self):
        return self.client.get(f"{self.url}summary/").json()

    def items(self):
        return self.client.get(f"/api/v1/programme-items/?programme={self.id}").json()["results"]

    def years(self):
        return {item["slope"]: item["year"] and item["year"] - year() for item in self.items()}

    def plan(self):
        assert self.client.post(f"{self.url}plan/").status_code == 202

    def accept(self, ahead=0, **more):
        asked = {"year": year(ahead), "version": self.summary()["version"], "owner": "manager"}
        return self.client.post(f"{self.url}accept/", asked | more)


@pytest.fixture
def cracked(new_slope):
    """Three slopes along one road, each calling for 1,000.10 of work, of which 400 is set-up."""
    route = Route.objects.create(name="G1")
    for code, start in (("N-1", 0), ("N-2", 150), ("N-3", 5000)):
        inspect(new_slope(code, route=route, chainage_start=start, chainage_end=start + 100), R2=20)
    Measure.objects.filter(need="R2").update(unit_cost=Decimal("600.10"), fixed_cost=400)


def test_a_group_of_neighbours_keeps_to_its_route_and_does_not_creep_along_it():
    places = [(1, 0, 100, 1), (1, 150, 250, 2), (1, 300, 400, 3), (1, 500, 600, 4), (2, 500, 600, 5)]
    assert groups_of(reversed(places), 100) == {1: 1, 2: 1, 3: 3, 4: 3}


def test_neighbours_share_a_set_up_and_the_orders_keep_to_the_budget_to_the_cent(cracked, api, manager):
    saved = Saved(api(manager), "1600.19", neighbours_within=50)
    assert saved.summary()["in_all"]["items"] == 1
    assert saved.client.patch(saved.url, {"budgets": ["1600.20"]}).status_code == 200
    assert saved.years() == {"N-1": 0, "N-2": 0, "N-3": None}
    summary = saved.summary()
    assert (summary["in_all"]["cost"], summary["in_all"]["set_up_saved"]) == (1600.20, 400)
    assert summary["in_all"]["loss_saved"] > 0 and summary["in_all"]["loss_assumed"] == 1
    assert summary["left_out"]["unfunded"]["cost"] == 1000.10
    rows = list(csv.DictReader(io.StringIO(saved.client.get(f"{saved.url}csv/").content.decode("utf-8-sig"))))
    assert [(row["cost"], row["together_with"]) for row in rows] == [
        ("1000.1", "N-1"),
        ("600.1", "N-1"),
        ("1000.1", ""),
    ]

    first, again = saved.accept(), saved.accept()
    assert (first.status_code, again.status_code) == (201, 200) and first.json() == again.json()
    raised = WorkOrder.objects.filter(programme=first.json()["id"])
    assert raised.count() == WorkOrder.objects.count() == 2
    assert round(raised.aggregate(cost=Sum("estimated_cost"))["cost"], 2) == Decimal("1600.20")


def test_accepted_years_stay_fixed_and_later_ones_follow_in_order(cracked, new_slope, api, manager):
    inspect(new_slope("WORN"), R2=2, R1=1, R3=1, D1=2, D2=1, S1=2)
    price(upkeep=50)
    saved = Saved(api(manager), 1100, 0, 1100, 1100)
    planned = saved.years()
    assert planned.pop("WORN") == 0 and sorted(planned.values()) == [0, 2, 3]
    waiting = ", ".join(sorted(code for code, ahead in planned.items() if ahead))
    assert f"highest likelihood, and not funded in the first year: {waiting}." in saved.summary()["warnings"][0]
    assert f"Accept {year()} first" in saved.accept(2).text and "funds nothing in" in saved.accept(1).text
    assert saved.accept().status_code == saved.accept(2).status_code == 201
    assert WorkOrder.objects.latest("pk").deadline.isoformat() == f"{year(2)}-12-31"
    orders.finish(WorkOrder.objects.get(need="upkeep", origin="chosen"))

    fixed = [item for item in saved.items() if item["year"] != year(3)]
    assert "cannot change" in saved.client.patch(saved.url, {"budgets": [1100, 5, 1100, 1100]}).text
    assert "cannot change" in saved.client.patch(saved.url, {"route": "G1"}).text
    assert saved.client.patch(saved.url, {"budgets": [1100, 0, 1100, 0, 9000]}).status_code == 200
    *kept, moved = saved.items()
    assert kept == fixed and moved["year"] == year(4)
    with time_machine.travel(timezone.now() + timedelta(days=5 * 366)):
        assert "has ended without being accepted" in saved.accept(year=moved["year"]).text
        saved.plan()
        assert "accepted or have ended" in saved.summary()["why_nothing"]


@pytest.mark.any_database
def test_emergencies_come_first_then_must_do_slopes_by_their_years(cracked, new_slope, api, manager):
    UrgentReport.objects.create(slope=new_slope("FELL"))
    price(urgent_report=500)
    must_do = [{"slope": "N-1"}, {"slope": "N-2", "by_year": year(1)}, {"slope": "N-3", "by_year": year()}]
    saved = Saved(api(manager), 1600, 1100, 1100, must_do=must_do)
    assert saved.years() == {"FELL": 0, "N-3": 0, "N-2": 1, "N-1": 2}
    assert not any("Must-do" in warning or "Urgent" in warning for warning in saved.summary()["warnings"])
    saved.client.patch(saved.url, {"budgets": [0, 1600, 1100]})
    said = " ".join(saved.summary()["warnings"])
    assert (
        "not funded this year: FELL" in said and "later than it is due: N-2, N-3" in said and "covers it: N-1" in said
    )
    for bad in ([{"slope": "NONE"}], [{"slope": "N-1", "by_year": year(9)}], [{}]):
        assert saved.client.patch(saved.url, {"must_do": bad}).status_code == 400

    flags.defer(
        Flag.objects.get(slope__code="N-1", cause="health"), timezone.localdate() + timedelta(days=1), "Road works"
    )
    saved.client.patch(saved.url, {"budgets": [9000, 9000, 9000], "must_do": []})
    assert saved.years()["N-1"] > saved.years()["N-2"] == 0


def test_a_year_is_not_accepted_once_what_it_rests_on_has_changed(cracked, new_slope, api, manager):
    price(D1=10, urgent_report=5)
    blocked = inspect(new_slope("BLOCKED"), D1=20)
    saved = Saved(api(manager), 9000)

    def refused(why):
        count, answer = WorkOrder.objects.count(), saved.accept()
        assert answer.status_code == 400 and why in answer.text and WorkOrder.objects.count() == count
        saved.plan()

    UrgentReport.objects.create(slope=new_slope("FELL"))
    assert "Newly urgent: FELL" in saved.summary()["changed"]
    refused("Newly urgent: FELL")
    price(R2=700)
    refused("Prices have changed")
    ordering.raise_orders(coded("N-1"), manager)
    refused("Work orders have changed")
    inspect(Slope.objects.get(code="N-2"))
    refused("Flags have changed")
    edit(blocked, D1=21)
    refused("call for has changed since this was planned: BLOCKED")
    assert "Open it again" in saved.accept(version=1).text
    coded("FELL").update(revision=F("revision") + 1)
    refused("waiting to be scored again: FELL")
    coded("FELL").update(revision=F("revision") - 1)

    saved.client.post(f"{saved.url}withdraw/")
    assert "is withdrawn" in saved.accept().text and saved.client.patch(saved.url, {"name": "x"}).status_code == 400
    saved.client.post(f"{saved.url}restore/")
    accepted = saved.accept().json()["id"]
    assert {order.slope.code for order in WorkOrder.objects.filter(programme=accepted)} == {"FELL", "N-3", "BLOCKED"}


@pytest.mark.any_database
def test_it_is_shared_within_its_district_and_shows_no_slope_that_has_left(cracked, api, engineer, manager, south):
    outsider, director = member("outsider", "manager", south), member("director", "manager", south)
    edit(director, all_districts=True)
    assert api(engineer).post(URL, {"name": "All", "first_year": year(), "budgets": [1]}).status_code == 400
    saved, whole = Saved(api(engineer), 9000, must_do=[{"slope": "N-1"}]), Saved(api(director), 9000, district=None)
    notice = Notice.objects.filter(kind="programme").earliest("pk")
    assert set(notice.values["to"]) == {manager.pk, director.pk}
    assert word(notice, manager).lines == ["engineer has saved this programme."]
    assert saved.accept().status_code == 403
    assert api(outsider).get(f"{saved.url}summary/").status_code == api(manager).get(whole.url).status_code == 404
    assert {item["programme"] for item in api(manager).get("/api/v1/programme-items/").json()["results"]} == {saved.id}

    saved.client = api(manager)
    assert saved.accept().status_code == 201
    edit(Slope.objects.get(code="N-1"), district=south)
    assert saved.summary()["in_all"]["cost"] == 2000.20
    assert not any("N-1" in saved.client.get(saved.url + part).text for part in ("", "summary/", "csv/"))


@pytest.mark.any_database
def test_a_programme_that_funds_nothing_says_why(new_slope, api, manager):
    saved = Saved(api(manager), 100)

    def why():
        saved.plan()
        summary = saved.summary()
        return " ".join([summary["why_nothing"], *summary["warnings"]])

    assert "no slope in use" in why()
    slope = new_slope("N-1", cohesion=None, prior_likelihood=4)
    assert "is flagged for measures" in (said := why()) and "assessment list: 1" in said
    inspect(slope, R2=20)
    assert "has no price" in why()
    price(R2=101)
    assert "costs 101.00 today, and the largest budget left is 100.00" in why()
    ordering.raise_orders(coded("N-1"), manager)
    assert "already in hand" in why()


@pytest.mark.any_database
def test_a_job_that_is_repeated_or_overtaken_stores_nothing(cracked, api, manager, monkeypatch):
    saved = Saved(api(manager), 9000)
    job = Job.objects.get(work="plan_years")
    saving.plan_in_job(job, **job.arguments)
    assert ProgrammeItem.objects.count() == 3

    load = planning.load_inputs

    def overtaken(slopes):
        MultiYearProgramme.objects.update(version=F("version") + 1)
        return load(slopes)

    monkeypatch.setattr(planning, "load_inputs", overtaken)
    saved.plan()
    assert not ProgrammeItem.objects.exists() and "not planned yet" in saved.accept().text


@pytest.mark.django_db(transaction=True)
def test_three_managers_who_accept_at_once_raise_the_orders_once(cracked, api, manager, north):
    saved = Saved(api(manager), 9000)
    asked = {"year": year(), "version": 1, "owner": "manager"}
    clients = [api(manager), *(api(member(name, "manager", north)) for name in ("second", "third"))]
    answers = at_once(*(partial(client.post, f"{saved.url}accept/", asked) for client in clients))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 201]
    assert len({answer.json()["id"] for answer in answers}) == 1 and WorkOrder.objects.count() == 3


@pytest.mark.browser
def test_a_manager_saves_accepts_and_changes_a_programme(browser, live_server, cracked, new_slope, manager):
    page = browser.new_page()
    sign_in(page, f"{live_server.url}/admin/maintenance/multiyearprogramme/new/", manager)
    typed = {"name": "<b>Ours</b>", "budget_1": "1700", "budget_3": "1100", "must_do": f"N-2，{year()}"}
    for name, text in (typed | {"neighbours_within": "100"}).items():
        page.fill(f"[name={name}]", text)
    page.click("[name=confirmed]")
    expect(page.get_by_text("Write 0 for a year with no money")).to_be_visible()
    page.fill("[name=budget_2]", "0")
    page.click("[name=confirmed]")
    expect(page.locator(".years h2").first).to_contain_text("<b>Ours</b>")
    expect(page.locator("tr", has_text=f"Must do by {year()}")).to_contain_text("In the group of N-1")
    address = page.url
    page.get_by_role("link", name=f"Accept {year()}").click()
    page.dblclick("[name=confirmed]")
    expect(page.locator("#result_list tbody tr")).to_have_count(2)

    UrgentReport.objects.create(slope=new_slope("FELL"))
    page.goto(address)
    expect(page.get_by_text("Newly urgent: FELL")).to_be_visible()
    expect(page.get_by_role("link", name=f"Accept {year(2)}")).to_have_count(0)
    page.get_by_role("link", name="Change the programme").click()
    expect(page.locator("[name=budget_1]")).to_be_disabled()
    page.fill("[name=budget_2]", "1100")
    page.click("[name=confirmed]")
    expect(page.get_by_text("Urgent, and not funded this year: FELL")).to_be_visible()
    expect(page.get_by_role("link", name=f"Accept {year(1)}")).to_be_visible()
