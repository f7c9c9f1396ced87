"""Walls and joint sets as elements of a section, checked against the problems that stand alone."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from scoring.engine.errors import EngineError
from scoring.engine.stability import lines, probe
from scoring.engine.stability.analysis import JOINT_AND_WALL_METHODS, analyse, by_mechanism, critical_slip
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.problems import solve_problem
from scoring.engine.stability.walls.in_section import check_walls
from scoring.engine.stability.walls.layers import built_in
from tests.scoring.stability.examples import BEDDING, CLIFF, SAND, WALL, WALLED, section

CANTILEVER = [[0, 0], [4, 0], [4, 0.6], [1.4, 0.6], [1.4, 5], [1, 5], [1, 0.6], [0, 0.6]]


def wall_of(seismic=False, wall=None, **changes):
    [checked] = check_walls(section(WALLED, walls=[WALL | (wall or {})], **changes), seismic)
    return checked


def joints_of(seismic=False, **changes):
    found = by_mechanism(section(CLIFF, **changes), seismic, JOINT_AND_WALL_METHODS)
    return {mechanism: analysis.fos for mechanism, analysis in found.items()}


@pytest.mark.parametrize("outline", [WALL["outline"], CANTILEVER])
@pytest.mark.parametrize(
    ("soil", "friction", "kh", "surcharge", "slope"),
    [({}, 0, 0, 0, 0), ({}, 15, 0, 10, 0), ({}, 10, 0.15, 0, 0), ({"cohesion": 8}, 0, 0, 0, 0), ({}, 12, 0, 0, 12)],
)
def test_a_wall_in_even_ground_has_the_textbook_factors(outline, soil, friction, kh, surcharge, slope):
    top, heel = max(x for x, y in outline if y == 5), max(outline)[0]
    found = wall_of(
        seismic=True,
        wall={"outline": outline, "wall_friction": friction},
        ground=[[-20, 0], [top, 0], [top, 5], [top + 40, 5 + 40 * math.tan(math.radians(slope))]],
        layers=[SAND | soil],
        kh=kh,
        surcharges=[{"start": heel, "end": 60, "pressure": surcharge}],
    )
    problem = (
        {"kind": "wall", "outline": outline, "unit_weight": 24, "base_friction": WALL["base_friction"], "kh": kh}
        | {"theory": "coulomb", "wall_friction": friction}
        | {"backfill": SAND | soil | {"surcharge": surcharge, "slope": slope}}
    )
    alone = solve_problem(problem)
    unpushed = solve_problem(problem | {"backfill": problem["backfill"] | {"cohesion": 1000}})
    pressures = [each[end] for each in (alone, unpushed) for end in ("toe_pressure", "heel_pressure")]
    assert found.factors[Mechanism.SLIDING] == pytest.approx(alone["sliding"], rel=0.005)
    assert found.factors[Mechanism.OVERTURNING] == pytest.approx(alone["overturning"], rel=0.02)
    assert found.pressure == pytest.approx(max(pressures), rel=0.01)


def test_a_wall_that_leans_back_takes_coulombs_smaller_thrust():
    leaning = {"outline": [[0, 0], [1.5, 0], [2.75, 5], [1.25, 5]], "wall_friction": 15}
    back_angle = 90 + math.degrees(math.atan(0.25))
    problem = {"kind": "thrust", "height": 5, "backfill": SAND, "theory": "coulomb", "wall_friction": 15}
    alone = solve_problem(problem | {"back_angle": back_angle})
    found = wall_of(wall=leaning, ground=[[-20, 0], [0, 0], [1.25, 5], [30, 5]])
    assert found.thrust == pytest.approx(alone["thrust_horizontal"], rel=0.005)


def test_a_leaning_wall_that_nothing_pushes_rests_on_its_backfill():
    leaning, ground = {"outline": [[0, 0], [1, 0], [2.5, 5], [1.5, 5]]}, [[-20, 0], [0, 0], [1.5, 5], [30, 5]]
    found = wall_of(wall=leaning, ground=ground, layers=[SAND | {"cohesion": 100}])
    assert (found.thrust, found.pressure) == (0, pytest.approx(24 * 5))


def test_water_behind_a_wall_pushes_it_and_lifts_its_base():
    found = wall_of(water_table=[[-20, 0], [0, 0], [3, 5], [30, 5]])
    thrust = (SAND["unit_weight"] - 9.81) * 25 / 2 / 3 + 9.81 * 25 / 2
    weight = 24 * 10 + SAND["unit_weight"] * 5 - 9.81 * 5 * 3 / 2
    assert found.thrust == pytest.approx(thrust, rel=0.005)
    assert found.factors[Mechanism.SLIDING] == pytest.approx(WALL["base_friction"] * weight / thrust, rel=0.005)


def test_only_an_anchor_that_is_bonded_behind_the_wedge_holds_a_wall():
    bare, bar = wall_of(), {"head": [0, 4], "force": 30, "bond_length": 2}
    assert wall_of(anchors=[bar | {"tip": [4, 4]}]).factors == bare.factors
    held = wall_of(anchors=[bar | {"tip": [15, 4]}]).factors[Mechanism.SLIDING]
    assert held == pytest.approx(bare.factors[Mechanism.SLIDING] + 30 / bare.thrust)


def test_a_wall_is_the_same_from_either_side_and_at_any_chainage():
    here = section(WALLED, kh=0.1, layers=[SAND | {"ru": 0.1}])
    there = parse_section(here.moved((5000.3, -812.7), -1).to_dict())
    assert check_walls(there, True)[0].factors == pytest.approx(check_walls(here, True)[0].factors, rel=1e-4)


def test_a_slip_passes_beneath_a_wall_and_carries_its_weight():
    clay = {"top": [[-20, 0], [30, 0]], "unit_weight": 18, "cohesion": 22, "friction_angle": 0}
    light, heavy = (section(WALLED, layers=[SAND, clay], walls=[WALL | {"unit_weight": each}]) for each in (12, 30))
    path = sorted(critical_slip(heavy).slip.points(400))
    assert path[0][0] < 0 and path[-1][0] > 3
    assert max(lines.level(tuple(path), x) for x in (0, 1.5, 3)) < 0.01
    weights = [probe.soil_at(built_in(each), np.array([0.5]), np.array([-1.0])) for each in (light, heavy)]
    assert [float(each.overburden[0]) for each in weights] == pytest.approx([12 * 5 + 18, 30 * 5 + 18])
    assert weights[0].cohesion[0] == 22
    given = {"circle": {"x": -1, "y": 8, "radius": 10}, "layers": [SAND, clay]}
    factors = [critical_slip(section(WALLED, **given, walls=[WALL | {"unit_weight": each}])).fos for each in (12, 30)]
    assert factors[0] > 1.05 * factors[1]


def test_every_mechanism_has_its_own_result_and_the_lowest_governs():
    found = by_mechanism(walled := section(WALLED))
    assert list(found) == [Mechanism.SLIP, Mechanism.SLIDING, Mechanism.OVERTURNING, Mechanism.BEARING]
    assert analyse(walled).fos == min(each.fos for each in found.values())


def test_a_worse_section_never_gives_a_wall_a_better_factor():
    rng = random.Random(3)
    for _ in range(12):
        soil = SAND | {"cohesion": rng.uniform(0, 6), "friction_angle": rng.uniform(26, 38), "ru": rng.uniform(0, 0.2)}
        base = {"layers": [soil], "kh": 0.05, "ground": [[-20, 0], [0, 0], [0, 5], [3, 5], [9, 7], [30, 7]]}
        before = wall_of(True, **base).factors
        for worse in (
            {"layers": [soil | {"cohesion": soil["cohesion"] / 2}]},
            {"layers": [soil | {"friction_angle": soil["friction_angle"] - 3}]},
            {"layers": [soil | {"ru": soil["ru"] + 0.1}]},
            {"kh": 0.1},
            {"surcharges": [{"start": rng.uniform(1, 8), "end": 20, "pressure": 20}]},
            {"water_table": [[-20, 0], [0, 0], [3, 2], [30, 3]]},
            {"tension_crack": {"depth": 2, "water_depth": 2}},
        ):
            after = wall_of(True, **base | worse).factors
            assert all(after[mechanism] <= before[mechanism] * (1 + 1e-9) for mechanism in before), (soil, worse)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"walls": [WALL | {"bearing_capacity": None}]}, r"walls\[1\].bearing_capacity is missing"),
        ({"walls": [WALL | {"outline": [[-20, 0], [-18, 0], [-19, 3]]}]}, "must run past both sides"),
        ({"walls": [WALL | {"outline": [[10, 4], [12, 4], [11, 7]]}]}, "retains nothing"),
        ({"walls": [WALL | {"outline": [[-1, 1], [3, 1], [1, 5]]}]}, "no air beneath"),
        ({"walls": [WALL, WALL]}, "overlap"),
        ({"circle": {"x": -2, "y": 9, "radius": 8}}, "cuts through wall 1"),
        ({"polyline": [[0, 0], [8, 5]]}, "cuts through wall 1"),
        ({"joints": [BEDDING]}, "face_direction is missing"),
        ({"joints": [BEDDING | {"water": None}], "face_direction": 0}, r"joints\[1\].water is missing"),
    ],
)
def test_an_impossible_wall_or_joint_is_refused(changes, cause):
    with pytest.raises(EngineError, match=cause):
        section(WALLED, **changes)


@pytest.mark.parametrize(("water", "kh", "force"), [(0, 0, 0), (0.6, 0, 0), (0.3, 0.1, 150)])
def test_a_slab_in_a_section_has_the_factor_of_its_worst_crack(water, kh, force):
    slab = {"kind": "planar", "height": 12, "face_dip": math.degrees(math.atan(3)), "plane_dip": 35, "kh": kh}
    slab |= {"unit_weight": 26, "cohesion": 25, "friction_angle": 30, "bolts": [{"force": force, "plunge": 0}]}
    cracks = [
        {"distance": behind, "water_depth": water * (12 - (4 + behind) * math.tan(math.radians(35)))}
        for behind in np.linspace(0, 13, 100)
    ]
    worst = min(solve_problem(slab | {"tension_crack": crack})["fos"] for crack in cracks)
    found = joints_of(True, kh=kh, joints=[BEDDING | {"water": water, "bolt_force": force}])
    assert found == {Mechanism.PLANAR: pytest.approx(worst, rel=0.002)}


def test_a_wedge_in_a_section_is_the_one_that_reaches_its_crest():
    sets = [{"dip": 50, "dip_direction": each, "cohesion": 10, "friction_angle": 30} for each in (130, 235)]
    face = {"dip": math.degrees(math.atan(3)), "dip_direction": 180}
    alone = {"kind": "wedge", "joints": sets, "face": face, "height": 12, "unit_weight": 26, "water": "filled"}
    found = joints_of(joints=[each | {"water": 1} for each in sets])
    assert found == {Mechanism.WEDGE: pytest.approx(solve_problem(alone)["fos"])}


def test_a_steep_bench_slides_though_the_whole_slope_is_flatter_than_its_joints():
    benched = [[-30, 0], [0, 0], [2, 6], [22, 6], [24, 12], [60, 12]]
    assert joints_of(ground=benched, joints=[BEDDING | {"cohesion": 0}]) == {
        Mechanism.PLANAR: pytest.approx(math.tan(math.radians(30)) / math.tan(math.radians(35)))
    }


def test_joints_that_leave_nothing_free_give_no_factor_of_their_own():
    locked = section(CLIFF, joints=[BEDDING | {"dip_direction": 0}, BEDDING | {"dip": 80}])
    assert list(by_mechanism(locked)) == [Mechanism.SLIP]
    assert analyse(locked) == analyse(replace(locked, joints=()))


def test_joints_turn_with_the_face_and_never_gain_by_water_or_lost_strength():
    rng, free = random.Random(4), 0
    for _ in range(40):
        sets = [
            {"dip": rng.uniform(20, 90), "dip_direction": rng.uniform(90, 270), "water": rng.uniform(0, 0.5)}
            | {"cohesion": rng.uniform(0, 40), "friction_angle": rng.uniform(20, 40), "bolt_force": rng.uniform(0, 50)}
            for _ in range(3)
        ]
        found, turn = joints_of(joints=sets), rng.uniform(0, 180)
        free += len(found)
        turned = [each | {"dip_direction": (each["dip_direction"] + turn) % 360} for each in sets]
        assert joints_of(joints=turned, face_direction=180 + turn) == pytest.approx(found)
        for key, by in (("water", 2), ("cohesion", 0.5), ("friction_angle", 0.8), ("bolt_force", 0.5)):
            worse = joints_of(joints=[each | {key: each[key] * by} for each in sets])
            assert all(worse[mechanism] <= fos * (1 + 1e-9) for mechanism, fos in found.items()), (sets, key)
        wetter = joints_of(joints=sets, layers=[CLIFF["layers"][0] | {"ru": 0.3}])
        assert all(wetter[mechanism] <= fos * (1 + 1e-9) for mechanism, fos in found.items())
    assert free > 40
