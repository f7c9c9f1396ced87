import math
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from benchmarks.exhaustive import excess, exhaustive_fos, random_slopes
from benchmarks.stability import layered_section
from scoring.engine.stability import analysis, lines
from scoring.engine.stability.analysis import analyse
from scoring.engine.stability.bishop import simple_fos, solve
from scoring.engine.stability.method import Analysis
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import (
    Anchor,
    Circle,
    Surcharge,
    TensionCrack,
    simple_section,
    with_water_level,
)
from scoring.engine.stability.shallow import shallow_fos
from tests.scoring.stability.examples import (
    EVERYTHING,
    PLAIN,
    PUBLISHED,
    SOIL,
    needs_published,
    random_section,
    section,
)

SLOPES = random_slopes(400, seed=11)
LAYERED = layered_section(1)
HEAD = lines.point_at(LAYERED.ground, 44)


def tan(degrees):
    return math.tan(math.radians(degrees))


def fos(base=PLAIN, **changes):
    return solve(section(base, **changes), seismic=True).fos


def extreme_slopes(count):
    """Rows from the whole of the register's ranges, their very ends included, with kh and the base's depth."""
    random = np.random.default_rng(5)
    low, high = np.array([[8, 0, 0, 1, 0.1, 0, 0, 0], [35, 10_000, 70, 90, 4000, 1, 1, 8000]])
    share = random.random((count, 8)) ** [1, 6, 1, 1, 5, 1, 3, 6]
    rows = low + (high - low) * np.where(random.random((count, 8)) < 0.2, random.integers(0, 2, (count, 8)), share)
    return rows[:, :6], rows[:, 6], rows[:, 7]


@needs_published
@pytest.mark.parametrize("problem", PUBLISHED, ids=lambda problem: problem["code"])
def test_a_published_problem_is_matched_facing_either_way(problem):
    given, published = parse_section(problem), problem["published"]
    found = solve(given, seismic=True).fos
    assert found == pytest.approx(published["fos"], rel=published["tolerance"])
    assert solve(given.mirrored(), seismic=True).fos == pytest.approx(found, rel=1e-6)


@pytest.mark.parametrize(("angle", "number"), [(60, 0.191), (75, 0.219), (90, 0.261)])
def test_clay_matches_taylors_stability_numbers(angle, number):
    assert simple_fos([[20, 50, 0, angle, 10, 0]])[0] == pytest.approx(50 / (200 * number), rel=0.004)


def test_the_search_is_as_low_as_an_exhaustive_one():
    slopes = SLOPES[:60]
    assert np.abs(excess(simple_fos(slopes), np.array([exhaustive_fos(slope) for slope in slopes]))).max() < 0.005


@pytest.mark.parametrize(
    ("slope", "kh", "depth"),
    [
        pytest.param([20, 320, 41, 62, 10, 0.15], 0, 20, id="vertical entry"),
        pytest.param([20, 22, 3, 55, 10, 0.38], 0.12, 160, id="very wide"),
        pytest.param([20, 190, 4, 4.3, 10, 0.5], 0, 0.2, id="on the face"),
    ],
)
def test_a_competing_minimum_is_found(slope, kh, depth):
    reference = exhaustive_fos(np.array(slope, dtype=float), kh, float(depth))
    assert simple_fos([slope], [kh], [depth])[0] == pytest.approx(reference, rel=0.003)


def test_a_six_parameter_slope_and_its_section_have_one_factor():
    for slope, found in zip(SLOPES[:40], simple_fos(SLOPES[:40]), strict=True):
        plain = simple_section(*slope)
        assert solve(plain).fos == pytest.approx(found, rel=1e-4, abs=1e-4)
        surveyed = solve(replace(plain, surcharges=(Surcharge(0, 1, 0),))).fos
        assert surveyed == pytest.approx(found, rel=0.002, abs=0.001)


def test_a_steep_slope_fails_exactly_through_its_toe():
    assert solve(simple_section(20, 30, 20, 75, 10, 0)).slip.exit == (0, 0)


