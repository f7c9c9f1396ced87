"""Made-up networks for the planner and the forecast, with no database."""

import numpy as np

from maintenance.engine.network import GRADES, Assumptions, Network
from scoring.engine.deterioration.rates import STARTER_RATES
from scoring.verdicts.verdict import likelihood_at

ASSUMED = Assumptions(np.array([STARTER_RATES, 2 * STARTER_RATES]), np.array([0.001, 0.003, 0.01, 0.03, 0.1]), 0.04)


def random_network(rng, count):
    def price(size):
        return np.where(rng.random(count) < 0.1, np.nan, size * rng.lognormal(0, 0.7, count))

    grade, is_weak, strong = rng.integers(0, GRADES, count), rng.random(count) < 0.3, rng.integers(1, 4, count)
    weak = np.where(is_weak, rng.integers(3, 6, count), strong)
    likelihood = [
        [[likelihood_at(at, *stage) for at in range(GRADES)] for stage in ((short, True), (short,), (mended,))]
        for short, mended in zip(weak, strong, strict=True)
    ]
    never, repair = np.full(count, np.nan), price(50)
    treat_cost = np.column_stack([never, never, price(10), repair, 2 * repair])
    treat_cost[grade == 0] = np.nan
    return Network(
        count=np.ones(count),
        kind=rng.integers(0, 2, count),
        grade=grade,
        likelihood=np.array(likelihood),
        consequence=rng.integers(1, 6, count),
        loss=rng.lognormal(6, 1, count),
        closure_days=rng.uniform(1, 3, count),
        is_urgent=rng.random(count) < 0.1,
        attend_cost=price(30),
        is_weak=is_weak,
        strengthen_cost=price(200),
        strengthen_life=rng.choice([4, 30], count),
        treat_cost=treat_cost,
        treat_to=np.tile([0, 1, 1, 2, 2], (count, 1)),
        treat_life=np.tile([1, 1, 2, 5, 5], (count, 1)),
    )
