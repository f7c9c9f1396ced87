"""Leaving out the old visits that can no longer change a verdict, so that a register does not slow with age.

A visit is spent once a later approved one has answered all that it answered. Under any checklist, none of its values
is then in use, and it is not the last complete visit. It could still matter in one way: `find_unmended` goes back to
see whether a defect was ever shown to be mended. A verdict that would go back so far says `needs_every_visit`.
"""

from collections import Counter
from collections.abc import KeysView
from datetime import date

from scoring.verdicts.state import InspectionFacts, SlopeState


def without_spent_visits(state: SlopeState) -> SlopeState:
    visits = state.inspections
    if len(visits) < 2 or state.every_visit_from:
        return state
    # A visit that awaits approval, or shares its day, is weighed against others. It is kept, and replaces none.
    on_day = Counter(visit.date for visit in visits)
    are_plain = [visit.approved and on_day[visit.date] == 1 for visit in visits]
    if (cut := _place_to_cut(state, are_plain)) is None:
        return state

    kept, answered = [visits[cut]], list[KeysView[str]]([visits[cut].answers.keys()])
    for place in reversed(range(cut)):
        visit = visits[place]
        if are_plain[place] and any(map(visit.answers.keys().__le__, answered)):
            continue
        kept.append(visit)
        if are_plain[place] and _can_replace(visit, state):
            answered.append(visit.answers.keys())
    if len(kept) > cut:
        return state
    return state._replace(inspections=[*reversed(kept), *visits[cut + 1 :]], every_visit_from=visits[cut].date)


def _place_to_cut(state: SlopeState, are_plain: list[bool]) -> int | None:
    """The visit from which all are kept.

    It comes before any assessment, since each visit after one is compared with those before. It left out nothing that
    the visit before it saw, so it will usually settle whether the slope was sound.
    """
    visits = state.inspections
    assessed_on = min((assessment.made.day for assessment in state.assessments), default=date.max)
    for place in reversed(range(1, len(visits))):
        visit = visits[place]
        is_thorough = visit.answers.keys() >= visits[place - 1].answers.keys()
        if are_plain[place] and is_thorough and visit.date < assessed_on and _can_replace(visit, state):
            return place
    return None


def _can_replace(visit: InspectionFacts, state: SlopeState) -> bool:
    """What was measured before a datum was reset no longer counts, so an older "not present" might."""
    return visit.date >= (state.slope.datum_reset_on or date.min) and None not in visit.answers.values()
