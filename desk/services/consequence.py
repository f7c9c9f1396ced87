"""Saying where a slope's consequence comes from, with the numbers."""

from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from scoring.services.roads import roads_of
from scoring.services.rules import consequence_rules
from scoring.verdicts.consequence import Consequence, FromRoad, Source, judge_consequence
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopes.choices import RoadClass
from slopes.models import RuleSet, Slope, Stretch


class Explained(NamedTuple):
    sentences: list[str]
    is_assumed: bool  # wholly, or for want of some of the road's figures
    stretch: Stretch | None


def explain_consequence(slope: Slope) -> Explained:
    facts = SlopeFacts(slope.code, safety_class=slope.safety_class, consequence=slope.consequence, length=slope.length)
    state = SlopeState(facts, timezone.localdate(), road=roads_of([slope.pk]).get(slope.pk))
    found = judge_consequence(state, consequence_rules(RuleSet.in_use()))
    sentences, is_assumed, stretch = [], found.source == Source.ASSUMED, None
    if found.source != Source.DERIVED:
        sentences.append(_source(found, slope))
    if state.road and (road := found.from_road):
        stretch = Stretch.objects.select_related("route").get(pk=road.stretch.id)
        sentences.append(_working(road))
        if len(state.road.stretches) > 1:
            text = _("Of the %(count)s stretches that it may lie beside, the worst counts.")
            sentences.append(text % {"count": len(state.road.stretches)})
        is_assumed |= found.source == Source.DERIVED and road.is_partly_assumed
    return Explained(sentences, is_assumed, stretch)


def _source(found: Consequence, slope: Slope) -> str:
    if found.source == Source.RECORDED and found.from_road:
        text = _("Consequence %(level)s is set in the register, and overrules the road.")
    elif found.source == Source.RECORDED:
        text = _("Consequence %(level)s is set in the register.")
    elif found.from_road:
        text = _("Consequence %(level)s is assumed from safety class %(safety_class)s, as the slope has no chainage.")
    else:
        text = _("Consequence %(level)s is assumed from safety class %(safety_class)s, as no stretch covers the slope.")
    return text % {"level": found.level, "safety_class": slope.safety_class or 1}


def _working(road: FromRoad) -> str:
    stretch = road.stretch
    road_class = (
        RoadClass(stretch.road_class).label
        if stretch.road_class
        else _("Road class not known, so the worst is assumed")
    )
    if road.share is None:
        traffic = _("traffic not known, so the worst is assumed")
    else:
        traffic = _(
            "%(aadt)s vehicles a day passing %(length)s at %(speed)s, so one is below the slope %(share)s of the time"
        ) % {
            "aadt": f"{stretch.aadt:,.0f}",
            "length": _counted(f"{road.length:,.0f} m", road.length, road.given_length),
            "speed": _counted(f"{road.speed:g} km/h", road.speed, stretch.speed),
            "share": f"{road.share:,.1f} %",
        }
    if stretch.detour_km is None:
        detour = _("no detour known")
    else:
        detour = _("a detour of %(km)s km") % {"km": f"{stretch.detour_km:g}"}
    text = _(
        "The road below gives a consequence of %(level)s out of 5. "
        "%(road_class)s: %(for_class)s; %(traffic)s: +%(for_traffic)s; %(detour)s: +%(for_detour)s."
    )
    points = {"for_class": road.for_class, "for_traffic": road.for_traffic, "for_detour": road.for_detour}
    return text % {"level": road.level, "road_class": road_class, "traffic": traffic, "detour": detour, **points}


def _counted(text: str, counted: float, given: float | None) -> str:
    if counted == given:
        return text
    return (_("%(value)s (the rule set's limit)") if given else _("%(value)s (assumed)")) % {"value": text}
