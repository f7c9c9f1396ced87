from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring.models.instruments import Instrument, InstrumentState
from monitoring.notices import alarm_text
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.accounts.models import User
from slopeasset.common.records import Record
from slopeasset.common.types import Values
from slopes.models import Slope
from slopes.models.register import touch


class Alarm(Record):
    """Readings raise it. Only a person clears it."""

    class Cause(models.TextChoices):
        VALUE = "value", _("Value")
        RATE = "rate", _("Rate")
        FORECAST = "forecast", _("Failure forecast")

    access = Access(district="slope__district", change=OFFICE_STAFF)

    instrument = models.ForeignKey(Instrument, models.PROTECT, related_name="alarms", verbose_name=_("instrument"))
    # Its own, so that moving the instrument does not take the alarm off the slope.
    slope = models.ForeignKey(Slope, models.PROTECT, null=True, related_name="alarms", verbose_name=_("slope"))
    cause = models.CharField(_("cause"), max_length=10, choices=Cause)
    value = models.FloatField(_("value"))  # for a forecast, the fewest days left
    level = models.FloatField(_("alarm level"))
    read_at = models.DateTimeField(_("time of the reading"))
    raised_at = models.DateTimeField(_("raised"), default=timezone.now)
    told = models.BooleanField(default=False)  # one raised by history is told only if new readings bear it out
    cleared_at = models.DateTimeField(_("cleared"), null=True)
    cleared_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("cleared by")
    )
    # The last reading that the person could have seen. Only a later one raises a new alarm.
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

    @property
    def facts(self) -> Values:
        return {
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

    @transaction.atomic
    def clear(self, user: User, note: str) -> None:
        # Locked as a check of new readings locks it, so that none slips between.
        Instrument.objects.select_for_update(no_key=True).get(pk=self.instrument_id)
        self.refresh_from_db()
        if self.cleared_at:
            raise ValidationError(_("This alarm has already been cleared."))
        self.cleared_at, self.cleared_by, self.note = timezone.now(), user, note
        self.cleared_through = InstrumentState.objects.get(pk=self.instrument_id).read_at
        if self.slope_id:
            touch([self.slope_id])
        self.save()
