"""Problems that stand alone, with no section: each names its `kind`, and is answered by named figures."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.stability import records, transfer
from scoring.engine.stability.parser import IGNORED
from scoring.engine.stability.rock import kinematics, mass, planar, wedge
from scoring.engine.stability.section import HoekBrown
from scoring.engine.stability.walls import checks, earth_thrust

Figures = dict[str, object]


def solve_problem(data: Mapping[str, object]) -> Figures:
    """`fos` is the problem's own factor, shaken if it has a `kh`. It is infinite where nothing drives a slide."""
    kind, solve = KINDS[records.choice(data.get("kind"), "kind", list(KINDS))]
    return solve(records.read(kind, {key: value for key, value in data.items() if key not in (*IGNORED, "kind")}))


def _planar(problem: planar.PlanarProblem) -> Figures:
    slab = planar.planar_slab(problem)
    forces = {"weight": slab.weight, "uplift": slab.uplift, "crack_thrust": slab.crack_thrust}
    return {"fos": planar.planar_fos(problem), **forces}


def _wedge(problem: wedge.WedgeProblem) -> Figures:
    return wedge.wedge_fos(problem)._asdict()


def _kinematic(problem: kinematics.KinematicProblem) -> Figures:
    angles = [problem.friction_angle] * len(problem.joints)
    found = kinematics.freedom(problem.face, problem.joints, angles, problem.lateral_limit)
    return {
        "intersections": {f"{one}-{other}": list(line) for (one, other), line in found.intersections.items()},
        "planar": found.planar,
        "wedge": [f"{one}-{other}" for one, other in found.wedge],
        "toppling": found.toppling,
    }


def _rock_mass(problem: mass.RockMassProblem) -> Figures:
    rock = HoekBrown(problem.sigma_ci, problem.gsi, problem.mi, problem.d)
    figures: Figures = dict(zip(("mb", "s", "a"), rock.constants, strict=True))
    if problem.slope_height and problem.unit_weight:
        cohesion, friction_angle = mass.equivalent_strength(rock, problem.unit_weight, problem.slope_height)
        figures.update(cohesion=cohesion, friction_angle=friction_angle)
    elif problem.slope_height or problem.unit_weight:
        raise EngineError(gettext_noop("Give both slope_height and unit_weight, or neither."))
    return figures


def _thrust_figures(thrust: earth_thrust.Thrust) -> Figures:
    return {
        "thrust": thrust.force,
        "thrust_horizontal": thrust.horizontal,
        "thrust_vertical": thrust.vertical,
        "thrust_height": thrust.height,
        "crack_depth": thrust.crack_depth,
    }


def _thrust(problem: earth_thrust.ThrustProblem) -> Figures:
    return _thrust_figures(earth_thrust.active_thrust(problem))


def _wall(problem: checks.WallProblem) -> Figures:
    thrust, result = checks.solve_wall(problem)
    figures = {"fos": min(result.sliding, result.overturning), **result._asdict(), **_thrust_figures(thrust)}
    # With sliding unchecked, overturning alone must not pass for the wall's factor.
    return figures | {"fos": None, "sliding": None} if problem.base_friction is None else figures


def _wall_forces(problem: checks.WallForces) -> Figures:
    result = checks.sliding_of(problem)
    return {"fos": result.sliding, **result._asdict()}


def _transfer(problem: transfer.TransferProblem) -> Figures:
    blocks, form = transfer.blocks_of(problem), problem.method
    fos = transfer.transfer_fos(blocks, form)
    asked = problem.design_factor or (fos if 0 < fos < math.inf else 1.0)
    return {
        "fos": fos,
        "method": form,
        "thrusts": transfer.thrusts(blocks, form, asked),
        "driving": [block.driving for block in blocks],
        "resisting": [block.resisting for block in blocks],
        "coefficients": [block.coefficient(form, asked) for block in blocks[1:]],
    }


# Each function takes the dataclass beside it.
KINDS: dict[str, tuple[type, Callable[[Any], Figures]]] = {
    "planar": (planar.PlanarProblem, _planar),
    "wedge": (wedge.WedgeProblem, _wedge),
    "kinematic": (kinematics.KinematicProblem, _kinematic),
    "hoek_brown": (mass.RockMassProblem, _rock_mass),
    "thrust": (earth_thrust.ThrustProblem, _thrust),
    "wall": (checks.WallProblem, _wall),
    "wall_forces": (checks.WallForces, _wall_forces),
    "transfer": (transfer.TransferProblem, _transfer),
}
