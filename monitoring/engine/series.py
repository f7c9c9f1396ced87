"""What any series of readings needs: its interval."""

import numpy as np


def usual_interval(times: np.ndarray) -> int | None:
    """The lower quartile of the gaps, so that outages, and dry spells left out of a rain record, do not stretch it."""
    if len(times) < 2:
        return None
    gaps = np.diff(times)
    return int(np.partition(gaps, len(gaps) // 4)[len(gaps) // 4])
