"""The factor that each mechanism must reach in each load case. A rule set holds these as rows."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from scoring.choices import FactorSource, Roads
from scoring.engine.stability.load_cases import LoadCase, Required, Way
from scoring.engine.stability.method import OF_JOINTS, Mechanism
from scoring.verdicts.state import Road, SlopeState
from slopes.choices import RoadClass

STRICTEST_CLASS, MILDEST_CLASS = 1, 3
MAJOR_ROADS = (RoadClass.EXPRESSWAY, RoadClass.CLASS_1)


class Demand(NamedTuple):
    """What decides a slope's required factors. Each default is the strictest, and is assumed for a blank."""

    safety_class: int = STRICTEST_CLASS
    temporary: bool = False
    roads: str = Roads.MAJOR


class Requirement(NamedTuple):
    """One row. A condition that is blank holds for every slope."""

    mechanism: str
    load_case: str
    factor: float
    source: str
    safety_class: int | None = None
    temporary: bool | None = None
    roads: str = ""

    def applies(self, demand: Demand) -> bool:
        # It holds for stricter classes too, so that a stricter class can never ask less.
        is_of_class = demand.safety_class <= (self.safety_class or MILDEST_CLASS)
        return is_of_class and self.temporary in (None, demand.temporary) and self.roads in ("", demand.roads)


class RequiredFactors:
    def __init__(self, rows: Sequence[Requirement]) -> None:
        self.rows = rows
        self.go_by_road = any(row.roads for row in rows)
        self.of = cache(self._table)

    def _table(self, demand: Demand) -> Required:
        ways = (Way(mechanism, case) for mechanism in Mechanism for case in LoadCase)
        return {way: self.row_for(way, demand).factor for way in ways}

    def row_for(self, way: Way, demand: Demand) -> Requirement:
        """The highest row that applies. A missing row never means that nothing is required."""
        case = LoadCase.STORM if way.case == LoadCase.ASSUMED_STORM else way.case
        # Joints that have no rows of their own are held to those of a slip.
        mechanisms = (way.mechanism, Mechanism.SLIP) if way.mechanism in OF_JOINTS else (way.mechanism,)
        groups = (
            [row for row in rows if (row.mechanism, row.load_case) == (mechanism, case)]
            for rows in (self.rows, STARTER_FACTORS)
            for mechanism in mechanisms
        )
        rows = next(filter(None, groups))
        return max([row for row in rows if row.applies(demand)] or rows, key=lambda row: row.factor)


def demand_of(state: SlopeState) -> Demand:
    slope = state.slope
    return Demand(slope.safety_class or STRICTEST_CLASS, bool(slope.temporary), roads_below(state.road) or Roads.MAJOR)


def least_demand_of(state: SlopeState) -> Demand:
    """With a blank class, or an unknown road, at its mildest."""
    slope = state.slope
    return Demand(slope.safety_class or MILDEST_CLASS, bool(slope.temporary), roads_below(state.road) or Roads.OTHER)


def roads_below(road: Road | None) -> Roads | None:
    """None if that cannot be told."""
    if road is None:
        return None
    are_major = [stretch.road_class in MAJOR_ROADS for stretch in road.stretches]
    if all(are_major) if road.may_lie_elsewhere else any(are_major):
        return Roads.MAJOR
    return None if any(are_major) or not all(stretch.road_class for stretch in road.stretches) else Roads.OTHER


def _by_class(
    case: LoadCase, source: FactorSource, *factors: float, temporary: bool | None = None, roads: str = ""
) -> list[Requirement]:
    return [
        Requirement(Mechanism.SLIP, case, factor, source, safety_class, temporary, roads)
        for safety_class, factor in enumerate(factors, STRICTEST_CLASS)
    ]


_WALL_FACTORS = (
    Requirement(Mechanism.SLIDING, LoadCase.NORMAL, 1.3, FactorSource.GB_50330_RECALLED),
    Requirement(Mechanism.SLIDING, LoadCase.STORM, 1.1, FactorSource.OURS),
    Requirement(Mechanism.SLIDING, LoadCase.SEISMIC, 1.1, FactorSource.GB_50330_RECALLED),
    Requirement(Mechanism.OVERTURNING, LoadCase.NORMAL, 1.6, FactorSource.GB_50330_RECALLED),
    Requirement(Mechanism.OVERTURNING, LoadCase.STORM, 1.3, FactorSource.OURS),
    Requirement(Mechanism.OVERTURNING, LoadCase.SEISMIC, 1.3, FactorSource.GB_50330_RECALLED),
    Requirement(Mechanism.BEARING, LoadCase.NORMAL, 2.0, FactorSource.OURS),
    Requirement(Mechanism.BEARING, LoadCase.STORM, 1.5, FactorSource.OURS),
    Requirement(Mechanism.BEARING, LoadCase.SEISMIC, 1.5, FactorSource.OURS),
)
STARTER_FACTORS = (
    *_by_class(LoadCase.NORMAL, FactorSource.GB_50330_QUOTED, 1.35, 1.30, 1.25, temporary=False),
    *_by_class(LoadCase.NORMAL, FactorSource.GB_50330_QUOTED, 1.25, 1.20, 1.15, temporary=True),
    Requirement(Mechanism.SLIP, LoadCase.STORM, 1.05, FactorSource.OURS),
    *_by_class(LoadCase.SEISMIC, FactorSource.OURS, 1.15, 1.10, 1.05),
    *_WALL_FACTORS,
)
# The standard gives a range for each kind of road. Spreading it over the safety classes is ours.
HIGHWAY_FACTORS = (
    *_by_class(LoadCase.NORMAL, FactorSource.JTG_D30_RECALLED, 1.30, 1.25, 1.20, roads=Roads.MAJOR),
    *_by_class(LoadCase.STORM, FactorSource.JTG_D30_RECALLED, 1.20, 1.15, 1.10, roads=Roads.MAJOR),
    Requirement(Mechanism.SLIP, LoadCase.SEISMIC, 1.10, FactorSource.JTG_D30_RECALLED, roads=Roads.MAJOR),
    *_by_class(LoadCase.NORMAL, FactorSource.JTG_D30_RECALLED, 1.25, 1.20, 1.15, roads=Roads.OTHER),
    *_by_class(LoadCase.STORM, FactorSource.JTG_D30_RECALLED, 1.15, 1.10, 1.05, roads=Roads.OTHER),
    Requirement(Mechanism.SLIP, LoadCase.SEISMIC, 1.05, FactorSource.JTG_D30_RECALLED, roads=Roads.OTHER),
    *_WALL_FACTORS,
)
