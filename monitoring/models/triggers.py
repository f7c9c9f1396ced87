from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from monitoring import quantities
from monitoring.choices import RainLevel
from monitoring.models.instruments import Gauge
from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.records import Record
from slopes.models import Stretch

OURS = gettext_noop("Ours: a starting value for an engineer to confirm.")
SIGNALS = gettext_noop("Quoted: China's rainstorm signals, which are weather warnings and not failure thresholds.")
JAPAN = gettext_noop("Quoted: Japan's practice of closing roads in continuous rain.")
# By name. The first six were once fields of the rule set, and its API still answers with them.
STARTERS = {
    "rain_12h": {"level": RainLevel.WATCH, "hours": 12, "millimetres": 50, "source": SIGNALS},
    "rain_6h": {"level": RainLevel.PATROL, "hours": 6, "millimetres": 50, "source": SIGNALS},
    "rain_3h": {"level": RainLevel.PATROL, "hours": 3, "millimetres": 50, "source": SIGNALS},
    "rain_3h_extreme": {"level": RainLevel.CLOSE, "hours": 3, "millimetres": 100, "source": SIGNALS},
    "rain_day": {"level": RainLevel.WATCH, "hours": 24, "millimetres": 50, "source": OURS},
    "rain_day_extreme": {"level": RainLevel.PATROL, "hours": 24, "millimetres": 100, "source": OURS},
    "hour": {"level": RainLevel.PATROL, "hours": 1, "millimetres": 40, "source": OURS},
    "three_days_watch": {"level": RainLevel.WATCH, "hours": 72, "millimetres": 120, "source": OURS},
    "three_days_patrol": {"level": RainLevel.PATROL, "hours": 72, "millimetres": 200, "source": OURS},
    "day_close": {"level": RainLevel.CLOSE, "hours": 24, "millimetres": 250, "source": OURS},
    "continuous": {"level": RainLevel.CLOSE, "millimetres": 190, "source": JAPAN},
    "continuous_burst": {"level": RainLevel.CLOSE, "millimetres": 160, "hourly": 40, "source": JAPAN},
}


def trigger_text(
    hours: int | None, millimetres: float, share: float | None, earlier_hours: int | None, hourly: float | None
) -> str:
    rain = {"total": f"{millimetres:g}", "hours": hours}
    if hours is None:
        text = gettext("%(total)s mm of continuous rain") % rain
    elif hours == 1:
        text = gettext("%(total)s mm in an hour") % rain
    else:
        text = gettext("%(total)s mm in %(hours)s hours") % rain
    if share:
        earlier = {"rain": text, "share": f"{share:g}", "hours": earlier_hours}
        text = gettext("%(rain)s, counting %(share)s of the rain in the %(hours)s hours before") % earlier
    if hourly:
        text = gettext("%(rain)s, with %(hourly)s mm in the last hour") % {"rain": text, "hourly": f"{hourly:g}"}
    return text


class RainTrigger(Record):
    """The agency's, a gauge's or a stretch's. It is no part of a rule set, since it changes no score."""

    # services/triggers.py says whose triggers an engineer may set.
    access = Access(add=ENGINEERS, change=ENGINEERS, changed_from_districts=True)

    gauge = models.ForeignKey(
        Gauge, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("rain gauge")
    )
    stretch = models.ForeignKey(
        Stretch, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("stretch")
    )
    level = models.CharField(_("level"), max_length=10, choices=RainLevel)
    hours = quantities.WINDOW.field()
    millimetres = quantities.TRIGGER_RAIN.field(null=False, blank=False)
    share = quantities.EARLIER_SHARE.field()
    earlier_hours = quantities.EARLIER_HOURS.field()
    hourly = quantities.HOURLY_RAIN.field()
    source = models.CharField(_("source"), max_length=300, blank=True)
    starter = models.CharField(max_length=20, blank=True, editable=False)  # its name in STARTERS
    retired = models.BooleanField(_("retired"), default=False)

    class Meta:
        verbose_name = _("rain trigger")
        verbose_name_plural = _("rain triggers")

    def __str__(self) -> str:
        return trigger_text(self.hours, self.millimetres, self.share, self.earlier_hours, self.hourly)

    def clean(self) -> None:
        if self.gauge_id and self.stretch_id:
            raise ValidationError(_("Give a gauge or a stretch, not both."))
        if (self.share is None) != (self.earlier_hours is None):
            raise ValidationError(_("Give both the share of earlier rain and its hours, or neither."))
        if self.share and self.hours is None:
            raise ValidationError({"share": _("Continuous rain takes no share of earlier rain.")})

    @property
    def source_text(self) -> str:
        """A starter's source holds for its figures only until somebody changes them."""
        if self.source not in (OURS, SIGNALS, JAPAN):
            return self.source
        starter = STARTERS.get(self.starter, {})
        is_as_given = all(getattr(self, name) == starter.get(name) for name in ("hours", "millimetres", "hourly"))
        return gettext(self.source) if is_as_given and not self.share else ""
