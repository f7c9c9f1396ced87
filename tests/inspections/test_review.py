from uuid import uuid4

import pytest
from django.urls import reverse

from inspections.models import Inspection
from tests.inspections.posts import INSPECTIONS, as_user, image, post_photo, review, submit
from tests.records import inspect, make_slope, open_causes, score_of


def statuses():
    return list(Inspection.objects.order_by("pk").values_list("status", flat=True))


def page_of(inspection_id):
    return reverse("admin:inspections_inspection_change", args=[Inspection.objects.get(uuid=inspection_id).pk])


def test_bad_news_stands_through_a_return_and_a_revision_until_that_is_approved(inspector, engineer, slope):
    mistyped = submit(inspector, R4=60)
    assert open_causes(slope)
    assert review(engineer, mistyped, "return", note="60, or 0.6?").data["status"] == "returned"
    revision = submit(inspector, R4=0.6, revises=mistyped)
    assert (statuses(), score_of(slope).health_grade) == (["returned", "submitted"], "D")
    review(engineer, revision, "approve")
    assert (statuses(), score_of(slope).health_grade) == (["superseded", "approved"], "A")
    assert not open_causes(slope)


def test_an_approved_revision_supersedes_every_earlier_version_and_no_later_one(inspector, engineer, slope):
    original = submit(inspector)
    first = submit(inspector, revises=original)
    submit(inspector, revises=original)
    chosen = submit(inspector, revises=first)
    submit(inspector, revises=chosen)
    review(engineer, chosen, "approve")
    assert statuses() == ["superseded"] * 3 + ["approved", "submitted"]
    assert review(engineer, original, "approve").status_code == 400


def test_a_revision_can_move_a_visit_to_the_right_slope_but_not_out_of_another_district(
    inspector, engineer, slope, north, south
):
    right = make_slope("N-2", district=north)
    review(engineer, submit(inspector, slope="N-2", R4=60, revises=submit(inspector, R4=60)), "approve")
    assert (score_of(slope).health_grade, score_of(right).health_grade) == ("", "D")

    foreign = inspect(make_slope("S-1", district=south), R4=60)
    revision = inspect(slope, status="submitted", revises=foreign)
    assert review(engineer, revision.uuid, "approve").status_code == 400


def test_a_grade_is_confirmed_with_approval_or_after_it(inspector, engineer, slope):
    inspection = submit(inspector, D1=2)
    review(engineer, inspection, "approve", note="Agreed")
    confirmed = review(engineer, inspection, "approve", grade="C").data
    assert (confirmed["grade"], confirmed["review_note"], score_of(slope).health_grade) == ("C", "Agreed", "C")
    assert review(engineer, inspection, "return", note="Too late").status_code == 400


def test_only_an_engineer_reviews(client, inspector, manager, slope):
    inspection = submit(inspector)
    for user in (inspector, manager):
        assert review(user, inspection, "approve").status_code == 403
    client.force_login(manager)
    assert 'name="approve"' not in client.get(page_of(inspection)).text
    assert client.post(page_of(inspection), {"approve": ""}).status_code == 403
    assert statuses() == ["submitted"]


def test_an_inspector_is_shown_their_returned_inspections_until_they_revise_them(inspector, engineer, slope):
    mine = submit(inspector)
    for inspection in (mine, submit(engineer)):
        review(engineer, inspection, "return", note="Measure again")

    def to_correct():
        return [row["id"] for row in as_user(inspector).get(f"{INSPECTIONS}?to_correct=true").data["results"]]

    assert to_correct() == [mine]
    submit(inspector, revises=mine)
    assert to_correct() == []


def test_the_review_page_shows_last_values_photos_and_those_still_to_come(client, inspector, engineer, slope):
    inspect(slope, ago=100, R4=7)
    inspection = inspect(slope, ago=1, status="submitted", R4=61, photos_taken=5)
    inspect(slope, R4=33)
    photo = post_photo(inspector, image(), inspection=inspection.uuid, indicator="R4").data
    client.force_login(engineer)
    text = client.get(page_of(inspection.uuid)).text
    for shown in ("61 mm", "D – needs urgent work", "7 mm", "1 of 5 photos received", photo["id"]):
        assert shown in text
    assert "33 mm" not in text
    queue = client.get(reverse("admin:inspections_inspection_changelist"), {"status__exact": "submitted"}).text
    assert "R4 61 mm: D – needs urgent work" in queue and "33 mm" not in queue


def test_the_admin_list_narrows_to_one_slope(client, viewer, slope, north):
    inspect(slope)
    other = inspect(make_slope("N 2", district=north))
    client.force_login(viewer)
    for query in ({"q": " N 2 "}, {"slope": other.slope_id}):
        listed = client.get(reverse("admin:inspections_inspection_changelist"), query).context["cl"].result_list
        assert list(listed) == [other]


def test_reviewing_leads_on_through_the_queue(client, inspector, engineer, slope):
    older, newer = submit(inspector, ago=2), submit(inspector)
    client.force_login(engineer)
    assert "Say what the inspector should correct" in client.post(page_of(older), {"return": ""}).text
    assert "only with approval. Choose" in client.post(page_of(older), {"return": "", "note": "x", "grade": "A"}).text
    assert client.post(page_of(older), {"return": "", "note": "Measure again"}).url == page_of(newer)
    assert client.post(page_of(newer), {"approve": "", "grade": "B"}).url.endswith("?status__exact=submitted")
    assert (statuses(), score_of(slope).health_grade) == (["returned", "approved"], "B")


@pytest.mark.parametrize(
    ("path", "subject", "page"),
    [("urgent-reports", "urgent_report", "inspections_urgentreport"), ("failures", "failure", "slopes_failure")],
)
def test_a_manager_sees_the_photos_of_a_report(client, inspector, manager, slope, path, subject, page):
    report = as_user(inspector).post(f"/api/v1/{path}/", {"id": uuid4(), "slope": "N-1"}).data["id"]
    photo = post_photo(inspector, image(), **{subject: report}).data["id"]
    client.force_login(manager)
    assert photo in client.get(reverse(f"admin:{page}_change", args=[report])).text


def test_a_marker_leads_to_its_slope_and_is_only_for_its_district(client, manager, outsider, north):
    url = reverse("field:marker", args=[make_slope("K12+300/左", district=north).pk])
    client.force_login(manager)
    assert client.get(url).context["address"] == "http://testserver/field/?slope=K12%2B300%2F%E5%B7%A6"
    client.force_login(outsider)
    assert client.get(url).status_code == 404
