"""In the field app, what an inspector has sent: its state, the engineer's remarks, and correcting it."""

from datetime import time

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from inspections.models import Inspection
from tests.inspections.posts import review, submit
from tests.records import NO_DEFECTS, SOUND_SOIL, SOUND_SUPPORTS, edit, inspect, make_slope

pytestmark = [pytest.mark.browser, pytest.mark.any_database]


def test_an_inspection_sent_on_the_wrong_slope_is_moved_with_no_signal(phone, inspector, slope, north):
    make_slope("N-2", district=north, wall=False)
    phone.start(inspector)
    phone.signal(False)
    phone.begin("N-2")
    phone.no_defects()
    phone.send()
    phone.tap("Change")
    phone.page.get_by_label("Notes").fill("Second thoughts")
    phone.send()
    # The phone hears that it has arrived, but never gets the server's list.
    phone.link.refused = b"GET /api/v1/inspections/"
    phone.signal(True)
    phone.outbox_holds("sent")

    phone.signal(False)
    phone.tap("Sent", "#tabs")
    phone.page.locator(".listed", has_text="N-2").click()
    phone.sees("Second thoughts")
    phone.tap("Correct it")
    phone.move_to("N-1")
    phone.tap("Send the inspection")
    # N-2 has no wall, which says nothing of N-1's.
    phone.sees("Left blank, and sent as not seen: R1, R2, R3, R4, R5, P3, F1.")
    phone.tap("Go back")
    for group in ("wall", "support"):
        phone.tap("No defects", f"[data-group={group}]")
    phone.tap("Not seen", "[data-group=screening]")
    phone.send()
    phone.signal(True)
    phone.outbox_holds("sent", 2)
    original, revision = Inspection.objects.order_by("pk")
    assert (revision.revises, revision.slope) == (original, slope)
    assert revision.indicators == NO_DEFECTS | SOUND_SOIL | SOUND_SUPPORTS
    assert original.time and (revision.time, revision.notes) == (original.time, "Second thoughts")


def test_remarks_on_what_another_phone_sent_are_shown_until_dismissed(phone, inspector, engineer, slope):
    def card(remark):
        return phone.page.locator(".card", has_text=remark)

    approved = submit(inspector, ago=1)
    review(engineer, approved, "approve", note="Watch the toe")
    review(engineer, submit(inspector, ago=2), "return", note="Which drain?")
    withdrawn = inspect(slope, ago=3, inspector=inspector, time=time(8, 30))
    edit(withdrawn, status="withdrawn", withdrawn_at=timezone.now(), withdrawal_reason="A duplicate")
    inspect(slope, ago=4, inspector=engineer)
    phone.start(inspector)
    phone.signal(False)
    for remark in ("Watch the toe", "Which drain?"):
        card(remark).get_by_text("Dismiss").click()
        phone.sees(remark, 0)
    card("A duplicate").get_by_text("Open").click()
    phone.sees("It was withdrawn, and counts for nothing: A duplicate")
    phone.sees("Correct it", 0)
    phone.tap("Sent", "#tabs")
    expect(phone.page.locator(".listed .badge")).to_have_text(["Approved", "Returned", "Withdrawn"])

    review(engineer, approved, "approve", note="And the crest")
    phone.tap("Visits", "#tabs")
    phone.signal(True)
    phone.sees("And the crest")
    phone.sees("Which drain?", 0)
