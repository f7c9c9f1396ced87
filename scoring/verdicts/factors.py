"""For a batch of slopes: the factor of safety in each load case, and the model's likelihood of failure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from scoring.engine.stability.analysis import JOINT_AND_WALL_METHODS, METHODS, by_mechanism, critical_slip, simple_fos
from scoring.engine.stability.benched import Step, with_benches
from scoring.engine.stability.method import SEARCH_SCATTER, Mechanism, Method
from scoring.engine.stability.parser import parse_joints, parse_section
from scoring.engine.stability.rock.faces import freedom_of
from scoring.engine.stability.section import Section, simple_section, with_water_level
from scoring.engine.stability.shallow import shallow_fos
from scoring.engine.stability.walls.layers import over_walls
from scoring.verdicts.benches import at_its_worst, worse_than_benches
from scoring.verdicts.inputs import changed_since
from scoring.verdicts.rules import Rules, StabilityRules
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopeasset.common.quantities import Quantity
from slopes import quantities
from slopes.benches import height_of, read_benches
from slopes.choices import Material

PARAMETERS = tuple(quantity.name for quantity in quantities.SIX_PARAMETERS)
ESSENTIAL = tuple(name for name in PARAMETERS if name != "ru")  # a blank ru is assumed
MEASURED = {q.name: q for q in vars(quantities).values() if isinstance(q, Quantity) and q.name in SlopeFacts._fields}


Columns = dict[str, np.ndarray]  # each measured quantity of a batch, with NaN for a blank


class Way(NamedTuple):
    """A mechanism in a load case."""

    mechanism: Mechanism
    seismic: bool


@dataclass(slots=True)
class Factors:
    """None is a load case that does not apply; NaN is a search that failed. The first four are of a slip."""

    static: float | None = None
    seismic: float | None = None
    # With a blank ru taken as 0. Worked out only where they could change the verdict.
    dry_static: float | None = None
    dry_seismic: float | None = None
    shallow: float | None = None
    likelihood: float | None = None
    in_training_range: bool = False
    section: Section | None = None  # the stored one, if it was used
    worse_than_section: Sequence[str] = ()  # the register's values that have worsened since that was saved
    lowered_by_water: bool = False
    # The factors of its joints and walls, and the same with a blank ru taken as 0.
    others: Mapping[Way, float] | None = None
    dry_others: Mapping[Way, float] | None = None
    jointed: bool = False  # it has joint sets, and enough is known of its shape to check them
    toppling: Sequence[int] = ()  # the joint sets that are free to topple


def sections_of(state: SlopeState, rules: StabilityRules) -> list[Section]:
    """The slope as the solver sees it, before any measured water: its stored section, else its register's.

    The register gives two where its own height or angle is worse than its benches', and none if a value is missing.
    """
    sections = _register_sections(state.slope, rules) if state.section is None else [_stored_section(state)]
    if survey := state.joint_survey:
        joints = parse_joints(survey["joints"])
        return [replace(each, joints=joints, face_direction=survey["face_direction"]) for each in sections]
    return sections


def shapes_of(state: SlopeState, rules: StabilityRules) -> list[Section]:
    """The same, for the joints' methods alone. They can do without the strength of the rock mass."""
    slope = state.slope._replace(cohesion=state.slope.cohesion or 0, friction_angle=state.slope.friction_angle or 0)
    return sections_of(state._replace(slope=slope), rules)


def section_of(state: SlopeState, rules: StabilityRules) -> Section | None:
    """The one to draw and to remedy."""
    return _weakest(sections_of(state, rules), METHODS)


def shape_of(state: SlopeState, rules: StabilityRules) -> Section | None:
    return _weakest(shapes_of(state, rules), JOINT_AND_WALL_METHODS)


def _weakest(sections: list[Section], methods: tuple[Method, ...]) -> Section | None:
    def lowest(section: Section) -> float:
        return min((found.fos for found in by_mechanism(section, methods=methods).values()), default=inf)

    return min(sections, key=lowest) if len(sections) > 1 else next(iter(sections), None)


def _stored_section(state: SlopeState) -> Section:
    section, kh = over_walls(parse_section(state.section)), state.slope.kh
    return replace(section, kh=kh) if kh and kh > section.kh else section


