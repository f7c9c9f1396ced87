from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from monitoring.models.instruments import Instrument, InstrumentState
from monitoring.notices import alarm_text
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.accounts.models import User
from slopeasset.common.records import Record
from slopeasset.common.types import Values, Words
from slopes.models import District, Slope
from slopes.models.register import touch


class Alarm(Record):
    """Readings raise it. Only a person clears it."""

    class Cause(models.TextChoices):
        VALUE = "value", _("Value")
        RATE = "rate", _("Rate")
        FORECAST = "forecast", _("Failure forecast")
        RAPID = "rapid", _("Rapid movement")

    class Basis(models.TextChoices):
        """What has become of the reading that raised it."""

        STANDING = "standing", _("The reading behind this alarm stands.")
        REVISED = (
            "revised",
            _("The reading behind this alarm was corrected or withdrawn, but the alarm level was still reached."),
        )
        DISPROVED = (
            "disproved",
            _("The reading behind this alarm was corrected or withdrawn, and no other reaches the alarm level."),
        )

    access = Access(district="slope__district", district_without_slope="districts", change=OFFICE_STAFF)

    instrument = models.ForeignKey(Instrument, models.PROTECT, related_name="alarms", verbose_name=_("instrument"))
    # Its own, so that moving the instrument does not take the alarm off the slope.
    slope = models.ForeignKey(Slope, models.PROTECT, null=True, related_name="alarms", verbose_name=_("slope"))
    districts = models.ManyToManyField(District, related_name="+")  # those that hear of a gauge on no slope
    cause = models.CharField(_("cause"), max_length=10, choices=Cause)
    value = models.FloatField(_("value"))  # for a forecast, the fewest days left
    level = models.FloatField(_("alarm level"))
    datum = models.FloatField(_("datum"), default=0)  # as it was then: a corrected reading is judged as the first was
    basis = models.CharField(_("readings"), max_length=10, choices=Basis, default=Basis.STANDING)
    read_at = models.DateTimeField(_("time of the reading"))
    raised_at = models.DateTimeField(_("raised"), default=timezone.now)
    told = models.BooleanField(default=False)  # one raised by history is told only if new readings bear it out
    cleared_at = models.DateTimeField(_("cleared"), null=True)
    cleared_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("cleared by")
    )
    # The last reading that the person could have seen. Up to it, only worse news raises a new alarm.
    cleared_through = models.DateTimeField(null=True)
    note = models.TextField(_("what was found"), blank=True, max_length=10_000)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["instrument", "slope"], condition=models.Q(cleared_at=None), name="one_open_alarm"
            )
        ]
        verbose_name = _("alarm")
        verbose_name_plural = _("alarms")

    def __str__(self) -> str:
        return f"{self.instrument}: {self.get_cause_display()}"

    def get_absolute_url(self) -> str:
        return reverse("admin:monitoring_alarm_change", args=[self.pk])

    @property
    def is_disproved(self) -> bool:
        return self.basis == self.Basis.DISPROVED

    @property
    def revision_text(self) -> Words:
        return "" if self.basis == self.Basis.STANDING else self.get_basis_display()

    @property
    def readings_url(self) -> str:
        return f"{self.instrument.readings_url}?until={int(self.read_at.timestamp())}"

    @property
    def facts(self) -> Values:
        return {
            "alarm_id": self.pk,
            "instrument": self.instrument.code,
            "cause": self.cause,
            "value": self.value,
            "level": self.level,
            "unit": self.instrument.unit,
            "at": self.read_at.isoformat(),
        }

    @property
    def text(self) -> str:
        return alarm_text(self.facts)

    @property
    def clearing_text(self) -> str:
        """Who cleared it, when and why; or nothing while it is open."""
        if self.cleared_at is None:
            return ""
        when = formats.date_format(timezone.localtime(self.cleared_at), "DATETIME_FORMAT")
        words = {"user": self.cleared_by, "time": when, "note": self.note}
        return _("%(user)s already cleared this alarm, at %(time)s: “%(note)s”") % words

    @transaction.atomic
    def clear(self, user: User, note: str) -> None:
        # Locked as a check of new readings locks it, so that none slips between.
        Instrument.objects.select_for_update(no_key=True).get(pk=self.instrument_id)
        self.refresh_from_db()
        if self.cleared_at:
            raise ValidationError(self.clearing_text)
        self.cleared_at, self.cleared_by, self.note = timezone.now(), user, note
        self.cleared_through = InstrumentState.objects.get(pk=self.instrument_id).read_at
        if self.slope_id:
            touch([self.slope_id])
        self.save()
