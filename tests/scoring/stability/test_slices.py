"""The general solver: published problems, its loads, its table of slices and its non-circular search."""

import json
import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.optimize import brentq

from benchmarks.seams import far_longer_fos, seamed_section, spencer_fos
from scoring.engine.errors import EngineError
from scoring.engine.stability import lines, works
from scoring.engine.stability.analysis import analyse
from scoring.engine.stability.drawing import draw
from scoring.engine.stability.method import Caveat
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.reliability import reliability
from scoring.engine.stability.remedies import Remedies
from scoring.engine.stability.section import HoekBrown, Layer, Pile
from scoring.engine.stability.slices import slices_of
from scoring.engine.stability.workspace import Equations, ito_matsui
from tests.scoring.stability.examples import EVERYTHING, PUBLISHED_FILE, SOIL, requiring, section

GENERAL_FILE = PUBLISHED_FILE.with_name("general_sections.json")
GENERAL = json.loads(GENERAL_FILE.read_text()) if GENERAL_FILE.exists() else []
METHODS = [each.name.lower() for each in Equations]
PLANE = [[20, 0], [45, 10]]
CIRCLE = {"x": 22, "y": 18, "radius": 18}
ROCK = {"unit_weight": 25, "hoek_brown": {"sigma_ci": 3000, "gsi": 20, "mi": 8, "d": 0.5}}
WALL = {"ground": [[0, 0], [20, 0], [20, 4], [50, 4]], "layers": [SOIL | {"cohesion": 40}]}
BEDROCK = [[20, 0], [50, 3], [80, 14], [100, 26], [115, 40]]
SLIDE = {
    "ground": [[0, 0], [20, 0], [30, 7], [60, 14], [90, 28], [115, 40], [150, 44]],
    "layers": [
        {"unit_weight": 20, "cohesion": 25, "friction_angle": 28},
        {"top": [[20, 0], [50, 3.3], [80, 14.3], [100, 26.3], [115, 40]]}
        | {"unit_weight": 20, "cohesion": 12, "friction_angle": 15},
        {"top": [[0, 0], *BEDROCK, [150, 44]], "unit_weight": 24, "cohesion": 300, "friction_angle": 38},
    ],
}
LOADED = EVERYTHING | {
    "layers": [EVERYTHING["layers"][0], ROCK | {"top": [[0, 2], [60, 4]]}],
    "water_table": [[0, 2], [25, 2], [60, 5]],
    "ponded": True,
    "anchors": [*EVERYTHING["anchors"], {"head": [32, 7.5], "tip": [55, 2], "force": 50, "kind": "nail"}],
    "piles": [{"x": 27, "bottom": -8, "force": 40}],
    "surcharges": [{"start": 37, "end": 45, "pressure": 20, "pressure_end": 60}],
}


def fos(*base, **changes):
    return analyse(section(*base, **changes)).fos


@pytest.mark.skipif(not GENERAL, reason="../shared/data/general_sections.json is absent")
@pytest.mark.parametrize("problem", GENERAL, ids=lambda problem: problem["code"])
def test_a_published_problem_is_matched_by_each_method(problem):
    published = problem["published"]
    for method in set(published["expected"]).intersection(METHODS):
        found = analyse(parse_section(problem | {"method": method}), seismic=True)
        assert found.method == method
        assert found.fos == pytest.approx(published["expected"][method], rel=published["tolerance"])


