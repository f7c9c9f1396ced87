"""Rock, wall and transfer problems that stand alone, through `assess` and in their engines."""

import csv
import io
import json
import math
import random
from copy import deepcopy

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from scoring.engine.errors import EngineError
from scoring.engine.stability.problems import solve_problem
from tests.scoring.stability.examples import PLAIN, PUBLISHED_FILE, needs_published

SLAB = {"kind": "planar", "height": 12, "face_dip": 60, "plane_dip": 35, "unit_weight": 26}
SLAB |= {"cohesion": 25, "friction_angle": 37, "tension_crack": {"distance": 4, "water_depth": 3}}
WEDGE = {
    "kind": "wedge",
    "joints": [
        {"dip": 45, "dip_direction": 195, "cohesion": 0, "friction_angle": 30},
        {"dip": 70, "dip_direction": 105, "cohesion": 0, "friction_angle": 30},
    ],
    "face": {"dip": 70, "dip_direction": 160},
    "height": 10,
    "unit_weight": 26,
}
BACKFILL = {"unit_weight": 19, "cohesion": 0, "friction_angle": 30}
WALL = {"kind": "wall", "outline": [[0, 0], [3, 0], [1, 5], [0, 5]], "unit_weight": 24, "base_friction": 0.5}
WALL |= {"backfill": BACKFILL}
BLOCK = {"weight": 500, "dip": 25, "length": 11, "cohesion": 10, "friction_angle": 10}
SLIDE = {"kind": "transfer", "blocks": [BLOCK, BLOCK | {"weight": 900, "dip": 10}, BLOCK | {"weight": 700, "dip": 22}]}


def assess(path, *options):
    call_command("assess", path, *options, stdout=(printed := io.StringIO()))
    return json.loads(printed.getvalue()) if options else list(csv.DictReader(io.StringIO(printed.getvalue())))


def written(tmp_path, *problems):
    (path := tmp_path / "problems.json").write_text(json.dumps(problems))
    return path


@needs_published
@pytest.mark.parametrize("name", ["rock.json", "walls.json"])
def test_every_published_figure_is_within_its_tolerance(name):
    path = PUBLISHED_FILE.with_name(name)
    for problem, answer in zip(json.loads(path.read_text()), assess(path, "--json"), strict=True):
        tolerance = problem["published"]["tolerance"]
        for figure, expected in problem["published"]["expected"].items():
            if figure == "intersections":
                assert all(answer[figure][pair] == pytest.approx(expected[pair], abs=tolerance) for pair in expected)
            elif not tolerance:
                assert answer[figure] == expected
            else:
                assert answer[figure] == pytest.approx(expected, rel=tolerance), (problem["code"], figure)
        for check in {"planar", "wedge", "toppling"} & problem["published"]["checked"].keys():
            assert answer[check] == problem["published"]["checked"][check]


def test_one_file_may_mix_kinds_and_only_its_sections_are_judged(tmp_path):
    path = written(tmp_path, SLAB, PLAIN | {"code": "S"}, WEDGE | {"kh": 0.1}, WALL | {"base_friction": None})
    slab, section, wedge, wall = assess(path)
    assert [row["code"] for row in (slab, section, wedge, wall)] == ["1", "S", "3", "4"]
    assert float(slab["fos"]) == pytest.approx(1.25, rel=0.005)
    assert (slab["stability_state"], slab["needs_measures"], section["needs_measures"]) == ("", "", "false")
    assert float(wedge["fos"]) == float(wedge["seismic_fos"]) < 0.712
    assert wall["fos"] == "" and "overturning" in wall["reasons"]
    answer = assess(path, "--json")[1]
    assert answer[answer["method"]] == pytest.approx(answer["fos"], abs=1e-4)


