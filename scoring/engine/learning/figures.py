"""Figures of merit from held-out predictions, with intervals from resampling whole groups.

Every task has a yes-or-no reading, which gives its AUC, precision and recall: the slope failed, its
factor is below 1, or its grade is C or D.
"""

import numpy as np

from inspections.engine.grades import C
from scoring.engine.learning.catalogue import FOS, HEALTH, STABILITY

RESAMPLES = 400
ALARMS_FOR_MISSES = 0.30


def is_bad(task: str, values: np.ndarray) -> np.ndarray:
    return {STABILITY: values == 1, FOS: values < 1, HEALTH: values >= C}[task]


def resampling_weights(groups: np.ndarray, seed: int) -> np.ndarray:
    """How often each sample counts: once in the first row, then in each draw of groups with replacement."""
    names, group_of = np.unique(groups, return_inverse=True)
    draws = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    return np.vstack([np.ones(len(groups)), draws[:, group_of]])


def roc(bad: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False alarms and hits as the threshold falls, for each row of weights at once."""
    order = np.argsort(-scores, kind="stable")
    last_of_ties = np.flatnonzero(np.r_[np.diff(scores[order]) != 0, True])

    def rate(counted: np.ndarray) -> np.ndarray:
        running = np.pad((weights * counted)[:, order].cumsum(axis=1)[:, last_of_ties], ((0, 0), (1, 0)))
        return running / running[:, -1:]

    return rate(~bad), rate(bad)


@np.errstate(invalid="ignore", divide="ignore")
def figures(
    task: str, truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """Each figure for each row of weights; NaN where it is undefined."""

    def mean(values: np.ndarray, among: np.ndarray | bool = True) -> np.ndarray:
        return (weights * among) @ values / (weights * among).sum(axis=1)

    bad, flagged = is_bad(task, truth), is_bad(task, predicted)
    alarms, hits = roc(bad, scores, weights)
    found = {
        "auc": np.trapezoid(hits, alarms),
        "accuracy": mean(truth == predicted if task == HEALTH else bad == flagged),
        "precision": mean(bad, flagged),
        "recall": mean(flagged, bad),
        "f1": 2 * mean(bad & flagged) / (mean(bad) + mean(flagged)),
        "false_alarms": mean(flagged, ~bad),
    }
    if task == STABILITY:
        found["missed_at_30"] = 1 - (hits * (alarms <= ALARMS_FOR_MISSES)).max(axis=1)
    if task == FOS:
        squared = mean((truth - predicted) ** 2)
        found["r2"] = 1 - squared / (mean(truth**2) - mean(truth) ** 2)
        found["rmse"], found["mae"] = np.sqrt(squared), mean(np.abs(truth - predicted))
    return found
