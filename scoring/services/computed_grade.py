"""The grade that an inspection earns, for the engineer who reviews it."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.engine.grades import LETTERS
from inspections.models import Inspection
from inspections.services.history import not_after
from scoring.services.rules import load_rules, rule_set_in_use


class Computed(NamedTuple):
    grade: str = ""
    partial: bool = False
    has_later_visits: bool = False
    ground_grade: str = ""
    ground_partial: bool = False
    refusal: str = ""  # why there is no grade, if a model's file is damaged


def compute(inspection: Inspection, versions: Sequence[Inspection]) -> Computed:
    """The slope's works and ground as at this visit, if it were approved and no grade were confirmed."""
    from scoring.services.state import load_state
    from scoring.services.training.in_use import models_in_use
    from scoring.verdicts.ground import judge_ground
    from scoring.verdicts.health import judge_health

    try:
        rules = load_rules(rule_set_in_use(), models_in_use())
    except ValidationError as damaged:
        return Computed(refusal=" ".join(damaged.messages))
    [state] = load_state([inspection.slope_id], timezone.localdate())
    other_versions = [version.pk for version in versions if version != inspection]
    counted = set(not_after(inspection).exclude(pk__in=other_versions).values_list("pk", flat=True))
    visits = [visit._replace(grade="") for visit in state.inspections if visit.id in counted]
    for place, visit in enumerate(visits):
        if visit.id == inspection.pk:
            # Until it is approved, a revision that moves its date back is loaded with its original's.
            visits[place] = visit._replace(approved=True, returned=False, date=inspection.date, time=inspection.time)
    as_then = [state._replace(inspections=visits)]
    [health], [ground] = judge_health(as_then, rules), judge_ground(as_then, rules.checklist)
    has_later_visits = any(visit.id not in {*counted, *other_versions} for visit in state.inspections)
    return Computed(LETTERS[health.grade], health.partial, has_later_visits, LETTERS[ground.grade], ground.partial)
