"""The forecast's speed, and the plan's gain over worst first: python -m benchmarks.forecast [--slopes N ...]

Speed is five budgets over 20 years through the command, loading included, beside the first scoring run of the same
register, in seconds of CPU. The forecast is the register's first, and so also sizes every remedy.

The gain is on the demo, in a simulated world that the planner knows nothing of. Each year it sees the true grades,
plans that year's budget by its own rates, and whole jobs are done.
"""

import argparse
import io
import os
import resource
import time
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.harness import scratch_installation, step_in
from inspections.engine.grades import NO_GRADE, B, D
from maintenance.engine import planner
from maintenance.engine.jobs import Task, jobs_of
from maintenance.engine.network import Assumptions, Network

step = partial(step_in, "benchmarks.forecast")
YEARS, RUNS = 20, 20
BUDGETS_A_SLOPE = (250, 500, 1000, 2500, 5000)
DEMO_BUDGETS = (300_000, 1_000_000, 3_000_000)


class World(NamedTuple):
    """Unlike the planner's, its slopes wear faster the longer they stay in a grade, and each has its own frailty."""

    median_years: tuple[float, float, float]  # in A, B and C
    failure_rates: tuple[float, ...]
    upkeep_works: float  # the chance that it does any good


WORLDS = {
    "slow ageing": World((14, 9, 7), (0.002, 0.004, 0.008, 0.02, 0.05), 1),
    "fast ageing; half of all upkeep is wasted": World((6, 3, 4), (0.0005, 0.004, 0.02, 0.04, 0.15), 0.5),
}


def loss_in(world: World, network: Network, assumed: Assumptions, budget: float, by_value: bool, seed: int) -> float:
    """The discounted loss of one future. Both ways of planning meet the same chances."""
    rng, rows, loss = np.random.default_rng(seed), np.arange(len(network)), 0.0
    frailty, proneness = rng.lognormal(0, 0.5, (2, len(network)))
    medians = np.array([np.inf, *world.median_years, np.inf])

    def stay(grade: np.ndarray, chance: np.ndarray) -> np.ndarray:
        return medians[grade] / frailty * np.sqrt(-np.log2(chance))  # Weibull, of shape 2

    grade, is_urgent, is_weak = network.grade.copy(), network.is_urgent.copy(), network.is_weak.copy()
    worsens_at = stay(grade, rng.random(len(network))) * rng.random(len(network))
    weakens_at = np.full(len(network), np.inf)
    for year, worth in enumerate(assumed.worth(YEARS)):
        luck, after_works, after_ageing, lasting = rng.random((4, len(network)))
        now = replace(network, grade=grade, is_urgent=is_urgent, is_weak=is_weak)
        # Worst first too spends on upkeep, with what is left when every flagged slope is mended.
        risk = now.likelihood[rows, now.stage, grade] * now.consequence
        in_list = np.lexsort((-risk, (grade <= B) & ~is_weak))
        jobs, row, task = jobs_of(now[in_list], assumed, years=1)
        schedule = planner.plan(jobs, [budget], seconds=0) if by_value else planner.in_order(jobs, [budget])
        done = {each: np.isin(rows, in_list[row[(schedule.year == 0) & (task == each)]]) for each in Task}

        is_urgent &= ~done[Task.ATTEND]
        weakens_at = np.where(done[Task.STRENGTHEN], year + network.strengthen_life * (0.25 + lasting), weakens_at)
        is_weak = is_weak & ~done[Task.STRENGTHEN] | (weakens_at < year + 1)
        treated = done[Task.TREAT] & ((grade != B) | (luck < world.upkeep_works))
        held = network.treat_life[rows, grade] * (0.25 + lasting)
        grade = np.where(treated, network.treat_to[rows, grade], grade)
        worsens_at = np.where(treated, year + held + stay(grade, after_works), worsens_at)
        worsens = (worsens_at < year + 1) & (grade != NO_GRADE) & (grade != D)
        grade = grade + worsens
        worsens_at = np.where(worsens, worsens_at + stay(grade, after_ageing), worsens_at)

        stage = replace(network, is_urgent=is_urgent, is_weak=is_weak).stage
        rates = np.array(world.failure_rates)[network.likelihood[rows, stage, grade] - 1]
        loss += worth * (rates * proneness) @ network.loss
    return loss


def gain_rows() -> list[str]:
    from maintenance.services.forecasts import DISCOUNT
    from maintenance.services.network import load_inputs
    from slopes.models import Slope

    inputs, rows = load_inputs(Slope.objects.all()), []
    for name, world in WORLDS.items():
        loss = partial(loss_in, world, inputs.network, inputs.assumptions(DISCOUNT / 100))
        for budget in DEMO_BUDGETS:
            ours, worst = (np.array([loss(budget, way, seed) for seed in range(RUNS)]) for way in (True, False))
            gains = 100 * (1 - ours / worst)
            gain = f"{gains.mean():.1f} ± {2 * gains.std(ddof=1) / RUNS**0.5:.1f} %"
            rows.append(f"| {name} | {budget:,} | {ours.mean():,.0f} | {worst.mean():,.0f} | {gain} |")
    return rows


def time_scoring(count: int) -> float:
    from benchmarks.nightly import run_to_the_end
    from demo.works import set_example_prices
    from scoring.engine.stability.analysis import warm_up

    set_example_prices()
    warm_up()
    began = time.process_time()
    run_to_the_end(count)
    return time.process_time() - began


def time_forecast(count: int) -> dict[str, float]:
    from django.core.management import call_command

    from scoring.engine.stability.analysis import warm_up

    warm_up()
    began = time.process_time()
    budgets = [str(count * each) for each in BUDGETS_A_SLOPE]
    call_command("forecast", years=YEARS, budget=budgets, stdout=io.StringIO(), stderr=io.StringIO())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {"seconds": time.process_time() - began, "megabytes": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slopes", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--no-gain", action="store_true")
    options = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    print(
        "| Slopes | First scoring run | First forecast | Ratio | Second forecast | Peak memory |\n" + "|---" * 6 + "|"
    )
    for count in options.slopes:
        with scratch_installation("sqlite") as installation:
            step_in("benchmarks.nightly", installation, f"seed({count}, 1)")
            step_in("benchmarks.nightly", installation, "train_health_model()")
            scoring = step(installation, f"time_scoring({count})")
            first, second = (step(installation, f"time_forecast({count})") for _ in range(2))
        times = f"{scoring:.1f} | {first['seconds']:.1f} | {first['seconds'] / scoring:.2f} | {second['seconds']:.1f}"
        print(f"| {count:,} | {times} | {first['megabytes']:.0f} MB |", flush=True)
    if not options.no_gain:
        print("\n| World | Budget a year | Loss, planned | Loss, worst first | Less loss |\n" + "|---" * 5 + "|")
        with scratch_installation("sqlite") as installation:
            installation.run("demo", "--no-serve")
            print(*step(installation, "gain_rows()"), sep="\n")


if __name__ == "__main__":
    main()
