"""Making a forecast: its scenarios, how much of each figure is assumed, and what its reader must be told."""

import math
from collections.abc import Callable, Collection, Iterator
from itertools import count

import numpy as np
from django.db.models import QuerySet

from inspections.engine.grades import NO_GRADE, B, C
from maintenance.choices import Approach, Need
from maintenance.engine.forecast import ATTEND, STRENGTHEN, Course, costs_of
from maintenance.engine.network import Assumptions
from maintenance.engine.scenarios import Outlook, Scenario
from maintenance.services.catalogue import Catalogue
from maintenance.services.forecast_results import Caution, Figures, Note, Results, StoredScenario, StoredSteady
from maintenance.services.network import Inputs, load_inputs
from scoring.services.basis import is_out_of_date
from slopes.models import Slope

DRAWS = 39  # the second from each end then bound a range of 90 %
STEPS_TO_LOAD = 6  # of progress, in which each scenario is one
NOTABLY_WORSE = 1.1  # times today's failures
MONEY = ("spent", "backlog")


def forecast(
    slopes: QuerySet[Slope],
    budgets: Collection[float],
    years: int,
    hold_steady: bool,
    discount: float,
    report: Callable[[float, float], None] = lambda done, total: None,
) -> Results:
    """`discount` is in per cent a year."""
    steps, total = count(STEPS_TO_LOAD), STEPS_TO_LOAD + 2 * (len(budgets) + 2)

    def step() -> None:
        report(next(steps), total)

    report(1, total)
    inputs = load_inputs(slopes)
    outlook = Outlook(inputs.today, inputs.network, inputs.assumptions(discount / 100), _draws(inputs, discount), years)
    step()
    steady = _steady(outlook) if hold_steady else None
    compared = {0.0, *budgets, *([steady["budget"]] if steady and steady["budget"] else [])}
    scenarios = []
    for budget, scenario in outlook.compare(compared, step).items():
        scenarios.append(_stored(Approach.BEST_VALUE if budget else Approach.NOTHING, budget, scenario))
        if budget:
            scenarios.append(_stored(Approach.WORST_FIRST, budget, outlook.scenario(outlook.worst_first, budget)))
            step()
    notes = [*_on_slopes(inputs, slopes), *_on_prices(inputs), *_on_budgets(outlook, scenarios)]
    if steady and steady["budget"] is not None:
        notes += _on_steady(next(one for one in scenarios if one["budget"] == steady["budget"]))
    return {
        "slopes": len(inputs.slope_ids),
        "discount": discount,
        "scenarios": scenarios,
        "steady": steady,
        "assumed": _assumed(inputs),
        "notes": notes,
    }


def _draws(inputs: Inputs, discount: float) -> list[Assumptions]:
    ageing = np.stack([kind.draws[:DRAWS] for kind in inputs.ageing], axis=1)
    failures = inputs.pricing.rates.draws[:DRAWS]
    return [Assumptions(*drawn, discount / 100) for drawn in zip(ageing, failures, strict=True)]


def _steady(outlook: Outlook) -> StoredSteady:
    # An ungraded slope does not age here, so a network of them would seem to hold for nothing.
    if np.count_nonzero(outlook.today.grade) <= len(outlook.today) / 2:
        return {"is_known": False, "budget": None, "low": None, "high": None}
    found = outlook.steady()
    return {"is_known": True, "budget": found.budget, "low": found.low, "high": found.high}


def _stored(approach: Approach, budget: float, scenario: Scenario) -> StoredScenario:
    def by_year(course: Course) -> list[Figures]:
        return [
            {name: round(float(values[year]), 2 if name in MONEY else 6) for name, values in course._asdict().items()}
            for year in range(len(course.spent))
        ]

    return {
        "approach": approach.value,
        "budget": budget,
        "years": by_year(scenario.course),
        "low": by_year(scenario.low),
        "high": by_year(scenario.high),
        "discounted_spent": round(scenario.discounted_spent, 2),
        "discounted_loss": round(float(scenario.discounted_loss), 2),
        "discounted_loss_range": [round(float(loss), 2) for loss in scenario.discounted_loss_range],
    }


