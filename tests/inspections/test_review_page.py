"""Two engineers, an old page and a double click."""

import re
from datetime import time

import pytest
from django.utils import translation

from inspections.admin.inspections import ReviewForm
from inspections.models import Inspection
from scoring.templatetags.badges import grade_badge
from tests.conftest import member
from tests.inspections.posts import INSPECTIONS, as_user, body, review, submit
from tests.inspections.test_review import page_of, statuses
from tests.records import edit, inspect, score_of


@pytest.fixture
def client(client, engineer):
    client.force_login(engineer)
    return client


def hidden_fields(page):
    return {
        name: re.findall(f'name="{name}" value="(\\w+)"', page.text)[-1] for name in ("seen", "csrfmiddlewaretoken")
    }


@pytest.mark.parametrize(
    ("theirs", "fields", "mine", "told"),
    [
        ("return", {"note": "Measure again"}, "approve", "colleague returned it"),
        ("approve", {"grade": "D"}, "approve", "colleague approved it"),
        ("approve", {}, "return", "colleague approved it"),
        ("withdraw", {"reason": "Another slope"}, "approve", "colleague withdrew it"),
    ],
)
def test_an_old_page_does_not_cancel_a_colleagues_review(client, slope, north, inspector, theirs, fields, mine, told):
    inspection = submit(inspector)
    old = hidden_fields(client.get(page_of(inspection)))
    review(member("colleague", "engineer", north), inspection, theirs, **fields)
    before = list(Inspection.objects.values())
    page = client.post(page_of(inspection), old | {mine: "", "grade": "", "note": "What I typed"})
    assert told in page.text and "What I typed" in page.text
    assert list(Inspection.objects.values()) == before


def test_an_old_page_does_not_ignore_a_revision_and_the_second_try_goes_through(client, slope, inspector):
    inspection = submit(inspector)
    old = hidden_fields(client.get(page_of(inspection)))
    submit(inspector, R4=60, revises=inspection)
    page = client.post(page_of(inspection), old | {"approve": "", "grade": "B"})
    assert "inspector sent a revision" in page.text and '<option value="B" selected' in page.text
    assert statuses() == ["submitted"] * 2
    client.post(page_of(inspection), hidden_fields(page) | {"approve": "", "grade": "B"})
    assert statuses() == ["approved", "submitted"]


@pytest.mark.parametrize(("button", "outcome"), [("approve", "Approved"), ("return", "Returned")])
def test_a_double_click_says_that_it_was_done_once(client, slope, inspector, button, outcome):
    url = page_of(submit(inspector))
    form = hidden_fields(client.get(url)) | {button: "", "grade": "", "note": "Seen"}
    client.post(url, form)
    said = " ".join(map(str, client.post(url, form, follow=True).context["messages"]))
    assert outcome in said and "only the first time" in said


def test_a_revision_carries_the_confirmed_grade_until_the_engineer_removes_it(client, slope, inspector, engineer):
    original = submit(inspector)
    revision = submit(inspector, revises=original)
    review(engineer, original, "approve", grade="D")
    assert '<option value="D" selected' in client.get(page_of(revision)).text
    for _again in range(2):
        assert review(engineer, revision, "approve").data["grade"] == score_of(slope).health_grade == "D"
    assert review(engineer, revision, "approve", grade="").data["grade"] == ""
    assert review(engineer, revision, "approve").data["grade"] == ""
    assert score_of(slope).health_grade == "A"


@pytest.mark.parametrize(("found", "confirmed"), [({}, "A"), ({"D1": 2, "R2": 2}, "")])
def test_a_confirmed_a_is_not_carried_onto_worse_values(slope, inspector, engineer, found, confirmed):
    original = submit(inspector)
    review(engineer, original, "approve", grade="A")
    assert review(engineer, submit(inspector, revises=original, **found), "approve").data["grade"] == confirmed


def test_no_grade_on_the_page_removes_the_grade(client, slope):
    inspection = inspect(slope, grade="D")
    assert "no grade confirmed" in client.post(page_of(inspection.uuid), {"approve": "", "grade": ""}, follow=True).text
    assert score_of(slope).health_grade == "A"


