from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from inspections.models import Inspection, Photo, UrgentReport
from slopes.models import Failure, Route
from tests.conftest import chromium, member, sign_in
from tests.inspections.phone import HERE, SIGN_IN, Phone
from tests.inspections.posts import camera_exif, image, review, submit
from tests.records import NO_DEFECTS, SOUND_SOIL, SOUND_SUPPORTS, days_ago, edit, inspect, make_slope, score_of

pytestmark = [pytest.mark.browser, pytest.mark.any_database]


def test_wall_sliding_entered_on_a_phone_is_flagged_on_the_managers_list(phone, browser, inspector, manager, slope):
    inspect(slope, ago=400, R4=2)
    phone.start(inspector)
    phone.tap("N-1")
    phone.tap("Inspect")
    phone.page.get_by_label("R4 wall sliding").fill("60")
    expect(phone.page.locator("[data-indicator=R4]")).to_contain_text("D – needs urgent work")
    phone.no_defects()
    phone.tap("After rain")
    phone.sees("Position: 22.8")
    phone.tap("Send the inspection")
    phone.sees("R4 wall sliding was 2 mm, and is now 60 mm.")
    phone.tap("Yes, send it")
    phone.outbox_holds("sent")

    stored = Inspection.objects.get(inspector=inspector)
    assert stored.indicators == NO_DEFECTS | SOUND_SOIL | SOUND_SUPPORTS | {"R4": 60}
    assert (stored.date, stored.weather, stored.longitude) == (timezone.localdate(), "after_rain", HERE["longitude"])
    desk = browser.new_page()
    sign_in(desk, f"{phone.link.url}/admin/scoring/score/", manager)
    row = desk.locator("tr", has_text="N-1").first
    for shown in ("Needs measures", "D – needs urgent work", "R4 wall sliding 60 mm is grade D"):
        expect(row).to_contain_text(shown)


def test_three_inspections_entered_offline_arrive_once_with_every_photo(phone, inspector, north):
    codes = [make_slope(f"N-{number}", district=north, wall=False).code for number in (1, 2, 3)]
    phone.start(inspector)
    phone.signal(False)
    phone.page.reload()
    for number, code in enumerate(codes, start=1):
        phone.begin(code)
        phone.page.get_by_label("D1 blocked drain length").fill(f"{number},5")
        phone.photograph("D1", image((3200, 2400), exif=camera_exif()), image(colour="red"))
        phone.page.reload()
        phone.no_defects()
        phone.tap("Send the inspection")
        phone.outbox_holds("queued", number)
    phone.page.reload()
    phone.sees("0 of 2 photos received", 3)
    assert not Inspection.objects.exists()

    phone.link.replies_to_drop = 1
    phone.signal(True)
    phone.outbox_holds("sent", 3)
    phone.sees("2 of 2 photos received", 3)
    assert list(phone.link.posts.values()) == [2] * 9
    stored = Inspection.objects.order_by("slope__code")
    assert [
        (each.slope.code, each.answers.get("D1"), each.indicators["R4"], each.photos.count()) for each in stored
    ] == [(code, number + 0.5, "n/a", 2) for number, code in enumerate(codes, start=1)]
    from_camera = Photo.objects.filter(taken_at=datetime(2026, 5, 1, 1, 30, tzinfo=UTC), latitude=-22.5)
    assert [Image.open(photo.file.path).size for photo in from_camera] == [(1200, 1600)] * 3


def test_a_rejected_report_stays_to_be_corrected_and_a_portal_confirms_nothing(phone, inspector, slope):
    phone.start(inspector)
    phone.begin("N-1", "Urgent report")
    edit(slope, code="N-1a")
    phone.tap("Fresh cracks")
    phone.page.get_by_label("From the gallery").set_input_files({"name": "p", "mimeType": "", "buffer": image()})
    phone.tap("Send the report")
    phone.sees("There is no slope “N-1” in your districts")
    phone.sees("A report has not reached the server")

    phone.link.portal_on = b"/api/v1/photos/"
    phone.tap("Correct")
    phone.move_to("N-1a")
    with phone.page.expect_response("**/photos/"):
        phone.tap("Send the report")
    phone.page.reload()
    phone.sees("0 of 1 photos received")
    assert score_of(slope).needs_measures

    phone.tap("Send now")
    # The app keeps trying by itself.
    phone.link.portal_on = None
    phone.outbox_holds("sent")
    report = UrgentReport.objects.get()
    assert (report.description, report.photos.count()) == ("Fresh cracks", 1)


