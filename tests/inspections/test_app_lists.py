"""What the field app's lists of visits and of slopes found make plain."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from slopes.models import Failure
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
