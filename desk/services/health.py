"""A slope's health in detail: what each witness says, and each indicator against its limits over time."""

import math
from datetime import date
from typing import Any

from inspections.choices import Group
from inspections.indicators import BY_CODE, CODES, NOT_PRESENT
from inspections.models import Inspection
from scoring.models import Score
from slopes.models import RuleSet, Slope

VISITS_DRAWN = 24
WIDTH, HEIGHT, INSET = 200, 64, 6
Limits = tuple[float, float, float]


def limits_of(rule_set: RuleSet) -> dict[str, Limits]:
    starter = {code: BY_CODE[code].limits for code in CODES}
    return starter | {rule.code: rule.limits for rule in rule_set.indicator_rules.all()} if rule_set.pk else starter


def grade_of(value: float, limits: Limits) -> str:
    return "ABCD"[sum(value >= limit for limit in limits)]


def witnesses(slope: Slope, score: Score) -> dict[str, Any] | None:
    """The weighted grade and GS-SVM's, from the present records and rules."""
    from scoring.services.rules import grading_of
    from scoring.services.training.in_use import models_in_use
    from scoring.verdicts.facts import read_slopes
    from scoring.verdicts.health import LETTERS
    from scoring.verdicts.indicator_values import read_visits

    grading = grading_of(score.basis.rule_set)
    if (readings := read_visits(read_slopes([slope.pk]), grading)) is None:
        return None
    grades = grading.indicator_grades(readings.values)
    if not (weighted := LETTERS[grading.weighted_grade(grades)[0]]):
        return None
    model = models_in_use().health
    return {
        "weighted": weighted,
        "mean": float(grading.weighted_mean(grades)[0]),
        "modelled": "" if model is None else LETTERS[grading.bounded(model.predict(grades), grades)[0]],
        "site": [
            {"indicator": BY_CODE[code], "value": value, "grade": grade_of(value, limits)}
            for code, value, limits in zip(CODES, readings.values[0].tolist(), grading.limits.tolist(), strict=True)
            if BY_CODE[code].group == Group.SITE and not math.isnan(value)
        ],
    }


def trends(slope: Slope, rule_set: RuleSet) -> dict[str, Any]:
    """A small chart for each indicator of the works that has been measured, and the names of the others."""
    standing = Inspection.objects.filter(slope=slope).exclude(status=Inspection.Status.SUPERSEDED)
    visits = list(standing.order_by("-date", "-pk")[:VISITS_DRAWN])[::-1]
    found: dict[str, Any] = {"charts": [], "not_present": [], "not_seen": [], "visits": visits}
    for code, limits in limits_of(rule_set).items():
        indicator = BY_CODE[code]
        if indicator.group == Group.SITE:
            continue
        seen = [(visit.date, value) for visit in visits if (value := getattr(visit, code)) is not None]
        if not (measured := [(day, value) for day, value in seen if value != NOT_PRESENT]):
            found["not_present" if seen else "not_seen"].append(code)
            continue
        day, value = seen[-1]
        latest = {"indicator": indicator, "day": day, "is_carried": day != visits[-1].date, "value": value}
        latest["grade"] = "" if value == NOT_PRESENT else grade_of(value, limits)
        found["charts"].append(latest | _chart(measured, limits, visits[0].date, visits[-1].date))
    return found


def _chart(measured: list[tuple[date, float]], limits: Limits, first: date, last: date) -> dict[str, Any]:
    # Each grade gets a band of equal height, so that small values can be told apart.
    edges = (0, *limits, max(1.5 * limits[2], *(value for _day, value in measured)))
    band = (HEIGHT - INSET) / 4

    def height(value: float) -> float:
        step = sum(value >= limit for limit in limits)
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
