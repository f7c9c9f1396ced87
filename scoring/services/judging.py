"""Judging stored slopes by only those of their visits that can change the verdict."""

from collections.abc import Sequence
from datetime import date

from scoring.services.state import load_state
from scoring.verdicts.judge import judge
from scoring.verdicts.rules import Rules
from scoring.verdicts.spent_visits import without_spent_visits
from scoring.verdicts.state import SlopeState
from scoring.verdicts.verdict import Verdict


def judge_stored(states: Sequence[SlopeState], as_of: date, rules: Rules) -> list[Verdict]:
    """For each slope, the verdict that its whole history gives. Its state may lack its spent visits already."""
    verdicts = judge(list(map(without_spent_visits, states)), rules)
    unsettled = [state for state, verdict in zip(states, verdicts, strict=True) if verdict.needs_every_visit]
    if not unsettled:
        return verdicts
    whole = [state for state in unsettled if state.every_visit_from is None]
    if to_read := [state.slope.id for state in unsettled if state.every_visit_from]:
        whole += load_state(to_read, as_of)
    again = {verdict.state.slope.id: verdict for verdict in judge(whole, rules)}
    return [again.get(verdict.state.slope.id, verdict) for verdict in verdicts]
