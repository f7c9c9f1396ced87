"""The round that a storm calls: the slopes under it, worst first, judged as they are when wet."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from maintenance.models import Round
from maintenance.services import visits
from maintenance.services.wet import judge_wet, wet_fos
from monitoring.models import Storm
from monitoring.services.gauges import rain_began
from scoring.choices import Tier
from scoring.verdicts.verdict import Verdict
from slopeasset.common import audit
from slopeasset.common.bulk import among
from slopes.models import Slope

logger = logging.getLogger(__name__)
# A storm that nobody has answered for this long, as in a restored backup, no longer calls for visits.
FORGOTTEN_AFTER = timedelta(days=30)


def call_rounds() -> None:
    """Bring each storm's one round up to date with it."""
    recent = Storm.objects.filter(changed_at__gte=timezone.now() - FORGOTTEN_AFTER)
    for storm in recent.filter(Q(round=None) | ~Q(round__storm_seen_at=F("changed_at"))):
        began = rain_began(storm)
        ordered = _worst_first(list(began))
        with transaction.atomic(), audit.acting(None, "rain"):
            Round.objects.get_or_create(storm=storm, defaults={"due_on": timezone.localdate()})
            called = Round.objects.select_for_update().get(storm=storm)
            visits.follow_storm(called, ordered, began)
            Round.objects.filter(pk=called.pk).update(storm_seen_at=storm.changed_at)


def _worst_first(slope_ids: list[int]) -> dict[int, float | None]:
    """Each slope's factor of safety when wet."""
    try:
        verdicts = judge_wet(slope_ids)
    except Exception:
        # The round matters more than its order.
        logger.exception("The slopes under a storm could not be judged as wet")
        by_rank = Slope.objects.filter(pk__in=among(slope_ids)).order_by("score__rank", "code")
        return dict.fromkeys(by_rank.values_list("pk", flat=True))
    return {wet.state.slope.id: wet_fos(wet) for wet in sorted(verdicts, key=_place_in_round)}


def _place_in_round(wet: Verdict) -> tuple[bool, int, bool, float, str]:
    """Urgent slopes, then by risk when wet, then those flagged already, then by wet ÷ required factor."""
    return wet.tier != Tier.URGENT, -wet.risk, not wet.state.flags, wet.margin, wet.state.slope.code
