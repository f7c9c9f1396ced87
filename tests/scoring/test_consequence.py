import random
from datetime import date

import pytest

from scoring.services.rules import consequence_rules
from scoring.verdicts.consequence import Source, judge_consequence
from scoring.verdicts.state import Road, SlopeFacts, SlopeState, StretchFacts
from slopes.choices import RoadClass
from slopes.extents import Along, Extent
from slopes.models import RuleSet

RULES = consequence_rules(RuleSet())
FARM = StretchFacts("farm", 150, 30, 5)
TRUNK = StretchFacts("trunk", 6000, 60, 12)
EXPRESSWAY = StretchFacts("expressway", 40_000, 100, 12)


def judged(*stretches, length=80, road=None, **slope):
    road = road or (Road(stretches) if stretches else None)
    return judge_consequence(SlopeState(SlopeFacts("S", length=length, **slope), date(2026, 1, 1), road=road), RULES)


def test_the_scale_tells_a_farm_road_from_a_trunk_road_from_an_expressway():
    assert [judged(stretch).level for stretch in (FARM, TRUNK, EXPRESSWAY)] == [1, 3, 5]
    assert judged(TRUNK).from_road.share == pytest.approx(100 * 6000 / 24 * 0.08 / 60)
    assert judged(TRUNK._replace(detour_km=80)).level == 4
    assert judged(FARM, TRUNK).level == 3


def test_it_says_whether_it_is_recorded_derived_or_assumed():
    assert (judged().level, judged().source, judged(safety_class=3).level) == (5, Source.ASSUMED, 2)
    assert judged(TRUNK).source == Source.DERIVED
    overruled = judged(TRUNK, consequence=2)
    assert (overruled.level, overruled.source, overruled.from_road.level) == (2, Source.RECORDED, 3)
    unplaced = judged(road=Road([FARM], may_lie_elsewhere=True))
    assert (unplaced.level, unplaced.source) == (5, Source.ASSUMED)
    assert judged(length=None, road=Road([TRUNK], length_by_chainage=80)).from_road.length == 80


def test_worse_or_missing_input_never_lowers_it():
    rng, best_first = random.Random(1), RoadClass.values[::-1]
    for _ in range(1000):
        rank, length = rng.randrange(len(best_first)), 10 ** rng.uniform(0, 3.5)
        stretch = StretchFacts(best_first[rank], 10 ** rng.uniform(0, 5), rng.uniform(1, 130), rng.uniform(0, 60))
        changes = {
            "road_class": ("", rng.choice(best_first[rank:])),
            "aadt": (None, stretch.aadt * 3),
            "speed": (None, stretch.speed / 3),
            "detour_km": (None, stretch.detour_km * 3),
        }
        worse = [judged(stretch._replace(**{name: one}), length=length) for name in changes for one in changes[name]]
        worse += [judged(stretch, length=None), judged(stretch, length=length * 3)]
        assert min(one.level for one in worse) >= judged(stretch, length=length).level


def test_the_search_along_a_route_finds_what_trying_each_would():
    rng = random.Random(2)
    extents = [Extent.between(rng.randrange(30), rng.choice([None, rng.randrange(30)])) for _ in range(60)]
    along = Along((1, extent, index) for index, extent in enumerate(extents))
    for extent in extents:
        assert sorted(along.meeting(1, extent)) == [i for i, other in enumerate(extents) if other.meets(extent)]
    assert not Extent(0, 5).meets(Extent(5, 9)) and Extent(0, 5).meets(Extent(5, 5))