def by_hand(rows, found):
    """The factor that balances the table's forces at the stated λ, or for Bishop its moments."""

    def left_over(factor):
        thrust = passed = total = 0.0
        width = sum(row.width for row in rows)
        for row in rows:
            sine, cosine = math.sin(math.radians(row.base_angle)), math.cos(math.radians(row.base_angle))
            friction = math.tan(math.radians(row.friction_angle)) / factor
            down = row.weight + row.vertical + row.passive_vertical / factor
            out = row.horizontal + row.passive_horizontal / factor
            effective = down * cosine - out * sine - row.pore_pressure * row.base_length
            unheld = down * sine + out * cosine - row.cohesion * row.base_length / factor - effective * friction
            before, after = (
                (found.interslice or 0) * (math.sin(math.pi * each / width) if "price" in found.method else 1)
                for each in (passed, passed + row.width)
            )
            along, across = cosine + sine * friction, sine - cosine * friction
            change = (unheld + thrust * (before - after) * across) / (along + after * across)
            thrust, passed = thrust + change, passed + row.width
            if found.method == "bishop":
                total += change * found.slip.circle.radius * cosine - row.moment - row.passive_moment / factor
        return total if found.method == "bishop" else thrust

    return brentq(left_over, 0.7 * found.fos, 1.4 * found.fos) * (found.correction or 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_table_of_slices_gives_the_factor_again(method, mirrored):
    slips = [{"circle": {"x": 24, "y": 20, "radius": 22}}, {"polyline": [[15, 0], [22, -2], [33, 1], [43, 10]]}]
    for slip in slips[:1] if method == "bishop" else slips:
        given = section(LOADED, method=method, **slip)
        given = given.mirrored() if mirrored else given
        found = analyse(given, seismic=True)
        rows = slices_of(given, found.slip, True, method)
        assert sum(not row.width for row in rows) == 4  # two bars, the piles and the crack's water
        assert abs(rows[0].x - found.slip.entry[0]) < 1e-6
        assert by_hand(rows, found) == pytest.approx(found.fos, rel=2e-3)


@pytest.mark.parametrize("method", METHODS[1:2] + METHODS[3:])
@pytest.mark.parametrize("active", [False, True])
def test_a_nailed_plane_has_the_factor_of_one_rigid_block(method, active):
    nail = {"kind": "nail", "head": [26, 4], "tip": [56, -4], "force": 80, "active": active}
    found = fos(polyline=PLANE, method=method, anchors=[nail])
    dip, weight, friction = math.atan(0.4), 19 * 50, math.tan(math.radians(24))
    angle, pull = dip + math.atan(8 / 30), 80 / (1 if active else found)
    resisting = 12 * math.hypot(25, 10) + (weight * math.cos(dip) + pull * math.sin(angle)) * friction
    assert found == pytest.approx(resisting / (weight * math.sin(dip) - pull * math.cos(angle)), rel=1e-5)


def test_a_passive_bar_of_no_kind_still_adds_only_its_moment():
    bar = {"head": [26, 4], "tip": [56, -4], "force": 150}
    stored = fos(circle=CIRCLE, anchors=[bar])
    assert stored == pytest.approx(1.660309, rel=1e-5)  # as it was before bars had kinds
    assert fos(circle=CIRCLE, anchors=[bar | {"kind": "nail"}]) > 1.01 * stored


def test_a_nail_pulls_no_more_than_its_head_and_the_bond_in_front_can_hold():
    def pull(**more):
        nail = {"kind": "nail", "head": [26, 4], "tip": [56, 4], "force": 100, "bond_length": 10} | more
        given = section(polyline=PLANE, anchors=[nail])
        return -sum(row.passive_horizontal for row in slices_of(given, analyse(given).slip))

    assert [pull(), pull(head_force=15), pull(tip=[33, 4])] == pytest.approx([100, 15 + 10 * 4, 10 * 3])


def test_a_pile_holds_only_slips_that_cross_it_and_no_more_than_its_footing_bears():
    def piled(bottom, **pile):
        return fos(polyline=PLANE, piles=[{"x": 30, "bottom": bottom} | pile])

    row, bare = {"diameter": 0.6, "spacing": 2.4}, fos(polyline=PLANE)
    assert piled(4.5, force=50) == pytest.approx(bare) and piled(3.5, force=50) > 1.05 * bare
    assert bare < piled(3.9, **row) < piled(-5, **row, force=30) < piled(-5, **row)


def test_ito_and_matsuis_pressure_in_clay_is_their_formula_for_no_friction():
    expected = 30 * (3 * (3 * math.log(1.5) + 0.5 * math.tan(math.pi / 8)) - 2) + 100
    assert ito_matsui(Layer(19, 30, 0), 100, Pile(0, 0, None, 1, 3)) == pytest.approx(expected / 3, rel=1e-3)


@pytest.mark.parametrize("ground", [[[0, 0], [20, 0], [35, 10], [60, 10]], [[0, 0], [20, 0], [20, 6], [60, 6]]])
def test_a_slope_under_still_water_is_a_dry_one_of_buoyant_weight(ground):
    drowned = fos(ground=ground, water_table=[[0, 30], [60, 30]], ponded=True)
    assert drowned == pytest.approx(fos(ground=ground, layers=[SOIL | {"unit_weight": 19 - 9.81}]), rel=2e-3)


def test_a_ramp_of_pressure_is_its_steps_facing_either_way():
    ramp = section(circle=CIRCLE, surcharges=[{"start": 35, "end": 38, "pressure": 0, "pressure_end": 90}])
    steps = [{"start": 35 + 0.3 * step, "end": 35.3 + 0.3 * step, "pressure": 9 * step + 4.5} for step in range(10)]
    stepped = fos(circle=CIRCLE, surcharges=steps)
    assert [analyse(ramp).fos, analyse(ramp.mirrored()).fos] == pytest.approx([stepped] * 2, rel=3e-4)


def test_intact_rock_has_the_constants_of_the_original_criterion():
    assert HoekBrown(1e4, gsi=100, mi=12, d=0).constants == pytest.approx((12, 1, 0.5))


def test_a_slide_on_bent_bedrock_is_found_without_being_asked_for():
    found = analyse(section(SLIDE))
    assert (found.method, found.fos) == ("spencer", pytest.approx(1.03, abs=0.015))
    circles = analyse(section(SLIDE, method="bishop"))
    assert circles.fos > 1.5 and Caveat.CIRCLES_ONLY in circles.warnings


def test_a_slip_typed_on_a_boundary_takes_the_weaker_side_however_it_is_rounded():
    def shifted(by):
        return fos(SLIDE, polyline=[BEDROCK[0], *([x, y + by] for x, y in BEDROCK[1:-1]), BEDROCK[-1]])

    assert [shifted(-1e-4), shifted(-3e-3), shifted(1e-4)] == pytest.approx([shifted(0)] * 3, rel=1e-3)
    assert shifted(0) < 1.1 and shifted(-0.1) > 3


def test_water_in_a_crack_behind_a_vertical_face_lowers_the_factor_a_little():
    dry, half, full = (fos(WALL, tension_crack={"depth": 2, "water_depth": each}) for each in (0, 1, 2))
    assert 0.9 * dry < half < dry and 0.6 * dry < full < half


def test_a_skin_between_sheets_is_named_and_a_least_depth_passes_over_it():
    sheets = [{"kind": "geosynthetic", "head": [20 + 1.5 * y, y], "tip": [50, y], "force": 40} for y in (1, 3, 5, 7, 9)]
    fill = section(layers=[SOIL | {"cohesion": 0, "friction_angle": 34}], anchors=sheets)
    skin, deep = analyse(fill), analyse(replace(fill, min_depth=2.0))
    assert Caveat.SLIVER in skin.warnings and Caveat.SLIVER not in deep.warnings and deep.fos > 1.1 * skin.fos
    assert max(lines.level(fill.ground, x) - y for x, y in deep.slip.points()) > 1.99


def test_a_method_with_no_solution_on_the_worst_circle_gives_bishops_factor_and_says_so():
    clay = {"layers": [SOIL | {"cohesion": 0, "friction_angle": 0}]}
    found = analyse(section(**clay, method="spencer"))
    assert (found.method, found.fos) == ("bishop", 0) and Caveat.UNSOLVED in found.warnings


def test_a_given_polyline_that_nothing_drives_is_not_a_high_factor():
    held = {"head": [26, 4], "tip": [59, 0], "force": 1e5, "active": True}
    assert math.isnan(fos(polyline=PLANE, anchors=[held]))


@pytest.mark.parametrize("seed", [1013, 1324, 2000])
def test_the_search_is_near_a_far_longer_one_and_not_above_the_circle(seed):
    seamed = seamed_section(seed)
    found = analyse(seamed)
    assert found.fos <= min(1.02 * far_longer_fos(seamed), spencer_fos(seamed, "circular"))
    gradients = np.divide(*np.diff(found.slip.points(), axis=0).T[::-1])
    assert np.diff(gradients).min() > -1e-6 and gradients[0] >= -1.001 and gradients[-1] < 2.75


@pytest.mark.parametrize(("seed", "most"), [(60054, 1.38), (60081, 1.31), (60182, 1.13), (60190, 1.10)])
def test_a_slip_along_a_seam_and_up_a_scarp_is_found_and_balances(seed, most):
    """Three lie in a narrow band of slips that have a solution, and the last stops short of the seam's end."""
    seamed = seamed_section(seed)
    found = analyse(seamed)
    force = moment = drive = 0.0
    for each in slices_of(seamed, found.slip, pieces=100):
        angle, thrust_angle = math.radians(each.base_angle), math.atan(found.interslice)
        friction = math.tan(math.radians(each.friction_angle)) / found.fos
        normal = each.weight * math.cos(angle) - each.pore_pressure * each.base_length
        held = each.cohesion * each.base_length / found.fos + normal * friction
        turned = angle - thrust_angle
        thrust = (each.weight * math.sin(angle) - held) / (math.cos(turned) + friction * math.sin(turned))
        force, drive = force + thrust, drive + held
        moment += thrust * (each.x * math.sin(thrust_angle) - each.y * math.cos(thrust_angle))
    assert found.fos < most
    assert abs(force) < 1e-3 * drive and abs(moment) < 2e-3 * drive * (found.slip.entry[0] - found.slip.exit[0])


def test_a_seams_outcrop_at_the_toe_can_slip_by_itself():
    """Spencer's equations have a solution there only on circles that leave just before the toe. Others give 1.3."""
    assert spencer_fos(seamed_section(60184), "circular") == pytest.approx(1.0, abs=0.01)


def test_remedies_for_a_given_polyline_are_sized_by_a_non_circular_search():
    given = section(SLIDE, polyline=BEDROCK, method="spencer", piles=[{"x": 100, "bottom": 30, "force": 100}])
    found = Remedies(given, requiring(1.2))
    mended = parse_section(works.unloaded(given, found.height).to_dict())
    assert 1.2 <= analyse(mended).fos < 1.21 and analyse(mended).slip.polyline


def test_the_reliability_of_a_large_section_keeps_its_polyline():
    ground = [list(lines.point_at(section(SLIDE).ground, along)) for along in np.linspace(21, 150, 50)]
    large = section(SLIDE, ground=[[0, 0], [20, 0], *ground], tension_crack={"depth": 2})
    found = reliability(large)
    assert found.fos == analyse(large).fos
    assert max(found.scatter, key=lambda each: each.effect).layer == 2 and 0.05 < found.fos_sd < 0.2


def test_the_drawing_shows_a_polyline_piles_and_a_pond():
    whole = section(LOADED, polyline=[[15, 0], [22, -2], [33, 1], [43, 10]])
    svg = ElementTree.fromstring(draw(whole, analyse(whole)))
    assert {"slip", "pile", "pond"} <= {each.get("class") for each in svg.iter()}
    for part in ("Given slip, F = ", "Piles", "Ponded water", "20 → 60 kPa", "σci 3 MPa, GSI 20"):
        assert part in " ".join(svg.itertext())
    assert parse_section(json.loads(json.dumps(whole.to_dict()))) == whole


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"method": "fellenius"}, "method must be one of: bishop"),
        ({"method": "bishop", "polyline": PLANE}, "needs a circular slip"),
        ({"circle": CIRCLE, "polyline": PLANE}, "only one of"),
        ({"polyline": [[20, 0], [45, 8]]}, "must lie on the ground"),
        ({"polyline": [[10, 0], [45, 10]]}, "stay below the ground"),
        ({"polyline": [[20, 0], [40, 5], [40, 10]]}, "vertical part"),
        ({"polyline": [[10, 0], [25, -4], [45, 10]], "firm_base": -2}, "below the firm base"),
        ({"ponded": True}, "needs a water table"),
        ({"piles": [{"x": 30, "bottom": 9, "force": 5}]}, "end below the ground"),
        ({"piles": [{"x": 30, "bottom": 0, "diameter": 1}]}, "needs a force"),
        ({"piles": [{"x": 30, "bottom": 0, "diameter": 1, "spacing": 1.5}]}, "under two diameters"),
        ({"layers": [ROCK | {"cohesion": 5}]}, "takes no cohesion"),
        ({"layers": [ROCK | {"hoek_brown": {"sigma_ci": 3000, "gsi": 20}}]}, "needs gsi, mi and d"),
    ],
)
def test_an_impossible_slip_support_or_rock_mass_is_refused_with_the_reason(changes, reason):
    with pytest.raises(EngineError, match=reason):
        section(**changes)
