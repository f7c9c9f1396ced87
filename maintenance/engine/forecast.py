"""What a network would come to, year by year, if each year's budget went down an order of priority.

It follows the chance of each grade and stage on each slope, so every figure is an expected value, and the last
measures that a year's money reaches are funded in part. Works are done as a year starts, and its figures are
those at its end.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from inspections.engine.grades import B, C, D
from maintenance.engine.network import GRADES, Assumptions, Network, Savings, Stage, after_years, per_cost

# A slope's measures are numbered by the grade that they treat. The numbers of ungraded and A serve for the other two.
ATTEND, STRENGTHEN = 0, 1
TREATED = slice(B, GRADES)
# Measures whose values for money differ by less than this factor may share a place, so that like slopes form classes.
VALUE_STEP = 1.5
FIRST, LEFT_OUT = 1000, -1000  # priorities
AVERAGED = ("loss", "closure_days", "attend_cost", "strengthen_cost", "treat_cost")


class Course(NamedTuple):
    """Each array has an entry for each year."""

    a: np.ndarray
    b: np.ndarray
    c: np.ndarray
    d: np.ndarray
    poor: np.ndarray  # at C or D
    ungraded: np.ndarray
    spent: np.ndarray
    expected_failures: np.ndarray
    expected_loss: np.ndarray
    closure_days: np.ndarray
    backlog: np.ndarray  # the cost of the priced repairs, strengthening and urgent works that wait
    unpriced: np.ndarray  # how many more of them wait with no price


@dataclass(frozen=True)
class Policy:
    network: Network
    priority: np.ndarray  # [row, measure]: whole numbers. The higher is funded first, and equals share alike
    cheapest: float  # of the measures that it might fund. Infinite if there is none

    def condensed(self) -> "Policy":
        """One row for each class of slopes that age and are treated alike. It has the same course, far sooner."""
        network = self.network
        alike = (
            *(network.kind, network.grade, network.is_urgent, network.is_weak, network.strengthen_life),
            *(network.likelihood.reshape(-1, len(Stage) * GRADES), network.treat_to, network.treat_life),
            *(np.isnan(costs_of(network)), self.priority),
        )
        table = np.ascontiguousarray(np.column_stack(alike), dtype=np.int16)
        as_bytes = table.view(f"V{table.itemsize * table.shape[1]}").ravel()
        _classes, first, member_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        count = np.bincount(member_of, network.count)

        def mean(values: np.ndarray) -> np.ndarray:
            totals = np.zeros((len(count), *values.shape[1:]))
            np.add.at(totals, member_of, (values.T * network.count).T)
            return (totals.T / count).T

        means = {name: mean(getattr(network, name)) for name in AVERAGED}
        return Policy(replace(network[first], count=count, **means), self.priority[first], self.cheapest)


def costs_of(network: Network) -> np.ndarray:
    """Entry [row, measure]. NaN where it is unpriced, or can never be called for."""
    costs = network.treat_cost.copy()
    costs[:, ATTEND] = np.where(network.is_urgent, network.attend_cost, np.nan)
    costs[:, STRENGTHEN] = np.where(network.is_weak, network.strengthen_cost, np.nan)
    return costs


def best_value(network: Network, assumptions: Assumptions) -> Policy:
    """What is urgent, and then the most loss saved for the money.

    Strengthening and treating may each save nothing without the other, so either may be ranked by the two together.
    """
    savings, costs, today = Savings(network, assumptions), costs_of(network), network.grade
    # While an emergency cannot be paid for, nothing else lowers the slope's likelihood.
    is_stuck = network.is_urgent & np.isnan(network.attend_cost)
    stage = np.where(is_stuck, Stage.URGENT, network.stage_once_attended)
    alone, added = (savings.of_strengthening(today, is_treated) for is_treated in (False, True))
    cost_of_both = costs[:, STRENGTHEN] + network.treat_cost[savings.rows, today]
    together = per_cost(savings.of_treating(today, stage) + added, cost_of_both)
    value = np.full(costs.shape, np.nan)
    value[:, STRENGTHEN] = np.fmax(
        per_cost(alone, costs[:, STRENGTHEN]), np.minimum(per_cost(added, costs[:, STRENGTHEN]), together)
    )
    for grade in (B, C, D):
        as_it_is, once_strong = (
            per_cost(savings.of_treating(np.full(len(network), grade), each), costs[:, grade])
            for each in (stage, Stage.STRONG)
        )
        value[:, grade] = np.fmax(as_it_is, np.minimum(once_strong, value[:, STRENGTHEN]))
    value[is_stuck] = 0
    return _policy(network, np.floor(np.log(np.maximum(value, 1e-9)) / np.log(VALUE_STEP)))


def worst_first(network: Network) -> Policy:
    """What is urgent, and then down the risk list. Grade B raises no flag, so it gets no upkeep."""
    rows = np.arange(len(network))
    risk = network.likelihood[rows, network.stage_once_attended] * network.consequence[:, None]
    priority = risk.astype(float)
    priority[:, STRENGTHEN], priority[:, B] = risk[rows, network.grade], LEFT_OUT
    return _policy(network, priority)


def _policy(network: Network, priority: np.ndarray) -> Policy:
    priority[:, ATTEND] = FIRST
    costs = costs_of(network)
    priority[np.isnan(costs)] = LEFT_OUT
    return Policy(network, priority.astype(int), float(costs[priority != LEFT_OUT].min(initial=np.inf)))


def as_it_stands(network: Network, assumptions: Assumptions) -> Course:
    """Today's figures, as a course of one year."""
    return Course(*np.array([_Chances(network, assumptions, years=0).figures(spent=0)]).T)


