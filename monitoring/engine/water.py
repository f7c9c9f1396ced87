"""The water level that scoring uses. It rises at once, in steps, and falls only by a clear margin."""

import numpy as np

STEP, MARGIN = 0.05, 0.2  # metres


def level_in_use(measured: np.ndarray, before: float | None = None) -> float:
    """The level after these readings, of which there is at least one. `before` is the level that earlier ones left."""
    steps = np.round(np.ceil(np.round(measured / STEP, 6)) * STEP, 2)
    in_use = -np.inf if before is None else before
    for level, step in zip(measured.tolist(), steps.tolist(), strict=True):
        if not in_use - MARGIN < level <= in_use:
            in_use = step
    return in_use
