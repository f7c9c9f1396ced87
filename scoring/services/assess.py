"""Stability of slopes and sections that are not in the register. Nothing is read from or written to the database."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from scoring.engine.errors import EngineError
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.reliability import DEFAULT_VARIATION, reliability
from scoring.services.rules import load_rules
from scoring.services.training.in_use import ModelsInUse
from scoring.verdicts.judge import judge
from scoring.verdicts.reasons import to_store
from scoring.verdicts.rules import Rules
from scoring.verdicts.sections import section_of
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopeasset.common.types import Json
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
# The command prints these last, so that no older column moves.
CASE_COLUMNS = ("storm_fos", "method", "load_case")
RELIABILITY_COLUMNS = ("reliability_index", "probability_fos_below_1")
SCATTER = tuple(f"{name}_sd" for name in DEFAULT_VARIATION)
MOST_SECTIONS = 10_000

Results = list[dict[str, Any]]


def assess_slopes(
    rows: Sequence[Mapping[str, Any]], rule_set: RuleSet, models: ModelsInUse, with_reliability: bool = False
) -> Results:
    """Each row holds checked values under the slope table's column names."""
    today = timezone.localdate()
    given = ({name: row[name] for name in SlopeFacts._fields if row.get(name) is not None} for row in rows)
    states = [SlopeState(SlopeFacts(**values), today) for values in given]
    scatters = [{name: row[name] for name in SCATTER if name in row} for row in rows] if with_reliability else None
    return _results(states, load_rules(rule_set, models), scatters)


def assess_sections(sections: Json, rule_set: RuleSet, models: ModelsInUse, with_reliability: bool = False) -> Results:
    """`sections` is as yet unchecked. Every impossible section is refused, with its reason."""
    states, refusals = [], []
    for section in coded(sections):
        code = str(section["code"])
        states.append(SlopeState(SlopeFacts(code), timezone.localdate(), section=section))
        try:
            parse_section(section)
        except EngineError as error:
            refusals.append(f"{code}: {_(error.message) % error.values}")
    if refusals:
        raise ValidationError(refusals)
    rules, results = load_rules(rule_set, models), Results()
    for state in states:
        results += _results([state], rules, [{}] if with_reliability else None)
    return results


def coded(problems: Json) -> list[dict[str, Json]]:
    """Each with a `code`: its own, or else its number."""
    if not isinstance(problems, list):
        raise ValidationError(_("Give a JSON list of sections."))
    if len(problems) > MOST_SECTIONS:
        raise ValidationError(_("Give at most %(limit)s sections at a time.") % {"limit": MOST_SECTIONS})
    found = []
    for number, problem in enumerate(problems, 1):
        if not isinstance(problem, dict):
            raise ValidationError(_("Give a JSON list of sections."))
        found.append({**problem, "code": str(problem.get("code", number))})
    return found


def _results(states: list[SlopeState], rules: Rules, scatters: list[dict[str, float]] | None) -> Results:
    """With `scatters`, which hold each slope's standard deviations, the results have the reliability too."""
    results = Results()
    for verdict in judge(states, rules):
        stability = verdict.stability
        results.append(
            {
                "code": verdict.state.slope.code,
                "fos": stability.fos,
                "seismic_fos": stability.seismic_fos,
                "required_fos": stability.required,
                "stability_state": stability.state.value,
                "failure_likelihood": stability.failure_likelihood,
                "needs_measures": bool(stability.wrong),
                "needs_assessment": bool(stability.unknown),
                "reasons": to_store(stability.wrong + stability.unknown + stability.notes),
                "storm_fos": stability.storm_fos,
                "method": stability.method,
                "load_case": str(stability.load_case),
            }
        )
    for result, state, scatter in zip(results, states, scatters or (), strict=False):
        section = section_of(state, rules.stability)
        found = section and reliability(section.with_layers(**scatter))
        result |= dict.fromkeys(RELIABILITY_COLUMNS)
        if found and not isnan(found.index):
            result.update(reliability_index=round(found.index, 3), probability_fos_below_1=round(found.probability, 6))
    return results
