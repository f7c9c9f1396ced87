"""The calculation sheet: that it can be redone by hand, stays as it was, and is checked by a second engineer."""

import pytest

from scoring.models import CalculationSheet
from scoring.services.sections import checked_joints
from scoring.services.sheets import pages, signing
from slopeasset.common.models import AuditEntry
from slopes.models import Assessment, CrossSection, JointSurvey
from slopes.services.withdrawal import withdraw
from tests.conftest import member
from tests.records import edit, open_causes
from tests.scoring.stability.examples import BEDDING, CLIFF, EVERYTHING, PLAIN, SOIL, WALL, WALLED, section
from tests.scoring.stability.printed import cases_in, redo, thrusts
from tests.scoring.stability.test_editor import EVERY_KEY
from tests.scoring.stability.test_pages import api

pytestmark = pytest.mark.any_database
SHEETS = "/admin/scoring/calculationsheet/"
NAILED = {"anchors": [{"head": [26, 4], "tip": [42, 0], "force": 50, "kind": "nail", "bond_length": 4}], "kh": 0.1}
SEAM = PLAIN | {"layers": [SOIL, SOIL | {"top": [[0, 1], [60, 3]], "cohesion": 3, "friction_angle": 14}]}
TIED = {
    "walls": [WALL | {"outline": [[0, 0], [3.6, -0.4], [1, 5], [0, 5]], "base_adhesion": 5, "wall_friction": 15}],
    "anchors": [{"head": [0, 3], "tip": [14, -1], "force": 40, "bond_length": 3}],
    "surcharges": [{"start": 1, "end": 9, "pressure": 10}],
    "kh": 0.1,
}
JOINTS = [
    BEDDING | {"water": 0.5, "bolt_force": 50, "bolt_plunge": 15},
    BEDDING | {"dip": 55, "dip_direction": 130, "bolt_force": 30},
    BEDDING | {"dip": 60, "dip_direction": 235, "water": 0.3, "bolt_force": 30},
]


@pytest.fixture
def colleague(north):
    return member("colleague", "engineer", north)


def assess(engineer, slope, **fields):
    body = {"slope": slope.code, "state": "stable", "reference": "R-1"} | fields
    return Assessment.objects.get(pk=api(engineer).post("/api/v1/assessments/", body, format="json").data["id"])


def printed(client, user, assessment, language="en"):
    client.force_login(user)
    return client.get(assessment.sheet.get_absolute_url(), {"language": language}).text


@pytest.mark.parametrize(
    ("geometry", "expected"),
    [
        (None, {"bishop", "infinite_slope"}),
        (PLAIN | NAILED, {"bishop"}),
        (SEAM, {"spencer"}),
        (section(EVERYTHING, method="spencer").mirrored().moved((-4e5, -900)).to_dict(), {"spencer"}),
        (PLAIN | NAILED | {"method": "spencer"}, {"spencer"}),
        (PLAIN | NAILED | {"method": "janbu_corrected"}, {"janbu"}),
        (EVERY_KEY, {"morgenstern_price"}),
        (PLAIN | {"polyline": [[20, 0], [34, 6], [55, 10]], "kh": 0.1}, {"transfer_implicit"}),
        (WALLED | TIED, {"sliding", "overturning", "bearing"}),
        (CLIFF | {"face_direction": None, "kh": 0.1}, {"planar", "wedge"}),
    ],
)
def test_a_checker_redoes_every_factor_from_the_printed_page_alone(client, engineer, slope, geometry, expected):
    if geometry:
        CrossSection.objects.create(slope=slope, geometry=geometry)
    else:
        edit(slope, material="expansive_soil", benches="6@1:1/6@1:1.5", berm_width=2, slope_angle=None)
    if "wedge" in expected:
        JointSurvey.objects.create(slope=slope, face_direction=180, joints=checked_joints(JOINTS))
    assessment = Assessment.objects.create(slope=slope, state="stable")
    signing.prepare(assessment, engineer)
    cases = list(cases_in(printed(client, engineer, assessment)))
    assert expected <= {equations for equations, *_figures in cases}
    for equations, fos, given, tables in cases:
        assert redo(equations, given, tables) == pytest.approx(fos, rel=0.004, abs=0.002), equations
        if blocks := tables.get("blocks"):
            assert thrusts(blocks, given["Fr"]) == pytest.approx(list(blocks["P(Fr)"]), abs=0.05)