def test_every_bad_problem_of_a_file_is_named(tmp_path):
    with pytest.raises(CommandError, match=r"(?s)1: height is missing.*2: ground is missing"):
        assess(written(tmp_path, SLAB | {"height": None}, {}))


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"kind": "arch"}, "kind must be one of: planar"),
        ({"kind": ["wall"]}, "kind must be one of"),
        (SLAB | {"heigth": 3}, "heigth is not a known key"),
        (SLAB | {"cohesion": "25"}, "cohesion must be a number from 0"),
        (SLAB | {"water": "wet"}, "water must be one of: dry"),
        (SLAB | {"bolts": [{"force": 1, "plunge": 0, "active": 1}]}, r"bolts\[1\].active must be true or false"),
        (SLAB | {"plane_dip": 60}, "as steep as the face"),
        (SLAB | {"tension_crack": {"distance": 40}}, "beyond the top"),
        (SLAB | {"tension_crack": {"distance": 4, "water_depth": 9}}, "deeper than the crack"),
        (WEDGE | {"joints": WEDGE["joints"][:1]}, "joints needs at least 2"),
        (WEDGE | {"joints": WEDGE["joints"][:1] * 2}, "no wedge forms"),
        (WEDGE | {"face": {"dip": 70, "dip_direction": 340}}, "no wedge forms"),
        (WEDGE | {"upper": {"dip": 50, "dip_direction": 160}}, "has no end"),
        (WEDGE | {"tension_crack": {"dip": 90, "dip_direction": 160, "distance": 500}}, "must cross the wedge"),
        (WALL | {"outline": [[0, 0], [3, 0], [0, 5], [1, 5]]}, "in order round one solid shape"),
        (WALL | {"outline": [[0, 0], [1, 0], [2, 0]]}, "in order round one solid shape"),
        (WALL | {"outline": [[0, 0], [0, 1], [0, 2]]}, "in order round one solid shape"),
        (WALL | {"outline": [[1, 0], [3, 0], [1, 5]]}, "toe must be at"),
        (WALL | {"outline": [[0, 0], [3, -2], [1, 5]]}, "one straight edge"),
        (WALL | {"thrust": 100}, "and not both"),
        (WALL | {"plane": [[3, 0], [1, 5]]}, "Use coulomb"),
        (WALL | {"plane": [[3, 0], [9, 0]]}, "within 45°"),
        (WALL | {"backfill": BACKFILL | {"slope": 35}}, "too steep"),
        (SLIDE | {"blocks": [BLOCK, {"weight": 5}]}, "Block 2 needs a weight"),
        (SLIDE | {"blocks": [{"driving": 5, "resisting": 4}]}, "need transfer_explicit"),
        ({"kind": "hoek_brown", "sigma_ci": 5e4, "gsi": 45, "mi": 10, "d": 1, "slope_height": 9}, "or neither"),
    ],
)
def test_a_bad_problem_is_refused_with_the_cause(problem, cause):
    with pytest.raises(EngineError, match=cause):
        solve_problem(problem)


def test_implicit_thrusts_end_at_nothing_and_grow_with_the_design_factor():
    assert solve_problem(SLIDE)["thrusts"][-1] == pytest.approx(0, abs=1e-6)
    assert solve_problem(SLIDE)["fos"] > 0
    low, high = (solve_problem(SLIDE | {"design_factor": factor})["thrusts"] for factor in (1.1, 1.3))
    assert all(np.less(low, high))


def test_water_that_lifts_a_block_off_its_joints_leaves_no_factor():
    assert solve_problem(SLAB | {"plane_dip": 58, "tension_crack": None, "water": "peak_at_mid_height"})["fos"] == 0
    floated = solve_problem(WEDGE | {"joints": [joint | {"water_pressure": 500} for joint in WEDGE["joints"]]})
    assert (floated["fos"], floated["slides_on"]) == (0, [])


def test_a_wedge_whose_joints_are_nearly_one_plane_has_the_factor_of_a_slab():
    joints = [{"dip": 35, "dip_direction": 180 + side, "cohesion": 0, "friction_angle": 30} for side in (-0.5, 0.5)]
    shared = {"height": 10, "unit_weight": 26, "kh": 0.15}
    wedge = solve_problem(shared | {"kind": "wedge", "joints": joints, "face": {"dip": 70, "dip_direction": 180}})
    slab = {"kind": "planar", "face_dip": 70, "plane_dip": 35, "cohesion": 0, "friction_angle": 30}
    assert wedge["fos"] == pytest.approx(solve_problem(shared | slab)["fos"], rel=1e-3)


