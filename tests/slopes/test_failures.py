import io
from itertools import product
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from inspections.models import Photo, UrgentReport
from maintenance.models import Visit
from maintenance.services.proposals import propose
from slopeasset.accounts.access import visible
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopeasset.tabular.models import Import
from slopeasset.tabular.undo import undo_import
from slopes.models import Failure, Slope
from slopes.models.incidents import MINOR
from slopes.services import suggestions
from slopes.services.failures import correct_severity, record_failure
from slopes.tables import FAILURES, FAILURES_EXPORT, SLOPES
from tests.conftest import sign_in
from tests.records import days_ago, make_slope, open_causes, score_of
from tests.slopeasset.tabular.helpers import counts


def post(api, path="", **body):
    return api.post(f"/api/v1/failures/{path}", body if path else {"id": uuid4(), **body}, format="json")


def test_a_query_and_a_record_agree_on_what_is_minor(db):
    names = ("volume", "reached_road", "closure_hours", "casualties")
    values = product((None, 0, 0.01, 0.5), (None, False, True), (None, 0, 2), (None, 0, 1))
    failures = Failure.objects.bulk_create(Failure(**dict(zip(names, one, strict=True))) for one in values)
    minor = {failure for failure in failures if failure.is_minor}
    assert len(minor) == 8 and {failure.volume for failure in minor} == {0.01}
    assert set(Failure.objects.filter(MINOR)) == minor
    assert set(Failure.objects.urgent()) == set(failures) - minor


def test_the_response_fits_the_size(api_of, slope, inspector, manager, engineer):
    stone = record_failure({"slope": slope, "volume": 0.01}, inspector)
    assert not open_causes(slope) and not Notice.objects.exists() and not Visit.objects.filter(purpose="failure")

    def proposed():
        [[proposal]] = propose([slope.pk])
        return [(line.need, line.quantity) for line in proposal.lines]

    correct_severity(stone, {"volume": 6}, manager)
    assert proposed() == [("debris", 6)] and Notice.objects.filter(kind="failure").count() == 1
    assert "clear 6 m³" in str(score_of(slope).worded_reasons[0])
    correct_severity(stone, {"volume": 20_000}, manager)
    assert proposed() == [("failure", 1)]
    assert post(api_of(manager), f"{stone.pk}/severity/", volume=0.1).status_code == 400
    assert post(api_of(engineer), f"{stone.pk}/severity/", volume=0.1, cost=50).json()["is_minor"]
    assert not open_causes(slope)


def test_one_off_the_register_is_kept_told_and_attached(api_of, road, north, inspector, manager, engineer, outsider):
    slope = make_slope("N-1", district=north, route=road, chainage_start=100, chainage_end=200)
    other, crew = make_slope("N-2", district=north), api_of(inspector)
    assert post(crew, route="G1", chainage="K0+230", volume=0.1).json()["slope"] == "N-1"
    assert post(crew, route="G1").status_code == 400
    assert post(crew, slope="N-1", resolved_on=str(days_ago(0))).status_code == 400
    stored = post(crew, route="G1", chainage="K7+000").json()
    assert (stored["slope"], stored["district"]) == (None, north.path)
    [notice] = visible(Notice.objects.all(), manager)
    assert "G1 K7+000" in word(notice, manager).subject
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    photo = {"id": uuid4(), "failure": stored["id"], "file": SimpleUploadedFile("a.jpg", picture.getvalue())}
    assert crew.post("/api/v1/photos/", photo, format="multipart").status_code == 201
    for model in (Notice, Failure, Photo):
        assert visible(model.objects.all(), manager) and not visible(model.objects.all(), outsider)

    path = stored["id"]
    assert post(api_of(engineer), f"{path}/withdraw/", reason="wrong").status_code == 200
    assert post(api_of(engineer), f"{path}/reinstate/").status_code == 200
    assert post(api_of(manager), f"{path}/attach/", slope="N-1").status_code == 200
    assert open_causes(slope) == {"failure"} and Photo.objects.get().slope == slope
    assert post(api_of(manager), f"{path}/attach/", slope="N-2").status_code == 400
    assert post(api_of(engineer), f"{path}/attach/", slope="N-2").status_code == 200
    assert (open_causes(slope), open_causes(other)) == (set(), {"failure"})


def test_a_ledger_goes_in_before_its_register_and_only_once(load, administrator):
    ledger = (
        "failed,reported,slope,volume_m3,lon,lat,费用(万元),closure (days)\n"
        "1999-08-23,1999-08-25,A/1,45,114.1,22.3,¥1.5,2\n"
        "1999-08-23,1999-08-25,A/1,3,114.1,22.3,,\n"
        ",2001-06-09,B/2,,114.2,22.3,,\n"
        "2005-01-01,,,2,114.3,22.3,,\n"
        ",,,2,114.4,22.3,,\n"
    )
    report = load(ledger, FAILURES)
    assert counts(report) == (4, 0, 0) and report.left_out_count == 1 and not Notice.objects.exists()
    assert Failure.objects.values_list("cost", "closure_hours").get(volume=45) == (15_000, 48)
    assert counts(load(ledger, FAILURES)) == (0, 0, 4)
    assert counts(load("".join(FAILURES_EXPORT.text(Failure.objects.all(), "csv")), FAILURES)) == (0, 0, 4)

    make_slope("A/1")
    again = load(ledger, FAILURES)
    assert counts(again) == (0, 2, 2) and Failure.objects.filter(slope__code="A/1").count() == 2
    undo_import(Import.objects.get(pk=again.import_id), None)
    assert not Failure.objects.exclude(slope=None)
    assert suggestions.register_named(administrator) == 1 and Failure.objects.filter(slope=None).count() == 1
    assert Slope.objects.get(code="B/2").longitude == 114.2 and counts(load(ledger, FAILURES)) == (0, 0, 4)
    assert not Failure.objects.urgent()


