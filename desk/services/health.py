"""A slope's works and ground in detail: its computed grades, and each item against its limits over time."""

import math
from datetime import date

from django.db.models import F, QuerySet
from django.utils import timezone

from inspections.checklist import NOT_PRESENT, Answer, Item
from inspections.choices import Direction, Grade, Role
from inspections.engine.grades import LETTERS, A, grade_number
from inspections.models import Inspection
from inspections.models.checklist import checklist_of
from scoring.models import Score
from scoring.services.rules import load_rules
from slopeasset.common.types import Context
from slopes.models import RuleSet, Slope

VISITS_DRAWN = 24
WIDTH, HEIGHT, INSET = 200, 64, 6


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
    site = [item for item in rules.checklist if item.is_of_site]
    [values] = indicator_values(states, site).values.tolist()
    return {
        "weighted": LETTERS[health.weighted_grade],
        "mean": health.weighted_mean,
        "modelled": LETTERS[health.model_grade],
        "site": [
            {"item": item, "text": item.text(value)}
            for item, value in zip(site, values, strict=True)
            if not math.isnan(value)
        ],
    }


def newest_inspections(slope: Slope) -> QuerySet[Inspection]:
    return Inspection.objects.standing().filter(slope=slope).order_by("-date", F("time").desc(nulls_last=True), "-pk")


def trends(slope: Slope, rule_set: RuleSet) -> Context:
    visits, checklist = list(newest_inspections(slope)[:VISITS_DRAWN])[::-1], checklist_of(rule_set)
    works = [item for item in checklist.of_health if not item.is_of_site]
    screening = [
        {"item": item, "text": item.text(seen[-1][1]), "day": seen[-1][0]}
        for item in checklist.with_role(Role.SCREENING)
        if (seen := _seen(item, visits))
    ]
    return {
        "visits": visits,
        "works": _trends_of(works, slope, visits),
        "ground": _trends_of(checklist.with_role(Role.GROUND), slope, visits),
        "screening": screening,
    }


def _seen(item: Item, visits: list[Inspection]) -> list[tuple[date, Answer]]:
    return [(visit.date, visit.answers[item.code]) for visit in visits if item.code in visit.answers]


def _trends_of(items: list[Item], slope: Slope, visits: list[Inspection]) -> Context:
    """A small chart for each item that has been measured, and the codes of the others."""
    charts, not_present, not_seen = [], [], []
    for item in items:
        seen = _seen(item, visits)
        if measured := [(day, answer) for day, answer in seen if answer != NOT_PRESENT]:
            day, answer = seen[-1]
            latest = {"item": item, "day": day, "text": item.text(answer), "grade": item.grade(answer)}
            latest["is_carried"] = day != visits[-1].date
            charts.append(latest | _chart(item, measured, visits[0].date, visits[-1].date))
        elif seen:
            not_present.append(item.code)
        elif item.is_asked_of(slope):
            not_seen.append(item.code)
    return {"charts": charts, "not_present": not_present, "not_seen": not_seen}


def _chart(item: Item, measured: list[tuple[date, Answer]], first: date, last: date) -> Context:
    # Each grade gets a band of equal height, so that small values can be told apart.
    band, starts = (HEIGHT - INSET) / 4, list(filter(math.isfinite, item.limits))
    top = max(1.5 * max(starts, default=1), *(item.severity(answer) for _day, answer in measured))
    edges = (0, *starts, top)

    def height(steps: float) -> float:
        return HEIGHT - INSET / 2 - band * steps

    def steps_of(answer: Answer) -> float:
        severity = item.severity(answer)
        step = int(grade_number(severity, item.limits)) - A
        return step + (0.5 if item.options else (severity - edges[step]) / (edges[step + 1] - edges[step] or 1))

    def along(day: date) -> float:
        return INSET + (WIDTH - 2 * INSET) * ((day - first) / (last - first) if last > first else 0.5)

    sign, limits = "≤" if item.worse == Direction.LOW else "≥", (None, item.b_from, item.c_from, item.d_from)
    return {
        "points": [
            {"x": along(day), "y": height(steps_of(answer)), "day": day, "text": item.text(answer)}
            for day, answer in measured
        ],
        "bands": [
            {
                "grade": grade,
                "start": "" if limit is None else f"{sign}{limit:g}",
                "y": height(step + 1),
                "height": band,
            }
            for step, (grade, limit) in enumerate(zip(Grade.values, limits, strict=True))
        ],
    }
