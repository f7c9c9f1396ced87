"""Readings thinned for a chart. Each stretch of time keeps its lowest and highest value, so no peak is lost."""

from django.db.models import F, Max, Min, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.engine import DAY, HOUR
from monitoring.models import Instrument, Reading
from monitoring.services.series import seconds

STRETCHES = 500
HOURLY_UP_TO = 14 * DAY


def chart_of(instrument: Instrument, gauge: Instrument | None, days: int | None) -> dict[str, object]:
    """The `days` up to the instrument's last reading, or all its readings, with the gauge's rain in that time."""
    chart: dict[str, object] = {"zone": timezone.get_current_timezone_name(), "values": [], "rain": []}
    if instrument.state.read_at is None:
        return chart
    end = seconds(instrument.state.read_at)
    first = Reading.objects.filter(instrument=instrument).order_by("time").values_list("time", flat=True)[0]
    start = first if days is None else max(first, end - days * DAY)
    width = (end - start) // STRETCHES + 1
    if instrument.is_gauge:
        gauge = instrument
    else:
        datum = instrument.datum or 0
        stretches = _between(instrument, start, end).values(stretch=(F("time") - start) / width)
        rows = stretches.annotate(at=Max("time"), low=Min("value"), high=Max("value")).order_by("stretch")
        chart["values"] = [(at, low - datum, high - datum) for at, low, high in rows.values_list("at", "low", "high")]
        chart |= {"warning": instrument.warning, "alarm": instrument.alarm}
    if gauge:
        chart["rain"], chart["rain_title"] = _rain(gauge, start, end, width)
    return chart | {"start": start, "end": end}


def _between(instrument: Instrument, start: int, end: int) -> QuerySet[Reading]:
    return Reading.objects.filter(instrument=instrument, time__range=(start, end))


def _rain(gauge: Instrument, start: int, end: int, width: int) -> tuple[list[tuple[int, float]], str]:
    """Totals by the hour or the day; where several fall in one stretch, the wettest."""
    period, title = (HOUR, _("mm an hour")) if end - start <= HOURLY_UP_TO else (DAY, _("mm a day"))
    wet = _between(gauge, start, end).filter(value__gt=0)
    if gauge.state.interval >= period * 0.9:
        totals, title = wet.values_list("time", "value"), _("mm a reading")
    else:
        midnight = seconds(timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0))
        origin = start - (start - midnight) % period
        periods = wet.values(period=(F("time") - origin) / period)
        totals = periods.annotate(at=Max("time"), total=Sum("value")).values_list("at", "total")
    wettest: dict[int, tuple[int, float]] = {}
    for at, total in totals:
        if total > wettest.get(stretch := (at - start) // width, (0, 0))[1]:
            wettest[stretch] = (at, round(total, 3))
    return sorted(wettest.values()), title
