"""The editor, the panel and the API, as their users meet them."""

import csv
import io
import json

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from slopeasset.common.models import AuditEntry
from slopes.models import CrossSection, Slope
from tests.conftest import sign_in
from tests.pages import asks_before_leaving
from tests.records import WEAK, edit, score_of
from tests.scoring.stability.examples import EVERYTHING, PLAIN, PUBLISHED, SOIL, needs_published

pytestmark = pytest.mark.any_database
ADD = "/admin/slopes/crosssection/add/"
PREVIEW = "/admin/slopes/crosssection/preview/"


@pytest.fixture
def desk(client, engineer):
    client.force_login(engineer)
    return client


def api(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def answer(client, slope, question, **query):
    return client.get(reverse("admin:stability_answer", args=[slope.pk, question]), query)


@needs_published
def test_the_assess_command_matches_all_42_published_problems(installation, tmp_path):
    (file := tmp_path / "sections.json").write_text(json.dumps([each | {"method": "bishop"} for each in PUBLISHED]))
    rows = list(csv.DictReader(io.StringIO(installation.run("assess", str(file)).stdout)))
    assert len(rows) == 42
    for row, problem in zip(rows, PUBLISHED, strict=True):
        found, published = float(row["seismic_fos" if "kh" in problem else "fos"]), problem["published"]
        assert (row["code"], found) == (problem["code"], pytest.approx(published["fos"], rel=published["tolerance"]))


def test_saving_a_section_rescores_its_slope(desk, slope):
    assert desk.post(ADD, {"slope": slope.pk, "geometry": json.dumps(EVERYTHING)}).url == slope.get_absolute_url()
    assert score_of(slope).fos == pytest.approx(1.06, abs=0.002)


def test_an_edit_changes_the_geometry_but_never_the_slope(desk, slope, north):
    stored = CrossSection.objects.create(slope=slope, geometry=EVERYTHING)
    other = Slope.objects.create(code="N-2", district=north)
    url = reverse("admin:slopes_crosssection_change", args=[stored.pk])
    desk.post(url, {"slope": other.pk, "geometry": json.dumps(PLAIN)})
    stored.refresh_from_db()
    assert (stored.slope, stored.geometry["ground"]) == (slope, PLAIN["ground"])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (json.dumps(PLAIN | {"firm_base": 3}), "above the lowest ground"),
        (json.dumps(PLAIN | {"<b>%(x)s": 3}), "&lt;b&gt;%(x)s is not a known key"),
        ("{", "This is not JSON"),
        ("[" * 100_000, "This is not JSON"),
        ("1" * 200_001, "at most 200000 characters"),
        ("", "Ground is missing"),
    ],
    ids=range(6),
)
def test_a_refusal_is_a_form_error_and_keeps_what_was_typed(desk, slope, text, reason):
    page = desk.post(ADD, {"slope": slope.pk, "geometry": text})
    assert reason in page.text and page.context["adminform"].form["geometry"].value() == text
    assert reason in desk.post(PREVIEW, {"geometry": text}).text
    assert not CrossSection.objects.exists()


def test_the_drawing_warns_of_a_ground_line_too_short_for_its_slip(desk):
    short = PLAIN | {"ground": [[0, 0], [20, 0], [35, 10], [35.5, 10]]}
    warned = ["reaches an end" in desk.post(PREVIEW, {"geometry": json.dumps(each)}).text for each in (PLAIN, short)]
    assert warned == [False, True]


def test_only_engineers_edit_and_only_their_own_districts_are_answered(client, slope, manager, outsider):
    stored = CrossSection.objects.create(slope=slope, geometry=PLAIN)
    client.force_login(manager)
    change = reverse("admin:slopes_crosssection_change", args=[stored.pk])
    assert client.get(change).url == slope.get_absolute_url()
    assert [client.post(url, {"geometry": "{}"}).status_code for url in (ADD, PREVIEW, change)] == [403] * 3
    assert "Edit the cross-section" not in client.get(slope.get_absolute_url()).text
    assert answer(client, slope, "remedies").status_code == 200
    client.force_login(outsider)
    assert answer(client, slope, "remedies").status_code == client.get(change).status_code == 404


