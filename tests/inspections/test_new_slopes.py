"""Slopes and falls that the register lacks, sent from the field, and an engineer's decision on a new slope."""

import re
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from inspections.models import Inspection, NewSlope, Photo, UrgentReport
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopes.models import Assessment, Failure, Route, Slope
from tests.conftest import member, sign_in
from tests.inspections.phone import HERE
from tests.inspections.posts import INSPECTIONS, as_user, body, image, post_photo, review, submit
from tests.records import make_slope, open_causes

NEW_SLOPES = "/api/v1/new-slopes/"


def register(user, code="NEW-AAAAAA"):
    post = {"id": str(uuid4()), "code": code, "material": "soil", **HERE}
    assert [as_user(user).post(NEW_SLOPES, post).status_code for _ in range(2)] == [201, 200]
    return NewSlope.objects.get(code=code)


def decide(user, new, decision, **fields):
    return as_user(user).post(f"{NEW_SLOPES}{new.pk}/{decision}/", fields)


def report(user, kind, code):
    post = {"id": str(uuid4()), "slope": code}
    assert as_user(user).post(f"/api/v1/{kind}/", post).status_code == 201
    return post


def test_a_new_slope_counts_at_once_and_answers_to_its_first_code_once_confirmed(inspector, engineer, outsider, slope):
    new = register(inspector)
    submit(inspector, slope=new.code, G1=80)
    assert (new.slope.district, open_causes(new.slope)) == (slope.district, {"ground"})
    submit(inspector, slope=new.code, G1=2, C2=30)
    _registered, cracked = Notice.objects.filter(kind="new_slope", slope=new.slope).order_by("pk")
    assert word(cracked, engineer).lines[1].endswith("their grades: G1 (D)")
    assert as_user(inspector).post(NEW_SLOPES, {"id": str(uuid4()), "code": "NEW-BBBBBB"}).status_code == 400

    tries = ((inspector, "N-2"), (engineer, "N-1"), (engineer, "n-1"), (engineer, "N-2"), (engineer, "N-3"))
    assert [decide(user, new, "confirm", code=code).status_code for user, code in tries] == [403, 400, 400, 200, 400]
    submit(inspector, slope=new.code)
    assert Inspection.objects.filter(slope__code="N-2").count() == 3
    assert as_user(outsider).post(INSPECTIONS, body(new.code)).status_code == 400


def test_two_inspectors_register_the_same_slope_and_nothing_is_lost(inspector, engineer, slope, north):
    colleague = member("colleague", "inspector", north)
    first, second = register(inspector), register(colleague, "NEW-BBBBBB")
    early = body(second.code, G1=80)
    assert as_user(colleague).post(INSPECTIONS, early).status_code == 201
    review(engineer, early["id"], "approve")
    fall, urgent = report(colleague, "failures", second.code), report(colleague, "urgent-reports", second.code)
    for subject in ({"new_slope": second.pk}, {"inspection": early["id"]}, {"urgent_report": urgent["id"]}):
        assert post_photo(colleague, image(), **subject).status_code == 201
    assert decide(engineer, second, "merge", slope=second.code).status_code == 400
    assert decide(engineer, second, "merge", slope=first.code).data["status"] == "merged"
    assert decide(engineer, first, "merge", slope="N-1").data["same_as"] == "N-1"

    # The phone has heard of none of this. It repeats what it sent, and sends more.
    again = ((INSPECTIONS, early), ("/api/v1/failures/", fall))
    assert [as_user(colleague).post(*post).status_code for post in again] == [200, 200]
    submit(colleague, slope=second.code, ago=1)
    assert post_photo(colleague, image(), new_slope=second.pk).status_code == 201

    def held_by(slope):
        return [model.objects.filter(slope=slope).count() for model in (Inspection, Failure, UrgentReport, Photo)]

    assert held_by(slope) == [2, 1, 1, 4] and list(Slope.objects.filter(retired=False)) == [slope]
    assert open_causes(slope) == {"ground", "failure", "urgent_report"}
    assert Inspection.objects.get(uuid=early["id"]).status == "submitted"

    submit(inspector, ago=2)
    assert decide(engineer, second, "reopen").data["status"] == "unconfirmed"
    assert (held_by(second.slope), held_by(slope)) == ([2, 1, 1, 4], [1, 0, 0, 0])
    assert (open_causes(second.slope), open_causes(slope)) == ({"ground", "failure", "urgent_report"}, set())


def test_photos_still_arrive_once_another_districts_slope_has_taken_over(inspector, administrator, south):
    new, theirs = register(inspector), make_slope("S-1", district=south)
    sent = submit(inspector, slope=new.code)
    assert decide(administrator, new, "merge", slope="S-1").status_code == 200
    assert post_photo(inspector, image(), inspection=sent).status_code == 201
    assert theirs.photos.count() == 1