def _register_sections(slope: SlopeFacts, rules: StabilityRules) -> list[Section]:
    benches = read_benches(slope.benches) if slope.benches else ()
    if (one_face := _six_parameter_section(at_its_worst(slope), rules)) is None:
        return []
    if not benches:
        return [one_face]
    plain = _six_parameter_section(at_its_worst(slope)._replace(height=height_of(benches)), rules)
    assert plain
    benched = with_benches(plain, (Step(bench.height, bench.run, slope.berm_width or 0.0) for bench in benches))
    return [benched, one_face] if worse_than_benches(slope) else [benched]


def _six_parameter_section(slope: SlopeFacts, rules: StabilityRules) -> Section | None:
    essentials = {name: getattr(slope, name) for name in ESSENTIAL}
    if None in essentials.values():
        return None
    ru = rules.assumed_ru if slope.ru is None else slope.ru
    return simple_section(**essentials, ru=ru, kh=slope.kh or 0.0, firm_base_depth=slope.firm_base_depth)


def factors_of(states: Sequence[SlopeState], rules: Rules) -> list[Factors]:
    slopes = [at_its_worst(state.slope) for state in states]
    columns = dict(zip(MEASURED, np.array(list(map(attrgetter(*MEASURED), slopes)), dtype=float).T, strict=True))
    _refuse_impossible(columns)
    columns["steepest_face"] = np.fmax(columns["slope_angle"], [_steepest_bench(slope) for slope in slopes])
    factors = _six_parameter(columns, np.array([slope.material for slope in slopes]), rules)
    for state, result in zip(states, factors, strict=True):
        if state.slope.benches:
            _apply_benches(result, state.slope, rules.stability)
        if state.section is not None or state.water_level is not None:
            _apply_section_and_water(result, state, rules.stability)
        if state.joint_survey or (result.section and (result.section.walls or result.section.joints)):
            _apply_joints_and_walls(result, state, rules.stability)
    return factors


def _steepest_bench(slope: SlopeFacts) -> float:
    return max(bench.angle for bench in read_benches(slope.benches)) if slope.benches else np.nan


def _refuse_impossible(columns: Columns) -> None:
    """Forms and imports check ranges, but a script that writes to the database may not have."""
    for name, values in columns.items():
        low, high = MEASURED[name].low, MEASURED[name].high
        for value in values[(values < low) | (values > high)]:
            raise ValueError(f"{name} {value:g} is not from {low:g} to {high:g}")


