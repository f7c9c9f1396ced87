"""The editor's bench table, dragging, library of materials and back analysis."""

import json
import re
from dataclasses import fields

import pytest
from django.template.loader import render_to_string

from scoring.engine.errors import EngineError
from scoring.engine.stability import section as parts
from scoring.engine.stability.analysis import critical_slip
from scoring.engine.stability.back_analysis import BackAnalysis
from scoring.services.sections import checked_section
from slopes.models import CrossSection, LibraryMaterial
from tests.conftest import member, sign_in
from tests.records import edit, score_of
from tests.scoring.stability.examples import EVERYTHING, PLAIN, SOIL, WALLED, section
from tests.scoring.stability.test_pages import api

CLAY = {"name": "红黏土", "source": "Report 7, triaxial", "unit_weight": 18.5, "cohesion": 30, "friction_angle": 20}
GRANITE = {"name": "Granite", "source": "Report 8", "unit_weight": 26, "sigma_ci": 5e4, "gsi": 45, "mi": 30, "d": 0.7}
PLANE = {"polyline": [[20, 0], [45, 10]]}
BUILD = "/admin/slopes/crosssection/tool/built/"
EVERY_KEY = EVERYTHING | {
    "layers": [
        SOIL | {"material": "Retired clay", "source": "2019", "storm_ru": 0.3, "saturated_cohesion": 0},
        {"top": [[0, -3], [60, 1]], "unit_weight": 25, "hoek_brown": {"sigma_ci": 3e4, "gsi": 20, "mi": 8, "d": 0}},
    ],
    "anchors": [EVERYTHING["anchors"][0] | {"kind": "nail", "head_force": 20, "active": False}],
    "surcharges": [{"start": 37, "end": 45, "pressure": 20, "pressure_end": 0}],
    "piles": [{"x": 27, "bottom": -5, "diameter": 0.8, "spacing": 3}],
    "polyline": [[20, 0], [32, 1], [42, 10]],
    "method": "morgenstern_price",
    "min_depth": 1,
    "storm_water_table": [[0, 0], [20, 0], [60, 8]],
    "ponded": False,
}


def test_back_analysis_on_a_plane_gives_the_strengths_of_a_sliding_block():
    analysis = BackAnalysis(section(**PLANE), 1, 1.1)
    weight, length = 19 * 10 * 10 / 2, 725**0.5
    driving, normal = weight * 10 / length, weight * 25 / length
    assert analysis.cohesion_for(15).cohesion == pytest.approx((1.1 * driving - normal * 0.26795) / length, abs=0.02)
    assert analysis.friction_for(0).friction_angle == pytest.approx(23.75, abs=0.02)  # tan φ = 1.1 × 10 / 25
    assert analysis.cohesion_for(40) is None


@pytest.mark.parametrize("slip", [{"circle": {"x": 22, "y": 18, "radius": 19}}, {"polyline": EVERY_KEY["polyline"]}])
@pytest.mark.parametrize("seismic", [False, True])
def test_every_pair_on_the_curve_gives_the_factor(slip, seismic):
    curve = BackAnalysis(section(EVERYTHING, **slip), 2, 1.05, seismic).curve
    assert len(curve) == 9 and curve[0].friction_angle == curve[-1].cohesion == 0
    for cohesion, angle, _method in curve:
        layers = [EVERYTHING["layers"][0], EVERYTHING["layers"][1] | {"cohesion": cohesion, "friction_angle": angle}]
        assert 1.045 < critical_slip(section(EVERYTHING, layers=layers, **slip), seismic).fos < 1.0501


def test_back_analysis_needs_a_known_slip_through_the_layer():
    with pytest.raises(EngineError, match="known slip"):
        BackAnalysis(section(), 1, 1)
    with pytest.raises(EngineError, match="through layer 2"):
        BackAnalysis(section(layers=[SOIL, SOIL | {"top": [[0, -5], [60, -5]]}], **PLANE), 2, 1)


def test_by_api_a_back_analysis_goes_into_the_library_and_from_there_into_a_layer(engineer, manager, outsider, slope):
    found = api(engineer).post("/api/v1/back-analysis/", {"geometry": PLAIN | PLANE, "cohesion": 0}, format="json").data
    assert found["for_friction_angle"] is None and found["for_cohesion"]["friction_angle"] == 21.8
    body = found["for_cohesion"] | {"name": "滑带土"}
    assert api(manager).post("/api/v1/materials/", body, format="json").status_code == 403
    url = f"/api/v1/materials/{api(engineer).post('/api/v1/materials/', body, format='json').data['id']}/"

    def store(name):
        geometry = PLAIN | {"layers": [{"material": name}]}
        return api(engineer).post("/api/v1/sections/", {"slope": "N-1", "geometry": geometry}, format="json")

    assert "no material “peat”" in store("peat").text
    [layer] = store("滑带土").data["geometry"]["layers"]
    assert layer["friction_angle"] == 21.8 and layer["source"].startswith("Back analysis for F = 1,")
    assert [(use["slope"], use["differs"]) for use in api(engineer).get(f"{url}uses/").data] == [("N-1", False)]
    assert api(outsider).get(f"{url}uses/").data == []


