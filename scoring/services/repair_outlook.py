"""The chance that one slope needs repair, which is grade C or worse, in the years ahead if no works are done."""

from datetime import date
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from inspections.choices import Role
from inspections.engine.grades import LETTERS, NO_GRADE, A, C
from scoring.engine.deterioration.chain import GRADES
from scoring.engine.deterioration.model import repair_chances
from scoring.engine.deterioration.rates import RANGE
from scoring.engine.deterioration.visits import DAYS_A_YEAR
from scoring.models import TrainedModel
from scoring.services.deterioration import Kind, kind_of, model_in_use, rates_of
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.state import visited_state
from scoring.services.training.in_use import load, models_in_use
from scoring.verdicts.condition import Condition
from scoring.verdicts.ground import judge_ground
from scoring.verdicts.health import judge_health
from slopes.models import Slope

YEARS_AHEAD = (1, 5, 10)


class Chance(NamedTuple):
    years: int
    chance: float
    low: float
    high: float


class RepairOutlook(NamedTuple):
    slope: Slope
    kind: Kind
    model: TrainedModel | None  # with none, the starter rates are used
    assumed: float
    grade: str  # blank if it has none, and then there are no chances
    seen_on: date | None
    partial: bool  # some of it was not seen, so the chances may be higher
    needs_repair: bool | None
    chances: list[Chance]


def repair_outlook(slope: Slope) -> RepairOutlook:
    """Raises DamagedModel if the file of a model that it needs is missing or altered."""
    today, kind, trained = timezone.localdate(), kind_of(slope.slope_type, slope.material), model_in_use()
    rules, states = load_rules(rule_set_in_use(), models_in_use()), [visited_state(slope, today)]
    [health], [ground] = judge_health(states, rules), judge_ground(states, rules.checklist)
    grade, rates = max(map(_standing_grade, (health, ground))), rates_of(trained)[kind]
    # The clock starts at the oldest value that the grade rests on.
    seen_on = min(
        (part.oldest_value_on for part in (health, ground) if part.grade and part.oldest_value_on), default=None
    )
    ground_unseen = ground.grade == NO_GRADE and bool(rules.checklist.with_role(Role.GROUND))
    partial = health.partial or ground.partial or health.uninspected or ground_unseen
    outlook = RepairOutlook(slope, kind, trained, rates.assumed, LETTERS[grade], seen_on, partial, None, [])
    if grade >= C:
        return outlook._replace(needs_repair=True, chances=[Chance(years, 1, 1, 1) for years in YEARS_AHEAD])
    if seen_on is None:
        return outlook
    then = load(trained).true_grades(kind, grade - A) if trained else np.eye(GRADES)[grade - A]
    since = max(0, (today - seen_on).days) / DAYS_A_YEAR
    best, *draws = repair_chances(rates, then, [since + years for years in YEARS_AHEAD])
    lows, highs = np.quantile(draws, RANGE, axis=0).tolist()
    return outlook._replace(needs_repair=False, chances=list(map(Chance, YEARS_AHEAD, best.tolist(), lows, highs)))


def _standing_grade(part: Condition) -> int:
    """A defect stands until a complete visit shows it mended, as its flag does."""
    return max(part.grade, part.unmended.grade) if part.unmended else part.grade
