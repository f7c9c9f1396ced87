"""The works programme, alone and through its interfaces: python -m benchmarks.programme [--candidates N ...]

The optimiser is set beside the same problem given whole to `scipy.optimize.milp`, and its answer beside the bound of
that problem's linear relaxation, which HiGHS finds without any of our code. Times are seconds of CPU.
"""

import argparse
import json
import resource
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from maintenance.engine import knapsack
from tests.servers import Installation

SHARES_OF_ALL_COSTS = (0.02, 0.3)
PLAIN_MILP_SECONDS = 20
SLOPES_A_CANDIDATE = 5.5  # in the simulated network


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def simulate_chains(count: int, kind: str) -> list[list[knapsack.Step]]:
    """Costs that are unrelated to risk, or that follow it closely, which is the knapsack's hard case."""
    rng = np.random.default_rng(count)
    gains = rng.integers(1, 6, count) * rng.integers(0, 5, count)
    costs = rng.lognormal(15, 1.2, count) if kind == "unrelated" else (gains + 2) * 1e6 * rng.uniform(0.99, 1.01, count)
    steps = list(zip(costs.astype(int).tolist(), gains.tolist(), strict=True))
    starts = [0, *(np.flatnonzero(rng.random(count - 1) < 0.8) + 1).tolist(), count]
    return [steps[start:end] for start, end in zip(starts, starts[1:], strict=False)]


def plain_milp(chains: list[list[knapsack.Step]], budget: int, whole: bool) -> float:
    costs, gains = np.array([step for chain in chains for step in chain], dtype=float).T
    later = np.flatnonzero([place > 0 for chain in chains for place in range(len(chain))])
    rows = np.arange(len(later))
    in_order = coo_array(
        (np.repeat([1, -1], len(later)), (np.r_[rows, rows], np.r_[later, later - 1])), (len(later), len(costs))
    )
    result = milp(
        -gains,
        constraints=[LinearConstraint([costs / 1e6], ub=budget / 1e6), LinearConstraint(in_order, ub=0)],
        integrality=int(whole),
        bounds=Bounds(0, 1),
        options={"time_limit": PLAIN_MILP_SECONDS, "mip_rel_gap": knapsack.GAP},
    )
    return -(result.fun or 0)


def compare_optimisers(count: int, kind: str, share: float) -> str:
    chains = simulate_chains(count, kind)
    budget = int(share * sum(cost for chain in chains for cost, _gain in chain))
    choice, seconds = timed(lambda: knapsack.best(chains, budget))
    cost, gain = knapsack.total(chains, choice.taken)
    assert cost <= budget
    bound = plain_milp(chains, budget, whole=False)
    plain_gain, plain_seconds = timed(lambda: plain_milp(chains, budget, whole=True))
    return (
        f"| {count:,} | {kind} | {share:.0%} | {gain:,} | {1 - gain / bound:.3%} | {seconds:.2f} "
        f"| {plain_gain:,.0f} | {plain_seconds:.2f} |"
    )


def prepare(slopes: int) -> None:
    from benchmarks.nightly import run_to_the_end, seed
    from demo.works import set_example_prices
    from slopeasset.accounts.models import User

    seed(slopes, visits=1)
    run_to_the_end(slopes)
    set_example_prices()
    User.objects.create_superuser("administrator")


def time_requests(budget: int) -> dict[str, float]:
    from django.test import Client

    from slopeasset.accounts.models import User

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get())
    page = "/admin/maintenance/programme/plan/"
    # The first request loads the libraries, as a server does once.
    client.get(page, {"budget": budget})
    shown, page_seconds = timed(lambda: client.get(page, {"budget": budget}))
    answer, api_seconds = timed(lambda: client.post("/api/v1/programmes/plan/", {"budget": budget}, "application/json"))
    assert "Accept the programme" in shown.text
    plan = answer.json()
    figures = {name: plan[name] for name in ("risk_reduction", "bound", "worst_first_reduction")}
    return figures | {"candidates": len(plan["items"]), "page": page_seconds, "api": api_seconds}


def time_interfaces(count: int) -> str:
    budget = 30_000 * count

    def command() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        installation.run("plan", "--budget", budget)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    with tempfile.TemporaryDirectory() as folder, Installation(folder) as installation:
        installation.run("migrate")
        installation.python(f"from benchmarks.programme import prepare; prepare({int(count * SLOPES_A_CANDIDATE)})")
        first, again = command(), command()
        code = f"import json; from benchmarks.programme import time_requests as t; print(json.dumps(t({budget})))"
        found = json.loads(installation.python(code))
    gain = found["risk_reduction"]
    return (
        f"| {found['candidates']:,} | {first:.1f} | {again:.1f} | {found['page']:.2f} | {found['api']:.2f} "
        f"| {gain:,} | {1 - gain / found['bound']:.3%} | {found['worst_first_reduction']:,} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--only", choices=["optimiser", "interfaces"])
    options = parser.parse_args()
    if options.only != "interfaces":
        print("| Candidates | Costs | Budget | Risk removed | Below the bound | Seconds | Plain milp | Its seconds |")
        for count in options.candidates:
            for kind in ("unrelated", "follow risk"):
                for share in SHARES_OF_ALL_COSTS:
                    print(compare_optimisers(count, kind, share), flush=True)
    if options.only != "optimiser":
        print("| Candidates | First command | Command | Page | API | Risk removed | Below the bound | Worst first |")
        for count in options.candidates:
            print(time_interfaces(count), flush=True)


if __name__ == "__main__":
    main()
