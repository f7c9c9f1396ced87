from pathlib import Path
from urllib.parse import quote

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from maintenance.models import WorkOrder
from scoring.models import Flag
from slopeasset.common.models import AuditEntry
from slopes.models import Assessment, Document
from slopes.services import documents
from tests.api.conftest import api
from tests.conftest import sign_in
from tests.pages import at_once, signed_in
from tests.records import WEAK, days_ago, edit, make_slope, open_causes

URL = "/api/v1/documents/"


def post(user, content=b"first", name="report.pdf", **fields):
    return api(user).post(URL, {"file": SimpleUploadedFile(name, content), **fields}, "multipart")


def withdraw(user, document_id):
    return api(user).post(f"{URL}{document_id}/withdraw/", {"reason": "Another slope's"})


@pytest.fixture
def assessment(north):
    """Favourable, with no reference, on a slope whose calculation fails."""
    return Assessment.objects.create(slope=make_slope(district=north, **WEAK), state="stable")


def test_a_standing_document_makes_an_assessment_referenced(assessment, engineer, manager):
    slope = assessment.slope
    assert post(manager, slope=slope.code).status_code == 201
    assert post(manager, assessment=assessment.pk).status_code == 403
    assert open_causes(slope) == {"stability"}
    first = post(engineer, assessment=assessment.pk).data["id"]
    assert not open_causes(slope)
    assert post(manager, b"second", replaces=first).status_code == 403
    second = post(engineer, b"second", replaces=first).data["id"]
    assert withdraw(manager, second).status_code == 403
    withdraw(engineer, second)
    assert not open_causes(slope)
    withdraw(engineer, first)
    assert open_causes(slope) == {"stability"}
    api(engineer).post(f"{URL}{first}/reinstate/")
    assert not open_causes(slope)


def test_a_new_version_keeps_the_old_and_a_repeat_adds_nothing(slope, engineer, viewer):
    first = post(engineer, slope=slope.code, title="Log 3", kind="borehole_log").data
    second = post(engineer, b"second", replaces=first["id"]).data
    assert (second["version"], second["title"], second["kind"]) == (2, "Log 3", "borehole_log")
    repeats = [post(engineer, slope=slope.code), post(engineer, b"second", replaces=first["id"])]
    assert [(one.status_code, one.data["id"]) for one in repeats] == [(200, first["id"]), (200, second["id"])]
    assert [api(viewer).get(one["url"]).getvalue() for one in (first, second)] == [b"first", b"second"]

    def listed():
        page = signed_in(viewer).get(slope.get_absolute_url()).text
        return [one["version"] for one in (first, second) if one["url"] in page]

    assert listed() == [2]
    withdraw(engineer, second["id"])
    assert listed() == [1]
    history = AuditEntry.objects.filter(Document.history_of(first["id"]), user=engineer, slope=slope).order_by("pk")
    assert [entry.action for entry in history] == ["created", "created", "changed"]


def test_two_versions_at_once_both_stand(transactional_db, slope, engineer, manager):
    first = post(engineer, slope=slope.code).data["id"]
    sent = at_once(*(lambda user=user: post(user, str(user).encode(), replaces=first) for user in (engineer, manager)))
    assert sorted(one.data["version"] for one in sent) == [2, 3]


def test_documents_go_where_their_slope_goes(assessment, south, engineer, outsider, viewer):
    slope = assessment.slope
    order = WorkOrder.objects.create(
        slope=slope, flag=Flag.objects.get(), need="D1", owner=engineer, deadline=days_ago(-9)
    )
    sent = post(engineer, work_order=order.pk).data
    assert sent["slope"] == slope.code and sent["url"] in signed_in(viewer).get(order.get_absolute_url()).text
    assert [one["id"] for one in api(viewer).get(URL, {"work_order": order.pk}).data["results"]] == [sent["id"]]
    assert order.get_absolute_url() in signed_in(viewer).get(Document.objects.get().get_absolute_url()).text
    assert post(viewer, slope=slope.code).status_code == 403
    for subject in ({"slope": slope.code}, {"work_order": order.pk}, {"replaces": sent["id"]}):
        assert post(outsider, **subject).status_code == 400
    assert [api(user).get(sent["url"]).status_code for user in (engineer, outsider)] == [200, 404]
    edit(slope, district=south)
    assert [api(user).get(sent["url"]).status_code for user in (engineer, outsider)] == [404, 200]


def test_any_file_is_only_ever_a_download(slope, engineer):
    for name in ("page.html", "勘察 报告;%.svg", "长" * 250 + ".pdf", "no extension"):
        sent = post(engineer, f"<script>{name}</script>".encode(), name, slope=slope.code).data
        got = signed_in(engineer).get(sent["url"], headers={"Accept": "text/html"})
        assert got["Content-Disposition"].startswith("attachment;")
        assert (name if name.isascii() else quote(name)) in got["Content-Disposition"]
        assert (got["Content-Type"], got["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
        assert got["Content-Security-Policy"].startswith("sandbox")
    Path(Document.objects.last().file.path).unlink()
    assert "Restore it from a backup" in api(engineer).get(sent["url"]).text


def test_what_cannot_be_kept_is_refused(assessment, engineer, monkeypatch):
    monkeypatch.setattr(documents, "MAX_MEGABYTES", 1)
    code, large = assessment.slope.code, b"x" * 1_000_001
    assert "limit of 1 MB" in post(engineer, large, slope=code).text
    form = {"file": SimpleUploadedFile("a.pdf", large), "kind": "report", "confirmed": ""}
    assert (
        "limit of 1 MB"
        in signed_in(engineer).post(f"/admin/slopes/document/attach/?assessment={assessment.pk}", form).text
    )
    for refused in (
        post(engineer, b"", slope=code),
        post(engineer),
        post(engineer, slope=code, assessment=assessment.pk),
    ):
        assert refused.status_code == 400
    assert not Document.objects.exists()


@pytest.mark.browser
def test_an_engineer_attaches_revises_and_downloads(browser, live_server, assessment, engineer):
    page = browser.new_page()
    sign_in(page, f"{live_server}/admin/slopes/assessment/{assessment.pk}/change/", engineer)

    def send(button, content):
        page.get_by_role("link", name=button).click()
        page.set_input_files("input[type=file]", {"name": "勘察.pdf", "mimeType": "application/pdf", "buffer": content})
        page.get_by_role("button", name="Confirm").click()

    send("Attach a document", b"first")
    page.locator("#documents").get_by_role("link", name="勘察.pdf").click()
    send("Add a new version", b"second")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").first.click()
    assert Path(download.value.path()).read_bytes() == b"second"
    assert not open_causes(assessment.slope)
