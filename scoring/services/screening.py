"""A slope's screening, item by item, for its page."""

from math import isnan
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.checklist import NOT_PRESENT, Checklist
from inspections.models.checklist import checklist_of
from scoring.choices import ScreeningSource
from scoring.engine.screening.scale import score_items
from scoring.models.screening import OF_REGISTER
from scoring.services.rules import history_rules, rule_set_in_use, screening_rules
from scoring.services.state import load_state
from scoring.verdicts.ground import judge_ground
from scoring.verdicts.history import history_of
from scoring.verdicts.screening import Screening, Seen, blanked_of, screen, values_of
from slopes.models import Slope


class Line(NamedTuple):
    item: str
    seen: list[str]
    score: float
    is_assumed: bool


class Working(NamedTuple):
    screening: Screening
    lines: list[Line]


def working_of(slope: Slope) -> Working:
    rule_set = rule_set_in_use()
    checklist, rules = checklist_of(rule_set), screening_rules(rule_set)
    [state] = load_state([slope.pk], timezone.localdate())
    [ground] = judge_ground([state], checklist)
    seen = Seen(state.slope, ground.values, history_of(state, history_rules(rule_set)).failures_a_year, state.blanked)
    [screening], criteria = screen([seen], rules), rules.criteria
    values = values_of([seen], criteria)
    scores = score_items(criteria, values, blanked_of([seen], criteria), screening.kind)
    shown: dict[str, list[str]] = {item: [] for item in scores.items}
    for criterion, value in zip(criteria, values[0].tolist(), strict=True):
        text = _seen(criterion.source, value, seen, checklist)
        if screening.kind.takes(criterion) and text not in shown[criterion.item]:
            shown[criterion.item].append(text)
    columns = zip(scores.items, scores.counted[0], scores.best[0], scores.worst[0], strict=True)
    return Working(screening, [Line(_(item), shown[item], score, best < worst) for item, score, best, worst in columns])


def _seen(source: str, value: float, seen: Seen, checklist: Checklist) -> str:
    if source == ScreeningSource.FAILURES:
        return _("%(rate).1f a year on record") % {"rate": value} if value else _("none on record")
    if source in seen.blanked:
        was = OF_REGISTER[source].with_unit(seen.blanked[source])
        return _("blank in the register, which last had %(value)s") % {"value": was}
    if source in OF_REGISTER:
        return _("not in the register") if isnan(value) else OF_REGISTER[source].with_unit(round(value, 2))
    item, found = checklist[source], seen.checklist.get(source)
    is_choice = item.options and found not in (None, NOT_PRESENT)
    answer = item.text(item.options[int(value)].word if is_choice else found)
    return _("%(code)s %(name)s: %(answer)s") % {"code": source, "name": item.label, "answer": answer}
