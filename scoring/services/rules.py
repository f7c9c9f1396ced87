"""The rule set in use, and its versions."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.choices import Group
from inspections.indicators import CODES, INDICATORS
from inspections.models import IndicatorRule
from slopes.models import RuleSet
from slopes.models.rules import STARTER_NAME
from slopes.signals import announce

if TYPE_CHECKING:
    from scoring.engine.health.grading import Grading


def rule_set_in_use() -> RuleSet:
    """The rule set in use, stored with its indicator limits."""
    if (rule_set := RuleSet.in_use()).pk:
        return rule_set
    try:
        return _store(RuleSet(name=STARTER_NAME, put_in_use_at=timezone.now()), starter_indicator_rules())
    except IntegrityError:
        # Another process stored it first.
        return RuleSet.in_use()


def starter_indicator_rules() -> list[IndicatorRule]:
    from scoring.engine.health.weights import ahp_weights

    weights = ahp_weights([indicator.importance for indicator in INDICATORS])
    return [
        IndicatorRule(
            code=indicator.name,
            importance=indicator.importance,
            weight=float(weight),
            **dict(zip(("b_from", "c_from", "d_from"), indicator.limits, strict=True)),
        )
        for indicator, weight in zip(INDICATORS, weights, strict=True)
    ]


def grading_of(rule_set: RuleSet) -> "Grading":
    import numpy as np

    from scoring.engine.health.grading import Grading

    stored = rule_set.indicator_rules.all() if rule_set.pk else starter_indicator_rules()
    rules = sorted(stored, key=lambda rule: CODES.index(rule.code))
    return Grading(
        limits=np.array([rule.limits for rule in rules], dtype=float),
        weights=np.array([rule.weight for rule in rules]),
        bands=np.array([rule_set.grade_b_from, rule_set.grade_c_from, rule_set.grade_d_from]),
        works=np.array([indicator.group != Group.SITE for indicator in INDICATORS]),
        structural=np.array([indicator.structural for indicator in INDICATORS]),
    )


def copy_as_draft(source: RuleSet, name: str, weights: dict[str, float] | None = None) -> RuleSet:
    """A new version to edit, with other indicator weights if they are given."""
    draft = RuleSet.objects.get(pk=source.pk)
    indicator_rules = list(draft.indicator_rules.all())
    for record in (draft, *indicator_rules):
        record.pk, record._state.adding = None, True
    for rule in indicator_rules:
        rule.weight = (weights or {}).get(rule.code, rule.weight)
    draft.name, draft.put_in_use_at = name, None
    draft.full_clean()
    return _store(draft, indicator_rules)


def put_in_use(rule_set: RuleSet) -> None:
    """Freeze a rule set and re-score every slope by it. An earlier one may be put back."""
    if rule_set == rule_set_in_use():
        raise ValidationError(_("This rule set is already in use."))
    rule_set.put_in_use_at = timezone.now()
    rule_set.save()
    announce(None)


@transaction.atomic
def _store(rule_set: RuleSet, indicator_rules: Iterable[IndicatorRule]) -> RuleSet:
    rule_set.save()
    for rule in indicator_rules:
        rule.rule_set = rule_set
        rule.save()
    return rule_set
