"""Weights for a new rule set, which combine the engineer's ranks (AHP) with the inspections (CRITIC)."""

from typing import NamedTuple

import numpy as np

from inspections.indicators import CODES
from inspections.models import IndicatorRule, Inspection
from scoring.engine.health.weights import ahp_weights, combine, critic_weights
from scoring.services.rules import grading_of
from scoring.services.training.samples import VALUE_FIELDS, inspection_values, refusing
from slopes.models import RuleSet

LATEST_INSPECTIONS = 20_000


class Derived(NamedTuple):
    rule: IndicatorRule
    ahp: float
    critic: float
    combined: float


def derived_weights(rule_set: RuleSet) -> list[Derived]:
    """By the rule set's own ranks and limits, from the latest approved inspections."""
    rules = sorted(rule_set.indicator_rules.all(), key=lambda rule: CODES.index(rule.code))
    approved = Inspection.objects.filter(status=Inspection.Status.APPROVED).order_by("-pk")
    values = inspection_values(list(approved.values_list(*VALUE_FIELDS)[:LATEST_INSPECTIONS]))
    with refusing():
        critic = critic_weights(grading_of(rule_set).indicator_grades(values))
    ahp = ahp_weights([rule.importance for rule in rules])
    weights = np.column_stack([ahp, critic, combine(ahp, critic)]).round(4).tolist()
    return [Derived(rule, *row) for rule, row in zip(rules, weights, strict=True)]
