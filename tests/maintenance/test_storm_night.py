"""The storm page, patrols and closures."""

import csv
from datetime import timedelta
from unittest.mock import patch

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from inspections.models import UrgentReport
from maintenance import tasks
from maintenance.models import Closure, Visit, WetVerdict
from maintenance.services import closures, wet
from monitoring.models import Gauge
from monitoring.services import forecasts
from slopeasset.common.locks import RowsHeld
from slopeasset.notices.escalation import dealt_with
from slopeasset.notices.wording import word
from slopes.models import Route, Stretch
from tests.conftest import sign_in
from tests.maintenance.conftest import IN_THE_RAIN
from tests.monitoring.records import make_instrument, notices, send
from tests.records import FIRM, WEAK, edit

PAGE = "/admin/maintenance/closure/storm/"


@pytest.fixture
def gauge(north):
    return make_instrument("RG-1", "rain", district=north, interval=60, **IN_THE_RAIN)


@pytest.fixture
def stretch(new_slope, gauge):
    route = Route.objects.create(name="G318")
    new_slope("N-firm", route=route, **FIRM, **IN_THE_RAIN)
    new_slope("N-weak", route=route, **WEAK, **IN_THE_RAIN)
    return Stretch.objects.create(route=route, chainage_start=0, chainage_end=5000, gauge=gauge.code)


def forecast(gauge, *rain):
    now = timezone.now()
    periods = [forecasts.Period(now + timedelta(hours=hour), mm) for hour, mm in enumerate(rain, 1)]
    forecasts.store([forecasts.checked(Gauge.objects.get(pk=gauge.pk), periods, None)])


@pytest.mark.browser
def test_a_forecast_storm_is_followed_through_patrol_closure_and_reopening(
    browser, live_server, stretch, gauge, manager, inspector
):
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    row = page.locator("tr", has_text="G318")

    def act(button, **chosen):
        row.get_by_role("link", name=button).click()
        for name, label in chosen.items():
            page.select_option(f"[name={name}]", label=label, force=True)
        page.dblclick("[name=confirmed]")

    def refresh():
        page.wait_for_load_state()
        page.evaluate("refresh()")

    def hours_pass(*rain):
        clock.shift(timedelta(hours=len(rain)))
        send(gauge, rain)
        refresh()

    with time_machine.travel(timezone.now().replace(minute=1) - timedelta(hours=14)) as clock:
        send(gauge, [0] * 6)
        forecast(gauge, *[25] * 8)
        sign_in(page, live_server.url + PAGE, manager)
        expect(row.locator(".now")).to_contain_text("No trigger reached")
        expect(row.locator(".ahead .badge")).to_have_text("Close")
        expect(row).to_contain_text("N-weak")

        hours_pass(25, 25, 25)
        expect(row.locator(".now .badge")).to_have_text("Patrol")
        act("Call a patrol", assignee=str(inspector))
        expect(row).to_contain_text("inspector is patrolling")
        act("Report the patrol", finding="Road clear")
        expect(row).to_contain_text("Road clear")

        hours_pass(*[25] * 5)
        expect(row.locator(".now")).to_contain_text("190 mm of continuous rain")
        act("Close the road")
        expect(row).to_contain_text("Road closed")
        act("Reopen the road")
        expect(page.get_by_role("alert").first).to_contain_text("Give a reason")
        page.goto(live_server.url + PAGE)

        hours_pass(0, 0, 0)
        act("Call a patrol", assignee=str(inspector))
        expect(row).to_contain_text("Dry hours: 3")
        act("Report the patrol", finding="Road clear")
        act("Reopen the road")
        expect(row).to_contain_text("Close the road")
        page.wait_for_load_state()
        page.context.set_offline(True)
        refresh()
        expect(page.get_by_text("is out of date")).to_be_visible()
    closure = Closure.objects.get()
    assert (closure.hours, closure.advice, closure.shortfalls) == (pytest.approx(3, abs=0.1), "close", [])
    assert notices("road_closed").count() == notices("road_reopened").count() == 1