def _six_parameter(columns: Columns, materials: np.ndarray, rules: Rules) -> list[Factors]:
    complete = np.logical_and.reduce([~np.isnan(columns[name]) for name in ESSENTIAL])
    given = np.column_stack([columns[name] for name in PARAMETERS])
    assumed, dry = np.nan_to_num(given, nan=rules.stability.assumed_ru), np.nan_to_num(given)
    kh, depth, model = columns["kh"], columns["firm_base_depth"], rules.stability_model

    def where(wanted: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> list[float | None]:
        """The work's result for the wanted rows that are complete, and None for the others."""
        results = np.full(len(given), None)
        if (rows := wanted & complete).any():
            results[rows] = work(rows)
        return results.tolist()

    static = simple_fos(np.where(complete[:, None], assumed, np.nan), None, depth)
    shaken = kh > 0
    most_required = max(*rules.stability.permanent.values(), *rules.stability.temporary.values())
    doubtful = np.isnan(columns["ru"]) & (shaken | (static < most_required))
    return list(
        map(
            Factors,
            where(complete, lambda rows: static[rows]),
            where(shaken, lambda rows: simple_fos(assumed[rows], kh[rows], depth[rows])),
            where(doubtful, lambda rows: simple_fos(dry[rows], None, depth[rows])),
            where(doubtful & shaken, lambda rows: simple_fos(dry[rows], kh[rows], depth[rows])),
            where(materials == Material.EXPANSIVE_SOIL, lambda rows: _shallow(columns, rows, rules.stability)),
            where(~np.isnan(static), lambda rows: model.likelihood(assumed[rows], static[rows])),
            (complete & model.in_range(assumed)).tolist(),
        )
    )


def _shallow(columns: Columns, rows: np.ndarray, rules: StabilityRules) -> np.ndarray:
    def column(name: str, when_blank: float | np.ndarray = np.nan) -> np.ndarray:
        values = columns[name][rows]
        return np.where(np.isnan(values), when_blank, values)

    return shallow_fos(
        column("unit_weight"),
        column("softened_cohesion", rules.softened_share * column("cohesion")),
        column("softened_friction_angle", column("friction_angle")),
        column("steepest_face"),
        column("weathered_depth", rules.shallow_depth),
    )


def _apply_benches(factors: Factors, slope: SlopeFacts, rules: StabilityRules) -> None:
    sections = _register_sections(slope, rules)
    factors.static, factors.seismic = _lowest(sections, None, None)
    if slope.ru is None:
        factors.dry_static, factors.dry_seismic = _lowest([each.with_layers(ru=0.0) for each in sections], None, None)


def _apply_section_and_water(factors: Factors, state: SlopeState, rules: StabilityRules) -> None:
    if not (sections := sections_of(state, rules)):
        return
    if state.section is not None:
        factors.section, factors.worse_than_section = sections[0], _worse_than_section(state, factors.static, rules)
        if factors.worse_than_section:
            sections += sections_of(state._replace(section=None), rules)
        factors.dry_static = factors.dry_seismic = None
        factors.static, factors.seismic = _lowest(sections, None, None)
    if (level := state.water_level) is None:
        return

    before, wet = factors.static, [with_water_level(each, level) for each in sections]
    factors.static, factors.seismic = _lowest(wet, factors.static, factors.seismic)
    factors.lowered_by_water = before is not None and (factors.static or 0) < (1 - SEARCH_SCATTER) * before
    if state.slope.ru is None and state.section is None:
        without_ru = [with_water_level(each.with_layers(ru=0.0), level) for each in sections]
        factors.dry_static, factors.dry_seismic = _lowest(without_ru, factors.dry_static, factors.dry_seismic)


def _apply_joints_and_walls(factors: Factors, state: SlopeState, rules: StabilityRules) -> None:
    if not (sections := [factors.section] if factors.section else shapes_of(state, rules)):
        return
    if factors.worse_than_section:
        sections += shapes_of(state._replace(section=None), rules)
    if sections[0].joints:
        factors.jointed = True
        factors.toppling = sorted({number for each in sections for number in freedom_of(each).toppling})

    def lowest(sections: list[Section], level: float | None) -> dict[Way, float]:
        found: dict[Way, float] = {}
        for each in sections if level is None else sections + [with_water_level(each, level) for each in sections]:
            for seismic in (False, True) if each.kh else (False,):
                for mechanism, analysis in by_mechanism(each, seismic, JOINT_AND_WALL_METHODS).items():
                    found[Way(mechanism, seismic)] = min(analysis.fos, found.get(Way(mechanism, seismic), inf))
        return found

    factors.others = factors.dry_others = lowest(sections, state.water_level)
    if state.water_level is not None:
        before = lowest(sections, None)
        factors.lowered_by_water |= any(
            fos < (1 - SEARCH_SCATTER) * before.get(way, inf) for way, fos in factors.others.items()
        )
    if state.slope.ru is None and state.section is None:
        factors.dry_others = lowest([each.with_layers(ru=0.0) for each in sections], state.water_level)


def _worse_than_section(state: SlopeState, register_fos: float | None, rules: StabilityRules) -> list[str]:
    changed = changed_since(state.register_when_section_saved, state.slope._asdict())
    falls_short = register_fos is not None and register_fos < rules.required(state.slope)
    return changed.worse + changed.filled_in if falls_short else changed.worse


def _lowest(sections: list[Section], static: float | None, seismic: float | None) -> tuple[float | None, float | None]:
    """The lowest static and seismic factors among the sections' and those given."""
    for section in sections:
        static = lower(static, critical_slip(section).fos)
        seismic = lower(seismic, critical_slip(section, seismic=True).fos if section.kh else None)
    return static, seismic


def lower(one: float | None, other: float | None) -> float | None:
    """The lower factor. A failed search is not hidden by the other's result."""
    if one is None or other is None:
        return other if one is None else one
    return other if isnan(other) or other < one else one
