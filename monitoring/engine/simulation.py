"""Simulated readings, for the demo, the tests and the trials."""

import numpy as np


def creep_to_failure(days: np.ndarray, onset: float, failure: float, pace: float, alpha: float = 2) -> np.ndarray:
    """Millimetres moved: steadily at `pace` a day until `onset`, then by Voight's law, in which α = 2 is Fukuzono's."""
    length = failure - onset
    share_left = (failure - np.maximum(days, onset)) / length
    power = (alpha - 2) / (alpha - 1)
    run = -np.log(share_left) if power == 0 else (1 - share_left**power) / power
    return pace * (np.minimum(days, onset) + length * run)


def with_noise(values: np.ndarray, scatter: float, rng: np.random.Generator, spikes: float = 0.01) -> np.ndarray:
    """Normal scatter, and in a share `spikes` of the readings thirty times as much."""
    return values + rng.normal(0, scatter, len(values)) * np.where(rng.random(len(values)) < spikes, 30, 1)
