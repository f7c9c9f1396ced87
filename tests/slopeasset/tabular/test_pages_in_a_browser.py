import pytest
from django.urls import reverse

from slopes.models import Slope
from tests.conftest import sign_in

pytestmark = [pytest.mark.servers, pytest.mark.usefixtures("jobs_run_at_commit", "announced")]


def test_a_ledger_is_mended_imported_and_undone_with_no_script_error(browser, live_server, manager, file):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 1000}), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    sign_in(page, live_server.url + reverse("admin:slopeasset_import_add"), manager)
    page.set_input_files("[name=file]", file("Ref,Rise,chainage\nA,40,K2410+330\nB,tall,K2411+000\n"))
    page.click("text=Upload and preview")
    page.select_option("[name=column_0]", "code")
    page.select_option("[name=column_1]", "height")
    page.click("text=Check again")
    page.select_option("[name=unit_1]", "ft")
    page.fill("[name=fill_route]", "G72")
    page.set_input_files("[name=file]", file("Ref,Rise,chainage\nA,40,K2410+330\nB,30,K2411+000\n"))
    page.click("[name=mend]")
    page.wait_for_selector("text=Rise → Height (ft)")
    page.click("[name=store]")
    page.wait_for_selector("text=Undo this import")
    stored = page.url

    page.goto(live_server.url + reverse("admin:slopes_slope_change", args=[Slope.objects.get(code="A").pk]))
    assert page.input_value("[name=chainage_start]") == "K2410+330"
    assert page.locator("[name=chainage_start]").evaluate("box => box.scrollWidth <= box.clientWidth")
    page.fill("[name=code]", "b")
    page.click("[name=_save]")
    page.wait_for_selector("text=Slope B is already stored")
    page.check("[name=allow_duplicate]")
    with page.expect_navigation():
        page.click("[name=_save]")

    page.goto(stored)
    page.click("text=Undo this import")
    page.wait_for_selector("text=Changed since the import: code")
    page.click("button:text('Undo this import')")
    page.wait_for_selector("text=This import was undone")
    assert Slope.objects.values_list("code", "height").get(retired=False) == ("b", 12.192)
    assert errors == []
