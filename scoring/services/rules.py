"""The rule set in use, and its versions. Pages import this, so what needs numpy is imported late."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.choices import Group
from inspections.engine.grades import A, B, C, D
from inspections.indicators import CODES, INDICATORS
from inspections.models import IndicatorRule
from inspections.models.limits import limits_of
from scoring.verdicts.consequence import ConsequenceRules
from slopes.choices import RoadClass
from slopes.models import RuleSet
from slopes.models.rules import STARTER_NAME
from slopes.signals import announce

if TYPE_CHECKING:
    from scoring.engine.health.grading import Grading
    from scoring.services.training.in_use import ModelsInUse
    from scoring.verdicts.rules import Rules, StabilityRules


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


def load_rules(rule_set: RuleSet, models: "ModelsInUse") -> "Rules":
    from scoring.verdicts.rules import Rules

    months = {
        A: rule_set.visit_months_a,
        B: rule_set.visit_months_b,
        C: rule_set.visit_months_c,
        D: rule_set.visit_months_d,
    }
    flagged = rule_set.visit_months_flagged
    return Rules(
        stability_rules(rule_set),
        grading_of(rule_set),
        months,
        flagged,
        models.stability,
        models.health,
        consequence=consequence_rules(rule_set),
    )


def stability_rules(rule_set: RuleSet) -> "StabilityRules":
    from scoring.verdicts.rules import StabilityRules

    return StabilityRules(
        permanent={1: rule_set.permanent_1, 2: rule_set.permanent_2, 3: rule_set.permanent_3},
        temporary={1: rule_set.temporary_1, 2: rule_set.temporary_2, 3: rule_set.temporary_3},
        seismic={1: rule_set.seismic_1, 2: rule_set.seismic_2, 3: rule_set.seismic_3},
        basically_stable_from=rule_set.basically_stable_from,
        assumed_ru=rule_set.assumed_ru,
        assessment_years=rule_set.assessment_years,
        shallow_depth=rule_set.shallow_depth,
        softened_share=rule_set.softened_share,
        shallow_required=rule_set.shallow_required,
    )


def consequence_rules(rule_set: RuleSet) -> ConsequenceRules:
    return ConsequenceRules(
        of_class={
            RoadClass.EXPRESSWAY: rule_set.consequence_expressway,
            RoadClass.CLASS_1: rule_set.consequence_class_1,
            **dict.fromkeys((RoadClass.TRUNK, RoadClass.CLASS_2, RoadClass.CLASS_3), rule_set.consequence_trunk),
            **dict.fromkeys((RoadClass.CLASS_4, RoadClass.LOCAL, RoadClass.FARM), rule_set.consequence_local),
        },
        busy_from=rule_set.busy_from,
        very_busy_from=rule_set.very_busy_from,
        long_detour_from=rule_set.long_detour_from,
        longest_exposed=rule_set.longest_exposed,
        slowest_speed=rule_set.slowest_speed,
    )


def grading_of(rule_set: RuleSet) -> "Grading":
    import numpy as np

    from scoring.engine.health.grading import Grading

    stored = rule_set.indicator_rules.all() if rule_set.pk else starter_indicator_rules()
    weights = {rule.code: rule.weight for rule in stored}
    return Grading(
        limits=np.array(list(limits_of(rule_set).values()), dtype=float),
        weights=np.array([weights[code] for code in CODES]),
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


@transaction.atomic
def put_in_use(rule_set: RuleSet) -> None:
    """Freeze a rule set and re-score every slope by it. An earlier one may be put back."""
    if rule_set.lock() == rule_set_in_use():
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
