"""The two witnesses for a batch of slopes: factors of safety by load case, and the model's likelihood."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import Section, simple_section, with_water_level
from scoring.engine.stability.shallow import shallow_fos
from scoring.engine.stability.solver import simple_fos, solve
from scoring.verdicts.facts import MEASURED, NO_EVIDENCE, Evidence, SlopeFacts
from slopes import quantities
from slopes.choices import Material
from slopes.models import RuleSet

QUANTITIES = [getattr(quantities, name.upper()) for name in SlopeFacts._fields[MEASURED]]
COLUMN = {quantity.name: index for index, quantity in enumerate(QUANTITIES)}
ESSENTIAL = ("unit_weight", "cohesion", "friction_angle", "slope_angle", "height")


@dataclass(slots=True)
class Factors:
    """None is a load case that does not apply; NaN is a search that failed."""

    static: float | None = None
    seismic: float | None = None
    # With a blank ru taken as 0. Worked out only where they could change the verdict.
    dry_static: float | None = None
    dry_seismic: float | None = None
    shallow: float | None = None
    likelihood: float | None = None
    in_training_range: bool = False
    section: Section | None = None  # the stored one, if it was used
    lowered_by_water: bool = False


def section_of(slope: SlopeFacts, evidence: Evidence, rules: RuleSet) -> Section | None:
    """The slope as the solver sees it, before any measured water: its stored section, else its six parameters."""
    if evidence.section is not None:
        section = parse_section(evidence.section)
        return replace(section, kh=slope.kh) if slope.kh and not section.kh else section
    essentials: list[Any] = [getattr(slope, name) for name in ESSENTIAL]
    if None in essentials:
        return None
    ru = rules.assumed_ru if slope.ru is None else slope.ru
    return simple_section(*essentials, ru=ru, kh=slope.kh or 0.0, firm_base_depth=slope.firm_base_depth)  # type: ignore[misc]


def work_out(
    slopes: Sequence[SlopeFacts], evidence: Mapping[int, Evidence], rules: RuleSet, model: Any
) -> list[Factors]:
    table = np.array([slope[MEASURED] for slope in slopes], dtype=float)
    _refuse_impossible(table)
    factors = [Factors() for _ in slopes]
    complete = np.flatnonzero(~np.isnan(table[:, : len(ESSENTIAL)]).any(axis=1)).tolist()
    if complete:
        expansive = np.array([slopes[index].material == Material.EXPANSIVE_SOIL for index in complete])
        for index, result in zip(complete, _six_parameter(table[complete], expansive, rules, model), strict=True):
            factors[index] = result
    for slope, result in zip(slopes, factors, strict=True):
        if (known := evidence.get(slope.id, NO_EVIDENCE)) is not NO_EVIDENCE:
            _apply_section_and_water(result, slope, known, rules)
    return factors


def _refuse_impossible(table: np.ndarray) -> None:
    """Forms and imports check ranges, but a script that writes to the database may not have."""
    outside = (table < [q.low for q in QUANTITIES]) | (table > [q.high for q in QUANTITIES])
    for row, column in np.argwhere(outside):
        quantity = QUANTITIES[column]
        raise ValueError(f"{quantity.name} {table[row, column]:g} is not from {quantity.low:g} to {quantity.high:g}")


def _six_parameter(table: np.ndarray, expansive: np.ndarray, rules: RuleSet, model: Any) -> list[Factors]:
    given = table[:, :6]
    ru_blank = np.isnan(table[:, COLUMN["ru"]])
    assumed, dry = np.nan_to_num(given, nan=rules.assumed_ru), np.nan_to_num(given)
    kh, depth = table[:, COLUMN["kh"]], table[:, COLUMN["firm_base_depth"]]

    def where(rows: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> list[float | None]:
        """The work's result for these rows, and None for the others."""
        results = np.full(len(table), None)
        if rows.any():
            results[rows] = work(rows)
        return results.tolist()

    static = simple_fos(assumed, None, depth)
    shaken = kh > 0
    doubtful = ru_blank & (shaken | (static < max(rules.permanent_1, rules.temporary_1)))
    columns = (
        static.tolist(),
        where(shaken, lambda rows: simple_fos(assumed[rows], kh[rows], depth[rows])),
        where(doubtful, lambda rows: simple_fos(dry[rows], None, depth[rows])),
        where(doubtful & shaken, lambda rows: simple_fos(dry[rows], kh[rows], depth[rows])),
        where(expansive, lambda rows: _shallow(table[rows], rules)),
        where(~np.isnan(static), lambda rows: model.likelihood(assumed[rows], static[rows])),
        model.in_range(assumed).tolist(),
    )
    return [Factors(*row) for row in zip(*columns, strict=True)]


def _shallow(table: np.ndarray, rules: RuleSet) -> np.ndarray:
    def column(name: str, when_blank: Any = np.nan) -> np.ndarray:
        values = table[:, COLUMN[name]]
        return np.where(np.isnan(values), when_blank, values)

    return shallow_fos(
        column("unit_weight"),
        column("softened_cohesion", rules.softened_share * column("cohesion")),
        column("softened_friction_angle", column("friction_angle")),
        column("slope_angle"),
        column("weathered_depth", rules.shallow_depth),
    )


def _apply_section_and_water(factors: Factors, slope: SlopeFacts, evidence: Evidence, rules: RuleSet) -> None:
    level = evidence.conditions.water_level
    if evidence.section is None and level is None:
        return
    if (section := section_of(slope, evidence, rules)) is None:
        return
    if evidence.section is not None:
        factors.section = section
        factors.static, factors.seismic = _load_cases(section)
        factors.dry_static = factors.dry_seismic = None
    if level is None:
        return
    before = factors.static
    static, seismic = _load_cases(with_water_level(section, level))
    factors.static, factors.seismic = _lower(factors.static, static), _lower(factors.seismic, seismic)
    # The margin is the search's own scatter.
    factors.lowered_by_water = before is not None and static < 0.995 * before
    if slope.ru is None and evidence.section is None and (dry := section_of(slope._replace(ru=0), evidence, rules)):
        static, seismic = _load_cases(with_water_level(dry, level))
        factors.dry_static, factors.dry_seismic = (
            _lower(factors.dry_static, static),
            _lower(factors.dry_seismic, seismic),
        )


def _load_cases(section: Section) -> tuple[float, float | None]:
    return solve(section).fos, solve(section, seismic=True).fos if section.kh else None


def _lower(one: float | None, other: float | None) -> float | None:
    """The lower factor. A failed search is not hidden by the other's result."""
    if one is None or other is None:
        return other if one is None else one
    return other if isnan(other) or other < one else one
