"""The round that a storm calls: the slopes under it, worst first, judged as they are when wet."""

import logging
import math
from dataclasses import replace
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from maintenance.models import Round
from maintenance.services import visits
from monitoring.models import Storm
from monitoring.services.gauges import slopes_under
from scoring.choices import Tier
from scoring.engine.stability.parser import parse_section
from scoring.models import Score
from scoring.services.rules import rule_set_in_use
from scoring.verdicts.factors import ESSENTIAL
from scoring.verdicts.facts import NO_EVIDENCE, SlopeFacts, read_evidence, read_slopes
from slopeasset.common import audit
from slopeasset.common.bulk import among
from slopes.choices import Material

logger = logging.getLogger(__name__)
# Ground that is full of water: the unit weight of water over that of soil.
WET_RU = 0.5
# A storm that nobody has answered for this long, as in a restored backup, no longer calls for visits.
FORGOTTEN_AFTER = timedelta(days=30)


def call_rounds() -> None:
    """Bring each storm's one round up to date with it."""
    recent = Storm.objects.filter(changed_at__gte=timezone.now() - FORGOTTEN_AFTER)
    for storm in recent.filter(Q(round=None) | ~Q(round__storm_seen_at=F("changed_at"))):
        ordered = _worst_first(list(slopes_under(storm).values_list("pk", flat=True)))
        today = timezone.localdate()
        with transaction.atomic(), audit.acting(None, "rain"):
            Round.objects.get_or_create(storm=storm, defaults={"due_on": today})
            called = Round.objects.select_for_update().get(storm=storm)
            visits.add_to_rain_round(called, ordered, today)
            Round.objects.filter(pk=called.pk).update(storm_seen_at=storm.changed_at)


def _worst_first(slope_ids: list[int]) -> dict[int, float | None]:
    """Urgent slopes, then by risk with the wet factor counted in, then those flagged, then by wet ÷ required factor."""
    slopes, rules = read_slopes(slope_ids), rule_set_in_use()
    scores = Score.objects.filter(pk__in=among(slope_ids)).defer("reasons").in_bulk()
    try:
        wet = _wet_factors(slopes)
    except Exception:
        # The round matters more than its order.
        logger.exception("Factors of safety when wet could not be found")
        wet = {}
    for pk, fos in wet.items():
        if pk in scores and (present := scores[pk].fos) is not None:
            wet[pk] = min(fos, present)

    def order(slope: SlopeFacts) -> tuple:
        if (score := scores.get(slope.id)) is None:
            return True, -25, False, 1.0, slope.code
        fos = wet.get(slope.id)
        margin = 1.0 if fos is None else fos / score.required_fos
        level = (
            3 if fos is None else 5 if fos < 1 else 4 if fos < rules.basically_stable_from else 3 if margin < 1 else 1
        )
        risk = score.consequence * max(level, score.likelihood)
        return score.tier != Tier.URGENT, -risk, not score.needs_measures, margin, slope.code

    return {slope.id: wet.get(slope.id) for slope in sorted(slopes, key=order)}


def _wet_factors(slopes: list[SlopeFacts]) -> dict[int, float]:
    """Rock, and a wall or anchors that the solver cannot see, get none: a circle through bare soil would mislead."""
    from scoring.engine.stability.solver import simple_fos, solve

    evidence = read_evidence([slope.id for slope in slopes])
    found, plain = {}, []
    for slope in slopes:
        known = evidence.get(slope.id, NO_EVIDENCE)
        section = None if known.section is None else parse_section(known.section)
        unseen = (slope.wall and not known.section_includes_supports) or (
            slope.anchors and not (section and section.anchors)
        )
        if slope.material == Material.ROCK or unseen:
            continue
        if section is None:
            plain.append(slope)
        else:
            layers = tuple(replace(layer, ru=max(layer.ru, WET_RU)) for layer in section.layers)
            found[slope.id] = solve(replace(section, layers=layers)).fos
    rows = [[*(getattr(slope, name) for name in ESSENTIAL), max(slope.ru or 0, WET_RU)] for slope in plain]
    depths = np.array([slope.firm_base_depth for slope in plain], dtype=float)
    factors = simple_fos(np.array(rows, dtype=float), None, depths).tolist()
    found |= zip((slope.id for slope in plain), factors, strict=True)
    return {pk: fos for pk, fos in found.items() if not math.isnan(fos)}
