"""What any series of readings needs: its interval and its medians."""

import numpy as np


def usual_interval(times: np.ndarray) -> int | None:
    """The lower quartile of the gaps, so that outages, and dry spells left out of a rain record, do not stretch it."""
    if len(times) < 2:
        return None
    gaps = np.diff(times)
    return int(np.partition(gaps, len(gaps) // 4)[len(gaps) // 4])


def row_medians(rows: np.ndarray) -> np.ndarray:
    # On short rows this is several times quicker than np.median.
    ordered, width = np.sort(rows, axis=1), rows.shape[1]
    return (ordered[:, (width - 1) // 2] + ordered[:, width // 2]) / 2


def block_medians(values: np.ndarray, size: int) -> np.ndarray:
    """The median of each run of `size` values, counted back from the last."""
    return row_medians(values[len(values) % size :].reshape(-1, size))
