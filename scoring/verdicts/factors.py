"""For a batch of slopes: each mechanism's factor in each load case, and the model's likelihood of failure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, isnan
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from scoring.engine.stability.checks import checks_of, failed_first
from scoring.engine.stability.load_cases import IN_STORM, MILDER, NORMAL_SLIP, LoadCase, Required, Way
from scoring.engine.stability.method import SEARCH_SCATTER, Analysis, Mechanism
from scoring.engine.stability.rock.faces import freedom_of
from scoring.engine.stability.section import Section, with_water_level
from scoring.engine.stability.shallow import shallow_fos
from scoring.engine.stability.solutions import SimpleSolutions, Solutions
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.inputs import changed_since
from scoring.verdicts.required import Demand, demand_of
from scoring.verdicts.rules import Rules, StabilityRules
from scoring.verdicts.sections import ESSENTIAL, PARAMETERS, sections_of, shapes_of
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopeasset.common.quantities import Quantity
from slopes import quantities
from slopes.benches import read_benches
from slopes.choices import Material

MEASURED = {q.name: q for q in vars(quantities).values() if isinstance(q, Quantity) and q.name in SlopeFacts._fields}
STORMS = (LoadCase.STORM, LoadCase.ASSUMED_STORM)

Columns = dict[str, np.ndarray]  # each measured quantity of a batch, with NaN for a blank


class Found(NamedTuple):
    way: Way
    method: str
    fos: float  # NaN if the search failed
    dry_fos: float  # with a blank ru taken as 0, wherever that could change the verdict


@dataclass(slots=True)
class Factors:
    simple_solutions: Mapping[str, float]  # those that were used, as in SlopeState
    found: list[Found] = field(default_factory=list)  # the lowest of each way that applies
    shallow: float | None = None
    likelihood: float | None = None
    in_training_range: bool = False
    has_slips: bool = False  # enough is known of it to search for a slip
    section: Section | None = None  # the stored one, if it was used
    worse_than_section: Sequence[str] = ()  # the register's values that have worsened since that was saved
    lowered_by_water: bool = False
    toppling: Sequence[int] = ()  # the joint sets that are free to topple
    jointed: bool = False  # it has joint sets, and enough is known of its shape to check them
    solutions: Solutions | None = None  # unless the six parameters were all that it needed


class Subject(NamedTuple):
    section: Section
    with_slips: bool


def factors_of(states: Sequence[SlopeState], rules: Rules) -> list[Factors]:
    slopes, solutions = [state.slope for state in states], SimpleSolutions([one.simple_solutions for one in states])
    factors = _six_parameter(_columns_of(slopes), np.array([slope.material for slope in slopes]), rules, solutions)
    for state, result in zip(states, factors, strict=True):
        if state.section is not None or state.water_level is not None or state.joint_survey or state.slope.benches:
            _analyse_sections(result, state, rules.stability)
        if state.is_soaked:
            _soak(result)
    return factors


def subjects_of(state: SlopeState, rules: StabilityRules) -> list[Subject]:
    """Its sections, or else their bare shapes if it has joints, which can be checked without the rock's strength."""
    if sections := sections_of(state, rules):
        return [Subject(section, with_slips=True) for section in sections]
    return [Subject(shape, with_slips=False) for shape in shapes_of(state, rules) if shape.joints]


def shallow_values(slope: SlopeFacts, rules: StabilityRules) -> list[float]:
    """What `shallow_fos` is given for a slope, with NaN for any that is not known."""
    return np.concatenate(_shallow_columns(_columns_of([slope]), np.array([0]), rules)).tolist()


def _columns_of(recorded: Sequence[SlopeFacts]) -> Columns:
    slopes = list(map(at_its_worst, recorded))
    columns = dict(zip(MEASURED, np.array(list(map(attrgetter(*MEASURED), slopes)), dtype=float).T, strict=True))
    _refuse_impossible(columns)
    return columns | {"steepest_face": np.fmax(columns["slope_angle"], [_steepest_bench(slope) for slope in slopes])}


