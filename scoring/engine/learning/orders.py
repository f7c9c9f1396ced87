"""How well ways of ordering slopes put first those that then failed. Tied slopes share their places equally."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

RESAMPLES = 400
TOPS = {"top_10": 0.1, "top_20": 0.2}
CURVE_SHARES = np.linspace(0, 1, 101)


class Estimate(TypedDict):
    value: float
    low: float  # of its 95 % interval
    high: float


class Merit(TypedDict):
    """Of one order. It is stored as JSON."""

    figures: dict[str, Estimate]  # the AUC, and the share of the failures in each of TOPS
    behind: Estimate  # the first order's AUC less this one's, on the same draws
    curve: list[float]  # the share of the failures in each of CURVE_SHARES of the list


def compare_orders(
    failed: np.ndarray,
    scores: Mapping[str, np.ndarray],
    slopes: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> dict[str, Merit]:
    """Higher scores come first. Some rows must have failed, and some not.

    The intervals come from drawing slopes with replacement. `slopes` names each row's, where one has several rows.
    """
    _, slope_of = np.unique(np.arange(len(failed)) if slopes is None else slopes, return_inverse=True)
    count, weights = slope_of.max() + 1, np.ones(len(failed)) if weights is None else weights
    places = {name: np.unique(-values, return_inverse=True)[1] for name, values in scores.items()}
    random = np.random.default_rng(0)
    draws: list[list[list[float]]] = []
    while len(draws) < RESAMPLES:
        drawn = weights * np.bincount(random.integers(count, size=count), minlength=count)[slope_of]
        if drawn[failed].any() and drawn[~failed].any():
            draws.append([_figures(place, failed, drawn) for place in places.values()])
    whole, drawn = np.array([_figures(place, failed, weights) for place in places.values()]), np.array(draws)
    return {
        name: Merit(
            figures={
                figure: _estimate(whole[row, column], drawn[:, row, column])
                for column, figure in enumerate(("auc", *TOPS))
            },
            behind=_estimate(whole[0, 0] - whole[row, 0], drawn[:, 0, 0] - drawn[:, row, 0]),
            curve=np.interp(CURVE_SHARES, _shares(place, weights), _shares(place, weights * failed)).round(4).tolist(),
        )
        for row, (name, place) in enumerate(places.items())
    }


def with_usual(values: np.ndarray) -> np.ndarray:
    """Scores in which a missing one takes the middle place."""
    return np.nan_to_num(values, nan=0 if np.isnan(values).all() else np.nanmedian(values))


def _shares(places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The share of the weight that lies before each place, and then the whole."""
    running = np.bincount(places + 1, weights).cumsum()
    return running / running[-1]


def _figures(places: np.ndarray, failed: np.ndarray, weights: np.ndarray) -> list[float]:
    caught, stood = _shares(places, weights * failed), _shares(places, weights * ~failed)
    share_failed = weights[failed].sum() / weights.sum()
    listed = share_failed * caught + (1 - share_failed) * stood
    return [float(np.trapezoid(caught, stood)), *np.interp(list(TOPS.values()), listed, caught)]


def _estimate(value: float, draws: np.ndarray) -> Estimate:
    low, high = np.quantile(draws, (0.025, 0.975)).round(4).tolist()
    return Estimate(value=round(float(value), 4), low=low, high=high)
