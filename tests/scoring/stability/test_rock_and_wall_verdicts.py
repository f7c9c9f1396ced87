"""Joint sets and walls in the product: their verdicts, holds, pages and API."""

import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from scoring.engine.stability import works
from scoring.engine.stability.analysis import by_mechanism
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.remedies import Remedies
from scoring.services.sections import checked_joints
from scoring.wording import as_text
from slopeasset.common.models import AuditEntry
from slopes.models import Assessment, CrossSection, JointSurvey
from tests.conftest import sign_in
from tests.records import days_ago, edit, make_slope, open_causes, reason_codes, score_of
from tests.scoring.stability.examples import BEDDING, CLIFF, PLAIN, SAND, WALL, WALLED, requiring, section
from tests.scoring.stability.test_pages import answer, api

ROCK = {"material": "rock", "unit_weight": 26, "cohesion": 400, "friction_angle": 40, "slope_angle": 70, "ru": 0}
SLICK = BEDDING | {"cohesion": 0, "friction_angle": 25}
ROUGH = BEDDING | {"cohesion": 60}
LOCKED = BEDDING | {"dip_direction": 90}
UPRIGHT = BEDDING | {"dip": 80, "dip_direction": 5}
FOUNDED = WALLED | {"layers": [SAND, SAND | {"top": [[-20, 0], [30, 0]], "cohesion": 40}]}
# Its base grips well, but it is too slender.
SLENDER = WALL | {"outline": [[0, 0], [1.7, 0], [1, 5], [0, 5]], "base_friction": 0.8, "bearing_capacity": 5000}


def jointed(*sets, **fields):
    slope = make_slope(**ROCK | fields)
    return slope, JointSurvey.objects.create(slope=slope, face_direction=180, joints=checked_joints(sets))


def walled(wall):
    slope = make_slope(wall=True, ru=0)
    return slope, CrossSection.objects.create(slope=slope, geometry=FOUNDED | {"walls": [wall]})


def verdict(slope):
    score = score_of(slope)
    return score.stability_state, score.needs_measures, score.needs_assessment


def test_joints_give_a_rock_slope_a_verdict_that_names_its_mechanism(db):
    assert verdict(make_slope("N-0", **ROCK)) == ("not_assessed", False, True)
    slope, survey = jointed(SLICK)
    assert verdict(slope) == ("unstable", True, False)
    assert "0.66 is below the required 1.35 (slab sliding on a joint)" in as_text(score_of(slope).reasons)
    edit(survey, joints=checked_joints([ROUGH]))
    assert verdict(slope) == ("stable", False, False) and not open_causes(slope)


def test_with_nothing_free_only_the_rock_mass_gives_a_factor(db):
    slope, _ = jointed(LOCKED)
    assert score_of(slope).fos == score_of(make_slope("N-0", **ROCK)).fos
    assert verdict(slope) == ("stable", False, False)
    edit(slope, cohesion=None)
    assert verdict(slope) == ("not_assessed", False, True) and score_of(slope).fos is None


def test_a_sliding_joint_is_flagged_before_the_rock_mass_is_tested(db):
    slope, _ = jointed(SLICK, cohesion=None, friction_angle=None)
    assert verdict(slope) == ("unstable", True, True)


def test_a_shortfall_that_rests_on_assumed_water_needs_assessment(db):
    slope, _ = jointed(BEDDING | {"cohesion": 0, "friction_angle": 45}, ru=None)
    assert verdict(slope)[1:] == (False, True) and "assumed_shortfall" in reason_codes(slope)


def test_toppling_needs_assessment_and_clears_no_flag(db):
    slope, survey = jointed(SLICK)
    edit(survey, joints=checked_joints([UPRIGHT]))
    assert verdict(slope) == ("not_assessed", True, True)
    assert {"toppling", "stability_held"} <= set(reason_codes(slope))


