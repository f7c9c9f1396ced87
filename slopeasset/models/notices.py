from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.access import Access


class Notice(models.Model):
    """News that people must hear. It is stored first, and sent from here."""

    class Kind(models.TextChoices):
        URGENT_REPORT = "urgent_report", _("Urgent report")
        FAILURE = "failure", _("Slope failure")
        ALARM = "alarm", _("Instrument alarm")
        SILENT_INSTRUMENT = "silent_instrument", _("Silent instrument")
        RAIN = "rain", _("Heavy rain")
        RUN_FAILED = "run_failed", _("Scoring run failed")

    access = Access(district="slope__district")

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    key = models.CharField(max_length=200, unique=True)  # names the event, so that it is told once
    slope = models.ForeignKey("slopes.Slope", models.PROTECT, null=True, related_name="+", verbose_name=_("slope"))
    values = models.JSONField(default=dict)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("notice")
        verbose_name_plural = _("notices")

    def __str__(self) -> str:
        return self.get_kind_display()