def _steepest_bench(slope: SlopeFacts) -> float:
    return max(bench.angle for bench in read_benches(slope.benches)) if slope.benches else np.nan


def _refuse_impossible(columns: Columns) -> None:
    """Forms and imports check ranges, but a script that writes to the database may not have."""
    for name, values in columns.items():
        low, high = MEASURED[name].low, MEASURED[name].high
        for value in values[(values < low) | (values > high)]:
            raise ValueError(f"{name} {value:g} is not from {low:g} to {high:g}")


def _six_parameter(columns: Columns, materials: np.ndarray, rules: Rules, solutions: SimpleSolutions) -> list[Factors]:
    complete = np.logical_and.reduce([~np.isnan(columns[name]) for name in ESSENTIAL])
    has_storm_values = np.logical_or.reduce([~np.isnan(columns[value.stormy]) for value in IN_STORM])
    applying = {
        LoadCase.NORMAL: complete,
        LoadCase.STORM: complete & has_storm_values,
        LoadCase.ASSUMED_STORM: complete & np.isnan(columns["storm_ru"]),
        LoadCase.SEISMIC: complete & (columns["kh"] > 0),
    }
    assumed = columns | {"ru": np.nan_to_num(columns["ru"], nan=rules.stability.assumed_ru)}
    dry = columns | {"ru": np.nan_to_num(columns["ru"])}
    parameters, model = np.column_stack([assumed[name] for name in PARAMETERS]), rules.stability_model
    factors = [Factors(used, has_slips=has) for used, has in zip(solutions.used, complete.tolist(), strict=True)]
    by_case: dict[LoadCase, np.ndarray] = {}
    for case, rows in applying.items():
        way, fos = Way(Mechanism.SLIP, case), _in_case(assumed, case, rows, rules.stability, solutions)
        by_case[case] = fos = np.minimum.reduce([fos, *(by_case[milder] for milder in MILDER.get(case, ()))])
        most_required = max(rules.stability.required.of(Demand(temporary=each))[way] for each in (False, True))
        doubtful = rows & np.isnan(columns["ru"]) & (fos < most_required) & (case != LoadCase.ASSUMED_STORM)
        dry_fos = np.where(doubtful, _in_case(dry, case, doubtful, rules.stability, solutions), fos)
        for row, *both in zip(np.flatnonzero(rows).tolist(), fos[rows].tolist(), dry_fos[rows].tolist(), strict=True):
            factors[row].found.append(Found(way, "bishop", *both))

    if (solved := np.flatnonzero(np.isfinite(by_case[LoadCase.NORMAL]))).size:
        likelihoods = model.likelihood(parameters[solved], by_case[LoadCase.NORMAL][solved]).tolist()
        in_range = model.in_range(parameters[solved]).tolist()
        for row, likelihood, known in zip(solved.tolist(), likelihoods, in_range, strict=True):
            factors[row].likelihood, factors[row].in_training_range = likelihood, known
    expansive = np.flatnonzero(complete & (materials == Material.EXPANSIVE_SOIL))
    shallows = shallow_fos(*_shallow_columns(columns, expansive, rules.stability))
    for row, shallow in zip(expansive.tolist(), shallows.tolist(), strict=True):
        factors[row].shallow = shallow
    return factors


def _in_case(
    columns: Columns, case: LoadCase, rows: np.ndarray, rules: StabilityRules, solutions: SimpleSolutions
) -> np.ndarray:
    """The factors of these rows in a load case. Those of the other rows are infinite."""
    factors = np.full(len(rows), inf)
    if not rows.any():
        return factors
    values = {name: columns[name][rows] for name in PARAMETERS}
    for value in IN_STORM if case in STORMS else ():
        values[value.usual] = (np.fmax if value.rises else np.fmin)(values[value.usual], columns[value.stormy][rows])
    if case == LoadCase.ASSUMED_STORM:
        values["ru"] = np.vectorize(rules.rain.ru, otypes=[float])(values["ru"])
    kh = columns["kh"][rows] if case == LoadCase.SEISMIC else np.zeros(rows.sum())
    inputs = np.column_stack([*values.values(), kh, columns["firm_base_depth"][rows]])
    factors[rows] = solutions.solve(np.flatnonzero(rows).tolist(), inputs)
    return factors


