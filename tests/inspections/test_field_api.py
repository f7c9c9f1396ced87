"""What the field app asks the server for."""

from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from inspections.field.sign_out import SIGN_OUT_COOKIE
from inspections.models import UrgentReport
from slopes.models import Route
from tests.inspections.posts import INSPECTIONS, as_user
from tests.records import edit, inspect, make_slope

SLOPES = "/api/v1/field-slopes/"


def listed(user, url, field="code", **query):
    return [row[field] for row in as_user(user).get(url, query).data["results"]]


@pytest.mark.parametrize(
    ("query", "codes"),
    [
        ({"route": "g72", "chainage": 12_300}, ["left", "right"]),
        ({"route": "泉南", "chainage": 12_650}, ["right", "left"]),
        ({"chainage": 12_550, "side": "left"}, ["left", "spur"]),
        ({"route": "72", "chainage": 12_550, "side": "right"}, ["right"]),
        ({"route": "G7(", "chainage": 12_550}, []),
    ],
)
def test_a_slope_is_found_by_part_of_its_place(inspector, north, south, query, codes):
    main, spur = Route.objects.create(name="G72泉南高速"), Route.objects.create(name="G7201")
    make_slope("spur", district=north, route=spur, chainage_start=12_300)
    make_slope("left", district=north, route=main, chainage_start=12_400, chainage_end=12_600, side="left")
    make_slope("right", district=north, route=main, chainage_start=12_500, chainage_end=12_700, side="right")
    make_slope("not mine", district=south, route=main, chainage_start=12_550)
    assert listed(inspector, SLOPES, **query) == codes


def test_versions_are_sent_again_only_when_a_slope_has_changed(inspector, slope, south):
    make_slope("S-1", district=south)
    client, url = as_user(inspector), f"{SLOPES}versions/"
    first = client.get(url)
    assert listed(inspector, url, "version") == listed(inspector, SLOPES, "version") == [str(slope.revision)]
    assert client.get(url, headers={"If-None-Match": first["ETag"]}).status_code == 304
    inspect(slope)
    assert client.get(url, headers={"If-None-Match": first["ETag"]}).status_code == 200


def test_recent_notes_and_withdrawals_are_listed_however_old_the_inspection(inspector, slope):
    now = timezone.now()
    inspect(slope, notes="no note", reviewed_at=now)
    inspect(slope, notes="old note", reviewed_at=now - timedelta(days=2), review_note="Good")
    inspect(slope, notes="noted", ago=400, reviewed_at=now, review_note="Good")
    edit(inspect(slope, notes="withdrawn"), status="withdrawn", withdrawn_at=now)
    assert listed(inspector, INSPECTIONS, "notes", remarked_since=now - timedelta(days=1)) == ["withdrawn", "noted"]


def test_reports_are_listed_by_who_made_them(inspector, engineer, slope):
    for user in (inspector, engineer):
        UrgentReport.objects.create(slope=slope, reported_by=user)
    assert listed(inspector, "/api/v1/urgent-reports/", "reported_by", reported_by="inspector") == ["inspector"]


def test_any_page_finishes_a_sign_out_that_the_app_began(client, manager):
    client.force_login(manager)
    client.cookies[SIGN_OUT_COOKIE] = "1"
    response = client.get("/admin/")
    assert "login" in response["Location"] and not Session.objects.exists()
    assert response.cookies[SIGN_OUT_COOKIE]["max-age"] == 0
