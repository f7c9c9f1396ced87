"""Which job to do in which year, so that the most loss is saved and no year's budget is passed.

Going down the jobs by value for money gives a first answer, in time that grows linearly. Where the problem is small
enough, `scipy.optimize.milp` then finds the best one. Its choices only widen with more money, so it never saves less.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from maintenance.engine.network import per_cost

NOTHING = NEVER = -1
MOST_CHOICES = 5000  # jobs times years, for `milp`
GAP = 1e-6
SECONDS = 5.0
ROUNDING = 1e-4  # of sums of money, which are floats here


@dataclass(frozen=True)
class Jobs:
    cost: np.ndarray  # [job, year], if it is done alone. Infinite in a year in which it may not be done
    saving: np.ndarray  # [job, year]
    after: np.ndarray  # the job that must be done no later, which is listed before it, or NOTHING
    must_do: np.ndarray
    # Jobs of one site that are done in the same year pay only the largest of their set-up costs.
    site: np.ndarray | None = None  # a number for each job, or NOTHING if it shares with none
    set_up: np.ndarray | None = None  # the part of each job's cost that can be shared


class Schedule(NamedTuple):
    year: np.ndarray  # of each job, from 0, or NEVER
    cost: np.ndarray  # of each job, less any set-up that an earlier one of its site has paid. 0 if it is not done
    spent: np.ndarray  # in each year
    saving: float
    is_best: bool  # proved so, given the years of the must-do jobs


def plan(jobs: Jobs, budgets: Sequence[float], seconds: float = SECONDS) -> Schedule:
    """Must-do jobs go first, in their order, each in the first year that can pay for it. Nothing is carried over."""
    must_do = _must_do_first(jobs, budgets)
    by_value = _by_value(jobs)
    found = _Ledger(jobs, budgets).enter(must_do.year).fill(by_value).schedule()
    if not seconds or not 0 < jobs.cost.size <= MOST_CHOICES:
        return found
    year, is_best = _solve(jobs, np.array(budgets, dtype=float), np.array(must_do.year), seconds)
    # A job that saves nothing is still called for, so it gets any money that is left.
    solved = _Ledger(jobs, budgets).enter(year.tolist()).fill(by_value).schedule()
    # The solver has a tolerance of its own, within which it may pass a budget.
    if (solved.spent > np.array(budgets) + ROUNDING).any():
        return found
    return (solved if solved.saving > found.saving else found)._replace(is_best=is_best)


def in_order(jobs: Jobs, budgets: Sequence[float]) -> Schedule:
    """Worst first, if the jobs are listed so: after the must-do ones, each that the money still covers."""
    return _must_do_first(jobs, budgets).fill(np.arange(len(jobs.cost))).schedule()


def reordered(jobs: Jobs, order: np.ndarray) -> Jobs:
    """The same jobs in another order, in which each must still come after the one that it follows."""
    after = np.where(jobs.after == NOTHING, NOTHING, np.argsort(order)[jobs.after])
    site, set_up = (None if values is None else values[order] for values in (jobs.site, jobs.set_up))
    return Jobs(jobs.cost[order], jobs.saving[order], after[order], jobs.must_do[order], site, set_up)


def _must_do_first(jobs: Jobs, budgets: Sequence[float]) -> "_Ledger":
    is_needed = jobs.must_do.copy()
    for job in np.flatnonzero(jobs.after != NOTHING)[::-1].tolist():
        is_needed[jobs.after[job]] |= is_needed[job]
    return _Ledger(jobs, budgets).fill(np.flatnonzero(is_needed))


def _by_value(jobs: Jobs) -> np.ndarray:
    """The jobs, best first. One that opens the way to a better one is ranked by the two together."""
    cost, saving = jobs.cost.min(axis=1, initial=np.inf), jobs.saving.max(axis=1, initial=0)
    value = per_cost(saving, cost)
    followers = np.flatnonzero(jobs.after != NOTHING).tolist()
    for job in reversed(followers):
        before = jobs.after[job]
        if value[job] > value[before]:
            cost[before], saving[before] = cost[before] + cost[job], saving[before] + saving[job]
            value[before] = per_cost(saving[before], cost[before])
    for job in followers:
        value[job] = min(value[job], value[jobs.after[job]])
    return np.argsort(-value, kind="stable")


class _Ledger:
    """Jobs as they are given their years, and what each year has left."""

    def __init__(self, jobs: Jobs, budgets: Sequence[float]) -> None:
        count = len(jobs.cost)
        self.jobs, self.left = jobs, [float(budget) for budget in budgets]
        self.year, self.paid = [NEVER] * count, [0.0] * count
        self.site = [NOTHING] * count if jobs.site is None else jobs.site.tolist()
        self.set_up = [0.0] * count if jobs.set_up is None else jobs.set_up.tolist()
        self.set_up_paid: dict[tuple[int, int], float] = defaultdict(float)  # by site and year

    def enter(self, years: Sequence[int]) -> "_Ledger":
        for job, year in enumerate(years):
            if year != NEVER:
                self._book(job, year, self._price(job, year, self.jobs.cost[job, year]))
        return self

    def fill(self, order: np.ndarray) -> "_Ledger":
        for job, before in zip(order.tolist(), self.jobs.after[order].tolist(), strict=True):
            earliest = 0 if before == NOTHING else self.year[before]
            if self.year[job] != NEVER or earliest == NEVER:
                continue
            for year, cost in enumerate(self.jobs.cost[job, earliest:].tolist(), earliest):
                if (price := self._price(job, year, cost)) <= self.left[year] + ROUNDING:
                    self._book(job, year, price)
                    break
        return self

    def schedule(self) -> Schedule:
        year, paid = np.array(self.year, dtype=int), np.array(self.paid)
        done = np.flatnonzero(year != NEVER)
        spent = np.bincount(year[done], paid[done], len(self.left))
        return Schedule(year, paid, spent, float(self.jobs.saving[done, year[done]].sum()), is_best=not len(year))

    def _price(self, job: int, year: int, cost: float) -> float:
        if self.site[job] == NOTHING:
            return cost
        return cost - min(self.set_up[job], self.set_up_paid[self.site[job], year])

    def _book(self, job: int, year: int, price: float) -> None:
        self.year[job], self.paid[job] = year, price
        self.left[year] -= price
        if (site := self.site[job]) != NOTHING:
            self.set_up_paid[site, year] = max(self.set_up_paid[site, year], self.set_up[job])


def _solve(jobs: Jobs, budgets: np.ndarray, fixed: np.ndarray, seconds: float) -> tuple[np.ndarray, bool]:
    """The variables are whether each job is done in each year, and then the set-up that each site pays each year."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    count, years = jobs.cost.shape
    site = np.full(count, NOTHING) if jobs.site is None else jobs.site
    set_up = np.where(site == NOTHING, 0, 0 if jobs.set_up is None else jobs.set_up)
    sharing, followers = np.flatnonzero(set_up), np.flatnonzero(jobs.after != NOTHING)
    sites, site_of = np.unique(site[sharing], return_inverse=True)
    unit = max(budgets.max(), 1) / 1000  # the solver does best with numbers of a modest size
    is_allowed = jobs.cost <= budgets + ROUNDING
    own_cost = np.where(is_allowed, jobs.cost - set_up[:, None], 0) / unit

    each_job, each_year = sparse.eye_array(count, format="csr"), sparse.eye_array(years)
    at_most_once = sparse.kron(each_job, np.ones((1, years)))
    spent = sparse.kron(np.ones((1, count)), each_year) @ sparse.diags_array(own_cost.ravel())
    spent_on_set_up = sparse.kron(np.ones((1, len(sites))), each_year)
    in_turn = sparse.kron(each_job[followers] - each_job[jobs.after[followers]], np.tri(years))
    set_up_needed = sparse.kron((each_job @ sparse.diags_array(set_up / unit)).tocsr()[sharing], each_year)
    set_up_paid = sparse.kron(np.eye(len(sites))[site_of], each_year)
    rows = [[at_most_once, None], [spent, spent_on_set_up], [in_turn, None], [set_up_needed, -set_up_paid]]
    limits = np.concatenate([np.ones(count), budgets / unit, np.zeros((len(followers) + len(sharing)) * years)])

    of_sites = np.zeros(len(sites) * years)
    is_fixed = fixed[:, None] == np.arange(years)
    result = milp(
        np.append(-jobs.saving * (1000 / (jobs.saving.max() or 1)), of_sites),
        constraints=LinearConstraint(sparse.block_array(rows), ub=limits),
        integrality=np.append(np.ones(count * years), of_sites),
        bounds=Bounds(np.append(is_fixed, of_sites), np.append(is_allowed, of_sites + np.inf)),
        options={"time_limit": seconds, "mip_rel_gap": GAP},
    )
    if result.x is None:
        return fixed, False
    is_done = result.x[: count * years].reshape(count, years) > 0.5
    return np.where(is_done.any(axis=1), is_done.argmax(axis=1), NEVER), bool(result.success)
