"""Work from the field is not lost because its slope was retired, or moved to another district."""

from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopeasset.tabular.importer import import_file
from slopes.models import Slope
from slopes.services.register import save_slope
from slopes.tables import FAILURES
from tests.conftest import member
from tests.inspections.posts import INSPECTIONS, as_user, body, image, post_photo, submit
from tests.records import days_ago, edit, inspect, make_slope, open_causes, score_of

REPORTS = ["/api/v1/urgent-reports/", "/api/v1/failures/"]
BACK_IN_USE = "Slope N-1 was retired, and is now back in use."


def report():
    return {"id": str(uuid4()), "slope": "N-1"}


def days_later(days):
    return time_machine.travel(timezone.now() + timedelta(days=days))


@pytest.mark.parametrize("url", REPORTS)
def test_a_report_puts_a_retired_slope_back_in_use_and_says_so(slope, inspector, manager, url):
    edit(slope, retired=True)
    post = report()
    assert [as_user(inspector).post(url, post).data["put_slope_back_in_use"] for _ in range(2)] == [True, True]
    assert score_of(slope).needs_measures and open_causes(slope)
    assert BACK_IN_USE in word(Notice.objects.get(), manager).lines
    entry = AuditEntry.objects.filter(kind="slopes.slope").last()
    assert (entry.user, entry.changes) == (inspector, {"retired": [True, False]})
    assert not as_user(inspector).post(url, report()).data["put_slope_back_in_use"]


def test_the_admin_says_so_too(client, slope, manager):
    edit(slope, retired=True)
    client.force_login(manager)
    form = {"slope": slope.pk, "date": days_ago(0)}
    assert BACK_IN_USE in client.post(reverse("admin:slopes_failure_add"), form, follow=True).text


@pytest.mark.parametrize(("ago", "is_news"), [(3, True), (400, False)])
def test_an_imported_failure_does_so_unless_it_is_history(slope, tmp_path, ago, is_news):
    edit(slope, retired=True)
    (path := tmp_path / "failures.csv").write_text(f"slope,date\nN-1,{days_ago(ago)}\n")
    assert (BACK_IN_USE in import_file(FAILURES, path).notes) == is_news
    assert Slope.objects.get().retired != is_news


@pytest.fixture
def move(slope, south, administrator):
    return lambda: save_slope(slope.pk, {"district": south}, administrator)


def test_work_done_before_a_move_is_taken_with_its_photos(slope, inspector, move):
    client, sent, colleagues = as_user(inspector), body(ago=1), inspect(slope, ago=5)
    client.post(INSPECTIONS, sent)
    move()
    assert client.post(INSPECTIONS, sent).status_code == 200
    assert post_photo(inspector, image(), inspection=sent["id"]).status_code == 201
    assert client.post(f"{INSPECTIONS}bulk/", [body(R4=60), body(ago=5, revises=colleagues.uuid)]).status_code == 201
    for url, subject in zip(REPORTS, ("urgent_report", "failure"), strict=True):
        assert post_photo(inspector, image(), **{subject: client.post(url, report()).data["id"]}).status_code == 201
    assert score_of(slope).health_grade == "D"
    assert post_photo(inspector, image(), inspection=colleagues.uuid).status_code == 400
    assert client.get(INSPECTIONS).data["results"] == []


def test_a_later_inspection_is_refused_and_bad_news_is_taken_for_a_month(inspector, move):
    client, post = as_user(inspector), report()
    move()
    with days_later(2):
        assert "moved to another district" in client.post(INSPECTIONS, body()).data["slope"][0]
        assert submit(inspector, ago=2)
        assert client.post(REPORTS[0], post).status_code == 201
    with days_later(40):
        assert [client.post(REPORTS[0], one).status_code for one in (post, report())] == [200, 400]


def test_a_slope_that_was_never_theirs_still_does_not_exist(slope, north, south, move):
    stranger = member("stranger", "inspector", type(north).objects.create(name="East"))
    latecomer = member("latecomer", "inspector", stranger.districts.get())
    old = inspect(slope, ago=9)
    move()
    latecomer.districts.add(north)
    make_slope("S-1", district=south)
    for user in (stranger, latecomer, member("newcomer", "inspector", north)):
        for code in ("N-1", "S-1", "nowhere"):
            reply = as_user(user).post(INSPECTIONS, body(code, ago=9, revises=old.uuid))
            assert reply.data["slope"] == [f"There is no slope “{code}” in your districts."] and "revises" in reply.data