@pytest.mark.parametrize(("angle", "ru"), [(15, 0), (30, 0.3), (70, 0.05)])
def test_without_cohesion_the_factor_is_the_infinite_slopes(angle, ru):
    expected = (1 - ru / math.cos(math.radians(angle)) ** 2) * tan(35) / tan(angle)
    assert simple_fos([[20, 0, 35, angle, 10, ru]])[0] == pytest.approx(expected, rel=0.001)


def test_without_friction_a_deeper_firm_base_is_worse():
    factors = simple_fos([[20, 50, 0, 25, 10, 0]] * 4, firm_base_depth=[0, 5, 20, 500])
    assert (np.diff(factors) < 0).all()
    assert factors[-1] == pytest.approx(5.52 * 50 / 200, rel=0.002)


def test_pore_pressure_that_leaves_no_strength_gives_a_factor_near_zero():
    assert (simple_fos([[20, 0, 35, 45, 10, 0.6], [20, 0.5, 35, 70, 30, 0.9], [20, 0, 0, 20, 5, 0]]) < 0.01).all()


def test_everything_that_the_register_accepts_gets_a_factor():
    factors = simple_fos(*extreme_slopes(5000))
    assert (factors >= 0).all() and np.isfinite(factors).all()


@pytest.mark.parametrize(("column", "value"), [(0, 0), (1, -1), (2, 90), (3, 0), (3, 91), (4, math.inf), (5, math.nan)])
def test_an_impossible_row_gives_no_factor_and_spares_the_others(column, value):
    rows = SLOPES[:2].copy()
    rows[0, column] = value
    assert np.isnan(simple_fos(rows)).tolist() == [True, False]


def test_a_search_that_finds_no_slip_is_not_a_high_factor():
    held = {"head": [27.5, 5], "tip": [59, 0], "force": 1e5, "active": True}
    found = analyse(section(anchors=[held], circle={"x": 22, "y": 18, "radius": 18}))
    assert math.isnan(found.fos) and found.slip is None


@pytest.mark.parametrize(("column", "change"), [(0, 1.1), (1, 0.9), (3, 1.1), (4, 1.1), (5, 1.2)])
def test_a_worse_parameter_never_gives_a_better_factor(column, change):
    worse = SLOPES.copy()
    worse[:, column] *= change
    assert excess(simple_fos(worse), simple_fos(SLOPES)).max() < 5e-4


def test_less_friction_never_gives_a_better_factor_unless_the_face_is_both_steep_and_wet():
    slopes = SLOPES[SLOPES[:, 5] < np.cos(np.radians(SLOPES[:, 3])) ** 2]
    assert excess(simple_fos(slopes * [1, 1, 0.9, 1, 1, 1]), simple_fos(slopes)).max() < 5e-4


def test_shaking_and_a_deeper_base_never_give_a_better_factor():
    calm = simple_fos(SLOPES, firm_base_depth=SLOPES[:, 4])
    assert excess(simple_fos(SLOPES, np.full(len(SLOPES), 0.05), SLOPES[:, 4]), calm).max() < 5e-4
    assert excess(simple_fos(SLOPES, firm_base_depth=3 * SLOPES[:, 4]), calm).max() < 1e-3


def test_scaling_height_and_cohesion_together_changes_nothing():
    assert np.abs(excess(simple_fos(SLOPES * [2, 14, 1, 1, 7, 1]), simple_fos(SLOPES))).max() < 5e-4


@pytest.mark.parametrize("seed", range(12))
def test_a_section_keeps_its_factor_when_mirrored_or_surveyed_far_from_the_origin(seed):
    given = random_section(seed)
    near, far = analyse(given), analyse(given.moved((-5e5, -3000), -1))
    slip = near.slip
    assert far.fos == pytest.approx(near.fos, rel=1e-3)
    assert lines.nearest(given.ground, slip.exit)[0] < 1e-6
    if slip.circle:
        assert math.dist((slip.circle.x, slip.circle.y), slip.entry) == pytest.approx(slip.circle.radius)


