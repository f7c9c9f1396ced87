"""The page that tries levels on an instrument's past readings."""

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from monitoring.forms import ReplayForm
from monitoring.services.replay import MOST_READINGS, Replay, replay_stored
from monitoring.services.series import moment, seconds
from monitoring.templatetags.monitoring_panel import CHART_DAYS
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Context

SPELLS_LISTED = 100


class ReplayPage(ScopedAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.replay)
        return [path("<int:pk>/replay/", view, name="monitoring_instrument_replay"), *super().get_urls()]

    def replay(self, request: HttpRequest, pk: int) -> HttpResponse:
        instrument = self.visible_object(request, str(pk))
        own_levels = {name: getattr(instrument, name) for name in ReplayForm.base_fields}
        form = ReplayForm(own_levels | request.GET.dict(), instrument=instrument)
        shown = _shown(replay_stored(form.instrument_as_tried()), instrument.datum) if form.is_valid() else {}
        title = _("Try levels on the past readings of %(code)s") % {"code": instrument.code}
        return self.page(request, "monitoring/replay.html", title, instrument=instrument, form=form, **shown)


def _shown(result: Replay, stored_datum: float | None) -> Context:
    times, spells, tried = result.found.times, result.spells(), result.instrument
    if not len(times):
        return {}
    alarms = sum(spell.is_alarm for spell in spells)
    bands = [(seconds(spell.start), seconds(spell.end), spell.is_alarm) for spell in spells]
    shift = (stored_datum or 0) - (tried.datum or 0)  # the chart's values come from the stored datum
    return {
        "readings": len(times),
        "first": moment(times[0]),
        "is_cut_short": len(times) == MOST_READINGS,
        "alarm_spells": alarms,
        "warning_spells": len(spells) - alarms,
        "spells": spells[::-1][:SPELLS_LISTED],
        "unlisted": len(spells[SPELLS_LISTED:]),
        "tried": {"warning": tried.warning, "alarm": tried.alarm, "bands": bands, "shift": shift},
        "spans": CHART_DAYS,
    }