def test_a_manager_cannot_take_an_unresolved_failure_off_the_lists(api_of, load, slope, manager, engineer):
    row = f"slope,date,volume,resolved_on\nN-1,{days_ago(3)},"
    load(f"{row}80,\n", FAILURES, manager)
    retire = {"path": "/api/v1/slopes/N-1/", "data": {"retired": True}, "format": "json"}
    assert api_of(manager).patch(**retire).status_code == 400
    assert not load("code,retired\nN-1,yes\n", SLOPES, manager).stored
    assert not load(f"{row}0.1,\n", FAILURES, manager).stored
    assert not load(f"{row}80,{days_ago(1)}\n", FAILURES, manager).stored
    assert open_causes(slope) == {"failure"}
    assert counts(load(f"{row}80,{days_ago(1)}\n", FAILURES, engineer)) == (0, 1, 0)
    assert api_of(manager).patch(**retire).status_code == 200


def test_a_districts_engineer_undoes_an_import_of_failures(load, slope, engineer):
    report = load(f"slope,date\nN-1,{days_ago(3)}\n", FAILURES, engineer)
    undo_import(Import.objects.get(pk=report.import_id), engineer)
    assert not Failure.objects.standing() and not open_causes(slope)


def test_an_unresolved_urgent_report_keeps_its_slope_in_use(api_of, load, slope, manager, engineer):
    report = UrgentReport.objects.create(slope=slope)
    retire = {"path": "/api/v1/slopes/N-1/", "data": {"retired": True}, "format": "json"}
    assert api_of(manager).patch(**retire).status_code == 400
    assert not load("code,retired\nN-1,yes\n", SLOPES, manager).stored
    report.resolve(engineer, "A false alarm")
    assert api_of(manager).patch(**retire).status_code == 200


def test_one_urgent_failure_off_the_register_can_be_given_a_slope_and_so_a_visit(client, engineer, north, road):
    failure = record_failure({"route": road, "chainage": 7000, "volume": 300}, engineer)
    register = reverse("admin:slopes_failure_register_here", args=[failure.pk])
    client.force_login(engineer)
    assert register in client.get(failure.get_absolute_url()).text
    client.post(register, {"confirmed": "1", "code": "NEW", "district": north.pk})
    assert Visit.objects.open().get().slope.code == "NEW"
    assert register not in client.get(failure.get_absolute_url()).text


@pytest.mark.browser
def test_falls_off_the_register_become_a_slope_with_its_road(live_server, browser, engineer, road):
    page, errors = browser.new_page(viewport={"width": 1400, "height": 1000}), []
    page.on("pageerror", lambda error: errors.append(str(error)))
    record_failure({"route": road, "chainage": 7060, "volume": 0.2, "longitude": 110.001, "latitude": 31}, engineer)
    sign_in(page, live_server.url + "/admin/slopes/stretch/add/?route=" + str(road.pk), engineer)
    for name, value in {"chainage_end": "K9+000", "aadt": "6000", "speed": "60", "detour_km": "12"}.items():
        page.fill(f"[name={name}]", value)
    page.select_option("[name=road_class]", "trunk")
    page.click("[name=_save]")
    expect(page.locator("#result_list")).to_contain_text("G1 K0+000–K9+000")

    page.goto(live_server.url + "/admin/slopes/failure/add/?route=" + str(road.pk))
    for name, value in {"chainage": "K7+000", "volume": "8", "longitude": "110", "latitude": "31"}.items():
        page.fill(f"[name={name}]", value)
    page.click("[name=_save]")
    page.goto(live_server.url + "/admin/scoring/score/map/")
    expect(page.get_by_text("Urgent failures where no slope is registered: 1")).to_be_visible()
    expect(page.locator("#map .fall")).to_have_count(2)
    page.click("#map .fall.urgent")
    page.goto(page.url.replace("change/", "correct_severity/"))
    page.fill("[name=cost]", "900")
    page.click("[name=confirmed]")
    expect(page.get_by_text("Saved:")).to_be_visible()

    page.goto(live_server.url + "/admin/slopes/failure/suggested/")
    page.click("a:has-text('Register a slope')")
    page.click("[name=confirmed]")
    expect(page.get_by_text("6,000 vehicles a day passing 400 m (assumed) at 60 km/h")).to_be_visible()
    slope = Slope.objects.get(code="G1-K7+000")
    assert set(slope.failure_set.values_list("volume", "cost")) == {(0.2, None), (8, 900)}
    assert open_causes(slope) == {"failure"} and score_of(slope).consequence == 4 and not errors
