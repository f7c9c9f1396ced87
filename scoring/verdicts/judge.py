"""The one way to a verdict. It takes a batch, since the solver and the models are quick only on arrays."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from scoring.engine.progress import OutOfTime
from scoring.engine.stability.load_cases import NORMAL_SLIP
from scoring.verdicts.assessments import with_assessment
from scoring.verdicts.benches import notes_on_benches
from scoring.verdicts.chance import Chance, judge_chance
from scoring.verdicts.factors import factors_of
from scoring.verdicts.ground import Ground, judge_ground
from scoring.verdicts.health import Health, judge_health
from scoring.verdicts.history import History, history_of
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.required import Demand
from scoring.verdicts.rules import Rules
from scoring.verdicts.screening import Screening, Seen, screen
from scoring.verdicts.stability import Stability, by_calculation
from scoring.verdicts.state import SlopeState
from scoring.verdicts.verdict import Verdict, reach_verdict

logger = logging.getLogger(__name__)

T = TypeVar("T")
R = TypeVar("R")


def judge(states: Sequence[SlopeState], rules: Rules) -> list[Verdict]:
    strictest = rules.stability.required.of(Demand())[NORMAL_SLIP]
    stabilities = _isolated(judge_stability, states, rules, lambda error: Stability(strictest, unknown=[error]))
    healths = _isolated(judge_health, states, rules, lambda error: Health(unknown=[error]))
    grounds, histories, screenings = judge_screening(states, rules)
    chances = _isolated(judge_chance, states, rules, lambda error: Chance(unknown=[error]))
    for state, health, ground in zip(states, healths, grounds, strict=True):
        if state.supposed_grade is not None:
            health.suppose(state.supposed_grade)
            ground.suppose(state.supposed_grade)
    return [
        reach_verdict(rules, *parts)
        for parts in zip(states, stabilities, healths, grounds, screenings, histories, chances, strict=True)
    ]


def judge_screening(states: Sequence[SlopeState], rules: Rules) -> tuple[list[Ground], list[History], list[Screening]]:
    of_ground = partial(judge_ground, retired_items=rules.retired_items, optional=rules.screening.optional_codes)
    grounds = _isolated(of_ground, states, rules.checklist, lambda error: Ground(unknown=[error]))
    histories = [history_of(state, rules.history) for state in states]
    seen = [
        Seen(state.slope, ground.values, past.failures_a_year, state.blanked)
        for state, ground, past in zip(states, grounds, histories, strict=True)
    ]
    return grounds, histories, screen(seen, rules.screening)


def judge_stability(states: Sequence[SlopeState], rules: Rules) -> list[Stability]:
    results = [
        with_assessment(by_calculation(state, factors, rules), state, factors, rules)
        for state, factors in zip(states, factors_of(states, rules), strict=True)
    ]
    for state, result in zip(states, results, strict=True):
        if state.slope.benches:
            result.notes += notes_on_benches(state.slope)
    return results


def _isolated(
    work: Callable[[Sequence[SlopeState], R], list[T]],
    states: Sequence[SlopeState],
    rules: R,
    failed: Callable[[Reason], T],
) -> list[T]:
    """Halve a batch that raises until the slopes at fault stand alone, so that they never stop the rest."""
    try:
        return work(states, rules) if states else []
    except (MemoryError, OutOfTime):
        raise
    except Exception as error:
        if len(states) == 1:
            logger.exception("Slope %s could not be scored", states[0].slope.code)
            return [failed(Reason(Code.SCORING_FAILED, {"error": str(error) or type(error).__name__}))]
    middle = len(states) // 2
    return _isolated(work, states[:middle], rules, failed) + _isolated(work, states[middle:], rules, failed)
