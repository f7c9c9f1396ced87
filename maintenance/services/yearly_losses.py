"""What failures are expected to cost in a year, with a range: slope by slope, and summed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from math import hypot
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from maintenance.choices import Gap
from maintenance.engine.failure_rates import DRAWS, uncertain_factors
from maintenance.services.losses import FailureLosses, Pricing, failure_losses
from scoring.levels import SCALE
from slopeasset.common.bulk import among
from slopes.models import Slope

SLOPES_A_QUERY = 50_000
RANGE = (0.05, 0.95)
# Ours: how far a starter price, and a road's assumed figures, may be out. Each is a standard deviation, as a share.
PRICE_SPREAD, ROAD_SPREAD = 0.5, 1.0


class Parts(NamedTuple):
    """A cost, split by what makes it uncertain."""

    repair: np.ndarray
    closure: np.ndarray
    harm: np.ndarray
    closure_on_assumed_road: np.ndarray
    harm_on_assumed_road: np.ndarray


class SlopeLoss(NamedTuple):
    loss: float  # a year
    low: float
    high: float
    assumed: float  # a share, from 0 to 1
    gaps: list[Gap]
    likelihood: int
    failures: float  # a year
    repair: float  # this and the rest are of one failure
    closure: float
    harm: float
    vehicles: float
    endangered: float
    detour_km: float | None
    vehicle_cost: float

    @property
    def of_one_failure(self) -> float:
        return self.repair + self.closure + self.harm


class TotalLoss(NamedTuple):
    """All a year."""

    slopes: int
    loss: float
    low: float
    high: float
    assumed: float
    failures: float
    repair: float
    closure: float
    harm: float
    gaps: dict[Gap, int]  # how many slopes have each


def slope_losses(slope_ids: Collection[int], pricing: Pricing | None = None) -> dict[int, SlopeLoss]:
    if not slope_ids:
        return {}
    pricing = pricing or Pricing()
    losses, rates = failure_losses(Slope.objects.filter(pk__in=among(slope_ids)), pricing), pricing.rates
    traffic, gaps, index = losses.traffic, _gaps(losses), losses.likelihood - 1
    low, high = np.quantile(_draws(_parts(losses), pricing) * rates.draws[:, index], RANGE, axis=0).tolist()
    columns = {
        "loss": losses.yearly(rates).tolist(),
        "low": low,
        "high": high,
        "assumed": losses.yearly_assumed(rates).tolist(),
        "gaps": [[gap for gap, has in gaps.items() if has[row]] for row in range(len(index))],
        "likelihood": losses.likelihood.tolist(),
        "failures": rates.rates[index].tolist(),
        "repair": losses.repair.tolist(),
        "closure": losses.closure.tolist(),
        "harm": losses.harm.tolist(),
        "vehicles": traffic.vehicles.tolist(),
        "endangered": traffic.endangered.tolist(),
        "detour_km": [None if np.isnan(km) else km for km in traffic.detour_km.tolist()],
        "vehicle_cost": traffic.vehicle_cost.tolist(),
    }
    rows = map(SlopeLoss, *(columns[name] for name in SlopeLoss._fields))
    return dict(zip(losses.slope_ids.tolist(), rows, strict=True))


def count_losses(slopes: QuerySet[Slope], pricing: Pricing) -> dict[int | None, Counter[str]]:
    """By district, sums for `total_loss`. They may be added together, and stored."""
    sums: dict[int | None, Counter[str]] = defaultdict(Counter)
    for losses in _in_batches(slopes.filter(retired=False), pricing):
        known = losses.total * (1 - losses.assumed) * (losses.traffic.likelihood > 0)
        districts, place = np.unique(losses.traffic.district_ids, return_inverse=True)
        amounts = {"slopes": np.ones(len(place)), "known": known, **_parts(losses)._asdict()}
        amounts |= {gap.value: has for gap, has in _gaps(losses).items()}
        group = place * len(SCALE) + losses.likelihood - 1
        for name, values in amounts.items():
            table = np.bincount(group, values, len(districts) * len(SCALE)).reshape(-1, len(SCALE))
            for district, row in zip(districts.tolist(), table.tolist(), strict=True):
                sums[district or None].update(
                    {f"loss {name} {level}": round(amount) for level, amount in zip(SCALE, row, strict=True) if amount}
                )
    return sums


def total_loss(sums: Mapping[str, int], pricing: Pricing) -> TotalLoss | None:
    """None if no slope was counted."""

    def by_likelihood(name: str) -> np.ndarray:
        return np.array([sums.get(f"loss {name} {level}", 0) for level in SCALE], float)

    slopes, parts, rates = by_likelihood("slopes"), Parts(*map(by_likelihood, Parts._fields)), pricing.rates
    if not (loss := rates.rates @ np.sum(parts, axis=0)):
        return None
    low, high = np.quantile((_draws(parts, pricing) * rates.draws).sum(axis=1), RANGE)
    return TotalLoss(
        slopes=int(slopes.sum()),
        loss=loss,
        low=low,
        high=high,
        assumed=1 - (rates.rates * (1 - rates.assumed)) @ by_likelihood("known") / loss,
        failures=rates.rates @ slopes,
        repair=rates.rates @ parts.repair,
        closure=rates.rates @ (parts.closure + parts.closure_on_assumed_road),
        harm=rates.rates @ (parts.harm + parts.harm_on_assumed_road),
        gaps={gap: int(by_likelihood(gap).sum()) for gap in Gap},
    )


def _in_batches(slopes: QuerySet[Slope], pricing: Pricing) -> Iterator[FailureLosses]:
    ids = list(slopes.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), SLOPES_A_QUERY):
        yield failure_losses(Slope.objects.filter(pk__in=among(ids[start : start + SLOPES_A_QUERY])), pricing)


def _gaps(losses: FailureLosses) -> dict[Gap, np.ndarray]:
    traffic = losses.traffic
    return {
        Gap.NO_SCORE: traffic.likelihood == 0,
        Gap.NO_STRETCH: traffic.no_stretch,
        Gap.NO_TRAFFIC: traffic.no_traffic & ~traffic.no_stretch,
        Gap.NO_DETOUR: np.isnan(traffic.detour_km) & ~traffic.no_stretch,
    }


def _parts(losses: FailureLosses) -> Parts:
    no_traffic, no_road = losses.traffic.no_traffic, losses.traffic.is_road_assumed
    closure, harm = losses.closure, losses.harm
    return Parts(losses.repair, closure * ~no_road, harm * ~no_traffic, closure * no_road, harm * no_traffic)


def _draws(parts: Parts, pricing: Pricing) -> np.ndarray:
    """What their sum might be, in a row for each draw. An error in a price is the same error on every slope."""
    rules = pricing.rules
    of_closure = hypot(pricing.closure_hours.spread, PRICE_SPREAD * (None in (rules.detour_price, rules.trip_price)))
    of_harm = hypot(pricing.casualties.spread, PRICE_SPREAD * (rules.casualty_price is None))
    spreads = np.array([pricing.repair.spread, of_closure, of_harm, ROAD_SPREAD])
    normal = np.random.default_rng(1).standard_normal((DRAWS, len(spreads)))
    repair, closure, harm, road = uncertain_factors(spreads, normal).T
    return np.column_stack(Parts(repair, closure, harm, closure * road, harm * road)) @ np.array(parts)
