"""The rule set in use, and its versions. Pages import this, so what needs numpy is imported late."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.checklist import Checklist, Item
from inspections.choices import Role
from inspections.engine.grades import A, B, C, D
from inspections.models import ChecklistItem
from inspections.models.checklist import checklist_of, known_items
from inspections.signals import checklist_changed
from inspections.starter import STARTER
from scoring.engine.stability.load_cases import AssumedRain
from scoring.models import RequiredFactor
from scoring.models.screening import starter_screening_rules
from scoring.verdicts.consequence import ConsequenceRules
from scoring.verdicts.required import STARTER_FACTORS, RequiredFactors, Requirement
from slopeasset.common.clock import now_but_after
from slopeasset.common.records import Record
from slopes.choices import RoadClass
from slopes.models import RuleSet
from slopes.models.rules import STARTER_NAME
from slopes.signals import announce

if TYPE_CHECKING:
    from scoring.engine.health.grading import Grading
    from scoring.services.training.in_use import ModelsInUse
    from scoring.verdicts.rules import HistoryRules, Rules, ScreeningRules, StabilityRules


def rule_set_in_use() -> RuleSet:
    """The rule set in use, stored with its checklist."""
    if (rule_set := RuleSet.in_use()).pk:
        return rule_set
    try:
        rows = [*starter_items(), *starter_screening_rules(), *RequiredFactor.rows_of(STARTER_FACTORS)]
        return _store(RuleSet(name=STARTER_NAME, put_in_use_at=timezone.now()), rows)
    except IntegrityError:
        # Another process stored it first.
        return RuleSet.in_use()


def starter_items() -> list[ChecklistItem]:
    return [ChecklistItem.of(item, position=10 * place) for place, item in enumerate(_weighted_starter(), start=1)]


def _weighted_starter() -> Checklist:
    from scoring.engine.health.weights import ahp_weights

    ranks = {item.code: item.importance or 0 for item in STARTER.weighted}
    weights = dict(zip(ranks, ahp_weights(list(ranks.values())).tolist(), strict=True))
    return Checklist(replace(item, weight=weights.get(item.code)) for item in STARTER)


def _checklist(rule_set: RuleSet) -> Checklist:
    return checklist_of(rule_set) if rule_set.pk else _weighted_starter()


def load_rules(rule_set: RuleSet, models: "ModelsInUse") -> "Rules":
    from scoring.verdicts.rules import Rules

    months = {
        A: rule_set.visit_months_a,
        B: rule_set.visit_months_b,
        C: rule_set.visit_months_c,
        D: rule_set.visit_months_d,
    }
    flagged = rule_set.visit_months_flagged
    checklist = _checklist(rule_set)
    return Rules(
        stability_rules(rule_set),
        checklist,
        _grading(rule_set, checklist),
        months,
        flagged,
        models.stability,
        models.health,
        consequence=consequence_rules(rule_set),
        screening=screening_rules(rule_set),
        history=history_rules(rule_set),
        failure_model=models.failures,
        chance_from=[percent / 100 for percent in (rule_set.chance_3, rule_set.chance_4, rule_set.chance_5)],
        retired_items=_retired_items(checklist) if rule_set.pk else (),
    )


def _retired_items(checklist: Checklist) -> list[Item]:
    graded = known_items().with_role(Role.WEIGHTED, Role.SEVERE, Role.GROUND)
    return [item for item in graded if item.code not in checklist and not item.is_of_site]


def stability_rules(rule_set: RuleSet) -> "StabilityRules":
    from scoring.verdicts.rules import StabilityRules

    return StabilityRules(
        required=required_factors(rule_set),
        rain=AssumedRain(rule_set.storm_ru_rise, rule_set.storm_ru_most),
        basically_stable_from=rule_set.basically_stable_from,
        assumed_ru=rule_set.assumed_ru,
        assessment_years=rule_set.assessment_years,
        shallow_depth=rule_set.shallow_depth,
        softened_share=rule_set.softened_share,
        shallow_required=rule_set.shallow_required,
    )


def required_factors(rule_set: RuleSet) -> RequiredFactors:
    rows = [row.requirement for row in rule_set.required_factors.all()] if rule_set.pk else STARTER_FACTORS
    return RequiredFactors(rows)


def screening_rules(rule_set: RuleSet) -> "ScreeningRules":
    from scoring.engine.screening.scale import Criterion
    from scoring.verdicts.rules import ScreeningRules

    rows = rule_set.screening_rules.all() if rule_set.pk else starter_screening_rules()
    return ScreeningRules(
        [Criterion(row.item, row.source, row.limits, row.on_soil, row.on_rock, row.on_walls) for row in rows],
        (rule_set.screening_2, rule_set.screening_3, rule_set.screening_4, rule_set.screening_5),
        rule_set.high_soil,
        rule_set.high_rock,
    )


def history_rules(rule_set: RuleSet) -> "HistoryRules":
    from scoring.verdicts.rules import HistoryRules

    limits = (rule_set.history_3, rule_set.history_4, rule_set.history_5)
    return HistoryRules(rule_set.history_years, rule_set.minor_share, limits)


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
    return _grading(rule_set, _checklist(rule_set))


def _grading(rule_set: RuleSet, checklist: Checklist) -> "Grading":
    import numpy as np

    from scoring.engine.health.grading import Grading

    items = checklist.weighted
    return Grading(
        limits=np.array([item.limits for item in items], dtype=float).reshape(-1, 3),
        weights=np.array([item.weight for item in items], dtype=float),
        bands=np.array([rule_set.grade_b_from, rule_set.grade_c_from, rule_set.grade_d_from]),
        works=np.array([not item.is_of_site for item in items], dtype=bool),
        structural=np.array([item.severe for item in items], dtype=bool),
        codes=tuple(item.code for item in items),
    )


def copy_as_draft(
    source: RuleSet,
    name: str,
    weights: dict[str, float] | None = None,
    edited: Iterable[ChecklistItem] = (),
    required: Iterable[Requirement] = (),
) -> RuleSet:
    """A new version to edit, with other weights or required factors, or with items added or laid over by code."""
    draft = RuleSet.objects.get(pk=source.pk)
    rows = {part: list(getattr(draft, part).all()) for part in RuleSet.audited_parts}
    rows["checklist_items"] = list({item.code: item for item in (*rows["checklist_items"], *edited)}.values())
    rows["required_factors"] = RequiredFactor.rows_of(required) or rows["required_factors"]
    for record in (draft, *chain(*rows.values())):
        record.pk, record._state.adding = None, True
    for item in rows["checklist_items"]:
        item.weight = (weights or {}).get(item.code, item.weight)
    draft.name, draft.put_in_use_at = name, None
    draft.full_clean()
    return _store(draft, chain(*rows.values()))


@transaction.atomic
def put_in_use(rule_set: RuleSet) -> None:
    """Freeze a rule set and re-score every slope by it. An earlier one may be put back."""
    if rule_set.lock() == rule_set_in_use():
        raise ValidationError(_("This rule set is already in use."))
    if not rule_set.is_frozen:
        _check_items(rule_set)
        _check_screening(rule_set)
    _date_items(rule_set, outgoing=checklist_of(rule_set_in_use()))
    rule_set.put_in_use_at = now_but_after(rule_set_in_use().put_in_use_at)
    rule_set.save()
    checklist_changed.send(sender=None)
    announce(None)


def _check_items(draft: RuleSet) -> None:
    """Another rule set may have given a code its meaning since this one was edited."""
    for item in draft.checklist_items.filter(retired=False):
        try:
            item.clean()
        except ValidationError as refusal:
            raise ValidationError([f"{item.code}: {message}" for message in refusal.messages]) from refusal


def _check_screening(draft: RuleSet) -> None:
    of_walls = draft.screening_rules.filter(on_walls=True)
    if not (of_walls.filter(on_soil=True).exists() and of_walls.filter(on_rock=True).exists()):
        raise ValidationError(_("Screening needs a rule for soil and a rule for rock that apply to walls too."))


def _date_items(rule_set: RuleSet, outgoing: Checklist) -> None:
    for item in rule_set.checklist_items.filter(retired=False):
        since = outgoing[item.code].asked_since if item.code in outgoing else timezone.localdate()
        if since != item.asked_since:
            item.asked_since = since
            item.save(update_fields=["asked_since"])


@transaction.atomic
def _store(rule_set: RuleSet, rows: Iterable[Record]) -> RuleSet:
    rule_set.save()
    by_model = defaultdict(list)
    for row in rows:
        row.rule_set = rule_set  # type: ignore[attr-defined]
        by_model[type(row)].append(row)
    for model, records in by_model.items():
        model.create_many(records)
    return rule_set