def test_unsent_work_outlives_a_sign_in_and_is_never_another_users(phone, inspector, slope, north):
    phone.start(inspector)
    phone.begin("N-1")
    Session.objects.all().delete()
    phone.tap("Send the inspection")
    phone.sees("Left blank, and sent as not seen: D1, D2")
    phone.tap("Yes, send it")
    phone.sees("Your sign-in has expired")

    # A colleague signs in elsewhere in the site, then opens the page that the phone has kept.
    sign_in(phone.page, f"{phone.link.url}/login/?next=/field/session/", member("colleague", "inspector", north))
    phone.signal(False)
    phone.page.goto(f"{phone.link.url}/field/#/outbox")
    phone.sees("Somebody has signed in or out")
    phone.sees("N-1", 0)
    phone.signal(True)
    phone.tap("Open it again")
    phone.sees("Slopes kept on this phone")
    phone.tap("Outbox")
    phone.sees("Nothing is waiting")
    assert not Inspection.objects.exists()

    phone.tap("Visits")
    phone.tap("Sign out colleague")
    phone.page.wait_for_url(SIGN_IN)
    phone.signal(False)
    phone.page.goto(f"{phone.link.url}/field/")
    phone.sees("Somebody has signed in or out")
    phone.signal(True)
    phone.start(inspector)
    phone.tap("Outbox")
    phone.outbox_holds("sent")
    assert Inspection.objects.get().inspector == inspector


def test_a_returned_inspection_is_corrected_by_a_revision(phone, inspector, engineer, slope):
    returned = submit(inspector, ago=3, D1=12, S1="n/a")
    review(engineer, returned, "return", note="12 m, or 1.2?")
    phone.start(inspector)
    phone.signal(False)
    phone.sees("12 m, or 1.2?")
    phone.tap("Correct it")
    phone.page.get_by_label("D1 blocked drain length").fill("1,200")
    phone.tap("Send the inspection")
    phone.sees("Enter a number")
    phone.page.get_by_label("D1 blocked drain length").fill("1.2")
    phone.tap("Send the inspection")
    phone.tap("Yes, send it")
    phone.signal(True)
    phone.outbox_holds("sent")
    revision = Inspection.objects.get(revises__uuid=returned)
    assert (revision.date, revision.time) == (revision.revises.date, None)
    assert revision.indicators == NO_DEFECTS | {"D1": 1.2, "S1": "n/a"}


def test_a_visit_is_timed_when_its_form_is_begun_and_a_back_dated_one_is_not(phone, inspector, slope):
    begun = timezone.localtime().replace(hour=9, minute=15, second=0, microsecond=0) - timedelta(days=1)
    date, time = phone.page.get_by_label("Date", exact=True), phone.page.get_by_label("Time of the visit")
    phone.start(inspector)
    phone.signal(False)
    # Late in the minute, since the phone knows the server's clock only to within the time that a reply takes.
    phone.page.clock.set_fixed_time(begun + timedelta(seconds=45))
    phone.begin("N-1")
    phone.no_defects()
    date.fill(str(days_ago(5)))
    expect(time).to_have_value("")
    date.fill(str(begun.date()))
    expect(time).to_have_value("09:15")
    phone.page.clock.set_system_time(timezone.now())
    phone.send()

    for ago, typed in ((2, ""), (3, "14:05")):
        phone.begin("N-1")
        phone.no_defects()
        if typed:
            time.fill(typed)
        date.fill(str(days_ago(ago)))
        phone.send()
    phone.signal(True)
    phone.outbox_holds("sent", 3)
    times = [each.time and f"{each.time:%H:%M}" for each in Inspection.objects.order_by("-date")]
    assert times == ["09:15", None, "14:05"]


def test_last_seen_values_follow_my_own_visit_a_colleagues_a_withdrawal_and_a_datum_reset(phone, inspector, slope):
    def comes_back_to_signal(last_seen):
        phone.signal(False)
        phone.signal(True)
        expect(sliding).to_have_text(last_seen)

    sliding = phone.page.locator("tr", has_text="R4").locator("b")
    inspect(slope, ago=30, R4=2)
    phone.start(inspector)
    phone.signal(False)
    phone.begin("N-1")
    phone.page.get_by_label("R4 wall sliding").fill("3")
    phone.no_defects()
    phone.page.get_by_label("Date", exact=True).fill(str(days_ago(10)))
    phone.send()
    phone.open_slope("N-1")
    expect(sliding).to_have_text("3 mm")

    colleagues = inspect(slope, ago=5, R4=40)
    comes_back_to_signal("40 mm")
    edit(colleagues, status="withdrawn", withdrawn_at=timezone.now())
    comes_back_to_signal("3 mm")
    edit(slope, datum_reset_on=days_ago(1))
    comes_back_to_signal([])


def test_a_report_that_is_begun_and_left_is_warned_of_and_its_transparent_photo_is_white(phone, inspector, slope):
    phone.start(inspector)
    phone.begin("N-1", "It has failed")
    phone.tap("Visits", "#tabs")
    phone.tap("Failure on N-1: begun but not sent. Nobody has been told", "#status")
    clear = image(kind="PNG", mode="RGBA", colour=(0, 0, 0, 0))
    phone.page.get_by_label("From the gallery").set_input_files({"name": "p.png", "mimeType": "", "buffer": clear})
    phone.tap("Send the report")
    phone.outbox_holds("sent")
    phone.sees("Nobody has been told", 0)
    assert Image.open(Photo.objects.get().file.path).getpixel((5, 5)) == (255, 255, 255)


