from django import template
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy as _

from monitoring.choices import Kind
from monitoring.models import Alarm, Downpour, Instrument, OwnGauge
from monitoring.services.gauges import gauges_serving
from slopeasset.accounts.access import may, visible
from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()

CHART_DAYS = {"7": _("Week"), "90": _("90 days"), "365": _("Year"), "": _("All")}
DOWNPOURS_SHOWN = 3
# A slope with more shows those that most need a look, and links to the rest.
INSTRUMENTS_SHOWN = 8


@register.inclusion_tag("monitoring/panel.html", takes_context=True)
def monitoring_panel(context: template.Context, slope: Slope) -> Context:
    user = context["request"].user
    open_alarms = visible(Alarm.objects.filter(slope=slope, cleared_at=None), user).select_related("instrument")
    instruments = list(
        visible(Instrument.objects.filter(slope=slope, retired=False), user)
        .exclude(kind=Kind.RAIN)
        .select_related("state")
        .annotate(in_alarm=Exists(open_alarms.filter(instrument=OuterRef("pk"))))
    )
    instruments.sort(key=lambda one: (not one.in_alarm, not one.state.is_warning, not one.state.silent, one.code))
    gauges = gauges_serving(slope)
    downpours = Downpour.objects.filter(gauge__in=gauges).select_related("gauge").order_by("-started_at")
    return {
        "slope": slope,
        "alarms": open_alarms,
        "instruments": instruments[:INSTRUMENTS_SHOWN],
        "more": len(instruments[INSTRUMENTS_SHOWN:]),
        "gauges": gauges,
        "gauge": min(gauges, key=lambda gauge: gauge.state.silent or not gauge.state.read_at, default=None),
        "downpours": downpours[:DOWNPOURS_SHOWN],
        "own_gauge": OwnGauge.objects.filter(slope=slope).first(),
        "may_change": may(user, "change", Instrument),
    }


@register.inclusion_tag("monitoring/_chart.html")
def instrument_chart(instrument: Instrument, gauge: Instrument | None = None) -> Context:
    return {"instrument": instrument, "gauge": instrument if instrument.is_gauge else gauge, "spans": CHART_DAYS}