def test_the_panel_draws_the_slip_and_says_what_is_assumed(desk, slope):
    edit(slope, ru=None, material="rock", kh=0.1, slope_angle=70)
    page = desk.get(slope.get_absolute_url()).text
    assert page.count("Critical circle, F =") == 3 and "In an assumed storm" in page
    assert "ru is blank, so 0.25 is assumed" in page and "rock fails along its joints" in page
    assert "this steep and wet" in page


def test_the_panel_says_why_there_is_no_drawing(desk, slope):
    edit(slope, cohesion=None)
    assert "some of its six parameters are missing" in desk.get(slope.get_absolute_url()).text
    assert "<svg" in answer(desk, slope, "what_if", cohesion=20).text
    CrossSection.objects.create(slope=slope, geometry={"ground": []})
    assert "ground needs at least two points" in desk.get(slope.get_absolute_url()).text


def test_remedies_name_what_cannot_work(desk, slope):
    assert "already meets" in answer(desk, slope, "remedies").text
    edit(slope, **WEAK)
    text = answer(desk, slope, "remedies").text
    rows = answer(desk, slope, "remedies").context["rows"]
    assert [name for name, _now, needed in rows if needed is None] == ["Drain", "Add piles"]
    assert text.count("Cannot do it alone") == 2 and "kN per metre run" in text


def test_reliability_uses_the_registers_scatter(desk, slope):
    edit(slope, cohesion_sd=4)
    response = answer(desk, slope, "reliability")
    [result] = response.context["results"]
    assumed = [each["parameter"] for each in result["scatter"] if each["defaulted"]]
    assert "4 kPa" in response.text and assumed == ["unit_weight", "friction_angle", "ru"]


def test_what_if_gives_the_score_that_the_change_would_and_stores_nothing(desk, slope):
    entries, before = AuditEntry.objects.count(), score_of(slope).fos
    rows = answer(desk, slope, "what_if", **WEAK).context["rows"]
    assert (AuditEntry.objects.count(), score_of(slope).fos) == (entries, before)
    edit(slope, **WEAK)
    assert rows[0] == ["State", "Stable", "Unstable"]
    assert float(rows[1][2]) == pytest.approx(score_of(slope).fos, abs=0.01)


@pytest.mark.parametrize("change", [{"slope_angle": 20}, {"height": 5}, {"anchor_force": 500}, {"ru": 0}])
def test_what_if_tries_works_on_a_stored_section(desk, slope, change):
    CrossSection.objects.create(slope=slope, geometry=EVERYTHING)
    _, before, after = answer(desk, slope, "what_if", **change).context["rows"][1]
    assert float(after) > float(before) + 0.05


@pytest.mark.parametrize("height", ["nan", "-1", "tall"])
def test_what_if_refuses_a_bad_value_by_name(desk, slope, height):
    assert "Height (m): " in answer(desk, slope, "what_if", height=height).text


def test_the_api_stores_one_checked_section_a_slope(engineer, manager, slope):
    def post(user, geometry):
        return api(user).post("/api/v1/sections/", {"slope": slope.code, "geometry": geometry}, format="json")

    assert post(manager, PLAIN).status_code == 403
    assert "Layer 2 needs a top line" in post(engineer, PLAIN | {"layers": [SOIL, SOIL]}).text
    url = f"/api/v1/sections/{post(engineer, EVERYTHING).data['id']}/"
    assert score_of(slope).fos < 1.1
    assert post(engineer, PLAIN).status_code == 409
    assert api(engineer).patch(url, {"retired": True}, format="json").status_code == 200
    assert score_of(slope).fos > 1.5