def test_signing_out_asks_about_unsent_work_and_needs_no_signal(phone, inspector, slope):
    phone.start(inspector)
    phone.signal(False)
    phone.begin("N-1", "Urgent report")
    phone.tap("Send the report")
    phone.outbox_holds("queued")
    phone.tap("Visits", "#tabs")
    phone.tap("Sign out inspector")
    phone.sees("Urgent report on N-1: not sent. Nobody has been told")
    phone.tap("Go back")
    phone.tap("Sign out inspector")
    phone.tap("Sign out anyway")
    phone.sees("You have signed out on this phone")
    phone.page.reload()
    phone.sees("You have signed out on this phone")
    phone.sees("N-1", 0)

    phone.signal(True)
    phone.page.wait_for_url(SIGN_IN)
    assert not Session.objects.exists() and not UrgentReport.objects.exists()
    phone.start(inspector)
    phone.tap("Outbox")
    phone.outbox_holds("sent")
    assert UrgentReport.objects.get().reported_by == inspector


def test_a_report_made_offline_by_a_clock_that_ran_ahead_is_not_refused(phone, inspector, slope):
    phone.start(inspector)
    phone.signal(False)
    phone.page.clock.set_system_time(timezone.now() + timedelta(days=2))
    phone.begin("N-1", "It has failed")
    phone.page.get_by_label("Volume").fill("120")
    phone.tap("Send the report")
    phone.outbox_holds("queued")
    phone.signal(True)
    phone.outbox_holds("sent")
    assert list(Failure.objects.values_list("date", "volume")) == [(timezone.localdate(), 120)]


def test_a_slope_is_found_by_chainage_and_side_nearness_or_marker(phone, inspector, north):
    main, spur = Route.objects.create(name="G72"), Route.objects.create(name="G7201")

    def add(code, route, chainage, side, latitude=22.9):
        place = {"chainage_start": chainage, "chainage_end": chainage + 200, "longitude": 108.3, "latitude": latitude}
        make_slope(code, district=north, route=route, side=side, name="Quarry cut", **place)

    def finds(typed, code):
        phone.page.get_by_role("searchbox").fill("nothing at all")
        phone.sees("No slope on this phone matches")
        phone.page.get_by_role("searchbox").fill(typed)
        expect(first.locator("h3 span")).to_have_text(code)

    add("A-spur", spur, 12_250, "right")
    add("far", main, 1000, "")
    add("near", main, 5000, "", latitude=22.801)
    add("B-right", main, 12_500, "right")
    add("甲/12+3", main, 12_400, "left")
    phone.start(inspector)
    phone.tap("Find", "#tabs")
    first = phone.page.locator(".listed").first
    add("not on the phone", main, 40_400, "left")
    finds("K40+550 left", "not on the phone")

    phone.signal(False)
    finds("g72 K12+300", "甲/12+3")
    for typed in ("K12+550 left", "Ｇ72K12＋550左侧", "G72 左侧 12+550", "K12+550L", "K12+500–K12+600 Left"):
        finds(typed, "甲/12+3")
    for typed, code in (("K12+550 右", "B-right"), ("G72 1+100", "far"), ("quarry NEAR", "near"), ("k12", "A-spur")):
        finds(typed, code)
    phone.tap("Near me")
    expect(first).to_contain_text("near111 m")
    phone.page.goto(f"{phone.link.url}/field/?slope=%E7%94%B2%2F12%2B3")
    phone.sees("G72 K12+400–K12+600")


def test_on_plain_http_with_a_wrong_clock_it_still_records_and_says_what_it_cannot_do(
    browser, link, settings, inspector, slope
):
    # A browser trusts localhost as it does HTTPS, so the same server needs another name.
    settings.ALLOWED_HOSTS = ["field.test"]
    link.url = link.url.replace("localhost", "field.test")
    flags = ["--host-resolver-rules=MAP field.test 127.0.0.1", "--no-proxy-server"]
    plain = browser.browser_type.launch(executable_path=chromium(), args=flags)
    phone = Phone(plain, link)
    phone.page.clock.set_system_time(timezone.now() + timedelta(days=2))
    edit(slope, wall=False)
    inspect(slope, ago=9, R4=60)
    phone.start(inspector)
    phone.sees("Without HTTPS the app cannot open offline")
    phone.begin("N-1")
    phone.photograph("D1", image())
    phone.no_defects(but="wall")
    phone.tap("Send the inspection")
    # The register lists no wall, but one was measured: it is asked about, not sent as absent.
    phone.sees("Left blank, and sent as not seen: R1, R2, R3, R4, R5.")
    phone.tap("Yes, send it")
    phone.outbox_holds("sent")
    assert Photo.objects.get().inspection.date == timezone.localdate()
    assert phone.errors == []
