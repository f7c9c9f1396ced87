"""What the field app's lists of visits and of slopes found make plain."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from maintenance.services import patrols
from slopes.models import Failure, Route, Stretch
from tests.records import make_slope

pytestmark = [pytest.mark.browser, pytest.mark.any_database]


def test_a_visit_to_make_at_once_stands_out_from_one_that_is_merely_due(phone, inspector, slope, north):
    make_slope("A-1", district=north)
    Failure.objects.create(slope=slope, date=timezone.localdate())
    phone.start(inspector)
    first, second = (phone.page.locator(".listed").nth(place) for place in range(2))
    expect(first).to_contain_text("N-1Go now")
    expect(second).to_contain_text("A-1Due")


def test_a_code_typed_in_small_letters_is_not_offered_as_another_slope(phone, inspector, slope):
    phone.start(inspector)
    phone.tap("Find", "#tabs")
    phone.page.get_by_role("searchbox").fill("n-")
    phone.sees("as the code", count=1)
    phone.page.get_by_role("searchbox").fill("n-1")
    phone.sees("as the code", count=0)
    expect(phone.page.locator(".listed")).to_contain_text("N-1")


def test_a_patrol_reaches_the_phone_and_its_report_is_never_queued(phone, inspector, manager, engineer, slope):
    route = Route.objects.create(name="G318")
    mine, other = (Stretch.objects.create(route=route, chainage_start=at, chainage_end=at + 900) for at in (0, 1000))
    patrol = patrols.call(mine, manager, inspector)
    patrols.call(other, manager, engineer)
    phone.start(inspector)
    expect(phone.page.locator("[data-patrol]")).to_contain_text([str(mine)])
    phone.sees(str(other), count=0)
    phone.signal(False)
    phone.tap("Road blocked")
    phone.page.get_by_label("Notes").fill("Rocks in both lanes")
    phone.tap("Send the report")
    phone.sees("Not sent. Ring the duty officer.")
    phone.signal(True)
    phone.tap("Send the report")
    phone.sees("Patrol the road", count=0)
    patrol.refresh_from_db()
    assert (patrol.finding, patrol.notes) == ("danger", "Rocks in both lanes")