def follow(policy: Policy, assumptions: Assumptions, budget: float, years: int) -> Course:
    chances = _Chances(policy.network, assumptions, years)
    place = (FIRST - policy.priority.T).ravel()
    is_funded = policy.priority.T != LEFT_OUT
    rows = []
    for year in range(years):
        called = chances.called_for() * is_funded
        asked = np.bincount(place, (called * chances.costs).ravel())
        left = (budget - np.append(0, asked.cumsum())[:-1]).clip(min=0)
        share = np.divide(left, asked, out=(left > 0).astype(float), where=asked > left)
        chances.do(called * share[place].reshape(called.shape), year)
        chances.age()
        rows.append(chances.figures(spent=min(budget, asked.sum())))
        chances.end_service_lives(year)
    return Course(*np.array(rows).T)


class _Chances:
    """The chance that each slope is in each state. The last axis of each array is the network's rows."""

    def __init__(self, network: Network, assumptions: Assumptions, years: int) -> None:
        self.network, self.years, self.rows = network, years, np.arange(len(network))
        costs = np.ascontiguousarray(costs_of(network).T)
        self.costs, self.is_unpriced = np.nan_to_num(costs) * network.count, np.isnan(costs)
        self.rates = np.ascontiguousarray(assumptions.failure_rates[network.likelihood.transpose(1, 2, 0) - 1])
        a_year_on = after_years(assumptions.ageing, np.ones(1))[network.kind, 0]
        self.a_year_on = np.ascontiguousarray(a_year_on.transpose(1, 2, 0))
        self.urgent, self.weak = network.is_urgent.astype(float), network.is_weak.astype(float)
        # A slope that has been treated is held at its new grade until the measure's service life ends.
        self.ageing = (np.arange(GRADES)[:, None] == network.grade).astype(float)
        self.held = np.zeros_like(self.ageing)
        # By the year at whose end it happens. The last entry takes all that is beyond the forecast.
        self.released = np.zeros((years + 1, *self.ageing.shape))
        self.weak_again = np.zeros((years + 1, len(network)))

    def called_for(self) -> np.ndarray:
        called = self.ageing.copy()
        called[ATTEND], called[STRENGTHEN] = self.urgent, self.weak
        return called

    def do(self, done: np.ndarray, year: int) -> None:
        network, rows = self.network, self.rows
        self.urgent -= done[ATTEND]
        self.weak -= done[STRENGTHEN]
        self.weak_again[np.minimum(year + network.strengthen_life - 1, self.years), rows] += done[STRENGTHEN]
        self.ageing[TREATED] -= done[TREATED]
        for grade in (B, C, D):
            restored, last_year = network.treat_to[:, grade], year + network.treat_life[:, grade] - 1
            self.held[restored, rows] += done[grade]
            self.released[np.minimum(last_year, self.years), restored, rows] += done[grade]

    def age(self) -> None:
        self.ageing = np.einsum("ir,ijr->jr", self.ageing, self.a_year_on)

    def end_service_lives(self, year: int) -> None:
        self.ageing += self.released[year]
        self.held -= self.released[year]
        self.weak += self.weak_again[year]

    def figures(self, spent: float) -> Course:
        """Those of one year."""
        network, grades = self.network, (self.ageing + self.held).clip(min=0)
        urgent, weak, strong = np.einsum("gr,sgr->sr", grades, self.rates)
        attended = self.weak * weak + (1 - self.weak) * strong
        failures = (self.urgent * urgent + (1 - self.urgent) * attended) * network.count
        waiting = self.called_for()
        waiting[B] = 0
        ungraded, a, b, c, d = grades @ network.count
        return Course(
            *(a, b, c, d, c + d, ungraded),
            spent=np.array(spent),
            expected_failures=failures.sum(),
            expected_loss=failures @ network.loss,
            closure_days=failures @ network.closure_days,
            backlog=(waiting * self.costs).sum(),
            unpriced=((waiting * self.is_unpriced) @ network.count).sum(),
        )