def test_the_api_gives_slips_reliability_and_remedies(viewer, outsider, slope):
    edit(slope, **WEAK)
    urls = [f"/api/v1/{name}/{slope.code}/" for name in ("slips", "reliability", "remedies")]
    slips, chances, fixes = (api(viewer).get(url).json() for url in urls)
    assert slips["static"]["fos"] == pytest.approx(score_of(slope).fos, abs=1e-3) and slips["seismic"] is None
    assert slips["static"]["exit"] == [0, 0] and slips["static"]["svg"].startswith("<svg")
    assert chances["reliability"]["probability"] > 0.9
    assert fixes["remedies"]["ru"] is None and 10 < fixes["remedies"]["angle"] < 25
    assert [api(outsider).get(url).status_code for url in urls] == [404] * 3
    edit(slope, height=None)
    assert [api(viewer).get(url).status_code for url in urls] == [409] * 3


@pytest.mark.browser
def test_an_engineer_draws_a_section_in_tables_and_asks_what_would_fix_it(browser, live_server, engineer, slope):
    page = browser.new_page()
    sign_in(page, live_server.url + slope.get_absolute_url(), engineer)
    page.click("text=Draw a cross-section")
    page.wait_for_selector("[data-editor] svg")

    page.click("text=Add a layer")
    layer = page.locator("[data-list=layers] .record").nth(1)
    for key, value in {"unit_weight": "18", "cohesion": "soft", "friction_angle": "12"}.items():
        layer.locator(f"[data-key={key}]").fill(value)
    page.wait_for_selector("text=Layer 2: cohesion must be a number")
    page.wait_for_selector("[data-key=cohesion][aria-invalid=true]")
    layer.locator("[data-key=cohesion]").fill("8")
    layer.get_by_text("Add a point").click()
    page.evaluate(
        """() => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", "-200\\t2\\r\\n200\\t3.5\\r\\n");
            document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
        }"""
    )
    page.wait_for_selector("svg >> text=c 8 kPa")
    page.click("[name=_save]")

    page.click("text=What would fix it")
    page.wait_for_selector("text=Must reach")
    assert slope.section.geometry["layers"][1]["top"] == [[-200, 2], [200, 3.5]]
    assert score_of(slope).fos < 1.2


@pytest.mark.parametrize(
    ("change", "english", "chinese"),
    [
        ({"layers": [SOIL, SOIL | {"cohesion": -1}]}, "Layer 2: cohesion must be", "第 2 层：黏聚力"),
        ({"layers": [SOIL | {"ru_sd": 2}]}, "Layer 1: standard deviation of pore-pressure", "的标准差"),
        ({"layers": [SOIL, SOIL | {"top": [[0, "a"]]}]}, "Layer 2: Top line, point 1: y must", "顶面线第 1 点：y"),
        ({"ground": [[5, 0], [0, 1]]}, "Ground, point 2 lies left", "地面线第 2 点"),
        ({"anchors": [{"head": [1, None]}]}, "Anchor 1: head y must", "锚头 y"),
        ({"circle": {"x": 1, "y": 1}}, "Radius is missing", "缺少 半径"),
        ({"layers": [SOIL | {"colour": 1}]}, "layers[1].colour is not a known key", "layers[1].colour"),
    ],
)
def test_the_editor_names_a_wrong_value_as_its_form_does(desk, slope, change, english, chinese):
    posted = {"slope": slope.pk, "geometry": json.dumps(PLAIN | change)}
    assert english in desk.post(PREVIEW, posted).text
    assert chinese in desk.post(ADD, posted, headers={"Accept-Language": "zh-hans"}).text


@pytest.mark.browser
def test_the_editor_asks_before_edits_are_lost(browser, live_server, engineer, slope):
    section = CrossSection.objects.create(slope=slope, geometry=PLAIN)
    page = browser.new_page()
    sign_in(page, f"{live_server.url}/admin/slopes/crosssection/{section.pk}/change/", engineer)
    page.wait_for_selector("[data-editor] svg")
    assert not asks_before_leaving(page)
    page.locator("[data-list=ground] [data-remove]").last.click()
    assert asks_before_leaving(page)
