"""The main pages pass every default rule of axe-core, as far as serious and critical findings go."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from inspections.models import Inspection
from maintenance.models import Forecast, WorkOrder
from maintenance.services.forecasts import forecast_in_job
from slopeasset.common.models import Job
from slopeasset.common.terms import TERMS
from slopeasset.tabular.models import Import
from slopes.models import Slope
from tests.api import world
from tests.pages import signed_in

pytestmark = [pytest.mark.browser, pytest.mark.any_database]

AXE = Path(__file__).parents[1] / "node_modules" / "axe-core" / "axe.min.js"
# The theme is switched as its own button does it. A page that has no dark theme is checked once.
CHECK = """async () => {
    const found = [];
    for (const theme of window.Alpine ? ["light", "dark"] : ["light"]) {
        if (window.Alpine) {
            Alpine.$data(document.documentElement).adminTheme = theme;
            await Alpine.nextTick();
            if (!document.documentElement.classList.contains(theme)) throw new Error(`The theme is not ${theme}`);
        }
        for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
        const { violations } = await axe.run({ resultTypes: ["violations"] });
        for (const { id, impact, nodes } of violations.filter(({ impact }) => ["serious", "critical"].includes(impact)))
            for (const { html, failureSummary } of nodes) found.push(`${theme}, ${id}: ${html} ${failureSummary}`);
    }
    return found;
}"""


def findings(page):
    page.evaluate(AXE.read_text("utf-8"))
    return [f"{page.url}, {finding}" for finding in page.evaluate(CHECK)]


def main_pages(administrator, users):
    """Who opens each, its address, and something that shows that it is ready."""
    slope, order = Slope.objects.get(), WorkOrder.objects.get()
    waiting = Inspection.objects.get(status="submitted")
    forecast_in_job(Job.objects.create(user=administrator, status="done"), budgets=[1000], years=2)
    return [
        (None, "/login/", "#login-form"),
        (administrator, "/admin/", ".matrix"),
        (administrator, "/admin/scoring/score/", ".why"),
        (administrator, slope.get_absolute_url(), "#stability-panel"),
        (administrator, "/admin/scoring/score/map/?route=agency+road", ".pin"),
        (administrator, f"/admin/inspections/inspection/{waiting.pk}/change/", "[name=note]"),
        (administrator, "/admin/maintenance/workorder/", "#result_list"),
        (administrator, "/admin/maintenance/programme/plan/?budget=100000", ".figures"),
        (administrator, f"/admin/maintenance/forecast/{Forecast.objects.get(user=administrator).pk}/change/", "svg"),
        (administrator, f"/admin/slopeasset/import/{Import.objects.get().pk}/change/", ".card"),
        (administrator, "/admin/slopeasset/installation/", ".status"),
        (users["inspector"], "/field/", ".listed"),
        (users["contractor"], f"/work/{order.pk}/", "h1"),
    ]


def test_the_main_pages_have_no_serious_finding_in_either_theme_or_language(live_server, browser, administrator):
    world.add_agency_records()
    users = world.add_district("north")
    pages, found = main_pages(administrator, users), []
    for language in ("en", "zh-hans"):
        page = browser.new_page(locale=language, has_touch=True, service_workers="block")
        for user, address, ready in pages:
            if user:
                session = signed_in(user).cookies["sessionid"].value
                page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
            assert page.goto(live_server.url + address).ok
            page.wait_for_selector(ready)
            expect(page.locator("html")).to_have_attribute("lang", language)
            found += findings(page)
            if address == "/field/":
                page.click(".listed")
                page.click("button.primary")
                page.wait_for_selector("form")
                found += findings(page)
            if address == "/admin/" and language == "en":
                explain_by_keyboard_and_touch(page)
    assert not found, "\n".join(found)


def explain_by_keyboard_and_touch(page):
    button, note = page.get_by_role("button", name="Explain: likelihood"), page.locator(".term-note")
    button.press("Enter")
    expect(note).to_contain_text(str(TERMS["likelihood"].meaning))
    page.keyboard.press("Escape")
    expect(note).to_be_empty()
    button.tap()
    expect(note).to_be_in_viewport(ratio=1)
    button.tap()
    expect(note).to_be_empty()
