import pytest
from playwright.sync_api import expect

from desk.services import map_marks
from maintenance.models import WorkOrder
from scoring.models import Flag
from slopes.models import Route
from tests.conftest import sign_in
from tests.records import WEAK, days_ago, inspect, make_slope


@pytest.mark.browser
def test_a_manager_works_through_the_desk_with_no_console_errors(
    live_server, browser, manager, north, monkeypatch, settings
):
    road = {"district": north, "route": Route.objects.create(name="G1"), "latitude": 31}
    outline = {"type": "LineString", "coordinates": [[110.5, 31], [110.501, 31.001]]}
    weak = make_slope("N-1", longitude=110.5, chainage_start=100, outline=outline, **road, **WEAK)
    inspect(weak, R4=60)
    make_slope("N-2", longitude=110.52, chainage_start=2000, **road)
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))

    sign_in(page, live_server.url + "/admin/", manager)
    page.click(".tile:has-text('Needs measures')")
    page.check("#tick-all")
    page.click("button:has-text('Raise work orders')")
    page.click("[name=confirmed]")
    expect(page.get_by_text("work orders were raised")).to_be_visible()
    assert set(WorkOrder.objects.values_list("slope", flat=True)) == {weak.pk}

    settings.TILE_URL, settings.TILE_CREDIT = "/static/slopeasset/icon.svg?{z}/{x}/{y}", "<b>Tiles</b>"
    page.goto(live_server.url + "/admin/scoring/score/map/?route=G1")
    expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
    expect(page.locator(".leaflet-control-attribution")).to_have_text("<b>Tiles</b>")
    expect(page.locator(".stretch")).to_have_count(2)
    expect(page.locator(".pin")).to_have_count(2)
    expect(page.locator("path.outline")).to_have_count(1)
    monkeypatch.setattr(map_marks, "MOST_POINTS", 1)
    page.click(".leaflet-control-zoom-out")
    expect(page.locator(".square")).to_have_count(2)
    monkeypatch.setattr(map_marks, "MOST_POINTS", 2)
    page.locator(".square").first.click()
    page.click(".pin[aria-label^='N-1, Needs measures']")

    page.get_by_role("link", name="Defer", exact=True).first.click()
    page.fill("[name=until]", str(days_ago(-10)))
    page.fill("[name=reason]", "Waiting for the dry season")
    page.click("[name=confirmed]")
    page.get_by_role("link", name="Print", exact=True).click()
    expect(page.locator("h1")).to_have_text("Record of slope N-1")
    assert Flag.objects.filter(status="deferred").count() == 1

    page.goto(live_server.url + "/admin/")
    page.click("#nav-sidebar-inner >> text=unfold_more")
    page.get_by_role("button", name="简体中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    assert errors == []


@pytest.mark.browser
def test_the_map_moves_to_what_a_new_filter_finds(live_server, browser, manager, north):
    for number, longitude in ((1, 110), (2, 112)):
        road = Route.objects.create(name=f"G{number}")
        make_slope(f"N-{number}", district=north, route=road, longitude=longitude, latitude=31)
    page = browser.new_page()
    sign_in(page, live_server.url + "/admin/scoring/score/map/?route=G1", manager)
    expect(page.locator(".pin[aria-label^='N-1']")).to_be_visible()
    page.fill("[name=route]", "G2")
    page.click("button:has-text('Filter')")
    expect(page.locator(".pin[aria-label^='N-2']")).to_be_visible()


@pytest.mark.browser
def test_a_flags_buttons_are_on_a_tablets_first_screen(live_server, browser, manager, north):
    slope = make_slope(district=north, **WEAK)
    page = browser.new_page(viewport={"width": 820, "height": 1100})
    sign_in(page, live_server.url + slope.get_absolute_url(), manager)
    expect(page.get_by_role("link", name="Defer", exact=True)).to_be_in_viewport()
