"""The programme's chart of risk removed against budget, as coordinates for an SVG."""

from typing import NamedTuple

from maintenance.engine import knapsack
from maintenance.services.programme import Plan
from slopeasset.common.types import Context

LEFT, RIGHT, TOP, BOTTOM = 56, 610, 14, 356
MOST_POINTS = 300
BUDGETS_TRIED = 24


class ChartPoint(NamedTuple):
    money: float
    risk: float


def risk_against_budget(plan: Plan) -> Context | None:
    pinned = [step for chain in plan.pinned for step in chain]
    best = _line(pinned + knapsack.frontier(plan.optional))
    if not best[-1].risk:
        return None
    # Far beyond the budget, the curve would squeeze the part that matters into a corner.
    widest = max(min(best[-1].money, 4 * float(plan.budget)) or best[-1].money, float(plan.budget), 1)
    money_step = round_step(widest)
    widest = 4 * money_step
    best, worst_first = _clipped(best, widest), _clipped(_worst_first(plan, _line(pinned), widest), widest)
    risk_step = max(1, round_step(max(best[-1].risk, plan.risk_reduction, 1)))

    def x(money: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * money / widest:.1f}"

    def y(risk: float) -> str:
        return f"{BOTTOM - (BOTTOM - TOP) * risk / (4 * risk_step):.1f}"

    def drawn(line: list[ChartPoint]) -> str:
        return " ".join(f"{x(money)},{y(risk)}" for money, risk in [*line[:: len(line) // MOST_POINTS + 1], line[-1]])

    return {
        "best": drawn(best),
        "worst_first": drawn(worst_first),
        "x": x(float(plan.budget)),
        "y": y(plan.risk_reduction),
        "x_ticks": [(x(tick * money_step), f"{tick * money_step:,.10g}") for tick in range(5)],
        "y_ticks": [(y(tick * risk_step), f"{tick * risk_step:,.10g}") for tick in range(5)],
    }


def _line(steps: list[knapsack.Step]) -> list[ChartPoint]:
    line = [ChartPoint(0, 0)]
    for cents, gain in steps:
        line.append(ChartPoint(line[-1].money + cents / 100, line[-1].risk + gain))
    return line


def _worst_first(plan: Plan, pinned: list[ChartPoint], widest: float) -> list[ChartPoint]:
    spent, removed = pinned[-1]
    budgets = {float(plan.budget), *(widest * step / BUDGETS_TRIED for step in range(BUDGETS_TRIED + 1))}
    line = list(pinned)
    for budget in sorted(budget for budget in budgets if budget > spent):
        taken = knapsack.in_order(plan.optional, round(100 * (budget - spent)))
        line.append(ChartPoint(budget, removed + knapsack.total(plan.optional, taken).gain))
    return line


def _clipped(line: list[ChartPoint], widest: float) -> list[ChartPoint]:
    inside = [point for point in line if point.money <= widest]
    if len(inside) == len(line):
        return [*inside, ChartPoint(widest, inside[-1].risk)]
    (x0, y0), (x1, y1) = line[len(inside) - 1 : len(inside) + 1]
    return [*inside, ChartPoint(widest, y0 + (y1 - y0) * (widest - x0) / (x1 - x0))]


def round_step(most: float) -> float:
    """The least round number of which four reach `most`."""
    return next(
        step for power in range(20) for digit in (1, 2, 3, 4, 5, 6, 8) if 4 * (step := digit * 10**power) >= most
    )