def random_wedge(rng):
    """With the factor's figures, which prove that it forms."""
    while True:
        joints = [
            {"dip": rng.uniform(20, 90), "dip_direction": rng.uniform(0, 360), "cohesion": rng.uniform(0, 40)}
            | {"friction_angle": rng.uniform(15, 40), "water_pressure": rng.uniform(0, 10)}
            for _ in range(2)
        ]
        face = {"dip": rng.uniform(50, 90), "dip_direction": rng.uniform(0, 360)}
        bolt = {"force": rng.uniform(0, 50), "trend": (face["dip_direction"] + 180) % 360, "plunge": 0}
        problem = WEDGE | {"joints": joints, "face": face, "kh": rng.uniform(0, 0.2), "bolts": [bolt]}
        try:
            return problem, solve_problem(problem)
        except EngineError:
            continue


def test_a_wedge_does_not_care_which_way_is_north_or_which_joint_comes_first():
    rng = random.Random(1)
    for _ in range(150):
        problem, found = random_wedge(rng)
        turned, turn = deepcopy(problem), rng.uniform(0, 360)
        turned["joints"].reverse()
        for plane in (*turned["joints"], turned["face"]):
            plane["dip_direction"] = (plane["dip_direction"] + turn) % 360
        turned["bolts"][0]["trend"] = (turned["bolts"][0]["trend"] + turn) % 360
        again = solve_problem(turned)
        assert (again["fos"], again["volume"]) == pytest.approx((found["fos"], found["volume"]), rel=1e-6)
        checks = [
            solve_problem(
                {"kind": "kinematic", "face": each["face"], "friction_angle": 25}
                | {"joints": [{key: joint[key] for key in ("dip", "dip_direction")} for joint in each["joints"]]}
            )
            for each in (problem, turned)
        ]
        for check in ("planar", "wedge", "toppling"):
            assert len(checks[0][check]) == len(checks[1][check])


def scaled(problem, path, by):
    changed = part = deepcopy(problem)
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] *= by
    return changed


def random_problems(rng):
    """Each with the values that harm it by falling, and those that harm it by rising."""
    u = rng.uniform
    bolt = {"force": u(0, 100), "plunge": u(0, 20), "active": rng.random() < 0.5}
    crack = {"distance": u(0, 3), "water_depth": u(0, 2)}
    slab = SLAB | {"plane_dip": u(20, 38), "cohesion": u(0, 50), "kh": u(0, 0.2), "bolts": [bolt]}
    yield (
        slab | {"tension_crack": crack},
        [["cohesion"], ["friction_angle"], ["bolts", 0, "force"]],
        [["kh"], ["tension_crack", "water_depth"]],
    )
    yield random_wedge(rng)[0], [["joints", n, key] for n in (0, 1) for key in ("cohesion", "friction_angle")], []
    soil = {"unit_weight": 19, "cohesion": u(0, 8), "friction_angle": u(30, 40), "surcharge": u(0, 20)}
    yield (
        WALL | {"backfill": soil, "kh": u(0, 0.2), "base_adhesion": u(0, 20)},
        [["backfill", "cohesion"], ["backfill", "friction_angle"], ["base_friction"], ["base_adhesion"]],
        [["kh"], ["backfill", "surcharge"]],
    )
    dips = sorted((u(0, 50) for _ in range(4)), reverse=True)
    blocks = [BLOCK | {"weight": u(100, 900), "dip": dip, "uplift": u(0, 50)} for dip in dips]
    yield (
        SLIDE | {"blocks": blocks, "kh": u(0, 0.2), "method": rng.choice(["transfer_implicit", "transfer_explicit"])},
        [["blocks", n, key] for n in (0, 3) for key in ("cohesion", "friction_angle")],
        [["kh"], ["blocks", 2, "uplift"]],
    )


def test_worse_input_never_gives_a_better_factor():
    rng = random.Random(2)
    for _ in range(60):
        for problem, helps, harms in random_problems(rng):
            fos = solve_problem(problem)["fos"]
            assert not math.isnan(fos)
            for path, by in [(path, 0.8) for path in helps] + [(path, 1.2) for path in harms]:
                assert solve_problem(scaled(problem, path, by))["fos"] <= fos * (1 + 1e-9), (problem, path)
