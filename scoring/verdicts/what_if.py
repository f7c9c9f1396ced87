"""A slope's state as it would be in other conditions, for `judge` to weigh like any other."""

from scoring.verdicts.state import SlopeState


def soaked(state: SlopeState) -> SlopeState:
    """The slope with its storm case, its own or the assumed one, in place of its normal conditions."""
    return state._replace(is_soaked=True)
