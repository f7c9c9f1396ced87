"""The figures from which a checker can redo a factor by hand. Their symbols are those of the calculation sheet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from scoring.engine.stability.checks import Check
from scoring.engine.stability.method import Analysis, Mechanism, Slice, Slip
from scoring.engine.stability.rock.orientation import trend_and_plunge
from scoring.engine.stability.rock.section_slabs import worst_slab
from scoring.engine.stability.rock.section_wedges import worst_wedge
from scoring.engine.stability.section_transfer import residuals
from scoring.engine.stability.slices import solved_slices
from scoring.engine.stability.transfer import FORMS, Form
from scoring.engine.stability.walls.in_section import check_walls

Figures = dict[str, float]  # by symbol
# Columns that most slips have no use for, and that are left out where they hold only zeros.
OPTIONAL = ("V", "H", "M", "Vp", "Hp", "Mp")


class Table(NamedTuple):
    name: str
    rows: dict[str, Figures]  # by the row's number or name
    summed: Sequence[str] = ()


@dataclass
class Working:
    equations: str  # the name of the set that applies
    fos: float  # that these figures give
    given: Figures
    tables: list[Table] = field(default_factory=list)


def working_of(check: Check) -> Working | None:
    """None after a failed search."""
    found = check.analysis
    match found.mechanism:
        case Mechanism.SLIP:
            return _slip(check, found.slip) if found.slip else None
        case Mechanism.PLANAR:
            return _slab(check)
        case Mechanism.WEDGE:
            return _wedge(check)
        case Mechanism.SLIDING | Mechanism.OVERTURNING | Mechanism.BEARING:
            return _wall(check)


def _slip(check: Check, slip: Slip) -> Working:
    found = check.analysis
    solved, slices = solved_slices(check.section, slip, check.seismic, found)
    if found.method in FORMS or not math.isfinite(solved.fos):
        solved = found
    rows = [_slice(each, slip) for each in reversed(slices)]
    working = Working(found.method.removesuffix("_corrected"), solved.fos, {})
    fos = max(solved.fos / (solved.correction or 1), 1e-6)
    if working.equations in ("bishop", "janbu"):
        radius = slip.circle.radius if slip.circle and found.method == "bishop" else None
        working.given = {"r": radius} if radius else {"f₀": solved.correction or 1.0}
        rows, summed = [row | _simplified(row, fos, radius) for row in rows], ("A", "D")
    else:
        rows, summed = [row | _resolved(row, fos) for row in rows], ("T", "R")
        if found.method not in FORMS:
            working.given = {"λ": solved.interslice or 0.0}
            rows, summed = _with_thrusts(rows, fos, solved), ("ΔE", "ΔM")
    unused = {symbol for symbol in OPTIONAL if not any(row[symbol] for row in rows)}
    rows = [{symbol: value for symbol, value in row.items() if symbol not in unused} for row in rows]
    working.tables.append(Table("slices", _numbered(rows), summed))
    if check.section.polyline:
        working.tables.append(_blocks(check, slip))
    return working


def _numbered(rows: list[Figures]) -> dict[str, Figures]:
    return {str(number): row for number, row in enumerate(rows, 1)}


def _slice(row: Slice, slip: Slip) -> Figures:
    return {
        **{"s": slip.sign * (row.x - slip.exit[0]), "z": row.y - slip.exit[1], "b": row.width, "α": row.base_angle},
        **{"c": row.cohesion, "φ": row.friction_angle, "u": row.pore_pressure, "W": row.weight},
        **{"V": row.vertical, "H": row.horizontal, "M": row.moment},
        **{"Vp": row.passive_vertical, "Hp": row.passive_horizontal, "Mp": row.passive_moment},
    }


def _angles(row: Figures) -> tuple[float, float, float]:
    """sin α, cos α and tan φ."""
    return math.sin(math.radians(row["α"])), math.cos(math.radians(row["α"])), math.tan(math.radians(row["φ"]))


def _simplified(row: Figures, fos: float, radius: float | None) -> Figures:
    """Bishop's terms about the centre of a circle, or with no radius Janbu's."""
    (sine, cosine, friction), load = _angles(row), row["W"] + row["V"]
    denominator = cosine + sine * friction / fos
    strength = row["c"] * row["b"] + (load + row["Vp"] / fos - row["u"] * row["b"]) * friction
    resisting = strength / denominator - row["Vp"] * sine - row["Hp"] * cosine
    driving = load * sine + row["H"] * cosine
    if radius:
        return {"mα": denominator, "A": resisting + row["Mp"] / radius, "D": driving - row["M"] / radius}
    return {"mα": denominator, "A": resisting / cosine, "D": driving / cosine}


def _resolved(row: Figures, fos: float) -> Figures:
    (sine, cosine, friction), load = _angles(row), row["W"] + row["V"]
    length = row["b"] / cosine
    normal = (load + row["Vp"] / fos) * cosine - (row["H"] + row["Hp"] / fos) * sine
    strength = row["c"] * length + (normal - row["u"] * length) * friction
    return {"T": load * sine + row["H"] * cosine, "R": strength - row["Vp"] * sine - row["Hp"] * cosine}


def _with_thrusts(rows: list[Figures], fos: float, solved: Analysis) -> list[Figures]:
    found, tilt, span = [], solved.interslice or 0.0, sum(row["b"] for row in rows)
    thrust = shear = edge = 0.0
    for row in rows:
        (sine, cosine, friction), edge = _angles(row), edge + row["b"]
        shape = 1.0 if solved.method == "spencer" else math.sin(math.pi * edge / span)
        along, across = cosine + sine * friction / fos, sine - cosine * friction / fos
        unheld = row["T"] - row["R"] / fos - (tilt * shape * thrust - shear) * across
        more_thrust = unheld / (along + tilt * shape * across)
        more_shear = tilt * shape * (thrust + more_thrust) - shear
        thrust, shear = thrust + more_thrust, shear + more_shear
        moment = row["s"] * more_shear - row["z"] * more_thrust - row["M"] - row["Mp"] / fos
        found.append(row | {"ΔE": more_thrust, "ΔX": more_shear, "ΔM": moment})
    return found


def _blocks(check: Check, slip: Slip) -> Table:
    """The residual thrusts at the required factor, and at the factor found if that is this method's own."""
    found = check.analysis
    form: Form = "transfer_explicit" if found.method == "transfer_explicit" else "transfer_implicit"
    rows = [
        {"x": block.foot, "α": block.dip, "φ": block.friction_angle, "T": block.driving, "R": block.resisting}
        | {"P(Fr)": block.thrust}
        for block in residuals(check.section, slip, check.seismic, form, check.required)
    ]
    if found.method in FORMS and found.fos:
        blocks = residuals(check.section, slip, check.seismic, form, found.fos)
        rows = [row | {"R": at.resisting, "P(F)": at.thrust} for row, at in zip(rows, blocks, strict=True)]
    return Table("blocks", _numbered(rows))


