"""A slope's state as it would be in other conditions, for `judge` to weigh like any other."""

from scoring.choices import Cause
from scoring.verdicts.state import SlopeState


def soaked(state: SlopeState) -> SlopeState:
    """The slope with its storm case, its own or the assumed one, in place of its normal conditions."""
    return state._replace(is_soaked=True)


def at_grade(state: SlopeState, grade: int) -> SlopeState:
    """The slope once ageing, upkeep or a repair has brought its works and its ground to this grade.

    Its screening and any learned chance stay as they are, since only a visit can tell what became of their inputs.
    """
    flags = {cause: flag for cause, flag in state.flags.items() if cause not in (Cause.HEALTH, Cause.GROUND)}
    return state._replace(supposed_grade=grade, flags=flags)


def strengthened(state: SlopeState) -> SlopeState:
    """The slope once works have mended what its stability is flagged for."""
    return state._replace(is_strengthened=True)


def attended(state: SlopeState) -> SlopeState:
    """The slope once its failures, alarms and urgent reports have been dealt with. Its history still counts."""
    return state._replace(is_attended=True)
