"""Fitting monotone XGBoost to slope-years, and testing it on later ones."""

import json
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import xgboost
from scipy.optimize import minimize
from sklearn.model_selection import GroupKFold

from scoring.engine.errors import EngineError, gettext_noop
from scoring.engine.learning.failure_model import FailureModel
from scoring.engine.learning.trees import TreeSum, read_tree

ROUNDS, CALIBRATION_FOLDS = 80, 3
SETTINGS = {
    "objective": "binary:logistic",
    "max_depth": 3,
    "learning_rate": 0.1,
    "min_child_weight": 2,  # so a leaf holds slope-years enough to expect about two failures
    "nthread": 1,
}
# Each row is learned a second time with some values blanked. Otherwise a register with no gaps would never show the
# trees that a missing value is worse than a sound one.
BLANKED_SHARE, BLANKED_WEIGHT = 0.3, 0.25
BAND_ENDS = (0, 0.5, 0.8, 0.95, 1)  # as shares of the slope-years, from the least chance


class SlopeYears(NamedTuple):
    """Each array has a row for a slope in a year."""

    table: np.ndarray  # what was known as the year began
    failed: np.ndarray
    slopes: np.ndarray
    years: np.ndarray
    weights: np.ndarray  # how many slope-years of the register the row stands for
    screening: np.ndarray

    def where(self, rows: np.ndarray) -> "SlopeYears":
        return SlopeYears(*(column[rows] for column in self))


class Band(NamedTuple):
    """Slope-years with a like chance, and how many of them failed."""

    highest_chance: float
    slope_years: float
    expected: float
    failed: float


def fit(
    rows: SlopeYears, inputs: list[str], may_be_missing: np.ndarray, seed: int
) -> tuple[FailureModel, dict[str, float]]:
    """The model, and each input's share of what its trees gained."""
    varying = np.flatnonzero(np.fmax.reduce(rows.table) > np.fmin.reduce(rows.table))
    if not len(varying) or rows.failed.all():
        raise EngineError(gettext_noop("Nothing on record tells the slopes that failed from those that stood."))
    table, names = rows.table[:, varying], [inputs[column] for column in varying]
    # Worse than three quarters of the known values. The mean keeps it above a sound one where defects are rare.
    if_missing = np.maximum(np.nanquantile(table, 0.75, axis=0), np.nanmean(table, axis=0))
    filled = np.where(np.isnan(table), if_missing, table)
    is_blanked = (np.random.default_rng(seed).random(table.shape) < BLANKED_SHARE) & may_be_missing[varying]
    blanked = np.where(is_blanked, if_missing, filled)
    settings = SETTINGS | {
        "base_score": np.average(rows.failed, weights=rows.weights),
        "monotone_constraints": (1,) * len(names),
    }

    def boost(part: np.ndarray) -> xgboost.Booster:
        weights = np.r_[rows.weights[part], BLANKED_WEIGHT * rows.weights[part]]
        both = np.r_[filled[part], blanked[part]]
        data = xgboost.DMatrix(both, np.tile(rows.failed[part], 2), weight=weights, nthread=1)
        return xgboost.train(settings, data, ROUNDS)

    def trees_of(booster: xgboost.Booster) -> list:
        return [read_tree(json.loads(tree)) for tree in booster.get_dump(dump_format="json")]

    held_out = np.empty(len(table))
    for train, test in GroupKFold(CALIBRATION_FOLDS).split(table, groups=rows.slopes):
        held_out[test] = TreeSum(trees_of(boost(train)), len(names))(filled[test])
    booster = boost(np.arange(len(table)))
    typical = np.nanquantile(table, 0.5, axis=0, method="lower").tolist()
    model = FailureModel(names, if_missing.tolist(), typical, trees_of(booster), *_calibration(held_out, rows))
    gains = {names[int(key[1:])]: np.sum(gain) for key, gain in booster.get_score(importance_type="total_gain").items()}
    return model, {name: float(gain / sum(gains.values())) for name, gain in gains.items()}


def _calibration(sums: np.ndarray, rows: SlopeYears) -> tuple[float, float]:
    """The scale and offset of least log loss. The scale stays positive, so that the model cannot be turned round."""

    def loss(line: np.ndarray) -> float:
        log_odds = line[0] * sums + line[1]
        return rows.weights @ (np.logaddexp(0, log_odds) - rows.failed * log_odds)

    rate = np.average(rows.failed, weights=rows.weights)
    scale, offset = minimize(loss, (1, np.log(rate / (1 - rate))), bounds=((0.05, 2), (None, None))).x
    return float(scale), float(offset)


def bands(chances: np.ndarray, rows: SlopeYears) -> list[Band]:
    """How the chances compare with what happened."""
    ends = np.unique(np.quantile(chances, BAND_ENDS[1:], weights=rows.weights, method="inverted_cdf"))
    found = []
    for low, high in pairwise([-1, *ends.tolist()]):
        weights = rows.weights * ((low < chances) & (chances <= high))
        found.append(Band(high, float(weights.sum()), float(weights @ chances), float(weights @ rows.failed)))
    return found
