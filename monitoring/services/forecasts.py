"""Taking in forecast rain, from a file or the API. Each gauge's latest issue is the one in use."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.engine import DAY
from monitoring.models import Gauge, RainForecast
from monitoring.services import readings
from monitoring.services.series import seconds
from slopeasset.accounts.models import User
from slopeasset.tabular.reversal import Reversal, Undoing
from slopeasset.tabular.table import Rows

FURTHEST = timedelta(days=31)
# Forecasts may come every hour, and one that has been replaced is of use only to undo its successor.
KEPT_FOR = timedelta(days=30)


class Period(NamedTuple):
    time: datetime  # its end
    value: float


def in_use() -> QuerySet[RainForecast]:
    latest = RainForecast.objects.filter(gauge=OuterRef("pk"), withdrawn=False).order_by("-issued_at", "-pk")
    return RainForecast.objects.filter(pk__in=Gauge.objects.values(latest=Subquery(latest.values("pk")[:1])))


def gauges_of(user: User) -> QuerySet[Gauge]:
    return readings.sent_for_by(user, Gauge.objects.filter(retired=False))


def checked(gauge: Gauge, periods: Sequence[Period], issued_at: datetime | None) -> RainForecast:
    """The forecast to store, or the stored one if it has come before. With no time of issue, it is issued now."""
    now, periods = timezone.now(), sorted(periods)
    ends = [seconds(period.time) for period in periods]
    if len(set(ends)) < max(len(ends), 2):
        raise ValidationError(_("A forecast needs two or more periods, each with a time of its own."))
    if issued_at and seconds(issued_at) > readings.latest_time_allowed():
        raise ValidationError(readings.IN_THE_FUTURE)
    if not now - FURTHEST < periods[0].time <= periods[-1].time < now + FURTHEST:
        raise ValidationError(_("A forecast's times must lie within 31 days of today."))
    edges = [2 * ends[0] - ends[1], *ends]
    if all(timezone.localtime(period.time).time() == time.min for period in periods):
        edges = [ends[0], *(end + DAY for end in ends)]  # a day's total is dated by the start of its day
    rain = [period.value for period in periods]
    # An old file that is sent again must not pass for a new issue.
    same = RainForecast.objects.filter(gauge=gauge, edges=edges, rain=rain, withdrawn=False)
    repeat = (same.filter(issued_at=issued_at) if issued_at else same.filter(pk__in=in_use())).first()
    return repeat or RainForecast(gauge=gauge, issued_at=issued_at or now, edges=edges, rain=rain)


@transaction.atomic
def store(forecasts: Sequence[RainForecast]) -> None:
    """A periodic task gives the advice. It reads every gauge, so starting it for each forecast would hold up alarms."""
    new = [forecast for forecast in forecasts if forecast.pk is None]
    old = RainForecast.objects.filter(issued_at__lt=timezone.now() - KEPT_FOR)
    old.filter(gauge__in=[forecast.gauge_id for forecast in new]).exclude(pk__in=in_use()).delete()
    for forecast in new:
        forecast.save()


@transaction.atomic
def withdraw(forecast: RainForecast, user: User) -> None:
    """The issue before it comes back into use."""
    if not forecast.gauge.is_kept_by(user):
        raise ValidationError(_("Another district looks after this gauge."))
    forecast.lock().withdrawn = True
    forecast.save()


def store_rows(rows: Rows, user: User | None, write: bool) -> None:
    """The rows of one gauge and time of issue are one forecast, which is stored whole or not at all."""
    codes, issued = rows.values["instrument"], rows.column("issued")
    gauges = {gauge.code: gauge for gauge in gauges_of(user or User.command_line())}
    rows_of: dict[tuple[str, datetime | None], list[int]] = defaultdict(list)
    for index in range(len(rows)):
        rows_of[codes[index], issued[index]].append(index)
    forecasts = []
    for (code, issued_at), places in rows_of.items():
        good = [index for index in places if index not in rows.dropped]
        try:
            if len(good) < len(places):
                for index in good:
                    rows.leave_out(index, _("Another row of this forecast is wrong."))
                continue
            if code not in gauges:
                raise ValidationError(readings.UNKNOWN_INSTRUMENT % {"code": code})
            periods = [Period(rows.values["time"][index], rows.values["value"][index]) for index in places]
            if any(period.value is None for period in periods):
                raise ValidationError(_("Every period of a forecast needs its rain. Write 0 for none."))
            forecasts.append(forecast := checked(gauges[code], periods, issued_at))
        except ValidationError as refusal:
            rows.refuse(places[0], "instrument", refusal.messages[0])
            rows.dropped.update(places)
            continue
        if forecast.pk:
            rows.report.unchanged += len(places)
        else:
            rows.report.new += len(places)
    if write:
        store(forecasts)


def undo_rows(undoing: Undoing) -> None:
    reversal = Reversal(undoing, RainForecast.objects.filter(gauge__in=gauges_of(undoing.actor)))
    added = RainForecast.objects.filter(pk__in=[int(pk) for pk in reversal.removable()])
    for forecast in added if undoing.write else ():
        withdraw(forecast, undoing.actor)
