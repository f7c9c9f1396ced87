"""A user's choices go with a ledger, and to no other file."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from slopeasset.tabular import uploads
from slopes.models import Slope
from tests.slopeasset.tabular.helpers import submit, upload, workbook

pytestmark = [pytest.mark.usefixtures("announced", "jobs_run_at_commit"), pytest.mark.any_database]
FAULTY = "Ref,Rise,lon,lat\nA,40,110.1,30.1\nB,tall,110.2,30.2\nC,20,110.3,30.3\n"
MENDED = FAULTY.replace("tall", "30")
ANOTHER = "Ref,Rise,lon,lat\nX,11,111.1,31.1\nY,12,111.2,31.2\nZ,13,111.3,31.3\n"


@pytest.fixture
def mapped(office, manager, south):
    manager.districts.add(south)
    page = submit(office, upload(office, FAULTY), column_0="code", column_1="height")
    page = submit(office, page, unit_1="ft", fill_district="South", fill_route="G72", crs="GCJ-02")
    assert page.context["report"]["error_count"] == 1
    return page


def mend(client, page, content, **changes):
    return submit(client, page, mend="", file=SimpleUploadedFile("second.csv", content.encode()), **changes)


@pytest.mark.parametrize("way", ["from its page", "afresh", "afresh, by a job"])
def test_a_mended_file_keeps_every_choice_and_says_so(office, mapped, way, monkeypatch):
    if "job" in way:
        monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 1)
    page = mend(office, mapped, MENDED) if "page" in way else upload(office, MENDED, name="copy.csv")
    assert "carried over from 台账.csv" in page.text
    assert page.context["carried"] == [
        "Ref → Code",
        "Rise → Height (ft)",
        "District, for rows with none: South",
        "Route, for rows with none: G72",
        "Coordinate system: GCJ-02",
    ]
    submit(office, page, store="all")
    slope = Slope.objects.get(code="A")
    assert (slope.height, slope.district.name, slope.route.name) == (12.192, "South", "G72")
    assert slope.longitude != pytest.approx(110.1, abs=1e-3)


def test_choices_that_are_typed_but_not_yet_checked_go_with_the_mended_file(office, mapped):
    assert mend(office, mapped, MENDED, fill_route="G9").context["form"]["fill_route"].value() == "G9"


def test_the_mended_file_must_be_chosen(office, mapped):
    page = submit(office, mapped, mend="", fill_route="G9")
    assert "This field is required" in page.text and page.context["form"]["fill_route"].value() == "G9"


@pytest.mark.parametrize("way", ["from its page", "afresh"])
def test_another_ledger_with_the_same_headers_is_only_offered_the_choices(office, mapped, way):
    page = mend(office, mapped, ANOTHER) if "page" in way else upload(office, ANOTHER)
    options = page.context["record"].options
    assert (options["fill"], options["crs"], options["remembered"]) == ({}, "", {})
    assert "were not carried over" in page.text and "Rise → Height (ft)" in page.context["offered"]
    page = submit(office, page, choices="offered")
    assert page.context["record"].options["fill"] == {"district": "South", "route": "G72"}


def test_a_stored_import_hands_on_what_its_headers_mean_but_no_unit_or_district(office, mapped):
    submit(office, mapped, store="good")
    page = upload(office, ANOTHER)
    assert (page.context["carried"], page.context["record"].options["fill"]) == (["Ref → Code"], {})


def test_carried_choices_can_be_dropped(office, mapped):
    page = submit(office, upload(office, MENDED), choices="none")
    assert not page.context["carried"] and page.context["record"].options["fill"] == {}


def test_a_colleague_gets_none_of_them(office, mapped, engineer):
    office.force_login(engineer)
    page = upload(office, MENDED)
    assert not page.context["carried"] and "were not carried over" not in page.text


def test_the_sheet_and_the_date_order_are_kept(office, slope):
    def book(value):
        rows = [["slope", "date", "D1"], ["N-1", "3/4/2026", 1], ["N-1", "5/4/2026", value]]
        return workbook(["slope", "date", "D1"], ["N-1", "1/1/2020", 0], April=rows)

    page = submit(office, upload(office, book("x"), "inspections"), sheet="April")
    submit(office, page, date_order="dmy")
    page = upload(office, book(2), "inspections")
    assert page.context["carried"] == ["Date order: Day/month/year", "Sheet: April"]
    assert (page.context["report"]["new"], page.context["report"]["errors"]) == (2, [])
