from django import template
from django.utils.translation import gettext_lazy as _

from monitoring.choices import Kind
from monitoring.models import Alarm, Downpour, Instrument, OwnGauge
from monitoring.services.depths import surveys_of, with_condition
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
    on_slope = visible(Instrument.objects.filter(slope=slope, retired=False, borehole=None), user)
    instruments = list(with_condition(on_slope.exclude(kind=Kind.RAIN)))
    instruments.sort(
        key=lambda one: (
            not one.in_alarm,
            not (one.state.is_warning or one.depth_warns),
            not (one.state.silent or one.depth_is_silent),
            one.code,
        )
    )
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


@register.inclusion_tag("monitoring/_profile.html")
def inclinometer_profile(borehole: Instrument) -> Context:
    depths = list(with_condition(borehole.depths.filter(retired=False)).order_by("depth"))
    surveys = [survey._asdict() for survey in surveys_of(depths)]
    profile = {"surveys": surveys, "warning": borehole.warning, "alarm": borehole.alarm}
    return {"instrument": borehole, "depths": depths, "profile": profile}