def _assumed(inputs: Inputs) -> Figures:
    """A figure is the agency's own only so far as all that it is made from is."""
    today, rates = inputs.today, inputs.pricing.rates

    def mean(shares: np.ndarray, weights: np.ndarray) -> float:
        return float(np.average(shares, weights=weights)) if weights.any() else 1.0

    def either(*shares: float) -> float:
        return round(1 - math.prod(1 - share for share in shares), 3)

    level = today.likelihood[np.arange(len(today)), today.stage, today.grade] - 1
    ageing = mean(np.array([kind.assumed for kind in inputs.ageing])[today.kind], today.grade != NO_GRADE)
    failures = either(ageing, mean(rates.assumed[level], rates.rates[level]))
    lines = [line for theirs in inputs.proposals.values() for one in theirs for line in one.lines]
    lines += [inputs.upkeep, inputs.repair]
    prices = mean(np.array([line.is_example for line in lines]), np.array([float(line.cost or 0) for line in lines]))
    return {
        "poor": either(ageing),
        "expected_failures": failures,
        "closure_days": either(failures, inputs.pricing.closure_hours.assumed),
        "expected_loss": either(failures, mean(inputs.loss_assumed, rates.rates[level] * today.loss)),
        "backlog": either(ageing, prices),
        "spent": either(prices),
    }


def _note(code: Caution, **values: float) -> Note:
    return {"code": code.value, "values": values}


def _on_slopes(inputs: Inputs, slopes: QuerySet[Slope]) -> Iterator[Note]:
    today, network = inputs.today, inputs.network
    if not len(today):
        yield _note(Caution.NO_SLOPES)
    if stale := slopes.filter(is_out_of_date()).count():
        yield _note(Caution.OUT_OF_DATE, count=stale)
    if ungraded := int((today.grade == NO_GRADE).sum()):
        yield _note(Caution.UNGRADED if ungraded < len(today) else Caution.NONE_GRADED, count=ungraded)
        if cost := Catalogue().cheapest({Need.SCREENING_VISIT.value: 1}).cost:
            yield _note(Caution.COST_OF_GRADING, cost=float(cost) * ungraded)
    if partial := int(inputs.is_partial.sum()):
        yield _note(Caution.PARTIAL, count=partial)
    if in_hand := int(
        ((today.grade != network.grade) | (today.stage != network.stage) | today.is_weak & ~network.is_weak).sum()
    ):
        yield _note(Caution.IN_HAND, count=in_hand)


def _on_prices(inputs: Inputs) -> Iterator[Note]:
    unpriced = {row for (row, _task), theirs in inputs.proposals.items() if any(one.cost is None for one in theirs)}
    if unpriced:
        yield _note(Caution.UNPRICED, count=len(unpriced))
    network = inputs.network
    if inputs.repair.cost is None and np.isnan(network.treat_cost[network.grade < C, C]).all():
        yield _note(Caution.REPAIR_UNPRICED)
    if inputs.upkeep.cost is None:
        yield _note(Caution.UPKEEP_UNPRICED)
    lines = [line for theirs in inputs.proposals.values() for one in theirs for line in one.lines]
    if any(line.is_example for line in (*lines, inputs.upkeep, inputs.repair)):
        yield _note(Caution.EXAMPLE_PRICES)


def _on_steady(steady: StoredScenario) -> Iterator[Note]:
    today = steady["years"][0]
    if today["ungraded"] and steady["budget"]:
        for_all = steady["budget"] * (1 + today["ungraded"] / sum(today[grade] for grade in "abcd"))
        yield _note(Caution.STEADY_IF_GRADED, budget=float(f"{for_all:.3g}"))
    failures = [year["expected_failures"] for year in steady["years"]]
    if max(failures) > NOTABLY_WORSE * failures[0]:
        rise = round(100 * (max(failures) / failures[0] - 1))
        yield _note(Caution.WORSE_ON_THE_WAY, rise=rise, year=failures.index(max(failures)))


def _on_budgets(outlook: Outlook, scenarios: list[StoredScenario]) -> Iterator[Note]:
    network, cheapest = outlook.network, outlook.best_value.cheapest
    if cheapest == math.inf:
        is_any_needed = network.grade.any() or network.is_weak.any() or network.is_urgent.any()
        yield _note(Caution.NOTHING_PRICED if is_any_needed else Caution.NOTHING_CALLED_FOR)
        return
    costs = costs_of(network)
    called_for = np.append(costs[:, [ATTEND, STRENGTHEN]], costs[network.grade >= B, network.grade[network.grade >= B]])
    planned = [scenario for scenario in scenarios if scenario["approach"] == Approach.BEST_VALUE]
    budgets = [scenario["budget"] for scenario in planned]
    if too_small := [budget for budget in budgets if budget < cheapest]:
        yield _note(Caution.TOO_SMALL, budget=max(too_small), cost=cheapest)
    least = min((budget for budget in budgets if budget >= cheapest), default=math.inf)
    if dearer := int((called_for > least).sum()):
        yield _note(Caution.DEARER_THAN_BUDGET, count=dearer, budget=least)
    unspent = [one["budget"] for one in planned if cheapest <= one["budget"] > one["years"][-1]["spent"] + 0.01]
    if unspent:
        yield _note(Caution.UNSPENT, budget=min(unspent))
