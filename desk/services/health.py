"""A slope's health in detail: its computed grades, and each indicator against its limits over time."""

import math
from datetime import date

from django.db.models import F, QuerySet
from django.utils import timezone

from inspections.choices import Group
from inspections.engine.grades import LETTERS, A, grade_letter, grade_number
from inspections.indicators import BY_CODE, INDICATORS, NOT_PRESENT
from inspections.models import Inspection
from inspections.models.limits import limits_of
from scoring.models import Score
from scoring.services.rules import load_rules
from slopeasset.common.types import Context
from slopes.models import RuleSet, Slope

VISITS_DRAWN = 24
WIDTH, HEIGHT, INSET = 200, 64, 6
Limits = tuple[float, float, float]


def computed_grades(slope: Slope, score: Score) -> Context | None:
    """The weighted grade and GS-SVM's, from the present records and the score's rules."""
    from scoring.services.state import load_state
    from scoring.services.training.in_use import models_in_use
    from scoring.verdicts.health import judge_health
    from scoring.verdicts.indicator_values import indicator_values

    states, rules = load_state([slope.pk], timezone.localdate()), load_rules(score.basis.rule_set, models_in_use())
    [health] = judge_health(states, rules)
    if not health.weighted_grade:
        return None
    [values] = indicator_values(states, rules.grading).values.tolist()
    return {
        "weighted": LETTERS[health.weighted_grade],
        "mean": health.weighted_mean,
        "modelled": LETTERS[health.model_grade],
        "site": [
            {"indicator": indicator, "value": value}
            for indicator, value in zip(INDICATORS, values, strict=True)
            if indicator.group == Group.SITE and not math.isnan(value)
        ],
    }


def newest_inspections(slope: Slope) -> QuerySet[Inspection]:
    return Inspection.objects.standing().filter(slope=slope).order_by("-date", F("time").desc(nulls_last=True), "-pk")


def trends(slope: Slope, rule_set: RuleSet) -> Context:
    """A small chart for each indicator of the works that has been measured, and the names of the others."""
    visits = list(newest_inspections(slope)[:VISITS_DRAWN])[::-1]
    charts, not_present, not_seen = [], list[str](), list[str]()
    for code, limits in limits_of(rule_set).items():
        indicator = BY_CODE[code]
        if indicator.group == Group.SITE:
            continue
        seen = [(visit.date, value) for visit in visits if (value := getattr(visit, code)) is not None]
        if not (measured := [(day, value) for day, value in seen if value != NOT_PRESENT]):
            (not_present if seen else not_seen).append(code)
            continue
        day, value = seen[-1]
        latest = {"indicator": indicator, "day": day, "is_carried": day != visits[-1].date, "value": value}
        latest["grade"] = "" if value == NOT_PRESENT else grade_letter(value, limits)
        charts.append(latest | _chart(measured, limits, visits[0].date, visits[-1].date))
    return {"charts": charts, "not_present": not_present, "not_seen": not_seen, "visits": visits}


def _chart(measured: list[tuple[date, float]], limits: Limits, first: date, last: date) -> Context:
    # Each grade gets a band of equal height, so that small values can be told apart.
    edges = (0, *limits, max(1.5 * limits[2], *(value for _day, value in measured)))
    band = (HEIGHT - INSET) / 4

    def height(value: float) -> float:
        step = int(grade_number(value, limits)) - A
        return HEIGHT - INSET / 2 - band * (step + (value - edges[step]) / (edges[step + 1] - edges[step]))

    def along(day: date) -> float:
        return INSET + (WIDTH - 2 * INSET) * ((day - first) / (last - first) if last > first else 0.5)

    return {
        "points": [{"x": along(day), "y": height(value), "day": day, "value": value} for day, value in measured],
        "bands": [
            {"grade": grade, "start": edge, "y": height(edge) - band, "height": band}
            for grade, edge in zip("ABCD", edges, strict=False)
        ],
    }
