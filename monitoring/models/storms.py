from django.db import models
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from monitoring.models.instruments import Gauge
from monitoring.models.triggers import trigger_text
from slopeasset.accounts.access import Access


class Storm(models.Model):
    """Recent heavy rain, at one gauge or many. Each calls one round of visits.

    One whose rain proves false is left with no downpours. It is kept, as the reason for its round.
    """

    access = Access()

    started_at = models.DateTimeField(_("began"), db_index=True)
    changed_at = models.DateTimeField(default=timezone.now)  # when `storm_changed` was last sent

    class Meta:
        verbose_name = _("storm")
        verbose_name_plural = _("storms")

    def __str__(self) -> str:
        return gettext("Storm of %(date)s") % {"date": formats.date_format(timezone.localdate(self.started_at))}

    def get_absolute_url(self) -> str:
        return reverse("admin:monitoring_storm_change", args=[self.pk])


class Downpour(models.Model):
    """A spell in which one gauge reached a trigger. One loaded as history belongs to no storm."""

    access = Access()

    gauge = models.ForeignKey(Gauge, models.PROTECT, related_name="downpours", verbose_name=_("rain gauge"))
    storm = models.ForeignKey(Storm, models.PROTECT, null=True, related_name="downpours", verbose_name=_("storm"))
    started_at = models.DateTimeField(_("first reached a trigger"), db_index=True)
    ended_at = models.DateTimeField(_("last reached a trigger"))
    level = models.PositiveSmallIntegerField(_("level"))
    hours = models.PositiveSmallIntegerField(_("hours"))
    total = models.FloatField(_("rain (mm)"))

    class Meta:
        verbose_name = _("heavy rain")
        verbose_name_plural = _("heavy rain")

    def __str__(self) -> str:
        return trigger_text(self.hours, self.total, None, None, None)
