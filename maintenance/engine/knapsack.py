"""Choosing what to fund: a knapsack in which each slope's measures must be taken in their order.

The relaxed problem, which may fund part of a measure, is solved by sorting. It gives a bound, a good first
answer and a price on money. Most slopes are then provably settled, and `scipy.optimize.milp` decides the rest.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

Step = tuple[int, int]  # a cost in whole units of money, and the risk that it removes
Chain = Sequence[Step]
MOST_UNSETTLED = 1500
SECONDS = 5
# The search may stop this close to the bound. Gains are whole, so below 5,000 points it is exact.
GAP = 0.0002


class Solution(NamedTuple):
    taken: list[int]  # how many of each chain's steps are funded
    bound: int  # no choice within the budget removes more


class Total(NamedTuple):
    cost: int
    gain: int


class Stride(NamedTuple):
    """A run of a chain's steps that is better taken whole than in part."""

    cost: int
    gain: int
    chain: int
    start: int
    end: int

    @property
    def worth(self) -> float:
        return self.gain / self.cost if self.cost else math.inf


def best(chains: Sequence[Chain], budget: int) -> Solution:
    totals = [_running_totals(chain, budget) for chain in chains]
    greedy, price, bound = _relax(totals, budget)
    improved = _search(totals, budget, greedy, price, bound)
    answers = [(total(chains, taken), taken) for taken in (greedy, improved, in_order(chains, budget))]
    _, _, taken = max((gain, -cost, taken) for (cost, gain), taken in answers)
    return Solution(taken, math.floor(bound + 1e-6))


def in_order(chains: Sequence[Chain], budget: int, already: Sequence[int] | None = None) -> list[int]:
    """Go down the list, funding each step that the money still covers."""
    taken = list(already or [0] * len(chains))
    budget -= total(chains, taken).cost
    for index, chain in enumerate(chains):
        for cost, _gain in chain[taken[index] :]:
            if cost > budget:
                break
            budget -= cost
            taken[index] += 1
    return taken


def total(chains: Sequence[Chain], taken: Sequence[int]) -> Total:
    steps = [step for chain, count in zip(chains, taken, strict=True) if count for step in chain[:count]]
    return Total(sum(cost for cost, _gain in steps), sum(gain for _cost, gain in steps))


def frontier(chains: Sequence[Chain]) -> list[Step]:
    """The steps by which a growing budget removes the most risk."""
    strides = _strides([_running_totals(chain, math.inf) for chain in chains])
    return [(stride.cost, stride.gain) for stride in strides]


def _running_totals(chain: Chain, most: float) -> list[Step]:
    totals, spent, gained = [(0, 0)], 0, 0
    for cost, gain in chain:
        spent, gained = spent + cost, gained + gain
        if spent <= most:
            totals.append((spent, gained))
    return totals


def _strides(totals: list[list[Step]]) -> list[Stride]:
    """Each chain's upper hull of gain against cost, with the best value for money first."""
    strides = []
    for index, points in enumerate(totals):
        hull: list[Stride] = []
        costs, gains = zip(*points, strict=True)
        for end in range(1, len(points)):
            start = hull[-1].end if hull else 0
            while gains[end] > gains[start]:
                stride = Stride(costs[end] - costs[start], gains[end] - gains[start], index, start, end)
                if not hull or stride.worth <= hull[-1].worth:
                    hull.append(stride)
                    break
                start = hull.pop().start
        strides += hull
    return sorted(strides, key=lambda stride: -stride.worth)


def _relax(totals: list[list[Step]], budget: int) -> tuple[list[int], float, float]:
    """A greedy choice, the risk that the last unit of money removes, and the bound."""
    taken, gain, price, bound = [0] * len(totals), 0, 0.0, None
    for stride in _strides(totals):
        if stride.cost <= budget and taken[stride.chain] == stride.start:
            taken[stride.chain] = stride.end
            budget, gain = budget - stride.cost, gain + stride.gain
        elif bound is None:
            price, bound = stride.worth, gain + budget * stride.worth
    return taken, price, gain if bound is None else bound


def _search(totals: list[list[Step]], budget: int, greedy: list[int], price: float, bound: float) -> list[int]:
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import coo_array

    reached = [points[count] for points, count in zip(totals, greedy, strict=True)]
    slack, room = bound - sum(gain for _cost, gain in reached), budget - sum(cost for cost, _gain in reached)
    if not price or not (unsettled := _unsettled(totals, greedy, price, slack)):
        return greedy
    # One variable for each other length that an unsettled chain could have, as a change from the greedy choice.
    changes = [
        (row, index, count, *(a - b for a, b in zip(totals[index][count], reached[index], strict=True)))
        for row, (index, counts) in enumerate(unsettled)
        for count in counts
    ]
    rows, indices, counts, costs, gains = zip(*changes, strict=True)
    one_change_each = coo_array(([1] * len(rows), (rows, range(len(rows)))))
    largest = max(1, *map(abs, costs))
    # The solver works in floating point, and may overspend by its tolerance. If it does, it is given that much less.
    for margin in (0, 1e-5, 1e-3):
        result = milp(
            [-gain for gain in gains],
            constraints=[
                LinearConstraint([[1000 * cost / largest for cost in costs]], ub=1000 * (room / largest - margin)),
                LinearConstraint(one_change_each, ub=1),
            ],
            integrality=1,
            bounds=Bounds(0, 1),
            options={"time_limit": SECONDS, "mip_rel_gap": GAP * bound / max(slack, 1), "presolve": False},
        )
        chosen = [] if result.x is None else (result.x > 0.5).nonzero()[0].tolist()
        if sum(costs[variable] for variable in chosen) <= room:
            changed = {indices[variable]: counts[variable] for variable in chosen}
            return [changed.get(index, count) for index, count in enumerate(greedy)]
    return greedy


def _unsettled(totals: list[list[Step]], greedy: list[int], price: float, slack: float) -> list[tuple[int, list[int]]]:
    """The chains that a better answer might change, nearest first, with the lengths that it might give them.

    At the price of money, each chain has a best length. Any other lowers the bound by what it loses.
    """
    found = []
    for index, points in enumerate(totals):
        values = [gain - price * cost for cost, gain in points]
        top = max(values)
        others = [count for count, value in enumerate(values) if count != greedy[index] and top - value <= slack + 1e-6]
        if others:
            found.append((top - max(values[count] for count in others), index, others))
    return [(index, others) for _loss, index, others in sorted(found)[:MOST_UNSETTLED]]
