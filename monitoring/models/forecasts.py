from datetime import UTC, datetime, timedelta

from django.db import models
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from monitoring.models.instruments import Gauge
from slopeasset.accounts.access import READING_POSTERS, Access
from slopeasset.common.records import Record

STALE_AFTER = timedelta(hours=12)


class RainForecast(Record):
    """The rain expected at one gauge. It is never a reading, and so calls no storm and no visit."""

    # services/forecasts.py lets people give one only for the gauges that they look after.
    access = Access(add=READING_POSTERS, change=READING_POSTERS, changed_from_districts=True)
    unaudited_fields = ("edges", "rain")

    gauge = models.ForeignKey(Gauge, models.PROTECT, related_name="+", verbose_name=_("rain gauge"))
    issued_at = models.DateTimeField(_("issued"))
    edges = models.JSONField()  # seconds since 1970: its start, and the end of each period
    rain = models.JSONField()  # mm in each period
    withdrawn = models.BooleanField(_("withdrawn"), default=False)

    class Meta:
        indexes = [models.Index(fields=["gauge", "issued_at"], name="forecasts_by_issue")]
        verbose_name = _("rain forecast")
        verbose_name_plural = _("rain forecasts")

    def __str__(self) -> str:
        return f"{self.gauge} {formats.date_format(timezone.localtime(self.issued_at), 'DATETIME_FORMAT')}"

    @property
    def ends_at(self) -> datetime:
        return datetime.fromtimestamp(self.edges[-1], UTC)

    @property
    def total(self) -> float:
        return round(sum(self.rain), 1)

    @property
    def is_stale(self) -> bool:
        return timezone.now() > min(self.issued_at + STALE_AFTER, self.ends_at)
