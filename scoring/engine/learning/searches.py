"""Three population searches for a network's starting weights, each between -1 and 1.

Each takes a function from (individuals, size) weights to their errors, and returns the best found.
They are given about the same number of evaluations, so that comparing them is fair.
"""

from collections.abc import Callable

import numpy as np

Errors = Callable[[np.ndarray], np.ndarray]
Search = Callable[[Errors, int, np.random.Generator], np.ndarray]
EVALUATIONS = 1500
POPULATION = 30


def random_start(errors: Errors, size: int, rng: np.random.Generator) -> np.ndarray:
    """Plain BP: no search."""
    return rng.uniform(-1, 1, size)


def mind_evolution(errors: Errors, size: int, rng: np.random.Generator) -> np.ndarray:
    """Groups converge on their own winners (similartaxis), and the worst are replaced (dissimilation)."""
    superior, temporary, members, spread = 3, 3, 10, 0.15
    spent = 0

    def winner(individuals: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal spent
        spent += len(individuals)
        scores = errors(individuals)
        return scores.min(), individuals[scores.argmin()]

    def matured_group() -> tuple[float, np.ndarray]:
        return converge(winner(rng.uniform(-1, 1, (members, size))))

    def converge(best: tuple[float, np.ndarray]) -> tuple[float, np.ndarray]:
        while True:
            rival = winner(np.clip(best[1] + rng.normal(0, spread, (members, size)), -1, 1))
            if rival[0] >= best[0]:  # no new winner: the group is mature
                return best
            best = rival

    groups = [matured_group() for _ in range(superior)]
    while spent < EVALUATIONS:
        groups = [converge(group) for group in groups] + [matured_group() for _ in range(temporary)]
        groups = sorted(groups, key=lambda group: group[0])[:superior]
    return groups[0][1]


def genetic(errors: Errors, size: int, rng: np.random.Generator) -> np.ndarray:
    """Binary chromosomes, with tournament selection, one-point crossover, mutation and one elite."""
    bits, crossover, mutation = 10, 0.7, 0.005
    places = 2 ** np.arange(bits)

    def decode(genes: np.ndarray) -> np.ndarray:
        return 2 * (genes.reshape(-1, size, bits) @ places) / places.sum() - 1

    genes = rng.random((POPULATION, size * bits)) < 0.5
    for _ in range(EVALUATIONS // POPULATION):
        scores = errors(decode(genes))
        elite = genes[scores.argmin()]
        first, second = rng.integers(POPULATION, size=(2, 2, POPULATION))
        mothers, fathers = genes[np.where(scores[first] <= scores[second], first, second)]
        crossed = np.arange(size * bits) >= rng.integers(size * bits, size=(POPULATION, 1))
        crossed &= rng.random((POPULATION, 1)) < crossover
        genes = np.where(crossed, fathers, mothers) ^ (rng.random(genes.shape) < mutation)
        genes[0] = elite
    return decode(genes[0])[0]


def sparrow(errors: Errors, size: int, rng: np.random.Generator) -> np.ndarray:
    """Xue and Shen's sparrow search: producers forage, scroungers follow them, and scouts flee danger."""
    producers, scouts, safety = POPULATION // 5, POPULATION // 5, 0.8
    rounds = EVALUATIONS // POPULATION
    rank = np.arange(1, POPULATION + 1)[:, None]
    flock = rng.uniform(-1, 1, (POPULATION, size))
    scores = errors(flock)
    for _ in range(rounds - 1):
        order = scores.argsort()
        flock, scores = flock[order], scores[order]
        best, worst = flock[0], flock[-1]
        if rng.random() < safety:
            foraging = flock * np.exp(-rank / (rng.uniform(0.01, 1, rank.shape) * rounds))
        else:
            foraging = flock + rng.normal(size=rank.shape)
        signs = rng.choice([-1, 1], flock.shape)
        following = foraging[0] + (np.abs(flock - foraging[0]) * signs).mean(axis=1, keepdims=True)
        starving = rng.normal(size=rank.shape) * np.exp((worst - flock) / rank**2)
        moved = np.where(rank <= producers, foraging, np.where(rank <= POPULATION / 2, following, starving))
        for scout in rng.choice(POPULATION, scouts, replace=False):
            if scout > 0:
                moved[scout] = best + rng.normal(size=size) * np.abs(flock[scout] - best)
            else:
                moved[0] = best + rng.uniform(-1, 1) * np.abs(best - worst) / (scores[-1] - scores[0] + 1e-12)
        moved = np.clip(moved, -1, 1)
        moved_scores = errors(moved)
        better = moved_scores < scores
        flock[better], scores[better] = moved[better], moved_scores[better]
    return flock[scores.argmin()]


SEARCHES: dict[str, Search] = {"random": random_start, "mea": mind_evolution, "ga": genetic, "ssa": sparrow}