@pytest.mark.parametrize("seed", range(12, 24))
def test_a_section_is_never_better_for_more_water_shaking_or_weaker_soil(seed):
    given = random_section(seed)
    weaker = replace(given, layers=tuple(replace(layer, cohesion=0.9 * layer.cohesion) for layer in given.layers))
    worse = (weaker, replace(given, kh=0.05), with_water_level(given, 2), with_water_level(given, -3))
    assert max(solve(each, seismic=True).fos for each in worse) < solve(given).fos * 1.001


def test_scaling_a_layered_section_changes_nothing():
    def layered(k):
        top = [[0, 2 * k], [60 * k, 4 * k]]
        layers = [SOIL | {"cohesion": 12 * k}, SOIL | {"cohesion": 5 * k, "top": top}]
        ground, water = (np.multiply(EVERYTHING[name], k).tolist() for name in ("ground", "water_table"))
        return fos(ground=ground, layers=layers, water_table=water)

    assert layered(9) == pytest.approx(layered(1), rel=1e-3)


def test_a_thin_weak_seam_is_found():
    seam = [SOIL, {"top": [[0, -2], [60, -2]], "unit_weight": 19, "cohesion": 0, "friction_angle": 5}]
    found = solve(section(layers=[*seam, SOIL | {"top": [[0, -2.4], [60, -2.4]]}]))
    assert found.slip.circle.y - found.slip.circle.radius == pytest.approx(-2.4, abs=0.02)
    assert found.fos < 0.9 * fos()


@pytest.mark.parametrize(
    ("seed", "lowest"),
    [
        pytest.param(857, 0.433, id="deep, behind a steep step"),
        pytest.param(1258, 2.726, id="deep, behind a toe circle"),
        pytest.param(286, 6.058, id="touching a dipping layer"),
        pytest.param(1373, 0.532, id="at the edge of a load"),
    ],
)
def test_a_circle_that_a_broad_valley_would_hide_is_found(seed, lowest):
    """`lowest` is that of a survey many times as fine."""
    assert solve(replace(random_section(seed), anchors=(), tension_crack=None)).fos < 1.003 * lowest


def test_the_steeper_side_of_an_embankment_governs():
    assert solve(section(ground=[[0, 0], [20, 0], [45, 10], [55, 10], [63, 0], [90, 0]])).slip.exit[0] > 60


def test_a_small_steep_step_in_a_long_hillside_is_found():
    hill = [[-900, 0], [0, 0], [200, 30], [200.5, 34], [400, 60], [2000, 60]]
    assert solve(section(ground=hill)).slip.exit == pytest.approx((200, 30), abs=0.01)


def test_a_surcharge_on_a_given_circle_in_clay_adds_its_moment():
    clay = {"layers": [SOIL | {"friction_angle": 0, "cohesion": 40}], "circle": {"x": 26, "y": 16, "radius": 18}}
    bare, loaded = solve(section(**clay)), fos(**clay, surcharges=[{"start": 36, "end": 40, "pressure": 50}])
    resisting = 40 * 18**2 * 2 * math.asin(math.dist(bare.slip.exit, bare.slip.entry) / 36)
    assert resisting / loaded - resisting / bare.fos == pytest.approx(50 * 4 * 12, rel=1e-4)


def test_traffic_on_sand_is_not_judged_by_a_crumb_at_its_edge():
    sand = {"layers": [SOIL | {"cohesion": 0, "friction_angle": 40}]}
    assert fos(**sand, surcharges=[{"start": 40, "end": 50, "pressure": 10}]) == pytest.approx(fos(**sand), rel=1e-3)


def test_a_tension_crack_does_not_hide_shallower_slips():
    sand = {"layers": [SOIL | {"cohesion": 0}]}
    assert fos(**sand, tension_crack={"depth": 4}) == pytest.approx(tan(24) * 1.5, rel=1e-3)


