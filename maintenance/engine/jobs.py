"""The jobs that slopes call for today, with what each would cost and save in each year of a plan."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from maintenance.engine.network import GRADES, Assumptions, Network, Savings, Stage, after_years, per_cost
from maintenance.engine.planner import NOTHING, Jobs


class Task(IntEnum):
    ATTEND = 0  # deal with a failure, alarm or urgent report
    TREAT = 1  # upkeep at grade B, or a repair at C or D
    STRENGTHEN = 2


class Called(NamedTuple):
    jobs: Jobs
    row: np.ndarray  # of each job's slope in the network
    task: np.ndarray


def jobs_of(network: Network, assumptions: Assumptions, years: int) -> Called:
    """The priced jobs, in the network's order. Attending comes first on its slope, and must be done.

    A slope's likelihood is that of its worst cause. So where it needs both treating and strengthening, the better
    value comes first, and the other is credited only with what it adds. A job that waits forgoes what it would have
    saved meanwhile, and a treatment that waits is priced by the grades that the slope may have reached.
    """
    savings, grade, stage = Savings(network, assumptions), network.grade, network.stage_once_attended
    cost = np.empty((len(network), len(Task), years))
    cost[:, Task.ATTEND] = np.where(network.is_urgent, network.attend_cost, np.nan)[:, None]
    cost[:, Task.TREAT] = _cost_of_treating(network, assumptions, years)
    cost[:, Task.STRENGTHEN] = np.where(network.is_weak, network.strengthen_cost, np.nan)[:, None]
    is_job = ~np.isnan(cost[:, :, 0])
    treating_alone = per_cost(savings.of_treating(grade, stage), cost[:, Task.TREAT, 0])
    strengthening_alone = per_cost(savings.of_strengthening(grade, False), cost[:, Task.STRENGTHEN, 0])
    treats_first = is_job[:, Task.TREAT] & ~(strengthening_alone >= treating_alone)

    def saved_within(**years: int) -> np.ndarray:
        saved = np.empty(is_job.shape)
        saved[:, Task.ATTEND] = savings.of_attending(grade, **years)
        saved[:, Task.TREAT] = savings.of_treating(grade, np.where(treats_first, stage, Stage.STRONG), **years)
        treated, untreated = (savings.of_strengthening(grade, each, **years) for each in (True, False))
        saved[:, Task.STRENGTHEN] = np.where(treats_first, treated, untreated)
        return saved

    in_all = saved_within()
    saving = np.stack([in_all - saved_within(years=waited) for waited in range(years)], axis=2).clip(min=0)
    in_turn = np.where(
        treats_first[:, None], [Task.ATTEND, Task.TREAT, Task.STRENGTHEN], [Task.ATTEND, Task.STRENGTHEN, Task.TREAT]
    )
    row, turn = np.nonzero(np.take_along_axis(is_job, in_turn, axis=1))
    task = in_turn[row, turn]
    after = np.where(np.diff(row, prepend=-1) == 0, np.arange(len(row)) - 1, NOTHING)
    return Called(Jobs(cost[row, task], saving[row, task], after, must_do=task == Task.ATTEND), row, task)


def _cost_of_treating(network: Network, assumptions: Assumptions, years: int) -> np.ndarray:
    """Entry [row, year]. A worse grade that has no price, or a lower one, is taken to cost what today's does."""
    today = network.treat_cost[np.arange(len(network)), network.grade][:, None]
    extra = np.nan_to_num(network.treat_cost - today).clip(min=0) * (np.arange(GRADES) > network.grade[:, None])
    chances = after_years(assumptions.ageing, np.arange(years))[network.kind, :, network.grade]
    return today + np.einsum("ryg,rg->ry", chances, extra)
