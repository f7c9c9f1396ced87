"""The one routine by which every method is judged.

Whatever a method scales, tunes, calibrates or sets as a threshold, it does in `fit`, and so inside the folds.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from scoring.engine.health.grading import Grading
from scoring.engine.learning.cases import Samples
from scoring.engine.learning.catalogue import FOS, HEALTH, METHODS, STABILITY, ResultRow
from scoring.engine.learning.figures import figures, resampling_weights
from scoring.engine.learning.folds import Folds, folds
from scoring.engine.learning.methods import build

RANDOM, FAMILY = "random", "family"
FOLDS = {STABILITY: 10, FOS: 10, HEALTH: 5}


@dataclass(frozen=True)
class Trial:
    """Predictions for the rows that one set of folds held out."""

    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray  # higher is worse
    groups: np.ndarray
    fit_seconds: float


@dataclass(frozen=True)
class Result:
    method: str
    split: str
    trials: Sequence[Trial]
    figures: dict[str, float | None]  # the mean over the trials; None where undefined
    intervals: dict[str, list[float]]  # 95 %

    def as_row(self) -> ResultRow:
        """Times are left out, so that a seeded run prints the same again."""
        method, first = METHODS[self.method], self.trials[0]
        return {
            "method": self.method,
            "split": self.split,
            **self.figures,
            "intervals": self.intervals,
            "task": method.task,
            "samples": len(first.truth),
            "groups": len(set(first.groups)),
            "repeats": len(self.trials),
            "paper": method.paper,
            "published": method.published,
        }


@dataclass(frozen=True)
class Evaluator:
    grading: Grading
    seed: int = 0
    repeats: int = 1
    after_fit: Callable[[], None] = lambda: None  # for progress

    def fit(self, method: str, samples: Samples) -> BaseEstimator:
        estimator = build(method, self.grading, self.seed)
        groups = {"groups": samples.groups} if has_fit_parameter(estimator, "groups") else {}
        with threadpool_limits(1):  # on matrices this small, more threads only wait for each other
            estimator.fit(samples.X, samples.y, **groups)
        self.after_fit()
        return estimator

    def cross_validate(self, method: str, samples: Samples, split: str, count: int | None = None) -> Result:
        count, groups = count or FOLDS[METHODS[method].task], groups_for(samples, split)
        shuffles = [folds(samples.y, groups, count, self.seed + repeat) for repeat in range(self.repeats)]
        return self.judge(method, samples, split, shuffles)

    def judge(self, method: str, samples: Samples, split: str, shuffles: Sequence[Folds]) -> Result:
        trials = [self._trial(method, samples, shuffle) for shuffle in shuffles]
        task = METHODS[method].task
        by_trial = [
            figures(task, trial.truth, trial.predicted, trial.scores, resampling_weights(trial.groups, self.seed))
            for trial in trials
        ]
        values, intervals = {}, {}
        for name in by_trial[0]:
            value, *resampled = np.mean([found[name] for found in by_trial], axis=0)
            values[name] = round(float(value), 4) if np.isfinite(value) else None
            if np.isfinite(value):
                intervals[name] = np.quantile(list(filter(np.isfinite, resampled)), [0.025, 0.975]).round(4).tolist()
        return Result(method, split, trials, values, intervals)

    def _trial(self, method: str, samples: Samples, shuffle: Folds) -> Trial:
        predicted, scores, seconds = [], [], []
        for train, test in shuffle:
            began = time.thread_time()
            estimator = self.fit(method, samples.where(train))
            seconds.append(time.thread_time() - began)
            predicted.append(estimator.predict(samples.X[test]))
            scores.append(_scores(METHODS[method].task, estimator, samples.X[test], predicted[-1]))
        rows = np.concatenate([test for _, test in shuffle])
        order = rows.argsort()  # so that every shuffle's rows line up
        tested = samples.where(rows[order])
        return Trial(
            tested.y,
            np.concatenate(predicted)[order],
            np.concatenate(scores)[order],
            tested.groups,
            float(np.median(seconds)),
        )


def groups_for(samples: Samples, split: str) -> np.ndarray:
    """A random split takes no notice of families: each row is a group of its own."""
    return samples.groups if split == FAMILY else np.arange(len(samples.y))


def _scores(task: str, estimator: BaseEstimator, X: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    if task != STABILITY:
        return -predicted if task == FOS else predicted
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(X)[:, 1]
    return estimator.decision_function(X)
