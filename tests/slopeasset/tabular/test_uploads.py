"""The admin's pages and the API."""

import io
import json

import openpyxl
import pytest
from django.urls import reverse
from django.utils import translation

from slopeasset.common import jobs
from slopeasset.common.models import AuditEntry
from slopeasset.tabular import uploads
from slopeasset.tabular.downloads import template_response
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.table import all_tables
from slopes.models import Slope
from tests.records import score_of
from tests.slopeasset.tabular.helpers import sheet_rows, submit, upload, upload_of, workbook

pytestmark = pytest.mark.usefixtures("jobs_run_at_commit")
LEDGER = "Ref,Rise,angle\nA,40,63-72°\n"


def test_a_ledger_is_previewed_mapped_confirmed_and_scored(office, manager):
    page = upload(office, LEDGER)
    assert "cannot be imported yet" in page.text and "--map" not in page.text
    page = submit(office, submit(office, page, column_0="code", column_1="height"), unit_1="ft")
    assert (page.context["report"]["new"], Slope.objects.count()) == (1, 0)
    assert "<td>63-72°</td><td>72 °</td>" in page.text

    assert "Imported" in submit(office, page, store="all").text
    slope = Slope.objects.get()
    assert (slope.height, slope.district.name, score_of(slope).needs_assessment) == (12.192, "North", True)
    assert "台账.csv" in AuditEntry.objects.get(slope=slope, user=manager, kind="slopes.slope").source
    assert Import.objects.get().job.status == "done"
    assert upload(office, LEDGER).context["report"]["unchanged"] == 1, "the mapping is remembered"


def test_a_change_of_mapping_is_shown_before_it_is_stored(office):
    page = submit(office, upload(office, "code,Rise\nA,40\n"), column_1="height", store="all")
    assert "checked again" in page.text and not Slope.objects.exists()


def test_errors_are_shown_downloaded_and_skipped_by_choice(office, announced):
    page = upload(office, "code,height\nA,5\nB,=<b>tall</b>\n")
    assert "&lt;b&gt;tall" in page.text
    download = office.get(reverse("admin:slopeasset_import_errors", args=[page.context["record"].pk]))
    problem = "This is not a number. Or say what it means."
    assert sheet_rows(b"".join(download))[1] == (3, "height", "=<b>tall</b>", problem)
    page = submit(office, page, store="all")
    assert not Slope.objects.exists()
    submit(office, page, store="good")
    assert Slope.objects.get().code == "A"


def test_a_list_offers_its_import_to_those_who_may_add(client, engineer, viewer):
    cases, button = reverse("admin:scoring_case_changelist"), reverse("admin:scoring_case_import_file")
    client.force_login(viewer)
    assert button not in client.get(cases).text
    client.force_login(engineer)
    assert button in client.get(cases).text
    assert client.get(button, follow=True).context["form"]["table"].value() == "cases"


def test_a_sheet_is_chosen_on_the_page(office):
    page = submit(office, upload(office, workbook(["code"], ["A"], South=[["code"], ["B"], ["C"]])), sheet="South")
    assert page.context["report"]["new"] == 2


def test_an_import_is_its_users_own(office, outsider, viewer):
    record = upload(office, LEDGER).context["record"]
    office.force_login(outsider)
    for url in (record.get_absolute_url(), reverse("admin:slopeasset_import_errors", args=[record.pk])):
        assert office.get(url).status_code == 404
    assert "台账" not in office.get(reverse("admin:slopeasset_import_changelist")).text
    office.force_login(viewer)
    assert upload(office, LEDGER).status_code == 403


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("name", all_tables())
@pytest.mark.usefixtures("db")
def test_each_header_of_a_template_is_read_as_its_column(name, language):
    table = all_tables()[name]
    with translation.override(language):
        headers = sheet_rows(b"".join(template_response(table)))[0]
    expected = [column.name for column in table.template_columns]
    assert list(map(Mapper(table, Options()).recognise, headers)) == expected


def test_a_filled_template_imports(office):
    book = openpyxl.load_workbook(
        io.BytesIO(b"".join(office.get(reverse("admin:slopeasset_import_template", args=["slopes"]))))
    )
    book.active["A2"], book.active["E2"] = "007", "K1+200"
    book.save(saved := io.BytesIO())
    report = upload(office, saved.getvalue()).context["report"]
    assert (report["new"], report["errors"]) == (1, [])


def post(api, content, **options):
    return api.post("/api/v1/imports/", {"table": "slopes", "file": upload_of(content)} | options, format="multipart")


def test_the_api_checks_and_then_confirms(api, announced):
    answer = post(api, LEDGER, dry_run=True, mapping=json.dumps({"Ref": "code"}))
    assert (answer.status_code, answer.data["state"], Slope.objects.count()) == (201, "ready", 0)
    confirm = f"/api/v1/imports/{answer.data['id']}/confirm/"
    assert api.post(confirm, {}, format="json").data["state"] == "stored"
    assert Slope.objects.get().extra == {"Rise": "40"}
    assert api.post(confirm, {}, format="json").status_code == 409
    assert [one["state"] for one in api.get("/api/v1/imports/").data["results"]] == ["stored"]


def test_the_api_answers_errors_by_row_column_and_value(api):
    answer = post(api, "code,ru,name\nA,45,x\0y\n", encoding="utf-8")
    listed = [(one["row"], one["column"], one["value"]) for one in answer.data["report"]["errors"]]
    assert (answer.status_code, listed) == (400, [(2, "ru", "45"), (2, "name", "x\ufffdy")])
    for options in ({"mapping": "[1]"}, {"mapping": '{"a": 1, "\\u0000": "b"}'}, {"table": "users"}, {"dry": "1"}):
        assert post(api, LEDGER, **options).status_code == 400


def test_a_large_file_is_read_by_a_job(api, monkeypatch, announced):
    monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 1)
    monkeypatch.setattr(jobs, "enqueue", lambda task, job_id: None)
    answer = post(api, "code\nA\n")
    assert (answer.status_code, answer.data["state"]) == (202, "working")
    jobs.run_job(Import.objects.get().job_id)
    assert api.get(f"/api/v1/imports/{answer.data['id']}/").data["report"]["new"] == 1


def test_an_inspector_cannot_import_slopes_over_the_api(api, inspector):
    api.force_authenticate(inspector)
    assert post(api, "code\nA\n").status_code == 403 and not Import.objects.exists()
