"""How often simulated slopes alarm, rightly and wrongly: python -m benchmarks.movement_trials [--trials N]

Each reading is checked as it would be on arrival, with no level set, and again with an alarm rate of 5 mm a day.
The shapes marked † were looked at only once the rules were drafted.
"""

import argparse
from collections.abc import Callable

import numpy as np

from monitoring.engine import DAY
from monitoring.engine.levels import Findings, Levels, examine
from monitoring.engine.simulation import creep_to_failure, with_noise

FIRST_SEED = 50_000
NO_LEVELS, WITH_RATE = Levels(resolution=0.1), Levels(rate_alarm=5, resolution=0.1)
STEADY_DAYS = 90
Rng = np.random.Generator


def drifting_noise(days: np.ndarray, rng: Rng) -> np.ndarray:
    """Heavy-tailed errors that each last several readings."""
    return np.convolve(rng.standard_t(3, len(days)) * 0.3, 0.7 ** np.arange(20))[: len(days)]


def seasonal_swing(days: np.ndarray, rng: Rng) -> np.ndarray:
    return rng.uniform(3, 20) * np.sin(2 * np.pi * days / 365 + rng.uniform(0, 7))


# Name: the range of Voight's α, and what is added to the movement.
FAILING: dict[str, tuple[float, float, Callable[[np.ndarray, Rng], np.ndarray]]] = {
    "α 1.8 to 2.2": (1.8, 2.2, lambda days, rng: 0 * days),
    "on top of steady creep": (1.8, 2.2, lambda days, rng: rng.uniform(0.5, 2) * days),
    "† with drifting noise": (1.8, 2.2, drifting_noise),
    "† with a seasonal swing": (1.8, 2.2, seasonal_swing),
    "† α 1.5 or so": (1.45, 1.6, lambda days, rng: 0 * days),
    "† α 2.5 or so": (2.4, 2.6, lambda days, rng: 0 * days),
}
# What is added to a steady pace of up to 1 mm a day.
STEADY: dict[str, Callable[[np.ndarray, Rng], np.ndarray]] = {
    "steady": lambda days, rng: 0 * days,
    "with a daily swing": lambda days, rng: rng.uniform(0.5, 2) * np.sin(2 * np.pi * days + rng.uniform(0, 7)),
    "† with a seasonal swing": seasonal_swing,
    "† with drifting noise": drifting_noise,
}


def reading_days(length: float, rng: Rng) -> np.ndarray:
    """Every 6 to 48 hours, not quite on time, with one reading in ten lost."""
    step = rng.choice([0.25, 0.5, 1, 2])
    days = np.arange(step, length, step)
    return (days - rng.uniform(0, 0.1 * step, len(days)))[rng.random(len(days)) > 0.1]


def follow(days: np.ndarray, moved: np.ndarray, rng: Rng) -> tuple[Findings, Findings]:
    times, values = (days * DAY).astype(int), with_noise(moved, rng.uniform(0.1, 1), rng)
    return examine(times, values, 0, NO_LEVELS), examine(times, values, 0, WITH_RATE)


def failing_row(name: str, trials: int) -> str:
    low, high, added = FAILING[name]
    leads, held, widths, warned, with_rate = [], [], [], 0, 0
    for seed in range(trials):
        rng = np.random.default_rng([FIRST_SEED + seed, list(FAILING).index(name)])
        onset = rng.uniform(10, 40)
        failure = onset + rng.uniform(25, 90)
        days = reading_days(failure, rng)
        moved = creep_to_failure(days, onset, failure, rng.uniform(0.3, 2), rng.uniform(low, high)) + added(days, rng)
        found, by_rate = follow(days, moved, rng)
        left, is_running = failure - days, days > onset
        leads += list(left[found.is_alarm & is_running][:1])
        warned += any(found.is_warning[is_running])
        with_rate += any(by_rate.is_alarm[is_running])
        earliest, latest = found.outlook.earliest, found.outlook.latest
        held += list(((earliest <= left) & (left <= latest))[~np.isnan(earliest)])
        widths += list(((latest - earliest) / left)[~np.isnan(earliest)])
    return (
        f"| {name} | {warned} | {len(leads)} | {min(leads):.1f} / {np.median(leads):.0f} "
        f"| {np.mean(held):.0%} of {len(held)} | {np.median(widths):.1f} | {with_rate} |"
    )


def steady_row(name: str, trials: int) -> str:
    warned = alarmed = with_rate = 0
    for seed in range(trials):
        rng = np.random.default_rng([2 * FIRST_SEED + seed, list(STEADY).index(name)])
        days = reading_days(STEADY_DAYS, rng)
        found, by_rate = follow(days, rng.uniform(0, 1) * days + STEADY[name](days, rng), rng)
        warned += any(found.is_warning)
        alarmed += any(found.is_alarm)
        with_rate += any(by_rate.is_alarm)
    return f"| {name} | {warned} | {alarmed} | {with_rate} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="of each shape")
    trials = parser.parse_args().trials
    print(f"Of {trials} failing slopes each:\n")
    print("| Shape | Warned first | Alarmed first | Days ahead, least / median | Ranges that held it ", end="")
    print("| Median width ÷ time left | Alarmed first, with the rate |\n|---|---|---|---|---|---|---|")
    for name in FAILING:
        print(failing_row(name, trials), flush=True)
    print(f"\nOf {trials} steady slopes each, over {STEADY_DAYS} days:\n")
    print("| Shape | Ever warned | Ever alarmed | Ever alarmed, with the rate |\n|---|---|---|---|")
    for name in STEADY:
        print(steady_row(name, trials), flush=True)


if __name__ == "__main__":
    main()
