"""How much a slope's failure would matter, from 1 to 5.

The road's class sets a starting value. Traffic below the slope adds up to 2, and a long detour adds 1.
Whatever is not known is taken at its worst, so leaving a value out never lowers the result.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from operator import attrgetter

from scoring.verdicts.state import SlopeState, StretchFacts

WORST = 5
OF_SAFETY_CLASS = {1: 5, 2: 3, 3: 2}


class Source(StrEnum):
    RECORDED = auto()  # in the register
    DERIVED = auto()  # from the road
    ASSUMED = auto()  # from the safety class, for want of either


@dataclass(frozen=True)
class ConsequenceRules:
    of_class: Mapping[str, int]
    busy_from: float  # per cent of the time that a vehicle is below the slope
    very_busy_from: float
    long_detour_from: float  # km
    # These two limits give an unknown length or speed a worst case.
    longest_exposed: float  # m
    slowest_speed: float  # km/h


@dataclass(slots=True)
class FromRoad:
    """What one stretch makes of a slope, with the working."""

    level: int
    stretch: StretchFacts
    for_class: int
    for_traffic: int
    for_detour: int
    share: float | None  # per cent of the time that a vehicle is below it. Over 100 means several at once
    length: float  # as they were counted
    speed: float
    given_length: float | None

    @property
    def is_partly_assumed(self) -> bool:
        stretch = self.stretch
        return not (stretch.road_class and stretch.speed and self.given_length) or None in (
            stretch.aadt,
            stretch.detour_km,
        )


@dataclass(slots=True)
class Consequence:
    level: int
    source: Source
    from_road: FromRoad | None = None  # also where it is overruled


def judge_consequence(state: SlopeState, rules: ConsequenceRules) -> Consequence:
    slope, road, worst = state.slope, state.road, None
    if road:
        length = slope.length or road.length_by_chainage
        worst = max((_from_road(stretch, length, rules) for stretch in road.stretches), key=attrgetter("level"))
    if slope.consequence is not None and 1 <= slope.consequence <= WORST:
        return Consequence(slope.consequence, Source.RECORDED, worst)
    assumed = OF_SAFETY_CLASS.get(slope.safety_class or 1, WORST)
    if road is None or worst is None or (road.may_lie_elsewhere and assumed > worst.level):
        return Consequence(assumed, Source.ASSUMED, worst)
    return Consequence(worst.level, Source.DERIVED, worst)


def _from_road(stretch: StretchFacts, length: float | None, rules: ConsequenceRules) -> FromRoad:
    metres = min(length or rules.longest_exposed, rules.longest_exposed)
    speed = max(stretch.speed or 0, rules.slowest_speed)
    # The "average vehicle risk" of the Rockfall Hazard Rating System.
    share = None if stretch.aadt is None else 100 * stretch.aadt / 24 * metres / 1000 / speed
    for_class = rules.of_class.get(stretch.road_class) or max(rules.of_class.values())
    for_traffic = 2 if share is None or share >= rules.very_busy_from else int(share >= rules.busy_from)
    for_detour = int(stretch.detour_km is None or stretch.detour_km >= rules.long_detour_from)
    level = min(for_class + for_traffic + for_detour, WORST)
    return FromRoad(level, stretch, for_class, for_traffic, for_detour, share, metres, speed, length)