def _wall(check: Check) -> Working:
    found = check.analysis
    [number] = found.parts
    wall, checked = check.section.walls[number - 1], check_walls(check.section, check.seismic)[number - 1]
    trial, rows = checked.trials[found.mechanism], {}
    for cause, pushes in trial.pushes.items():
        moments = [moment for push in pushes for moment in (push.downward * push.x, -push.outward * push.y)]
        if any(moments):
            rows[cause] = {
                **{"H": sum(push.outward for push in pushes), "V": sum(push.downward for push in pushes)},
                **{"Mr": sum(m for m in moments if m > 0), "Mo": -sum(m for m in moments if m < 0)},
            }
    heel_x, heel_y = checked.heel
    given = {
        **{"B": math.hypot(heel_x, heel_y), "ω": math.degrees(math.atan2(-heel_y, heel_x))},
        **{"μ": wall.base_friction, "ca": wall.base_adhesion, "qu": wall.bearing_capacity},
        **{"e": trial.result.eccentricity, "θ": math.degrees(checked.plane_angle)},
    }
    return Working(found.mechanism.value, found.fos, given, [Table("forces", rows, ("H", "V", "Mr", "Mo"))])


def _slab(check: Check) -> Working:
    worst = worst_slab(check.section, check.seismic)
    assert worst
    slab, joints = worst.slab, check.section.joints[worst.number - 1]
    given = {
        **{"y₀": worst.toe_level, "α": slab.dip, "L": slab.length, "c": joints.cohesion, "φ": joints.friction_angle},
        **{"W": slab.weight, "Q": slab.load, "U": slab.uplift, "H": slab.crack_thrust, "kh": check.section.kh},
    }
    working = Working(Mechanism.PLANAR.value, worst.fos, {symbol: float(value) for symbol, value in given.items()})
    if bolts := [bolt for bolt in worst.bolts if bolt.force]:
        rows = [{"Ta": one.force * one.active, "Tp": one.force * (not one.active), "ω": one.plunge} for one in bolts]
        working.tables.append(Table("bolts", _numbered(rows)))
    return working


def _wedge(check: Check) -> Working:
    worst = worst_wedge(check.section, check.seismic)
    assert worst
    problem, shape, resolved = worst.problem, worst.shape, worst.resolved
    trend, plunge = trend_and_plunge(shape.line)
    given = {"h": problem.height, "γ": problem.unit_weight, "Vol": shape.volume, "ψ": plunge, "β": trend}
    given |= {"kh": problem.kh, "Qw": problem.forces[0].force, "Tw": sum(bolt.force for bolt in problem.bolts)}
    names = [f"J{number}" for number in worst.numbers]
    normal_forces = np.maximum(resolved.pressing[0], 0) * resolved.touches[0]
    joints = {
        name: {"c": joint.cohesion, "φ": joint.friction_angle, "a": side.area, "u": pressure, "N": normal, "k": touches}
        for name, joint, side, pressure, normal, touches in zip(
            names, problem.joints, shape.joints, worst.pressures, normal_forces, resolved.touches[0] * 1.0, strict=True
        )
    }
    vectors = {"P": resolved.forces[0], "B": resolved.passive, "m": resolved.motion[0]}
    vectors |= {f"n({name})": side.inward for name, side in zip(names, shape.joints, strict=True)}
    parts = {name: dict(zip(("→E", "→N", "↑"), vector.tolist(), strict=True)) for name, vector in vectors.items()}
    return Working(Mechanism.WEDGE.value, worst.fos, given, [Table("joints", joints), Table("vectors", parts)])