def _shallow_columns(columns: Columns, rows: np.ndarray, rules: StabilityRules) -> tuple[np.ndarray, ...]:
    def column(name: str, when_blank: float | np.ndarray = np.nan) -> np.ndarray:
        values = columns[name][rows]
        return np.where(np.isnan(values), when_blank, values)

    return (
        column("unit_weight"),
        column("softened_cohesion", rules.softened_share * column("cohesion")),
        column("softened_friction_angle", column("friction_angle")),
        column("steepest_face"),
        column("weathered_depth", rules.shallow_depth),
    )


def _analyse_sections(factors: Factors, state: SlopeState, rules: StabilityRules) -> None:
    """Their factors take the place of the six parameters'."""
    if not (subjects := subjects_of(state, rules)):
        return
    required, solutions = rules.required.of(demand_of(state)), Solutions(state.solutions)
    if state.section is not None:
        factors.section, factors.worse_than_section = subjects[0].section, _worse_than_section(state, factors, required)
        if factors.worse_than_section:
            subjects += subjects_of(state._replace(section=None), rules)

    def lowest(subjects: Iterable[Subject], level: float | None, storms_too: bool = True) -> dict[Way, Analysis]:
        checks = [
            check
            for section, with_slips in subjects
            for each in ([section] if level is None else [section, with_water_level(section, level)])
            for check in checks_of(each, required, rules.rain if storms_too else None, solutions, with_slips)
        ]
        found: dict[Way, Analysis] = {}
        for check in checks:
            found[check.way] = min(found.get(check.way, check.analysis), check.analysis, key=by_factor)
        return found

    found = dry = lowest(subjects, state.water_level)
    if state.water_level is not None:
        before = lowest(subjects, None, storms_too=False)
        factors.lowered_by_water = any(found[way].fos < (1 - SEARCH_SCATTER) * was.fos for way, was in before.items())
    if state.slope.ru is None and state.section is None:
        without_ru = (Subject(section.with_layers(ru=0.0), with_slips) for section, with_slips in subjects)
        dry = lowest(without_ru, state.water_level, storms_too=False)
    factors.found = [Found(way, one.method, one.fos, dry[way].fos if way in dry else inf) for way, one in found.items()]
    factors.has_slips, factors.solutions = NORMAL_SLIP in found, solutions
    if subjects[0].section.joints:
        factors.jointed = True
        factors.toppling = sorted({number for each in subjects for number in freedom_of(each.section).toppling})


def by_factor(analysis: Analysis | Found) -> float:
    return failed_first(analysis.fos)


def _worse_than_section(state: SlopeState, by_register: Factors, required: Required) -> list[str]:
    changed = changed_since(state.register_when_section_saved, state.slope._asdict())
    counted = (one for one in by_register.found if one.way.case in (LoadCase.NORMAL, LoadCase.STORM))
    return changed.worse + changed.filled_in if any(one.fos < required[one.way] for one in counted) else changed.worse


def _soak(factors: Factors) -> None:
    """Each mechanism's worst storm becomes its only load case. No assessment allows for that much water."""
    worst_last = sorted(factors.found, key=by_factor, reverse=True)
    storms = {one.way.mechanism: one for one in worst_last if one.way.case in STORMS}
    factors.found = [Found(Way(name, LoadCase.NORMAL), one.method, one.fos, one.fos) for name, one in storms.items()]
    factors.lowered_by_water = True


def lower(one: float | None, other: float | None) -> float | None:
    """The lower factor. A failed search is not hidden by the other's result."""
    if one is None or other is None:
        return other if one is None else one
    return other if isnan(other) or other < one else one
