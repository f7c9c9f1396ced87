"""Weights for a new rule set, which combine the engineer's ranks (AHP) with the inspections (CRITIC)."""

from typing import NamedTuple

import numpy as np

from inspections.checklist import Item
from inspections.models import Inspection
from inspections.models.checklist import checklist_of
from scoring.engine.health.weights import ahp_weights, combine, critic_weights
from scoring.services.rules import grading_of
from scoring.services.training.samples import inspection_values, refusing
from slopes.models import RuleSet

LATEST_INSPECTIONS = 20_000


class Derived(NamedTuple):
    item: Item
    ahp: float
    critic: float
    combined: float


def derived_weights(rule_set: RuleSet) -> list[Derived]:
    """By the rule set's own ranks and limits, from the latest approved inspections."""
    items = checklist_of(rule_set).weighted
    approved = Inspection.objects.filter(status=Inspection.Status.APPROVED).order_by("-pk")
    values = inspection_values(approved[:LATEST_INSPECTIONS], items)
    with refusing():
        critic = critic_weights(grading_of(rule_set).indicator_grades(values))
    ahp = ahp_weights([item.importance or 0 for item in items])
    weights = np.column_stack([ahp, critic, combine(ahp, critic)]).round(4).tolist()
    return [Derived(item, *row) for item, row in zip(items, weights, strict=True)]
