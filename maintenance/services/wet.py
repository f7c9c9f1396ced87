"""Slopes judged as they are when wet."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from maintenance.models import WetVerdict
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.judge import judge
from scoring.verdicts.verdict import Verdict
from scoring.verdicts.what_if import soaked
from slopeasset.common.bulk import among
from slopeasset.common.clock import latest_believable
from slopes.choices import StabilityState
from slopes.models import Slope
from slopes.models.revisions import is_owed_a_revision

BATCH = 2000
# The date alone can change a verdict, and so can a new model.
GOOD_FOR = timedelta(days=1)


def judge_wet(slope_ids: Collection[int]) -> list[Verdict]:
    """The verdicts are also kept, for the storm page."""
    # Read first, so that a slope which changes while it is judged is judged again.
    revisions = dict(Slope.objects.filter(pk__in=among(slope_ids)).values_list("pk", "revision"))
    now = timezone.now()
    states = [soaked(state) for state in load_state(list(slope_ids), timezone.localdate())]
    verdicts = judge(states, load_rules(rule_set_in_use(), models_in_use()))
    rows = [
        WetVerdict(
            slope_id=wet.state.slope.id,
            slope_revision=revisions[wet.state.slope.id],
            judged_at=now,
            fos=wet_fos(wet),
            risk=wet.risk,
            margin=wet.margin,
        )
        for wet in sorted(verdicts, key=lambda wet: wet.state.slope.id)  # so that two writers cannot deadlock
    ]
    figures = ["slope_revision", "judged_at", "fos", "risk", "margin"]
    WetVerdict.objects.bulk_create(rows, BATCH, update_conflicts=True, unique_fields=["slope"], update_fields=figures)
    return verdicts


def wet_fos(wet: Verdict) -> float | None:
    """Rock and supported slopes have none: a bare circle would mislead."""
    return None if wet.stability.state == StabilityState.NOT_ASSESSED else wet.stability.fos


def bring_up_to_date(slopes: QuerySet[Slope]) -> None:
    since = max(timezone.now() - GOOD_FOR, rule_set_in_use().put_in_use_at or timezone.now())
    fresh = Q(wet_verdict__slope_revision=F("revision"), wet_verdict__judged_at__range=(since, latest_believable()))
    ids = list(slopes.exclude(fresh & ~is_owed_a_revision()).order_by("score__rank").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        judge_wet(ids[start : start + BATCH])
