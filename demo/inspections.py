"""Simulated inspections: works that decay at their own pace and are sometimes repaired."""

from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd
from django.utils import timezone

from inspections.choices import Group
from inspections.indicators import INDICATORS, NOT_PRESENT
from slopes.choices import Material

WORKS = [indicator for indicator in INDICATORS if indicator.group != Group.SITE]
LIMITS = np.array([indicator.limits for indicator in WORKS])
DAYS_BETWEEN_VISITS = 182


def simulate_visits(slopes: pd.DataFrame, rounds: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
    """A table of inspections for each half-yearly round, oldest first."""
    count = len(slopes)
    groups = pd.factorize(np.array([indicator.group.value for indicator in WORKS]))[0]
    present = np.column_stack([slopes[indicator.group.value] for indicator in WORKS])
    # Decay of 1, 2 and 3 is where grades B, C and D begin. Defects in one group of works go together.
    pace = 0.10 * rng.lognormal(0, 0.55, (count, 1)) * rng.lognormal(0, 0.45, (count, 3))[:, groups]
    decay = pace * rng.gamma(max(1, 7 - rounds), 1, present.shape)
    last_visit = timezone.localdate().toordinal() - rng.integers(3, 200, count)
    for rounds_left in range(rounds - 1, -1, -1):
        repaired = (decay > 2) & (rng.random((count, 1)) < 0.35)
        decay = np.where(repaired, 0, decay) + pace * rng.gamma(1, 1, decay.shape)
        values = np.column_stack([_measured(decay[:, column], column) for column in range(len(WORKS))])
        grades = np.where(present, 1 + (values[:, :, None] >= LIMITS).sum(axis=2), 0)
        values[rng.random(values.shape) < 0.004] = np.nan
        visits = pd.DataFrame(np.where(present, values, NOT_PRESENT), columns=[indicator.name for indicator in WORKS])
        days = last_visit - rounds_left * DAYS_BETWEEN_VISITS - rng.integers(0, 20, count) * (rounds_left > 0)
        yield visits.assign(
            slope_id=slopes.id.to_numpy(),
            uuid=[rng.bytes(16).hex() for _ in range(count)],
            date=[date.fromordinal(day) for day in days.tolist()],
            grade=np.where(rng.random(count) < 0.25, _simulated_judgement(grades, slopes, rng), ""),
        )


def _measured(decay: np.ndarray, column: int) -> np.ndarray:
    indicator = WORKS[column]
    values = np.interp(decay, [0.45, 1, 2, 3, 6], [0, *indicator.limits, 2 * indicator.limits[2]])
    return np.minimum(np.floor(values) if indicator.whole else values.round(1), indicator.high)


def _simulated_judgement(grades: np.ndarray, slopes: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Grades from an imagined engineer, who minds bad drains more than the weights do, above all on swelling clay."""
    worst, drains = grades.max(axis=1), grades[:, :2].max(axis=1)
    structural = grades[:, [indicator.structural for indicator in WORKS]].max(axis=1)
    swelling = (slopes.material == Material.EXPANSIVE_SOIL.value).to_numpy()
    judged = np.maximum.reduce([worst - 1, structural, drains + (swelling & (drains == 3)), np.minimum(worst, 1)])
    judged += (rng.random(len(judged)) < 0.05) & (judged < worst)
    return np.array(["", "A", "B", "C", "D"])[judged]
