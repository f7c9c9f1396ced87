"""Inclinometers. Each depth is an instrument of its own under the borehole's, so it is checked as any other is."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from monitoring.engine import DAY
from monitoring.models import Alarm, Instrument, Reading
from monitoring.services.series import moment, read_series
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.tabular.values.numbers import Ambiguous

MOST_DEPTHS = 500
SURVEYS_DRAWN = 6
# What a depth takes from its borehole, when it is made and whenever the borehole's changes. The datum is its own.
SHARED_SETTINGS = ("slope_id", "warning", "alarm", "rate_warning", "rate_alarm", "interval", "silent_after", "retired")


class Survey(NamedTuple):
    label: str
    points: list[tuple[float, float]]  # depth, and movement from the datum


def code_at(borehole: Instrument, depth: float) -> str:
    return f"{borehole.code[:88]}@{depth:g}m"


def instruments_at(borehole: Instrument, depths: Collection[float], write: bool) -> dict[float, Instrument]:
    """Those that are not stored yet are made. Unless `write`, they get ids that no stored instrument has."""
    found = {one.depth or 0: one for one in borehole.depths.all()}
    shared = {name: getattr(borehole, name) for name in SHARED_SETTINGS}
    for number, depth in enumerate(sorted(set(depths) - found.keys()), 1):
        found[depth] = Instrument(
            code=code_at(borehole, depth), kind=borehole.kind, borehole=borehole, depth=depth, **shared
        )
        if Instrument.objects.filter(code=found[depth].code).exists():
            raise Ambiguous(_("Another instrument has the code %(code)s. Rename it.") % {"code": found[depth].code})
        if write:
            found[depth].save()
        else:
            found[depth].pk = -(borehole.pk * MOST_DEPTHS + number)
    return found


def follow_boreholes(changed: Collection[Instrument], former: dict[int, Instrument]) -> None:
    """Give each depth the settings that have just changed on its borehole."""
    boreholes = {one.pk: one for one in changed if one.pk in former}
    for depth in Instrument.objects.filter(borehole__in=among(boreholes)).order_by("pk") if boreholes else ():
        now, was = boreholes[depth.borehole_id or 0], former[depth.borehole_id or 0]
        changes = {name: getattr(now, name) for name in SHARED_SETTINGS if getattr(now, name) != getattr(was, name)}
        if now.code != was.code:
            changes["code"] = code_at(now, depth.depth or 0)
        for name, value in changes.items():
            setattr(depth, name, value)
        if changes:
            depth.save()


def alarms_of_same_survey(alarm: Alarm) -> QuerySet[Alarm]:
    """The open alarms that the same survey raised at the borehole's other depths."""
    others = Alarm.objects.filter(slope=alarm.slope_id, read_at=alarm.read_at, cleared_at=None).exclude(pk=alarm.pk)
    borehole = alarm.instrument.borehole_id
    return others.filter(instrument__borehole=borehole) if borehole else others.none()


@transaction.atomic
def clear_survey(alarm: Alarm, user: User, note: str) -> None:
    # In the order in which a check locks their instruments.
    for one in sorted([alarm, *alarms_of_same_survey(alarm)], key=lambda one: one.instrument_id):
        one.clear(user, note)


def with_condition(instruments: QuerySet[Instrument]) -> QuerySet:
    """With what pages show of each: whether it or one of its depths is in alarm, and what its depths say."""
    alarms, depths = (
        Alarm.objects.filter(cleared_at=None),
        Instrument.objects.filter(borehole=OuterRef("pk"), retired=False),
    )
    return instruments.select_related("state").annotate(
        in_alarm=Exists(alarms.filter(instrument=OuterRef("pk")))
        | Exists(alarms.filter(instrument__borehole=OuterRef("pk"))),
        has_depths=Exists(depths.filter(state__read_at__isnull=False)),
        depth_warns=Exists(depths.filter(state__warned_at__isnull=False)),
        depth_is_silent=Exists(depths.filter(state__silent=True)),
    )


def surveys_of(depths: list[Instrument]) -> list[Survey]:
    """A few profiles, from the first to the latest, spread evenly over the record."""
    read = [one for one in depths if one.state.read_at]
    if not read:
        return []
    clock = max(read, key=lambda one: one.state.read_at or moment(0))
    own = Reading.objects.filter(instrument=clock).order_by("time").values_list("time", flat=True)
    ends = np.linspace(own[0], own.reverse()[0], SURVEYS_DRAWN)
    times = sorted({int(read_series(clock.pk, end=round(end), last=1).times[0]) for end in ends})
    stored = Reading.objects.filter(instrument__in=read, time__in=times).values_list("instrument", "time", "value")
    value_at = {(pk, time): value for pk, time, value in stored}
    form = "Y-m-d H:i" if min(np.diff(times), default=DAY) < DAY else "Y-m-d"
    return [
        Survey(
            formats.date_format(timezone.localtime(moment(time)), form),
            [(one.depth or 0, value_at[one.pk, time] - (one.datum or 0)) for one in read if (one.pk, time) in value_at],
        )
        for time in times
    ]