def test_no_decision_hides_bad_news(inspector, engineer, slope):
    new = register(inspector)
    urgent = report(inspector, "urgent-reports", new.code)
    assessment = Assessment.objects.create(slope=new.slope, state="unstable")
    assert "unresolved urgent report" in str(decide(engineer, new, "reject", note="Not ours").data)
    assert "assessments" in str(decide(engineer, new, "merge", slope="N-1").data)
    assert UrgentReport.objects.get().slope == new.slope

    for path in (f"urgent-reports/{urgent['id']}", f"assessments/{assessment.pk}"):
        as_user(engineer).post(f"/api/v1/{path}/withdraw/", {"reason": "A mistake"})
    assert decide(engineer, new, "reject", note="Not ours").data["status"] == "rejected"
    cracked = submit(inspector, slope=new.code, G1=80)
    assert "awaits review" in str(decide(engineer, new, "reject", note="Not ours").data)
    assert NewSlope.objects.get().is_unconfirmed and open_causes(new.slope) == {"ground"}
    assert Notice.objects.filter(kind="new_slope").count() == 3  # registered, back, and cracked
    review(engineer, cracked, "approve")
    assert decide(engineer, new, "reject", note="The railway has been told").data["status"] == "rejected"


@pytest.mark.browser
@pytest.mark.any_database
def test_a_slope_is_registered_and_inspected_and_a_fall_logged_with_no_signal(phone, browser, inspector, engineer):
    def fill(**by_label):
        for label, text in by_label.items():
            phone.page.get_by_label(label).fill(text)

    def answer(question, text):
        phone.page.get_by_role("group", name=question).get_by_role("button", name=text, exact=True).click()

    def add_photo():
        phone.page.get_by_label("From the gallery").set_input_files({"name": "p", "mimeType": "", "buffer": image()})

    def open_new_slope():
        phone.tap("New slope")
        # Until the form is there, the search box's label also holds "name".
        phone.sees("What is it like?")

    route = Route.objects.create(name="G72")
    phone.start(inspector)
    phone.signal(False)
    open_new_slope()
    fill(Name="Left unfinished, miles back")
    phone.tap("Find", "#tabs")
    open_new_slope()
    expect(phone.page.get_by_label("Name")).to_be_empty()
    fill(Name="Below the quarry", Height="9")
    answer("Material", "Soil")
    answer("Retaining wall or piles", "No")
    add_photo()
    phone.sees("Position: 22.8")
    phone.context.set_geolocation(HERE | {"latitude": 22.9})
    phone.tap("Take the position again")
    phone.sees("Position: 22.9")
    phone.tap("Register the slope")
    phone.sees("not yet confirmed by an engineer")
    phone.tap("Inspect")
    phone.page.get_by_label("G1 widest ground crack").fill("80")
    phone.no_defects()
    phone.send()
    phone.sees("It is sent once the server has its new slope")

    phone.tap("Find", "#tabs")
    phone.tap("Log a fall")
    answer("Are you at the place?", "No")
    phone.tap("Send the report")
    phone.sees("Give the route and chainage")
    phone.page.get_by_label("Route").select_option("G72")
    fill(Kilometre="12", Volume="0.3", **{"+ metres": "300"})
    phone.tap("Send the report")
    phone.sees("nobody will be told")
    phone.tap("Go back")
    answer("Did it reach the road?", "Yes")
    answer("Was anybody hurt?", "Yes")
    add_photo()
    phone.tap("Send the report")
    phone.outbox_holds("queued", 3)

    phone.link.replies_to_drop = 1
    phone.signal(True)
    phone.outbox_holds("sent", 3)
    new, fall = NewSlope.objects.get(), Failure.objects.get()
    assert (new.slope.height, new.slope.wall, new.slope.drains, new.photos.count()) == (9, False, None, 1)
    assert (new.slope.name, new.slope.latitude) == ("Below the quarry", 22.9)
    assert open_causes(new.slope) == {"ground"} and Inspection.objects.get().indicators["R4"] == "n/a"
    assert (fall.slope, fall.route, fall.chainage, fall.longitude, fall.photos.count()) == (
        None,
        route,
        12_300,
        None,
        1,
    )
    assert (fall.volume, fall.reached_road, fall.casualties) == (0.3, True, 1)
    assert sorted(Notice.objects.values_list("kind", flat=True)) == ["failure", "new_slope", "new_slope"]

    office = browser.new_page()
    sign_in(office, f"{phone.link.url}/admin/scoring/score/", engineer)
    office.get_by_role("link", name="Unconfirmed").click()
    office.get_by_role("link", name=re.compile(r"\bConfirm\b")).click()
    office.get_by_label("Its code in the register").fill("G72-017")
    office.get_by_role("button", name="Confirm").click()
    expect(office.get_by_text("The slope is confirmed")).to_be_visible()
    phone.page.reload()
    phone.tap("Sent", "#tabs")
    phone.sees("G72-017Confirmed")
    phone.tap("Find", "#tabs")
    phone.page.get_by_role("searchbox").fill("quarry")
    expect(phone.page.locator(".listed h3")).to_have_text(["G72-017"])