def test_closures_are_logged_once_told_and_put_right(api, stretch, manager, engineer, outsider, viewer):
    def post(user, path, **body):
        return api(user).post(f"/api/v1/closures/{path}", body, format="json")

    two_hours_ago = timezone.now() - timedelta(hours=2)
    assert post(outsider, "", stretch=stretch.pk).status_code == 400
    assert post(viewer, "", stretch=stretch.pk).status_code == 403
    pk = post(manager, "", stretch=stretch.pk, at=two_hours_ago).json()["id"]
    assert "manager has already closed" in post(engineer, "", stretch=stretch.pk).text
    assert "three dry hours" in post(engineer, f"{pk}/reopen/").text
    reopened = post(engineer, f"{pk}/reopen/", reason="Police order").json()
    assert (reopened["hours"], reopened["shortfalls"]) == (2, ["not_dry", "no_patrol"])
    assert "already reopened" in post(manager, f"{pk}/reopen/", reason="Again").text
    assert "Another closure" in post(manager, "", stretch=stretch.pk, at=two_hours_ago).text
    post(manager, f"{pk}/correct/", reason="Wrong road", closed_at=two_hours_ago, reopened_at=None)
    assert api(viewer).get("/api/v1/storm-advice/").json()["results"][0]["closure"] == pk
    assert post(manager, f"{pk}/withdraw/", reason="A drill").json()["hours"] == 0
    undone, withdrawn = (" ".join(word(one, manager).lines) for one in notices("closure_corrected").order_by("pk"))
    assert "still closed" in undone and "A drill" in withdrawn
    assert notices("road_reopened").get().districts.get().name == "North"


def test_a_patrol_that_finds_danger_heads_the_page_until_it_is_withdrawn(
    api, client, stretch, manager, inspector, settings
):
    settings.EMAIL_URL = "memorymail://"
    call = {"stretch": stretch.pk, "assignee": "inspector"}
    pk = api(manager).post("/api/v1/patrols/", call, format="json").json()["id"]
    assert "already patrolling" in api(manager).post("/api/v1/patrols/", call, format="json").text
    assert api(inspector).post(f"/api/v1/patrols/{pk}/report/", {"finding": "danger"}, format="json").status_code == 200
    assert word(notices("patrol").latest("pk"), manager).subject.startswith("Road blocked or in danger: G318")
    assert notices("patrol").latest("pk").is_urgent and not dealt_with(notices("patrol"))
    assert notices("patrol").earliest("pk").deliveries.filter(user=inspector).exists()
    client.force_login(manager)
    assert client.get(PAGE).context["to_close"] == 1
    client.post(reverse("admin:maintenance_patrol_withdraw", args=[pk]), {"reason": "Wrong road", "confirmed": ""})
    page = client.get(PAGE)
    assert page.context["to_close"] == 0 and "No trigger reached</" not in page.text and page.context["unknown"] == 1


def test_advice_is_told_once_and_the_page_solves_nothing(client, stretch, gauge, manager, monkeypatch):
    send(gauge, [0, 0], ago=2)
    for mm in (45, 46):
        forecast(gauge, mm, 0)
        tasks.tell_storm_advice()
    for ago in (1, 0):
        send(gauge, [60], ago=ago)
        tasks.tell_storm_advice()
        tasks.tell_storm_advice()
    subjects = [word(notice, manager).subject for notice in notices("road_advice").order_by("pk")]
    assert subjects[0] == "Forecast to reach “Patrol”: RG-1"
    assert [one for one in subjects if "Advice" in one] == ["Advice “Patrol”: RG-1", "Advice “Close”: RG-1"]
    urgent = notices("road_advice").get(is_urgent=True)
    closures.close(stretch, manager)
    assert dealt_with([urgent]) == {urgent}
    tasks.judge_slopes_wet()
    edit(stretch.slopes().get(code="N-firm"), cohesion=1, friction_angle=10)
    before = WetVerdict.objects.get(slope__code="N-firm").fos
    tasks.judge_slopes_wet()
    assert WetVerdict.objects.get(slope__code="N-firm").fos < before
    monkeypatch.delattr(wet, "judge")
    tasks.judge_slopes_wet()
    client.force_login(manager)
    assert [slope.code for slope in client.get(PAGE).context["active"][0].worst] == ["N-firm", "N-weak"]


