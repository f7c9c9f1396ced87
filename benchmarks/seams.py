"""The non-circular search beside a far longer one, on random layered sections with thin weak seams.

The longer search surveys a finer mesh, races more starts for longer, and adds 20,000 drawn at random.
Both use the same equations and the same rules for which slips are admissible.
"""

import argparse
import time
from dataclasses import replace
from functools import partial

import numpy as np

from scoring.engine.stability import noncircular, search, solver
from scoring.engine.stability.compiled import general
from scoring.engine.stability.noncircular import Effort, Found, Round
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import Section
from scoring.engine.stability.views import NO_CRACK, View
from scoring.engine.stability.workspace import Equations, Workspace, build_workspace

LONG = Effort(
    stations=120,
    wedges=((30, 45), (30, 62), (8, 55), (8, 68), (2, 38), (18, 50)),
    wedges_each=16,
    circles=20,
    heats=(
        (
            Round(100, 5, 16, 3),
            Round(50, 8, 24, 10, cuts=(0.2, 0.35, 0.5, 0.65, 0.8)),
            Round(20, 12, 30, 25),
            Round(6, 20, 50, 50),
        ),
        (Round(24, 6, 12, 15), Round(6, 10, 24, 40, cuts=(0.25, 0.45, 0.65, 0.85))),
    ),
    final=Round(2, 24, 60, 50),
)
RANDOM_STARTS = 20_000
RANDOM_ROUNDS = (Round(100, 6, 20, 10), Round(30, 10, 24, 25), Round(6, 18, 50, 50))


def seamed_section(seed: int) -> Section:
    """One to three benches in two soils, over one or two seams 0.1 to 0.8 m thick: level, dipping or bent."""
    random = np.random.default_rng(seed)
    ground = [(0.0, 0.0)]
    for _ in range(random.integers(1, 4)):
        rise, (x, y) = random.uniform(4, 10), ground[-1]
        crest = x + rise * random.uniform(0.8, 2.5)
        ground += [(crest, y + rise), (crest + random.uniform(2, 6), y + rise)]
    crest, height = ground[-2]
    left, right = -random.uniform(2, 4) * height, crest + random.uniform(2, 4) * height
    ground = [(left, 0.0), *ground[:-1], (right, height)]

    def soil(low: tuple[float, float], high: tuple[float, float]) -> dict[str, float]:
        cohesion, friction_angle = random.uniform(low, high)
        return {"unit_weight": random.uniform(17, 22), "cohesion": cohesion, "friction_angle": friction_angle}

    level = random.uniform(0.3, 0.9) * height
    layers: list[dict] = [soil((8, 18), (40, 36)), soil((8, 18), (40, 36)) | {"top": [[left, level], [right, level]]}]
    for level in sorted(random.uniform(-0.5, 0.5, random.integers(1, 3)) * height, reverse=True):
        dip, bend = random.choice([0, random.uniform(-0.08, 0.25)]), random.choice([0, random.uniform(-0.1, 0.4)])
        knee = random.uniform(0, crest)
        top = np.array([[x, level + dip * x + bend * max(x - knee, 0)] for x in (left, knee, right)])
        layers.append(soil((0, 6), (10, 18)) | {"top": top.tolist()})
        layers.append(soil((15, 22), (80, 40)) | {"top": (top - [0, random.uniform(0.1, 0.8)]).tolist()})
    data = {"ground": ground, "layers": layers, "firm_base": -height}
    if random.random() < 0.5:
        data["water_table"] = [[left, -1], [0, -0.5], [right, height * random.uniform(0.2, 0.9)]]
    return parse_section(data)


def far_longer_fos(section: Section) -> float:
    view = View.of(section, 1)
    seen = view.section
    space = build_workspace(seen, Equations.SPENCER, seismic=False)
    solver.prepare_search(space, NO_CRACK, is_circle=True)
    circles = search.critical(seen, space.cells, space.ground, partial(search.run, general.search_from, space))
    factors = [circles[0, search.FACTOR]]
    for find in (
        lambda: noncircular.critical(seen, space, circles, LONG),
        lambda: noncircular.race(space, _random(space), RANDOM_ROUNDS),
    ):
        solver.prepare_search(space, NO_CRACK, is_circle=False)
        if found := find():
            factors.append(solver.confirmed(view, space, view.bent_slip(found.vertices, 0.0), found.factor).fos)
    return min(factors)


def _random(space: Workspace) -> list[Found]:
    random, (along, xs, ys) = np.random.default_rng(0), space.ground.T
    ends = np.sort(random.uniform(0, along[-1], (RANDOM_STARTS, 2)))
    x, y = np.interp(ends, along, xs), np.interp(ends, along, ys)
    shares = np.sort(random.random((RANDOM_STARTS, 3)))
    sags = random.uniform(0, 1.2, (RANDOM_STARTS, 1)) * shares * (1 - shares) * np.diff(x)
    trials = np.zeros((RANDOM_STARTS, 5, 2))
    trials[:, [0, -1], 0] = ends
    trials[:, 1:-1, 0], trials[:, 1:-1, 1] = x[:, :1] + shares * np.diff(x), y[:, :1] + shares * np.diff(y) - sags
    rows = noncircular.judge_all(space, trials)
    return [Found(trials[index], *rows[index]) for index in np.argsort(rows[:, 0])[:400]]


def spencer_fos(section: Section, kind: str) -> float:
    return solver.solve(replace(section, search=kind), False, Equations.SPENCER).fos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=70_000, help="the search was tuned on lower seeds")
    options = parser.parse_args()
    solver.warm_up()
    sections = [seamed_section(options.first_seed + index) for index in range(options.sections)]
    factors = {}
    for name, find in (
        ("circles", partial(spencer_fos, kind="circular")),
        ("polylines", partial(spencer_fos, kind="noncircular")),
        ("far longer", far_longer_fos),
    ):
        start = time.process_time()
        factors[name] = np.array([find(section) for section in sections])
        print(f"{name}: {(time.process_time() - start) / len(sections) * 1e3:.1f} ms a section")
    excess = factors["polylines"] / factors["far longer"] - 1
    print(f"Within 2 % of the far longer search: {(excess <= 0.02).sum()} of {len(sections)}")
    print(f"Above it: median {np.median(excess):.2%}, worst {excess.max():.2%}")
    print(f"Above Spencer's circle, or with no answer: {(~(factors['polylines'] <= factors['circles'])).sum()}")
    print(f"Below that circle: median {np.median(1 - factors['polylines'] / factors['circles']):.1%}")


if __name__ == "__main__":
    main()