def test_changing_a_material_changes_no_section_and_names_those_that_used_it(client, north, slope):
    chief = member("chief", "engineer", north)
    edit(chief, all_districts=True)
    clay = LibraryMaterial.objects.create(**CLAY)
    stored = CrossSection.objects.create(slope=slope, geometry=PLAIN | {"layers": [clay.as_layer()]})
    before, url = score_of(slope).fos, f"/admin/slopes/librarymaterial/{clay.pk}/change/"
    client.force_login(chief)
    page = client.post(url, CLAY | {"cohesion": 5}, follow=True).text
    assert "Layers that keep other values: 1" in page and "N-1" in page and "Its values differ" in page
    assert CrossSection.objects.get().geometry == stored.geometry and score_of(slope).fos == before
    assert "know it by this name" in client.post(url, CLAY | {"name": "Clay"}).text
    assert "Give either a cohesion" in client.post(url, CLAY | {"gsi": 40}).text


@pytest.mark.parametrize(
    ("posted", "refusal"),
    [
        ({}, "at least one bench"),
        ({"height": ["8", "8"], "face": ["1:1", "1.5"], "berm": ["2", ""]}, "Bench 2: Write a gradient"),
        ({"height": "8", "face": "45", "berm": "-1"}, "Bench 1: Berm width"),
        ({"wall_height": "4"}, "both of its widths"),
    ],
)
def test_the_bench_table_says_what_is_wrong(client, engineer, posted, refusal):
    client.force_login(engineer)
    assert refusal in client.post(BUILD, posted).text


def test_the_wall_template_gives_a_wall_that_can_be_stored(client, engineer):
    client.force_login(engineer)
    posted = {"wall_height": "５", "top_width": 1, "base_width": 3, "embedment": 1}
    lines = json.loads(re.search(">(.*)<", client.post(BUILD, posted).text)[1])
    walls = [WALLED["walls"][0] | {"outline": lines["wall"]}]
    assert checked_section(WALLED | {"ground": lines["ground"], "walls": walls}).height == 5


def test_the_editor_has_an_input_for_every_key():
    offered = re.findall(r'data-(?:key|list)="([\w.]+)"', render_to_string("scoring/sections/editor.html"))
    kinds = (parts.Section, parts.Layer, parts.HoekBrown, parts.Anchor, parts.Pile, parts.Surcharge, parts.Wall)
    keys = {field.name for kind in kinds for field in fields(kind)}
    assert keys - {name for key in offered for name in key.split(".")} == {"joints", "face_direction"}


@pytest.mark.browser
def test_an_engineer_builds_drags_and_back_analyses_a_cut(browser, live_server, engineer, slope):
    edit(slope, benches="8@1:0.75", berm_width=2, height=None, slope_angle=None)
    LibraryMaterial.objects.bulk_create(LibraryMaterial(**values) for values in (CLAY, GRANITE))
    page = browser.new_context(viewport={"width": 1500, "height": 1300}, has_touch=True).new_page()
    sign_in(page, f"{live_server.url}/admin/slopes/crosssection/add/?slope={slope.pk}", engineer)

    def geometry():
        page.wait_for_selector("[data-answer]:not([aria-busy]) figure:not(.outdated) .handle")
        return json.loads(page.input_value("[name=geometry]"))

    page.click("text=Add a bench")
    page.locator("[data-name=face]").last.fill("1:1")
    page.fill("[data-name=soil_depth]", "6")
    page.click("#bench-table [data-run]")
    page.wait_for_selector("text=Layer 2: unit weight is missing")
    page.locator("[data-key=material]").first.select_option(CLAY["name"])
    page.locator("[data-key=material]").last.select_option("Granite")
    assert geometry()["ground"][1:-1] == [[0, 0], [6, 8], [8, 8], [16, 16]]
    assert [layer["source"] for layer in geometry()["layers"]] == ["Report 7, triaxial", "Report 8"]

    def middle(number):
        box = page.locator(f"[data-path='ground[{number}].x'].handle").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    page.locator("figure").scroll_into_view_if_needed()
    (x, y), metre = middle(5), (middle(5)[0] - middle(2)[0]) / 16
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 3 * metre, y + metre)
    page.mouse.up()
    assert geometry()["ground"][4] == pytest.approx([19, 15], abs=0.2)
    page.fill("[data-key=kh]", "0.05")
    page.click("[data-undo]")
    assert not geometry().get("kh") and geometry()["ground"][4] != [16, 16]
    page.click("[data-undo]")
    assert geometry()["ground"][4] == [16, 16]
    (x, y), touch = middle(5), page.context.new_cdp_session(page)
    for kind, points in (("Start", [{"x": x, "y": y}]), ("Move", [{"x": x + 4 * metre, "y": y}]), ("End", [])):
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("JSON.parse(document.querySelector('[name=geometry]').value).ground[4][0] > 19")
    page.click("[data-undo]")
    geometry()
    page.focus("[data-path='ground[5].x'].handle")
    for _press in range(2):
        page.keyboard.press("Shift+ArrowRight")
        geometry()
    assert geometry()["ground"][4] == [18, 16]

    for key, value in {"x": "11", "y": "22", "radius": "11.5"}.items():
        page.fill(f"[data-key='circle.{key}']", value)
    page.click("#back-analysis summary")
    page.click("#back-analysis [data-run]")
    page.locator("[data-take]").nth(4).click()
    page.wait_for_selector("svg >> text=/F = (0.99|1.000)/")
    with page.expect_navigation():
        page.click("[name=_save]")
    stored = CrossSection.objects.get()
    assert stored.geometry["layers"][0]["source"].startswith("N-1: Back analysis")

    edit(stored, geometry=(whole := checked_section(EVERY_KEY).to_dict()))
    page.goto(f"{live_server.url}/admin/slopes/crosssection/{stored.pk}/change/")
    page.fill("[data-key=kh]", "0.2")
    assert checked_section(geometry()).to_dict() == whole | {"kh": 0.2}