def test_bolts_count_as_the_slopes_anchors(db):
    slope, survey = jointed(SLICK, anchors=True)
    assert "supported" in reason_codes(slope)
    edit(survey, joints=checked_joints([SLICK | {"bolt_force": 900}]))
    assert verdict(slope) == ("stable", False, False)


@pytest.mark.parametrize("change", [{"retired": True}, {"joints": checked_joints([ROUGH])}])
def test_taking_joints_away_holds_the_flag(db, change):
    slope, survey = jointed(ROUGH, SLICK)
    edit(survey, **change)
    assert "stability_held" in reason_codes(slope) and open_causes(slope) == {"stability"}


def test_an_assessment_speaks_for_the_joints_of_its_day(db):
    with time_machine.travel(timezone.now() - timedelta(days=10)):
        slope, survey = jointed(SLICK)
    Assessment.objects.create(slope=slope, state="stable", reference="R-1")
    assert verdict(slope) == ("stable", False, False)
    edit(survey, face_direction=175)
    assert "the joint sets have changed since" in as_text(score_of(slope).reasons)
    back_dated = Assessment.objects.create(slope=slope, date=days_ago(5), state="stable", reference="R-2")
    assert back_dated.conditions["joint_survey"]["face_direction"] == 180
    before = Assessment.objects.create(slope=slope, date=days_ago(20), state="stable", reference="R-3")
    assert before.conditions["joint_survey"] is None


def test_toppling_found_after_an_assessment_ends_it(db):
    slope = make_slope(**ROCK)
    Assessment.objects.create(slope=slope, state="stable", reference="R-1")
    JointSurvey.objects.create(slope=slope, face_direction=180, joints=checked_joints([UPRIGHT]))
    assert {"toppling", "assessment_lapsed"} <= set(reason_codes(slope))


def test_each_of_a_walls_mechanisms_has_its_own_required_factor(db):
    slope, stored = walled(SLENDER)
    found = by_mechanism(section(stored.geometry))
    assert found[Mechanism.SLIDING].fos > 1.35 and 1.0 < found[Mechanism.OVERTURNING].fos < 1.6
    assert "below the required 1.60 (wall overturning)" in as_text(score_of(slope).reasons)
    # Sliding at 1.32 is short of this class's 1.35, but enough for a wall.
    edit(stored, geometry=FOUNDED | {"walls": [WALL | {"base_friction": 0.312}]})
    assert verdict(slope) == ("stable", False, True) and not open_causes(slope)
    assert reason_codes(slope)[0] == "assumed_storm_shortfall"
    assert (score_of(slope).fos, score_of(slope).required_fos) == (pytest.approx(1.32, abs=0.005), 1.3)


def test_taking_a_wall_out_of_its_section_holds_the_flag(db):
    slope, stored = walled(SLENDER)
    edit(stored, geometry=PLAIN | {"layers": [SAND | {"cohesion": 40}]}, includes_supports=True)
    assert "stability_held" in reason_codes(slope)


def test_earthworks_leave_a_wall_standing_and_remedies_meet_its_own_factors():
    hill = section(FOUNDED, ground=[[-20, 0], [0, 0], [0, 5], [3, 5], [13, 10], [30, 10]])
    for changed in (works.cut_back(hill, 15), works.unloaded(hill, 1)):
        assert changed.walls == hill.walls and changed.ground[:3] == hill.ground[:3]
        assert works.earth_removed(hill, changed) > 0
    assert works.unloaded(hill, 1).height == 5
    slender = section(FOUNDED, walls=[SLENDER])
    assert Remedies(slender, requiring(1.0)).needed and Remedies(slender, requiring(1.0)).angle is None


def test_a_remedy_says_when_it_would_dig_a_wall_away(client, engineer, north):
    slope = make_slope(wall=True, district=north, slope_angle=80)
    client.force_login(engineer)
    assert "digs it away" in answer(client, slope, "remedies").text
    assert "digs it away" in api(engineer).get(f"/api/v1/remedies/{slope.code}/").data["earthworks_note"]


