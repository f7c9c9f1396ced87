"""What is done unasked: GS-SVM and deterioration are trained as visits accumulate, and cases follow their evidence."""

from collections.abc import Collection
from operator import attrgetter

from django.core.exceptions import ValidationError

from inspections.models.checklist import checklist_of
from inspections.services.review import confirmed_inspections
from scoring.engine.learning.catalogue import DETERIORATION, FEWEST_CASES, HEALTH, USABLE
from scoring.models import Case, TrainedModel
from scoring.services.deterioration import TooFewVisits, approved_inspections, require_visits
from scoring.services.rules import grading_of, rule_set_in_use
from slopes.models import RuleSet, SlopeRecord

GROWTH_BEFORE_RETRAINING = 1.1


def refresh_health_model() -> TrainedModel | None:
    """Train GS-SVM if that is due. When it is not, this costs a few queries and imports nothing heavy."""
    confirmed = confirmed_inspections().count()
    if confirmed < FEWEST_CASES:
        return None
    rules = rule_set_in_use()
    last = TrainedModel.objects.filter(method=USABLE[HEALTH]).last()
    # A new model scores every slope again, so a rule set that changes nothing in the grades must not call for one.
    if last and confirmed < GROWTH_BEFORE_RETRAINING * last.card["confirmed"] and _grades_as_then(rules, last):
        return None

    from scoring.services.training.samples import samples_for

    try:
        samples_for(HEALTH, grading_of(rules))
    except ValidationError:  # too few slopes, or one grade only
        return None
    from scoring.services.training.train import train

    return train(USABLE[HEALTH])


def _grades_as_then(rules: RuleSet, model: TrainedModel) -> bool:
    then = RuleSet.objects.get(pk=model.card["rule_set"])
    bands = attrgetter("grade_b_from", "grade_c_from", "grade_d_from")
    return bands(rules) == bands(then) and checklist_of(rules).weighted == checklist_of(then).weighted


def refresh_deterioration_model() -> TrainedModel | None:
    """Fit the rates again if the rule set has changed, or the approved visits have grown or shrunk by a tenth."""
    approved = approved_inspections().count()
    last = TrainedModel.objects.filter(method=USABLE[DETERIORATION]).last()
    if last and last.card["rule_set"] == rule_set_in_use().pk:
        fewer, more = sorted([approved, last.card["approved"]])
        if more < GROWTH_BEFORE_RETRAINING * fewer:
            return None
    try:
        require_visits()
        from scoring.services.training.train import train

        return train(USABLE[DETERIORATION])
    except TooFewVisits:
        return None


def follow_withdrawal(record: SlopeRecord, **kwargs: object) -> None:
    """No model may go on learning from a withdrawn failure or assessment."""
    from scoring.services.training.register_cases import redo_case

    if record.slope_id:
        redo_case(record.slope_id)


def follow_undo(slope_ids: Collection[int], **kwargs: object) -> None:
    """The same, for the slopes of an import that was undone. Few of them have a case."""
    from scoring.services.training.register_cases import PREFIX, redo_case

    codes = set(Case.objects.filter(code__startswith=PREFIX).values_list("code", flat=True))
    for slope_id in slope_ids:
        if f"{PREFIX}{slope_id}" in codes:
            redo_case(slope_id)
