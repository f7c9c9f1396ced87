import pytest
from playwright.sync_api import expect

from inspections.models import Inspection
from maintenance.models import WorkOrder
from tests.conftest import sign_in
from tests.docs.tutorial import open_from_menu
from tests.inspections.link import Link
from tests.inspections.phone import Phone
from tests.records import edit, open_causes

pytestmark = pytest.mark.browser


def press(page, label):
    with page.expect_navigation():
        page.locator("a:visible, button:visible").filter(has_text=label).first.click()


def send_inspection(phone, blocked_metres):
    phone.page.get_by_label("D1 blocked drain length").fill(str(blocked_metres))
    phone.no_defects()
    phone.tap("Send the inspection")


def test_one_slope_goes_from_a_bad_inspection_to_a_cleared_flag(
    browser, live_server, slope, inspector, engineer, manager
):
    edit(manager, all_districts=True)  # to set a price
    errors = []

    def watched(page):
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append((message.text, message.location)))
        return page

    def approve_latest():
        review.goto(f"{live_server.url}/admin/inspections/inspection/{Inspection.objects.latest('pk').pk}/change/")
        with review.expect_navigation():
            review.click("[name=approve]")

    with Link(live_server.thread.port) as link:
        phone = Phone(browser, link)
        desk, review = watched(browser.new_page()), watched(browser.new_page())
        watched(phone.page)

        phone.start(inspector)
        phone.begin("N-1")
        send_inspection(phone, 20)
        phone.outbox_holds("sent")
        sign_in(review, f"{live_server.url}/admin/inspections/inspection/", engineer)
        approve_latest()

        sign_in(desk, f"{live_server.url}/admin/scoring/score/", manager)
        expect(desk.locator("tr", has_text="N-1").first).to_contain_text("Needs measures")
        press(desk, "N-1")
        expect(desk.locator("#works")).to_contain_text("Clear drains and weepholes 20 m Unpriced")

        open_from_menu(desk, "Measures", "Measures and prices")
        press(desk, "Clear drains and weepholes")
        desk.fill("[name=unit_cost]", "50")
        with desk.expect_navigation():
            desk.click("[name=_save]")

        press(desk, "One year's programme")
        desk.get_by_role("spinbutton", name="Budget").fill("5000")
        with desk.expect_navigation():
            desk.get_by_role("button", name="Plan", exact=True).click()
        expect(desk.locator(".items")).to_contain_text("Funded: 1 · 1,000")
        press(desk, "Accept the programme")
        press(desk, "Confirm")

        press(desk, str(WorkOrder.objects.get()))
        press(desk, "Finish work")
        desk.get_by_label("Actual cost").fill("1100")
        press(desk, "Confirm")
        expect(desk.get_by_text("stays open until a complete re-inspection is approved")).to_be_visible()

        phone.tap("Visits", "#tabs")
        phone.page.reload()
        phone.tap("Re-inspection after works")
        phone.tap("Inspect", "#screen")
        send_inspection(phone, 0)
        phone.tap("Yes, send it")
        phone.outbox_holds("sent", 2)
        assert open_causes(slope) == {"health"}
        approve_latest()

        assert open_causes(slope) == set()
        desk.goto(live_server.url + slope.get_absolute_url())
        expect(desk.locator("#works")).to_contain_text("Its flag has cleared.")
        expect(desk.get_by_text("Not flagged").first).to_be_visible()
        link.shutdown()
    assert errors == []
