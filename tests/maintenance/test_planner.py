from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from maintenance.engine.jobs import Task, jobs_of
from maintenance.engine.planner import NEVER, NOTHING, Jobs, in_order, plan
from tests.maintenance.networks import ASSUMED, random_network


def small_case(seed):
    rng = np.random.default_rng(seed)
    years = int(rng.integers(1, 4))
    network = replace(random_network(rng, 8), is_urgent=np.zeros(8, bool))
    jobs = jobs_of(network, ASSUMED, years).jobs
    jobs = Jobs(jobs.cost[:5], jobs.saving[:5], jobs.after[:5], jobs.must_do[:5])
    if seed % 2:
        jobs = replace(jobs, site=rng.integers(-1, 2, len(jobs.cost)), set_up=jobs.cost[:, 0] / 2)
    return jobs, rng.uniform(0, 150, years)


def spent_by(jobs, years, count):
    spent, set_ups = [0] * count, {}
    for job, year in enumerate(years):
        if year != NEVER:
            spent[year] += jobs.cost[job, year]
            if jobs.site is not None and jobs.site[job] != NOTHING:
                set_ups.setdefault((jobs.site[job], year), []).append(jobs.set_up[job])
    for (_site, year), costs in set_ups.items():
        spent[year] -= sum(costs) - max(costs)
    return spent


def is_allowed(jobs, years, budgets):
    followers = [(year, years[before]) for year, before in zip(years, jobs.after, strict=True) if before != NOTHING]
    in_turn = all(year == NEVER or NEVER != before <= year for year, before in followers)
    return in_turn and all(spent_by(jobs, years, len(budgets)) <= budgets + 1e-4)


def test_on_small_cases_the_plan_equals_brute_force():
    beats_the_first_answer = 0
    for seed in range(40):
        jobs, budgets = small_case(seed)
        best = max(
            sum(jobs.saving[job, year] for job, year in enumerate(years) if year != NEVER)
            for years in product(range(NEVER, len(budgets)), repeat=len(jobs.cost))
            if is_allowed(jobs, years, budgets)
        )
        found, quick = plan(jobs, budgets), plan(jobs, budgets, seconds=0)
        assert found.is_best and found.saving == pytest.approx(best, rel=1e-5)
        for schedule in (found, quick, in_order(jobs, budgets)):
            assert is_allowed(jobs, schedule.year, budgets)
            assert schedule.spent == pytest.approx(spent_by(jobs, schedule.year, len(budgets)))
        beats_the_first_answer += found.saving > quick.saving
    assert beats_the_first_answer


def test_more_money_in_any_year_never_saves_less():
    for seed in range(12):
        jobs, budgets = small_case(seed)
        steps = np.random.default_rng(seed).uniform(0, 40, (4, len(budgets)))
        savings = [plan(jobs, more).saving for more in budgets + steps.cumsum(axis=0)]
        assert (np.diff(savings) > -1e-6).all()


def test_a_must_do_job_takes_the_first_year_that_can_pay_for_it_with_what_it_waits_on():
    cost, saving = np.array([[5.0] * 3, [8.0] * 3, [9.0] * 3]), np.array([[0.0] * 3, [0.0] * 3, [90, 80, 70]])
    jobs = Jobs(cost, saving, after=np.array([NOTHING, 0, NOTHING]), must_do=np.array([False, True, False]))
    assert plan(jobs, [9, 9, 9]).year.tolist() == [0, 1, 2]
    assert plan(jobs, [4, 4, 4]).year.tolist() == [NEVER] * 3


def test_only_priced_work_is_a_job_and_waiting_never_pays():
    network = random_network(np.random.default_rng(1), 200)
    jobs, row, task = jobs_of(network, ASSUMED, 5)
    assert np.isfinite(jobs.cost).all() and (np.diff(jobs.cost) >= -1e-9).all()
    assert (np.diff(jobs.saving) <= 1e-9).all()
    assert set(network.grade[row[task == Task.TREAT]]) == {2, 3, 4}
    assert row[jobs.must_do].tolist() == np.flatnonzero(network.is_urgent & (network.attend_cost > 0)).tolist()
    assert plan(jobs_of(network[:0], ASSUMED, 2).jobs, [1, 1]).spent.tolist() == [0, 0]
