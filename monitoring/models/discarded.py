from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring.models.instruments import Instrument
from slopeasset.accounts.access import Access


class DiscardedReading(models.Model):
    """A value that a person withdrew, or replaced with the right one. If it is sent again, it is not stored.

    It is kept apart from the readings, so that nothing which reads those can count it, or is slowed by it.
    """

    access = Access(district="instrument__slope__district")

    instrument = models.ForeignKey(Instrument, models.PROTECT, related_name="+", db_index=False)
    time = models.BigIntegerField()
    value = models.FloatField()
    withdrawn = models.BooleanField()  # or else corrected
    reason = models.TextField()
    discarded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    discarded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["instrument", "time", "value"], name="discarded_once")]
        verbose_name = _("discarded reading")
        verbose_name_plural = _("discarded readings")

    def __str__(self) -> str:
        return f"{self.value:g}"