def test_rock_with_no_strength_of_its_own_gets_a_sheet_of_its_joints(client, engineer, slope):
    edit(slope, material="rock", slope_angle=70, cohesion=None, friction_angle=None)
    JointSurvey.objects.create(slope=slope, face_direction=180, joints=checked_joints([BEDDING]))
    page = printed(client, engineer, assess(engineer, slope))
    assert {equations for equations, *_figures in cases_in(page)} == {"planar"} and "Only its joints" in page


def test_a_sheet_shows_inputs_and_sources_as_text_in_either_language(client, engineer, viewer, slope):
    CrossSection.objects.create(slope=slope, geometry=PLAIN | {"layers": [SOIL | {"source": "<b>Borehole 3</b>"}]})
    client.force_login(engineer)
    client.post("/admin/slopes/assessment/add/", {"slope": slope.pk, "date": slope.registered_on, "fos": 1.2})
    english, chinese = (printed(client, viewer, Assessment.objects.get(), language) for language in ("en", "zh-hans"))
    for words in ("&lt;b&gt;Borehole 3", "cohesion 12 kPa", "(35, 10)", ">1.35<", "slopeasset 0.", "Not yet checked"):
        assert words in english
    assert "黏聚力 12 kPa" in chinese and "尚未复核" in chinese and "cohesion" not in chinese


def test_a_sheet_stays_the_same_whatever_changes_later(client, engineer, slope, monkeypatch):
    assessment = assess(engineer, slope)
    before = printed(client, engineer, assessment)
    edit(slope, cohesion=1, name="Renamed", safety_class=3)
    edit(engineer, first_name="Other")
    monkeypatch.setattr(pages, "pages_of", None)
    assert printed(client, engineer, Assessment.objects.get()) == before
    withdraw(assessment, engineer, "Wrong borehole")
    page = printed(client, engineer, Assessment.objects.get())
    assert "has been withdrawn" in page and assessment.sheet.pages["en"] in page


def test_another_engineer_checks_it_once(client, engineer, colleague, manager, north, south, slope):
    sheet = assess(engineer, slope).sheet
    url = f"/api/v1/sheets/{sheet.pk}/check/"
    assert "another engineer" in api(engineer).post(url).text
    assert [api(user).post(url).status_code for user in (manager, member("far", "engineer", south))] == [403, 404]
    client.force_login(colleague)
    assert "Checked by colleague" in client.post(f"{SHEETS}{sheet.pk}/sign/", {"confirmed": ""}, follow=True).text
    assert "colleague has already checked" in api(member("third", "engineer", north)).post(url).text
    assert api(colleague).patch(f"/api/v1/sheets/{sheet.pk}/", {"checked_by": None}, format="json").status_code == 405
    entry = AuditEntry.objects.filter(kind="scoring.calculationsheet").last()
    assert (entry.user, entry.slope, entry.changes["checked_by"]) == (colleague, slope, [None, colleague.pk])


def test_a_withdrawn_assessments_sheet_cannot_be_checked(engineer, colleague, slope):
    withdraw(assessment := assess(engineer, slope), engineer, "Wrong slope")
    assert "withdrawn" in api(colleague).post(f"/api/v1/sheets/{assessment.sheet.pk}/check/").text
    assert CalculationSheet.objects.get().checked_at is None


def test_a_sheet_is_prepared_later_only_while_the_slope_is_as_it_was_assessed(client, engineer, slope):
    assessment = Assessment.objects.create(slope=slope, state="stable")
    edit(slope, ru=0.2)
    assert "have changed" in api(engineer).post("/api/v1/sheets/", {"assessment": assessment.pk}, format="json").text
    edit(slope, ru=0.1)
    client.force_login(engineer)
    client.post(f"{SHEETS}add/?assessment={assessment.pk}", {"confirmed": ""})
    assert "already has" in api(engineer).post("/api/v1/sheets/", {"assessment": assessment.pk}, format="json").text
    for page in (slope.get_absolute_url(), f"/admin/slopes/assessment/{assessment.pk}/change/"):
        assert CalculationSheet.objects.get().get_absolute_url() in client.get(page).text


def test_a_finding_stands_where_no_sheet_can_be_made(client, engineer, slope):
    edit(slope, cohesion=None)
    assessment = assess(engineer, slope, state="unstable")
    client.force_login(engineer)
    assert "It has none" in client.get(f"/admin/slopes/assessment/{assessment.pk}/change/").text
    assert open_causes(slope) == {"stability"}
