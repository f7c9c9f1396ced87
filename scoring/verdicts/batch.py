"""The one scoring path: a batch of slopes in, their verdicts out. One slope is a batch of one."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from django.db import Error as DatabaseFault
from django.utils import timezone

from scoring.engine.stability import solver
from scoring.reasons import Reason
from scoring.services.rules import grading_of
from scoring.services.training.in_use import ModelsInUse
from scoring.verdicts.facts import NO_EVIDENCE, Evidence, SlopeFacts, read_evidence, read_open_flags
from scoring.verdicts.health import Health, judge_health
from scoring.verdicts.stability import Stability
from scoring.verdicts.verdict import Verdict, reach_verdict
from scoring.verdicts.witnesses import judge_stability
from slopes.models import RuleSet

logger = logging.getLogger(__name__)
T = TypeVar("T")


def judge(slopes: Sequence[SlopeFacts], rules: RuleSet, models: ModelsInUse) -> list[Verdict]:
    """Verdicts on stored slopes. Other rules or models than those in use show what they would change."""
    ids = [slope.id for slope in slopes]
    evidence, open_flags, grading = read_evidence(ids), read_open_flags(ids), grading_of(rules)
    stabilities = stability_of(slopes, evidence, rules, models)
    healths = _isolated(
        slopes, lambda some: judge_health(some, grading, models.health), lambda error: Health(unknown=[error])
    )
    return [
        reach_verdict(
            slope, evidence.get(slope.id, NO_EVIDENCE), stability, health, open_flags.get(slope.id, {}), rules
        )
        for slope, stability, health in zip(slopes, stabilities, healths, strict=True)
    ]


def stability_of(
    slopes: Sequence[SlopeFacts], evidence: Mapping[int, Evidence], rules: RuleSet, models: ModelsInUse
) -> list[Stability]:
    """The stability half alone. With no engineer's assessment among the evidence, it needs no database."""
    grading, today = grading_of(rules), timezone.localdate()
    return _isolated(
        slopes,
        lambda some: judge_stability(some, evidence, rules, grading, models.stability, today),
        lambda error: Stability(rules.permanent_1, unknown=[error]),
    )


def warm_up() -> None:
    """Compile or load the solver, and import what scoring needs, ahead of the first slope."""
    solver.warm_up()


def _isolated(
    slopes: Sequence[SlopeFacts],
    work: Callable[[Sequence[SlopeFacts]], list[T]],
    failed: Callable[[Reason], T],
) -> list[T]:
    """Halve a batch that raises until the slopes at fault stand alone, so that they never stop the rest."""
    try:
        return work(slopes) if slopes else []
    except (DatabaseFault, MemoryError):
        raise
    except Exception as error:
        if len(slopes) == 1:
            logger.exception("Slope %s could not be scored", slopes[0].code)
            return [failed({"code": "scoring_failed", "error": str(error) or type(error).__name__})]
    middle = len(slopes) // 2
    return _isolated(slopes[:middle], work, failed) + _isolated(slopes[middle:], work, failed)
