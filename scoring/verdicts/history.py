"""What a slope's past failures say of its next one."""

import math
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import HistoryRules
from scoring.verdicts.state import IncidentFacts, SlopeState

DAYS_A_YEAR = 365.25


class History(NamedTuple):
    likelihood: int = 1
    failures_a_year: float = 0.0
    # The day of one failure that would weigh as much as all of them, as an ordinal. It only orders ties.
    recency: float = 0.0
    notes: Sequence[Reason] = ()
    unassessed: Sequence[IncidentFacts] = ()  # failures, not minor and not faded, that no assessment has followed
    recheck_on: date | None = None  # when a failure next fades


NO_HISTORY = History()


def history_of(state: SlopeState, rules: HistoryRules) -> History:
    if not state.failures:
        return NO_HISTORY
    ages = {failure: _age(failure.happened.day, state.as_of).years for failure in state.failures}
    recent = [failure for failure in state.failures if ages[failure] < rules.years]
    unassessed = [failure for failure in recent if not is_assessed_since(failure, state)]
    unmended = [failure for failure in unassessed if not is_stabilised_since(failure, state)]

    def fading(failure: IncidentFacts) -> float:
        # By whole years, so that a score does not change every night.
        return 1 - ages[failure] / rules.years

    weight = sum(fading(failure) * _share(failure, rules) for failure in unmended)
    unstabilised = [failure for failure in recent if not is_stabilised_since(failure, state)]
    return History(
        likelihood=2 + sum(round(weight, 9) >= limit for limit in rules.likelihood_from) if weight else 1,
        # One failure every year adds up to (years + 1) / 2.
        failures_a_year=sum(map(fading, unstabilised)) / ((rules.years + 1) / 2),
        recency=_recency(state.failures, rules),
        notes=[_note(Code.HISTORY if unmended else Code.HISTORY_ENDED, unmended or state.failures)],
        unassessed=[failure for failure in unassessed if not failure.is_minor],
        recheck_on=min((_age(one.happened.day, state.as_of).next_on for one in recent), default=None),
    )


class Age(NamedTuple):
    years: int
    next_on: date  # when it is a year older


@lru_cache(maxsize=20_000)
def _age(day: date, as_of: date) -> Age:
    years = relativedelta(as_of, day).years
    return Age(years, day + relativedelta(years=years + 1))


def is_assessed_since(failure: IncidentFacts, state: SlopeState) -> bool:
    return any(assessment.made > failure.happened for assessment in state.assessments)


def is_stabilised_since(failure: IncidentFacts, state: SlopeState) -> bool:
    return failure.happened.day < (state.slope.stabilised_on or date.min) <= state.as_of


def _share(failure: IncidentFacts, rules: HistoryRules) -> float:
    return rules.minor_share if failure.is_minor else 1.0


def _recency(failures: Sequence[IncidentFacts], rules: HistoryRules) -> float:
    """Under exponential fading the order of two slopes never changes with time, so this needs no renewing.

    A minor fall counts in full. The likelihood has weighed its size already, and at a fifth of the weight, last
    month's fall would come after a slide that has long faded.
    """
    last, days = failures[-1].happened.day.toordinal(), rules.years * DAYS_A_YEAR
    weight = sum(math.exp((one.happened.day.toordinal() - last) / days) for one in failures)
    return last + days * math.log(weight)


def _note(code: Code, failures: Sequence[IncidentFacts]) -> Reason:
    minor = sum(failure.is_minor for failure in failures)
    return Reason(code, {"count": len(failures), "minor": minor, "date": failures[-1].happened.day.isoformat()})
