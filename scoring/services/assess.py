"""Stability of slopes and sections that are not in the register. Nothing is read from or written to the database."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from scoring.engine.errors import EngineError
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.reliability import reliability
from scoring.engine.stability.section import Section
from scoring.services.training.in_use import ModelsInUse
from scoring.verdicts.batch import stability_of
from scoring.verdicts.factors import section_of
from scoring.verdicts.facts import NO_EVIDENCE, Evidence, SlopeFacts
from slopes.models import RuleSet

COLUMNS = (
    "code",
    "fos",
    "seismic_fos",
    "required_fos",
    "stability_state",
    "failure_likelihood",
    "needs_measures",
    "needs_assessment",
    "reasons",
)
RELIABILITY_COLUMNS = ("reliability_index", "probability_fos_below_1")
SCATTER = ("unit_weight_sd", "cohesion_sd", "friction_angle_sd", "ru_sd")
MOST_SECTIONS = 10_000


Results = list[dict[str, Any]]


def assess_slopes(
    rows: Sequence[Mapping[str, Any]], rules: RuleSet, models: ModelsInUse, with_reliability: bool = False
) -> Results:
    """Each row holds checked values under the slope table's column names."""
    slopes = [
        SlopeFacts(**{name: row[name] for name in SlopeFacts._fields if row.get(name) is not None}) for row in rows
    ]
    results = _results(slopes, {}, rules, models)
    if with_reliability:
        for result, slope, row in zip(results, slopes, rows, strict=True):
            section = section_of(slope, NO_EVIDENCE, rules)
            result |= _reliability(
                section and section.with_layers(**{name: row[name] for name in SCATTER if name in row})
            )
    return results


def assess_sections(sections: Any, rules: RuleSet, models: ModelsInUse, with_reliability: bool = False) -> Results:
    """`sections` is parsed JSON, as yet unchecked. Every impossible section is refused, with its reason."""
    if not isinstance(sections, list) or not all(isinstance(section, dict) for section in sections):
        raise ValidationError(_("Give a JSON list of sections."))
    if len(sections) > MOST_SECTIONS:
        raise ValidationError(_("Give at most %(limit)s sections at a time.") % {"limit": MOST_SECTIONS})
    slopes = [SlopeFacts(str(section.get("code", number)), id=number) for number, section in enumerate(sections, 1)]
    refusals = []
    for slope, section in zip(slopes, sections, strict=True):
        try:
            parse_section(section)
        except EngineError as error:
            refusals.append(f"{slope.code}: {_(error.message) % error.values}")
    if refusals:
        raise ValidationError(refusals)
    evidence = {number: Evidence(section=section) for number, section in enumerate(sections, 1)}
    results = _results(slopes, evidence, rules, models)
    if with_reliability:
        for result, section in zip(results, sections, strict=True):
            result |= _reliability(parse_section(section))
    return results


def _reliability(section: Section | None) -> dict[str, float | None]:
    found = reliability(section) if section else None
    if found is None or isnan(found.index):
        return dict.fromkeys(RELIABILITY_COLUMNS)
    return dict(zip(RELIABILITY_COLUMNS, (round(found.index, 3), round(found.probability, 6)), strict=True))


def _results(
    slopes: Sequence[SlopeFacts], evidence: dict[int, Evidence], rules: RuleSet, models: ModelsInUse
) -> Results:
    rows = (
        (
            slope.code,
            result.fos,
            result.seismic_fos,
            result.required,
            result.state,
            result.failure_likelihood,
            bool(result.wrong),
            bool(result.unknown),
            result.wrong + result.unknown + result.notes,
        )
        for slope, result in zip(slopes, stability_of(slopes, evidence, rules, models), strict=True)
    )
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]
