"""Simulated inspections: works that decay at their own pace and are sometimes repaired."""

import itertools
from collections.abc import Iterator
from datetime import date

import numpy as np
import pandas as pd
from django.utils import timezone

from inspections.checklist import NOT_PRESENT, Answer, Item
from inspections.choices import Role, Works
from inspections.starter import STARTER
from slopeasset.common.bulk import as_json
from slopes.choices import Material
from slopes.models import Slope

WORKS = [item for item in STARTER.weighted if not item.is_of_site]
OF_GROUND = STARTER.with_role(Role.GROUND, Role.SEVERE, Role.SCREENING)
ROUNDS_WITH_GROUND = 2  # as in an agency that began with its works alone
LIMITS = np.array([indicator.limits for indicator in WORKS])
DAYS_BETWEEN_VISITS = 182
ROUNDS_BETWEEN_MENDING = 6  # of the ground


def simulate_visits(
    slopes: pd.DataFrame,
    rounds: int,
    rng: np.random.Generator,
    days_between: int = DAYS_BETWEEN_VISITS,
    rounds_with_ground: int = ROUNDS_WITH_GROUND,
) -> Iterator[pd.DataFrame]:
    """A table of inspections for each round, oldest first."""
    count = len(slopes)
    groups = pd.factorize(np.array([indicator.works for indicator in WORKS]))[0]
    present = np.column_stack([slopes[indicator.works] for indicator in WORKS])
    # Decay of 1, 2 and 3 is where grades B, C and D begin. Defects in one group of works go together.
    pace = 0.10 * rng.lognormal(0, 0.55, (count, 1)) * rng.lognormal(0, 0.45, (count, 3))[:, groups]
    pace *= days_between / DAYS_BETWEEN_VISITS
    decay = pace * rng.gamma(max(1, 7 - rounds), 1, present.shape)
    last_visit = timezone.localdate().toordinal() - rng.integers(3, 200, count)
    # The ground has its own generator, so that the works do not depend on it.
    ground = _simulate_ground(slopes, rng.spawn(1)[0])
    for rounds_left in range(rounds - 1, -1, -1):
        repaired = (decay > 2) & (rng.random((count, 1)) < 0.35)
        decay = np.where(repaired, 0, decay) + pace * rng.gamma(1, 1, decay.shape)
        values = np.column_stack([_measured(decay[:, column], item) for column, item in enumerate(WORKS)])
        grades = np.where(present, 1 + (values[:, :, None] >= LIMITS).sum(axis=2), 0)
        values[rng.random(values.shape) < 0.004] = np.nan
        columns = dict(
            zip((item.code for item in WORKS), np.where(present, values, NOT_PRESENT).T.tolist(), strict=True)
        )
        columns |= next(ground) if rounds_left < rounds_with_ground else {}
        # Only NaN, which is not seen, differs from itself.
        answers = (
            {code: one for code, one in zip(columns, row, strict=True) if one == one}
            for row in zip(*columns.values(), strict=True)
        )
        visits = pd.DataFrame({"answers": list(map(as_json, answers))})
        days = last_visit - rounds_left * days_between - rng.integers(0, 20, count) * (rounds_left > 0)
        yield visits.assign(
            slope_id=slopes.id.to_numpy(),
            uuid=[rng.bytes(16).hex() for _ in range(count)],
            date=[date.fromordinal(day) for day in days.tolist()],
            grade=np.where(rng.random(count) < 0.25, _simulated_judgement(grades, slopes, rng), ""),
        )


def _simulate_ground(slopes: pd.DataFrame, rng: np.random.Generator) -> Iterator[dict[str, list[Answer]]]:
    """Each round's values by code. Most ground is quiet, and one slope in ten has not had it inspected."""
    kinds = slopes.assign(slope_type=slopes.get("slope_type", ""))[["slope_type", "material", *Works.values]]
    codes, distinct = pd.factorize(pd.MultiIndex.from_frame(kinds))
    examples = [Slope(**dict(zip(kinds.columns, kind, strict=True))) for kind in distinct.tolist()]
    is_inspected = rng.random(len(slopes)) < 0.9
    wear = np.asarray(slopes.get("wear", rng.lognormal(0, 0.5, len(slopes))))
    decay = mended = 0.4 * wear[:, None] * rng.lognormal(0, 0.4, (len(slopes), len(OF_GROUND)))
    for number in itertools.count(1):
        columns = {}
        for column, item in enumerate(OF_GROUND):
            is_asked = np.array([item.is_asked_of(slope) for slope in examples])[codes] & is_inspected
            worn = decay[:, column] * (3 if item.role == Role.SCREENING else 1)
            columns[item.code] = np.where(is_asked, _measured(worn, item).astype(object), np.nan).tolist()
        yield columns
        decay = decay * rng.lognormal(0.05, 0.1, decay.shape) if number % ROUNDS_BETWEEN_MENDING else mended


def _measured(decay: np.ndarray, item: Item) -> np.ndarray:
    if item.options:
        return np.array([option.word for option in item.options])[np.minimum(decay.astype(int), len(item.options) - 1)]
    b_from, c_from, d_from = item.limits
    values = np.interp(decay, [0.45, 1, 2, 3, 6], [0, b_from if b_from < c_from else 0, c_from, d_from, 2 * d_from])
    return np.minimum(np.floor(values) if item.whole else values.round(1), item.high)


def _simulated_judgement(grades: np.ndarray, slopes: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Grades from an imagined engineer, who minds bad drains more than the weights do, above all on swelling clay."""
    worst, drains = grades.max(axis=1), grades[:, :2].max(axis=1)
    structural = grades[:, [indicator.severe for indicator in WORKS]].max(axis=1)
    swelling = (slopes.material == Material.EXPANSIVE_SOIL.value).to_numpy()
    judged = np.maximum.reduce([worst - 1, structural, drains + (swelling & (drains == 3)), np.minimum(worst, 1)])
    judged += (rng.random(len(judged)) < 0.05) & (judged < worst)
    return np.array(["", "A", "B", "C", "D"])[judged]
