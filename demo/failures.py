"""Ten years of simulated failures. They follow what screening sees, and also a cause that it does not: the bedrock."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
from django.utils import timezone

from demo.network import store_frame
from slopeasset.common.bulk import as_time
from slopes.choices import WITH_ROCK, SlopeType
from slopes.models import Failure
from slopes.models.incidents import MINOR_BELOW, is_history

YEARS = 10
WEAK_BEDROCK = "mudstone"
WET_MONTHS = np.array([1, 1, 2, 4, 7, 12, 16, 12, 7, 4, 2, 1])  # how failures fall through the year
SLOPES_TO_A_MISSED_SPOT = 130
FAILURES_AT_A_MISSED_SPOT = 4


def failures_a_year(slopes: pd.DataFrame) -> pd.Series:
    usual_angle = np.where(slopes.material.isin(WITH_ROCK), 62, 34)
    steepness = np.where(slopes.slope_type == SlopeType.WALL, 0.5, (slopes.slope_angle / usual_angle) ** 2)
    hidden = np.where(slopes.bedrock == WEAK_BEDROCK, 5, 1)
    return np.minimum(0.028 * (slopes.height / 12) ** 0.7 * steepness * slopes.wear**1.5 * hidden, 1.5)


def add_failures(slopes: pd.DataFrame, rng: np.random.Generator) -> None:
    """`slopes` are stored, and have a `bedrock` and a `wear`."""
    failed = slopes.iloc[np.repeat(np.arange(len(slopes)), rng.poisson(YEARS * failures_a_year(slopes)))]
    on_slopes = _simulate(failed.material.isin(WITH_ROCK).to_numpy(), rng).assign(slope_id=failed.id.to_numpy())
    spots = _missed_spots(slopes)
    spots = spots.loc[spots.index.repeat(FAILURES_AT_A_MISSED_SPOT)].reset_index(drop=True)
    spots["chainage"] += rng.integers(-30, 31, len(spots))
    off_the_register = _simulate(np.full(len(spots), True), rng).join(spots)
    for failures in (on_slopes, off_the_register):
        store_frame(Failure, failures, description="Simulated.", resolution="Debris cleared (simulated).")


def _missed_spots(slopes: pd.DataFrame) -> pd.DataFrame:
    """The middles of the widest gaps between the slopes of a route, where one was never registered."""
    place = slopes[["chainage_start", "longitude", "latitude"]]
    gaps = place.groupby(slopes.route_id).diff().dropna()
    widest = gaps.nlargest(len(slopes) // SLOPES_TO_A_MISSED_SPOT, "chainage_start")
    middles = (place.loc[widest.index] - widest / 2).round(6).rename(columns={"chainage_start": "chainage"})
    return middles.join(slopes[["route_id", "district_id"]])


def _simulate(is_rock: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    count = len(is_rock)
    days = _days(count, rng)
    volume = np.maximum(rng.lognormal(np.where(is_rock, -2.2, -0.9), 2.3).round(2), 0.01)
    reached_road = (volume >= MINOR_BELOW) & (rng.random(count) < 0.7)
    hours = np.where(reached_road, np.ceil(1.5 * volume**0.6 * rng.lognormal(0, 0.4, count)), 0)
    return pd.DataFrame(
        {
            "id": [rng.bytes(16).hex() for _ in range(count)],
            "date": days,
            "recorded_at": [as_time(timezone.make_aware(datetime.combine(day, time(12)))) for day in days],
            "resolved_on": [day + timedelta(days=min(one // 8, 20)) for day, one in zip(days, hours, strict=True)],
            "is_history": list(map(is_history, days)),
            "kind": np.where(is_rock, "rockfall", "slip"),
            "volume": volume,
            "reached_road": reached_road,
            "closure_hours": hours,
            "cost": (300 + 900 * volume**0.9 * rng.lognormal(0, 0.3, count) + 400 * hours).round(-1),
            "casualties": (reached_road & (rng.random(count) < 0.02)).astype(int),
        }
    )


def _days(count: int, rng: np.random.Generator) -> list[date]:
    """Mostly in the wet season, and none so late that it is still being cleared."""
    days = [timezone.localdate() - timedelta(days=ago) for ago in range(21, YEARS * 365)]
    weights = WET_MONTHS[[day.month - 1 for day in days]]
    return [days[index] for index in rng.choice(len(days), count, p=weights / weights.sum())]