def test_only_an_engineer_of_its_district_writes_joints_by_the_api(engineer, inspector, north, south):
    slope, url = make_slope(district=north, **ROCK), "/api/v1/joint-surveys/"
    survey = {"slope": slope.code, "face_direction": 180, "joints": [SLICK]}
    assert api(inspector).post(url, survey, format="json").status_code == 403
    for wrong, cause in (
        ({"slope": make_slope("S-1", district=south).code}, "slope"),
        ({"joints": []}, "at least one joint set"),
        ({"joints": [SLICK | {"dip": 95}]}, "joints[1].dip must be a number from 0 to 90"),
        ({"face_direction": None}, "face_direction"),
    ):
        refused = api(engineer).post(url, survey | wrong, format="json")
        assert refused.status_code == 400 and cause in refused.text
    stored = api(engineer).post(url, survey, format="json").data
    assert verdict(slope) == ("unstable", True, False)
    assert api(engineer).post(url, survey, format="json").status_code in (400, 409)
    found = api(engineer).get(f"/api/v1/slips/{slope.code}/").data["mechanisms"]
    ways = [(each["load_case"], each["mechanism"]) for each in found["factors"]]
    assert ways == [(case, name) for case in ("normal", "assumed_storm") for name in ("slip", "planar")]
    assert "<svg" in found["stereonet"]
    api(engineer).patch(f"{url}{stored['id']}/", {"joints": [ROUGH]}, format="json")
    assert verdict(slope) == ("stable", False, False)
    assert AuditEntry.objects.filter(kind="slopes.jointsurvey", user=engineer).count() == 2
    inside = {"slope": slope.code, "geometry": CLIFF | {"joints": [ROUGH]}}
    assert "Record them on the slope" in api(engineer).post("/api/v1/sections/", inside, format="json").text


@pytest.mark.browser
def test_an_engineer_records_joints_and_enters_a_wall(browser, live_server, engineer, north):
    slope, page = make_slope(district=north, **ROCK), browser.new_page()
    sign_in(page, live_server.url + slope.get_absolute_url(), engineer)
    page.click("text=Record joint sets")
    page.fill("[name=face_direction]", "180")
    for row, joints in enumerate((SLICK, UPRIGHT, BEDDING | {"dip": 60, "dip_direction": 250, "water": 7})):
        if row:
            page.click("text=Add a joint set")
        for key, value in joints.items():
            page.locator(f"[data-key={key}]").nth(row).fill(str(value))
    page.wait_for_selector("text=Joint set 3: water, from 0 to 1 must be a number")
    page.locator("[data-key=water][aria-invalid=true]").fill("0.5")
    page.wait_for_selector(".stereonet svg >> text=J3")
    page.click("[name=_save]")
    page.wait_for_selector("#mechanisms-panel >> text=Slab sliding on a joint")
    assert verdict(slope) == ("unstable", True, True)
    page.click("text=Edit the joint sets")
    page.wait_for_selector(".stereonet svg >> text=J3")

    stored = CrossSection.objects.create(slope=make_slope("N-2", district=north, wall=True), geometry=PLAIN)
    page.goto(f"{live_server.url}/admin/slopes/crosssection/{stored.pk}/change/")
    page.click("text=As JSON")
    page.fill("[name=geometry]", json.dumps(FOUNDED | {"walls": []}))
    page.click("text=Add a wall")
    wall = page.locator("[data-list=walls] .record")
    for key in ("unit_weight", "base_friction", "bearing_capacity"):
        wall.locator(f"[data-key={key}]").fill(str(WALL[key]))
    for row, (x, y) in enumerate(WALL["outline"]):
        wall.locator("[data-key=x]").nth(row).fill(str(x))
        wall.locator("[data-key=y]").nth(row).fill(str(y))
        page.keyboard.press("Enter")
    page.wait_for_selector("[data-answer] >> text=Wall overturning")
    page.click("[name=_save]")
    page.wait_for_selector("#stability-panel svg .wall")
    assert verdict(stored.slope) == ("stable", False, False)
