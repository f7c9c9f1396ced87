"""Nobody locks themselves out."""

from functools import partial

import pytest

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopes.models import District
from tests.api.conftest import api
from tests.conftest import PASSWORD, sign_in
from tests.pages import at_once, form_of, signed_in
from tests.records import edit

LAST = "This is the last active administrator"


@pytest.fixture
def deputy(db):
    return User.objects.create_superuser("deputy", password=PASSWORD)


def unticking(box, user):
    """The user's own page, ready to be saved with this box unticked."""
    client, url = signed_in(user), f"/admin/slopeasset/user/{user.pk}/change/"
    return partial(client.post, url, form_of(client.get(url)) | {box: []}, follow=True)


@pytest.mark.parametrize("box", ["is_superuser", "is_active"])
def test_the_last_active_administrator_stays_one(administrator, deputy, box):
    edit(deputy, is_active=False)
    assert LAST in unticking(box, administrator)().text
    assert User.objects.get(is_superuser=True, is_active=True) == administrator


def test_one_of_two_may_step_down_and_is_told_so(administrator, deputy):
    assert "You are no longer an administrator" in unticking("is_superuser", administrator)().text


def test_two_cannot_step_down_together(transactional_db, administrator, deputy):
    answers = at_once(unticking("is_superuser", administrator), unticking("is_superuser", deputy))
    assert sorted(LAST in answer.text for answer in answers) == [False, True]
    assert User.objects.filter(is_superuser=True).count() == 1


def test_a_district_that_a_manager_adds_is_theirs(manager, engineer):
    signed_in(manager).post("/admin/slopes/district/add/", {"name": "East"})
    api(manager).post("/api/v1/districts/", {"name": "West"}, "json")
    seen = visible(District.objects.all(), User.objects.get(pk=manager.pk))
    assert [district.name for district in seen] == ["East", "North", "West"]
    assert engineer.districts.count() == 1


@pytest.mark.browser
def test_the_keyboard_works_the_user_menu(browser, live_server, manager):
    page = browser.new_page()
    sign_in(page, live_server.url + "/admin/", manager)
    page.locator("#nav-sidebar-apps summary").last.press("Enter")
    page.locator("#nav-sidebar-apps a").last.wait_for()
    page.locator("#nav-sidebar-apps a").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#user-menu")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("html.dark")
    page.keyboard.press("Escape")
    page.wait_for_selector("#user-menu", state="hidden")
    page.keyboard.press("Space")
    page.wait_for_selector("#user-menu")
    for _control in page.locator("#user-menu :is(a, button)").all():
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("[name=password]")
