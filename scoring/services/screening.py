"""A slope's screening, item by item, for its page."""

from math import isnan
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.checklist import Checklist
from inspections.models.checklist import checklist_of
from scoring.choices import ScreeningSource
from scoring.engine.screening.scale import Criterion, score_items
from scoring.models.screening import OF_REGISTER
from scoring.services.rules import history_rules, rule_set_in_use, screening_rules
from scoring.services.state import load_state
from scoring.verdicts.ground import judge_ground
from scoring.verdicts.history import history_of
from scoring.verdicts.screening import Screening, Seen, screen, values_of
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
    seen = [Seen(state.slope, ground.values, history_of(state, history_rules(rule_set)).failures_a_year)]
    [screening], criteria = screen(seen, rules), rules.criteria
    values = values_of(seen, criteria)
    scores = score_items(criteria, values, screening.kind)
    shown: dict[str, list[str]] = {item: [] for item in scores.items}
    for criterion, value in zip(criteria, values[0].tolist(), strict=True):
        if (
            screening.kind.takes(criterion)
            and (text := _seen(criterion, value, checklist)) not in shown[criterion.item]
        ):
            shown[criterion.item].append(text)
    columns = zip(scores.items, scores.counted[0], scores.best[0], scores.worst[0], strict=True)
    return Working(screening, [Line(_(item), shown[item], score, best < worst) for item, score, best, worst in columns])


def _seen(criterion: Criterion, value: float, checklist: Checklist) -> str:
    source, is_known = criterion.source, not isnan(value)
    if source == ScreeningSource.FAILURES:
        return _("%(rate).1f a year on record") % {"rate": value} if value else _("none on record")
    if source in OF_REGISTER:
        return OF_REGISTER[source].with_unit(value) if is_known else _("not in the register")
    item = checklist[source]
    answer = item.text(item.options[int(value)].word if item.options else value) if is_known else _("not seen")
    return _("%(code)s %(name)s: %(answer)s") % {"code": source, "name": item.label, "answer": answer}
