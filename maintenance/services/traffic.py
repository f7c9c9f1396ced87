"""The traffic that a slope's failure would stop or endanger, read for many slopes at once."""

from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from maintenance.models import LossRules
from scoring.services.roads import roads_beside
from scoring.verdicts.consequence import WORST
from scoring.verdicts.state import StretchFacts
from slopeasset.common.bulk import among, read
from slopes.models import Slope, Stretch

# Ours: by consequence from 0 (not set) to 5, the share of the rules' `unknown_traffic` that is assumed.
TRAFFIC_SHARES = np.array([0, 0.02, 0.08, 0.25, 0.5, 1])
UNKNOWN_ROAD = StretchFacts()


class Traffic(NamedTuple):
    """Arrays, in the order of the slopes' ids."""

    slope_ids: np.ndarray
    district_ids: np.ndarray  # 0 for none
    likelihood: np.ndarray  # 0 for a slope with no score
    vehicles: np.ndarray  # a day
    # For harm. It is more than `vehicles` where the register's own consequence says that more is at stake.
    endangered: np.ndarray
    detour_km: np.ndarray  # NaN where no way round is known
    vehicle_cost: np.ndarray  # of one vehicle that finds the road closed
    no_stretch: np.ndarray
    no_traffic: np.ndarray  # `vehicles` is assumed

    @property
    def is_road_assumed(self) -> np.ndarray:
        return self.no_traffic | np.isnan(self.detour_km)


def traffic_below(slopes: QuerySet[Slope], rules: LossRules) -> Traffic:
    place = ("pk", "route", "chainage_start", "chainage_end")
    rows = read(slopes.order_by("pk"), *place, "district", "consequence", "score__likelihood", "score__consequence")
    numbers = np.nan_to_num(np.array(rows, float).reshape(-1, 8)).astype(np.int64)
    slope_ids, route_ids, _start, _end, district_ids, recorded, likelihood, consequence = numbers.T
    stretches = Stretch.objects.in_use().filter(route__in=among(np.unique(route_ids)))
    facts = read(stretches, "route", "chainage_start", "chainage_end", *StretchFacts._fields)
    roads = roads_beside((row[: len(place)] for row in rows), facts) if facts else {}

    # One candidate for each stretch that a slope may lie beside.
    owners, candidates = [], []
    for index, slope_id in enumerate(slope_ids.tolist()):
        road = roads.get(slope_id)
        for stretch in road.stretches if road else ():
            owners.append(index)
            candidates.append(stretch)
        if road is None or road.may_lie_elsewhere:
            owners.append(index)
            candidates.append(UNKNOWN_ROAD)
    owner = np.array(owners, int)
    aadt = np.array([stretch.aadt for stretch in candidates], float)
    detour_km = np.array([stretch.detour_km for stretch in candidates], float)

    assumed = rules.value("unknown_traffic") * TRAFFIC_SHARES
    vehicles = np.where(np.isnan(aadt), assumed[np.where(consequence, consequence, WORST)][owner], aadt)
    # People give up a trip sooner than pay more for the detour, so no detour costs more than having none.
    vehicle_cost = np.fmin(detour_km * rules.value("detour_price"), rules.value("trip_price"))
    by_cost = np.lexsort((vehicles, vehicles * vehicle_cost, owner))
    dearest = by_cost[np.searchsorted(owner, np.arange(len(rows)), side="right") - 1]
    endangered = assumed[recorded.clip(0, WORST)]
    np.maximum.at(endangered, owner, vehicles)
    return Traffic(
        slope_ids,
        district_ids,
        likelihood,
        vehicles[dearest],
        endangered,
        detour_km[dearest],
        vehicle_cost[dearest],
        no_stretch=np.array([stretch is UNKNOWN_ROAD for stretch in candidates], bool)[dearest],
        no_traffic=np.isnan(aadt)[dearest],
    )
