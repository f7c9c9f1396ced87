import pytest
from django.utils import timezone
from playwright.sync_api import expect

from inspections.models import UrgentReport
from maintenance import tasks
from maintenance.models import Round, WorkOrder
from maintenance.services import ordering, visits
from monitoring.models import Storm
from tests.conftest import sign_in
from tests.maintenance.conftest import IN_THE_RAIN, coded, pour, price
from tests.records import days_ago, edit, inspect

pytestmark = pytest.mark.browser


def test_a_manager_finds_and_mends_work_that_was_left(browser, live_server, new_slope, inspector, engineer, manager):
    typo = inspect(new_slope("N-1", **IN_THE_RAIN), ago=3, D1=20)
    inspect(new_slope("N-2"), status="submitted")
    UrgentReport.objects.create(slope=new_slope("N-3"))
    price(D1=10)
    ordering.raise_orders(coded("N-1"), engineer)
    visits.assign_visits(coded("N-3"), inspector)
    storm = Storm.objects.create(started_at=timezone.now())
    downpour = pour(storm)
    tasks.call_rain_rounds()
    for person in (inspector, engineer):
        edit(person, is_active=False)
    edit(typo, D1=0)
    page, errors = browser.new_page(viewport={"width": 1300, "height": 650}), []
    page.on("pageerror", lambda error: errors.append(error))

    sign_in(page, f"{live_server.url}/admin/", manager)
    page.get_by_text("Called visits with no inspector: 2").click()
    expect(page.locator("#result_list .badge", has_text="No inspector")).to_have_count(2)
    page.go_back()
    page.get_by_text("Work orders with no owner: 1").click()
    expect(page.locator("#result_list")).to_contain_text("No longer called for")
    page.get_by_text(str(WorkOrder.objects.get())).click()
    page.select_option("[name=owner]", str(manager.pk), force=True)
    for quantity, estimate in (("300", "3000"), ("30", "300")):
        page.fill("[name=quantity]", quantity)
        with page.expect_navigation():
            page.click("[name=_continue]")
        expect(page.locator("[name=estimated_cost]")).to_have_value(f"{estimate}.00")

    page.goto(f"{live_server.url}/admin/maintenance/duevisit/")
    expect(page.locator("tr", has_text="N-2")).to_contain_text("Awaiting review")
    page.goto(f"{live_server.url}/admin/maintenance/workorder/{WorkOrder.objects.get().pk}/finish/")
    page.fill("[name=finished_on]", str(days_ago(0)))
    page.dblclick("[name=confirmed]")
    expect(page.get_by_text("N-1: Finished").first).to_be_visible()

    downpour.delete()
    edit(storm, changed_at=timezone.now())
    tasks.call_rain_rounds()
    page.goto(live_server.url + Round.objects.get().get_absolute_url())
    expect(page.get_by_text("The rain was corrected")).to_be_visible()
    assert errors == []
