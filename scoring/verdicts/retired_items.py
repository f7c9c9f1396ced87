"""Defects under items that have left the checklist. They are no longer graded, but that has not mended them."""

from collections.abc import Sequence
from datetime import date

from inspections.checklist import Item
from scoring.verdicts.condition import defects_by_row, item_grades
from scoring.verdicts.indicator_values import indicator_values
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.state import SlopeState


def retired_defects(
    states: Sequence[SlopeState], completely_seen_on: Sequence[date | None], items: Sequence[Item]
) -> list[list[Reason]]:
    """For each slope, those at C or D that neither an assessment nor a later complete visit has followed."""
    found: list[list[Reason]] = [[] for _state in states]
    inspected = [place for place, state in enumerate(states) if state.inspections]
    if not inspected:
        return found
    in_use = indicator_values([states[place] for place in inspected], items)
    column_of = {item.code: column for column, item in enumerate(items)}
    for row, defects in defects_by_row(in_use, item_grades(in_use)).items():
        place = inspected[row]
        for defect in defects:
            day = date.fromordinal(in_use.seen_on[row, column_of[defect.values["indicator"]]])
            is_assessed = any(assessment.made.day >= day for assessment in states[place].assessments)
            if not is_assessed and (completely_seen_on[place] or date.min) <= day:
                found[place].append(Reason(Code.RETIRED_DEFECT, defect.values | {"date": day.isoformat()}))
    return found