def test_water_in_a_crack_pushes_on_a_given_circle():
    circle = {"x": 22, "y": 18, "radius": 18}
    dry, wet = (solve(section(circle=circle, tension_crack={"depth": 3, "water_depth": each})) for each in (0, 3))
    assert wet.slip.entry[1] == pytest.approx(7) and wet.fos < 0.98 * dry.fos


def test_an_anchor_holds_only_by_what_is_bonded_beyond_the_slip():
    def anchored(tip, bond_length):
        anchor = {"head": [26, 4], "tip": [tip, 4], "force": 100, "bond_length": bond_length, "active": True}
        return fos(circle={"x": 22, "y": 18, "radius": 18}, anchors=[anchor])

    bare = fos(circle={"x": 22, "y": 18, "radius": 18})  # by the quick solver, whose slices are not the same
    assert anchored(30, 0) == pytest.approx(bare, rel=1e-6) and 1.01 * bare < anchored(36, 6) < anchored(50, 6)


def test_an_anchor_head_typed_just_off_a_wall_still_holds_it():
    def wall(x):
        anchors = [{"head": [x, y], "tip": [40, y - 5], "force": 120, "active": True} for y in (1, 3, 5)]
        return fos(ground=[[0, 0], [20, 0], [20, 6], [60, 6]], anchors=anchors)

    assert wall(19.95) == pytest.approx(wall(20), rel=1e-3)
    assert wall(20) > 1.5 * fos(ground=[[0, 0], [20, 0], [20, 6], [60, 6]])


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ({}, 2.10658),
        ({"kh": 0.15}, 1.47791),
        ({"tension_crack": TensionCrack(3, 2)}, 2.05818),
        ({"surcharges": (Surcharge(LAYERED.ground[-2][0] + 0.5, LAYERED.ground[-2][0] + 20, 50),)}, 2.03291),
        ({"anchors": (Anchor(HEAD, (HEAD[0] + 40, HEAD[1] - 12), 300, active=True),)}, 2.75560),
    ],
)
def test_each_load_on_a_layered_wet_section_gives_xslopes_factor(extra, expected):
    """The expected factors are those of xslope 1.1.2, on the same circle with 200 slices."""
    loaded = replace(LAYERED, circle=Circle(6, 26, 29), **extra)
    assert solve(loaded, seismic=True).fos == pytest.approx(expected, rel=1e-4)


def test_kh_acts_only_in_the_seismic_case():
    assert solve(section(kh=0.2)).fos == fos() > 1.2 * fos(kh=0.2)


def test_a_measured_water_level_is_capped_at_the_ground_and_keeps_a_higher_table():
    raised = with_water_level(section(water_table=[[0, -2], [30, -2], [60, 8]]), 4).water_table
    assert [lines.level(raised, x) for x in (10, 23, 40, 57)] == pytest.approx([0, 2, 4, 7])


def test_the_shallow_check_is_the_infinite_slopes_lowest_value_up_to_the_angle():
    def infinite(angle):
        beta = np.radians(angle)
        return (8 + (19 - 9.81) * 2 * np.cos(beta) ** 2 * tan(15)) / (19 * 2 * np.sin(beta) * np.cos(beta))

    expected = [infinite(np.linspace(1, angle, 5000)).min() for angle in (20, 45, 70, 90)]
    assert shallow_fos(19, 8, 15, np.array([20, 45, 70, 90]), 2) == pytest.approx(expected, rel=1e-5)
    assert shallow_fos([9, 19], [0, 0], [20, 0], [30, 90], 2).tolist() == [0, 0]


@pytest.mark.parametrize(("other", "governs"), [(0.1, "other"), (99.0, "bishop"), (math.nan, "other")])
def test_the_lowest_method_governs_and_a_failed_one_is_not_hidden(other, governs, monkeypatch):
    method = Mock(applies=lambda section: True, solve=lambda section, seismic: Analysis("other", other))
    monkeypatch.setattr(analysis, "METHODS", (*analysis.METHODS, method))
    assert analyse(section()).method == governs