def test_a_revision_can_be_returned_with_the_carried_grade_still_chosen(client, slope, inspector):
    revision = submit(inspector, revises=inspect(slope, grade="D").uuid)
    client.post(page_of(revision), {"return": "", "grade": "D", "note": "Why?"})
    assert statuses() == ["approved", "returned"]


def test_having_no_grade_and_confirming_none_are_different_words_in_chinese():
    with translation.override("zh-hans"):
        assert dict(ReviewForm().fields["grade"].choices)[""] == "不确认等级"
        assert "不确认" not in grade_badge("")


def test_a_revision_keeps_its_originals_time_unless_it_gives_one(slope, inspector):
    client, original = as_user(inspector), body() | {"time": "09:00"}
    client.post(INSPECTIONS, original)
    revision = body(revises=original["id"])
    assert [client.post(INSPECTIONS, revision).data["time"] for _ in range(2)] == ["09:00:00"] * 2
    assert client.post(INSPECTIONS, body(revises=original["id"]) | {"time": "10:00"}).data["time"] == "10:00:00"


@pytest.mark.parametrize(("sound_at", "shown"), [(time(8), 60), (time(10), 1), (time(9), 60), (None, 60)])
def test_the_last_value_is_the_latest_made_or_else_the_worse(client, slope, inspector, sound_at, shown):
    inspect(slope, ago=1, R4=60, time=time(9))
    inspect(slope, ago=1, R4=1, time=sound_at)
    assert as_user(inspector).get("/api/v1/field-slopes/").data["results"][0]["last"]["R4"]["value"] == shown
    rows = client.get(page_of(submit(inspector))).context["rows"]
    assert [row.last.text for row in rows if row.item.code == "R4"] == [f"{shown} mm"]


def test_the_page_compares_with_what_was_made_before_whenever_it_arrived(client, slope):
    inspect(slope, R4=33, time=time(15))
    noon = inspect(slope, status="submitted", time=time(12))
    morning = inspect(slope, R4=7, time=time(9))
    text = client.get(page_of(noon.uuid)).text
    assert "7 mm" in text and "33 mm" not in text and "12:00" in text
    edit(morning, time=None)
    assert "33 mm" in client.get(page_of(noon.uuid)).text


def test_the_page_shows_the_grade_that_approval_would_give(client, slope, inspector):
    def computed(inspection):
        return re.search(
            r"Computed grade</b>: Health of the works <span[^>]*>(\w)", client.get(page_of(inspection)).text
        )[1]

    original = inspect(slope, ago=2, R4=60, grade="C")
    revision = submit(inspector, ago=2, revises=original.uuid)
    inspect(slope, R4=25, status="submitted")
    assert (computed(original.uuid), computed(revision)) == ("D", "A")


@pytest.mark.parametrize(("size", "confirmed", "counted"), [(0.6, "C", "C"), (45, "", "D")])
def test_a_carried_grade_does_not_hide_what_worse_values_earn(
    client, slope, inspector, engineer, size, confirmed, counted
):
    original = submit(inspector)
    review(engineer, original, "approve", grade="C")
    found = dict.fromkeys(("D1", "D2", "S1", "S2", "S3", "S4", "R3", "R4", "R5"), size) | {"R1": int(size)}
    revision = submit(inspector, revises=original, **found)
    assert client.get(page_of(revision)).context["form"].initial["grade"] == confirmed
    assert review(engineer, revision, "approve").data["grade"] == confirmed
    assert score_of(slope).health_grade == counted


@pytest.mark.parametrize("verdict", ["approve", "return"])
def test_a_review_by_the_api_notices_a_revision_since_it_read_the_visit(slope, inspector, engineer, verdict):
    original, api = submit(inspector), as_user(engineer)
    address = f"{INSPECTIONS}{original}/"

    def post(tag):
        return api.post(f"{address}{verdict}/", {"note": "Seen"}, "json", headers={"If-Match": tag}).status_code

    tag = api.get(address)["ETag"]
    submit(inspector, revises=original, R4=60)
    assert post(tag) == 412 and api.get(address).data["status"] == "submitted"
    assert post(api.get(address)["ETag"]) == 200