def test_a_storm_calls_a_visit_to_a_slope_known_only_by_its_chainage(new_slope, stretch, gauge, manager):
    for code, chainage in {"on it": 4900, "past it": 5000}.items():
        new_slope(code, route=stretch.route, chainage_start=chainage, chainage_end=chainage + 100)
    send(gauge, [0, 48])
    assert set(Visit.objects.values_list("slope__code", flat=True)) == {"N-firm", "N-weak", "on it"}


def test_one_gauges_forecast_starts_no_work_on_the_others(api, north, engineer):
    """A feed posts one for every gauge, and that much work would hold up the notices of alarms."""
    periods = [{"time": timezone.now() + timedelta(hours=hour), "value": 1} for hour in (1, 2)]
    client, counts = api(engineer), []
    for code in ("RG-1", "RG-2", "RG-3"):
        send(make_instrument(code, "rain", district=north), [0, 0])
        with CaptureQueriesContext(connection) as queries:
            answer = client.post("/api/v1/rain-forecasts/", {"gauge": code, "periods": periods}, format="json")
        assert answer.status_code == 201
        counts.append(len(queries))
    assert counts[2] == counts[1]


def test_a_report_that_came_while_an_import_held_its_slope_reaches_the_storm_page(stretch, gauge, inspector):
    send(gauge, [0, 48])
    tasks.judge_slopes_wet()
    before = WetVerdict.objects.get(slope__code="N-firm")
    with patch("slopes.models.register.touch", side_effect=RowsHeld):
        UrgentReport.objects.create(slope=before.slope, description="A crack", reported_by=inspector)
    tasks.judge_slopes_wet()
    assert WetVerdict.objects.get(slope__code="N-firm").risk > before.risk


def test_with_no_stretches_each_gauge_is_shown_with_its_slopes(client, new_slope, gauge, manager):
    new_slope("N-1", **WEAK, **IN_THE_RAIN)
    send(gauge, [0, 48])
    client.force_login(manager)
    page = client.get(PAGE).text
    assert all(words in page for words in ("40 mm in an hour", "N-1", "0 of 1 visited", "Add stretches"))
    assert "mm in 1 hour." in word(notices("rain").get(), manager).lines[0]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_closures_are_exported_with_their_hours(client, stretch, manager, language):
    closures.withdraw(closures.close(stretch, manager), manager, "A drill")
    closures.reopen(closures.close(stretch, manager, at=timezone.now() - timedelta(hours=5)), manager, "Police order")
    closures.close(stretch, manager)
    edit(manager, language=language)
    client.force_login(manager)
    chosen = {"action": "export_csv", "_selected_action": Closure.objects.values_list("pk", flat=True)}
    file = client.post(reverse("admin:maintenance_closure_changelist"), chosen).getvalue().decode("utf-8-sig")
    rows = list(csv.DictReader(file.splitlines()))
    assert [row["hours" if language == "en" else "中断小时数"] for row in rows] == ["0", "5"]


def test_a_lone_reading_is_not_taken_for_a_days_rain(api, north, manager):
    send(make_instrument("RG-2", "rain", district=north, **IN_THE_RAIN), [48])
    assert not api(manager).get("/api/v1/storm-advice/").json()["results"][0]["is_known"]


def test_rain_that_comes_late_still_asks_for_a_closure(stretch, gauge):
    send(gauge, [0, 105], ago=5)
    tasks.tell_storm_advice()
    assert notices("road_advice").get().is_urgent


def test_another_districts_stretch_is_shown_with_no_buttons(client, new_slope, stretch, gauge, south, outsider):
    new_slope("S-1", district=south, route=stretch.route, chainage_start=9000, chainage_end=9100)
    send(gauge, [0, 105])
    client.force_login(outsider)
    page = client.get(PAGE).text
    assert "Another district acts" in page and "Close the road" not in page and "N-weak" not in page
