"""A slow, plain Bishop solver for six-parameter slopes, against which the product's is measured.

It shares no code with the product: ordinary slices, bisection for the factor, and grids for the search.
`python -m benchmarks.exhaustive [N]` compares the two on N random slopes.
"""

import math
import sys

import numpy as np
from numba import njit

from scoring.engine.stability.bishop import simple_fos


def random_slopes(count: int, seed: int) -> np.ndarray:
    """Slopes of 12-80° and 2-100 m. A tenth have no friction, and another tenth no cohesion."""
    random = np.random.default_rng(seed)
    slopes = random.uniform([15, 1, 5, 12, 2, 0], [25, 80, 45, 80, 100, 0.5], (count, 6))
    slopes[:, 4] = 2 * 50 ** random.random(count)
    slopes[0::10, 2] = 0
    slopes[5::10, 1] = 0
    return slopes


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _factor(slope, kh, depth, exit_along, entry_along, bulge, slices, ceiling):
    """The factor on one circle, or infinity if it is not admissible or is above `ceiling`."""
    unit_weight, cohesion, friction_angle, slope_angle, height, ru = slope
    friction, beta = math.tan(math.radians(friction_angle)), math.radians(slope_angle)
    face = height / math.sin(beta)
    run = face * math.cos(beta)
    up0, up1 = min(max(exit_along, 0), face), min(max(entry_along, 0), face)
    x0, y0 = exit_along - up0 + up0 * math.cos(beta), up0 * math.sin(beta)
    x1, y1 = entry_along - up1 + up1 * math.cos(beta), up1 * math.sin(beta)
    if x1 - x0 < 1e-6 or y1 <= y0:
        return math.inf
    chord, rise = math.hypot(x1 - x0, y1 - y0), math.atan2(y1 - y0, x1 - x0)
    low, widest = min(rise, math.pi / 2 - rise), math.pi / 2 - rise
    for _ in range(30 if y0 - chord / 2 / math.sin(widest) * (1 - math.cos(widest - rise)) < -depth else 0):
        half = (low + widest) / 2
        if half > rise and y0 - chord / 2 / math.sin(half) * (1 - math.cos(half - rise)) < -depth:
            widest = half
        else:
            low = half
    half = widest * bulge
    radius = chord / 2 / math.sin(half)
    xc, yc = x0 - radius * math.sin(rise - half), y0 + radius * math.cos(rise - half)
    if x0 < 0 and math.hypot(xc, yc) > radius:
        return math.inf
    toe, crest = math.asin((max(x0, 0) - xc) / radius), math.asin(min((min(x1, run) - xc) / radius, 1))
    edges = (rise - half, toe, crest, rise + half)
    strength, cosine, tilt = np.zeros(3 * slices), np.ones(3 * slices), np.zeros(3 * slices)
    drive = 0.0
    for part in range(3):
        step = (edges[part + 1] - edges[part]) / slices
        if step < 1e-12:
            continue
        sin, cos = math.sin(edges[part] + step / 2), math.cos(edges[part] + step / 2)
        sin_step, cos_step = math.sin(step), math.cos(step)
        for index in range(part * slices, (part + 1) * slices):
            x, y, width = xc + radius * sin, yc - radius * cos, radius * cos * step
            top = (0.0, x * height / max(run, 1e-12), height)[part]
            weight = unit_weight * (top - y) * width
            strength[index] = cohesion * width + weight * (1 - ru) * friction
            cosine[index], tilt[index] = cos, sin * friction
            drive += weight * (sin + kh * (yc - (top + y) / 2) / radius)
            sin, cos = sin * cos_step + cos * sin_step, cos * cos_step - sin * sin_step
    low, high = max(0.0, (-tilt / cosine).max()), ceiling
    if drive <= 0 or low >= high:
        return math.inf
    for attempt in range(36):
        trial = (low + high) / 2 if attempt else high
        resistance = 0.0
        for index in range(3 * slices):
            resistance += strength[index] / (trial * cosine[index] + tilt[index])
        if resistance <= drive:
            high = trial
        elif attempt:
            low = trial
        else:
            return math.inf
    return high


@njit(cache=True)
def _lowest(slope, kh, depth, exits, entries, bulges, slices, best):
    for exit_along in exits:
        for entry_along in entries:
            for bulge in bulges:
                factor = _factor(slope, kh, depth, exit_along, entry_along, bulge, slices, best[0])
                if factor < best[0]:
                    best = (factor, exit_along, entry_along, bulge)
    return best


def exhaustive_fos(slope: np.ndarray, kh: float = 0.0, depth: float = math.nan) -> float:
    """Grid toe, upright, near, deep and face circles apart, and shrink a grid ten times around the best of each."""
    height = slope[4]
    depth = 2 * height if math.isnan(depth) else depth
    face, reach = height / math.sin(math.radians(slope[3])), 4 * (height + depth)
    behind = np.geomspace(0.002 * height, reach, 26)
    entries = face + np.concatenate([face * np.array([-0.6, -0.3, -0.1, 0]), behind])
    bulges = np.concatenate([[0.002, 0.03], np.linspace(0.1, 1, 10)])
    families = (
        (np.zeros(1), bulges),
        (np.zeros(1), np.ones(1)),
        (-height * np.linspace(0.1, 0.7, 5), bulges),
        (-np.geomspace(0.8 * height, reach, 10), bulges),
        (face * np.linspace(0.04, 0.8, 7), bulges),
    )
    slope, unfound, zoom = tuple(slope), (1e6, 0.0, 0.0, 1.0), np.linspace(-1, 1, 5)
    lowest = math.inf
    for exits, shapes in families:
        best = _lowest(slope, kh, depth, exits, entries, shapes, 12, unfound)
        if best[0] > 1.2 * lowest:
            continue
        exit_step = 0.3 * abs(best[1]) + (0.1 * height if best[1] else 0)
        entry_step, bulge_step = 0.4 * abs(best[2] - face) + 0.01 * height, 0.15
        for scale in 0.65 ** np.arange(10):
            grid = (
                np.unique((best[1] + scale * exit_step * zoom).clip(-reach)),
                (best[2] + scale * entry_step * zoom).clip(max=face + reach),
                np.unique((best[3] + scale * bulge_step * zoom).clip(0.002, 1)),
            )
            best = _lowest(slope, kh, depth, *grid, 24, (1.05 * best[0] + 1e-6, *best[1:]))
        lowest = min(lowest, _factor(slope, kh, depth, *best[1:], 400, 2 * best[0] + 1e-3))
    return lowest


def excess(found: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """How far above the reference, as a fraction of it. Factors below 0.01 count as 0.01: no strength."""
    return np.maximum(found, 0.01) / np.maximum(reference, 0.01) - 1


def main() -> None:
    slopes = random_slopes(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, seed=2027)
    errors = excess(simple_fos(slopes), np.array([exhaustive_fos(slope) for slope in slopes]))
    print(f"{len(slopes)} slopes: {np.mean(np.abs(errors) <= 0.005):.1%} within 0.5 % of the exhaustive search")
    print(f"furthest above it {errors.max():+.3%}, furthest below {errors.min():+.3%}")


if __name__ == "__main__":
    main()
