"""Failures, and what they share with urgent reports."""

import uuid
from datetime import date, datetime
from typing import Any, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, FIELD_STAFF, Access
from slopeasset.accounts.models import User
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes import quantities
from slopes.models.register import District, Route, Slope, touch, validate_not_future
from slopes.models.withdrawal import StandingQuerySet, Withdrawable

MINOR_BELOW = 0.5  # m³


class Incident(Withdrawable):
    """Bad news that tells the slope's managers, and flags it until an engineer resolves it."""

    access = Access(district="slope__district", add=FIELD_STAFF, change=ENGINEERS)
    notice_kind: Notice.Kind

    # Made by the phone, so that sending a report twice stores it once.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    date = models.DateField(_("date"), default=timezone.localdate, validators=[validate_not_future])
    description = models.TextField(_("description"), blank=True, max_length=10_000)
    longitude = quantities.LONGITUDE.field()
    latitude = quantities.LATITUDE.field()
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now, editable=False)
    reported_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("reported by"),
    )
    resolved_on = models.DateField(_("resolved on"), null=True, editable=False)
    resolved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("resolved by"),
    )
    resolution = models.TextField(_("how it was resolved"), blank=True, editable=False)
    put_slope_back_in_use = models.BooleanField(_("put its retired slope back in use"), default=False, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.slope} {self.date}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        is_new = self._state.adding
        with transaction.atomic():
            super().save(*args, **kwargs)
            if is_new:
                self.announce()

    @property
    def is_news(self) -> bool:
        return self.resolved_on is None and self.withdrawn_at is None

    def announce(self, again_after: datetime | None = None) -> None:
        """Bring news to the lists and to people. `again_after` is the time of a withdrawal that has been undone."""
        if not self.is_news:
            return
        values = {"date": str(self.date), "text": self.description}
        # A retired slope is on no list, so its flag would be seen by nobody.
        if retired := Slope.objects.filter(pk=self.slope_id, retired=True).first():
            retired.retired, self.put_slope_back_in_use = False, True
            retired.save(update_fields=["retired"])
            self.save(update_fields=["put_slope_back_in_use"])
            values["back_in_use"] = retired.code
        if again_after:
            values["withdrawn_on"] = str(timezone.localdate(again_after))
        notify(self.notice_kind, f"{self.pk}:{again_after}" if again_after else self.pk, self.slope_id, (), **values)

    def announce_withdrawal(self) -> None:
        """Tell those who were told of it. Nobody was told of imported history."""
        if Notice.objects.filter(key=f"{self.notice_kind}:{self.pk}").exists():
            values = {f"{self.notice_kind}_date": str(self.date), "text": self.withdrawal_reason}
            notify(Notice.Kind.REPORT_WITHDRAWN, f"{self.pk}:{self.withdrawn_at}", self.slope_id, (), **values)

    @transaction.atomic
    def resolve(self, engineer: User, resolution: str) -> None:
        # A colleague may be resolving or withdrawing it at this moment: wait, then read what they left.
        touch([self.slope_id])
        self.refresh_from_db()
        if self.withdrawn_at:
            raise ValidationError(_("%(person)s has already withdrawn this.") % {"person": self.withdrawn_by})
        if self.resolved_on:
            raise ValidationError(_("This is already resolved."))
        self.resolved_on, self.resolved_by, self.resolution = timezone.localdate(), engineer, resolution
        self.save()


# As `Failure.is_minor`, for queries.
MINOR = (
    Q(volume__isnull=False, volume__gt=0, volume__lt=MINOR_BELOW)
    & (Q(reached_road=None) | Q(reached_road=False))
    & (Q(closure_hours=None) | Q(closure_hours=0))
    & (Q(casualties=None) | Q(casualties=0))
)


class FailureQuerySet(StandingQuerySet):
    def urgent(self) -> Self:
        """Those that somebody must still deal with."""
        return self.standing().filter(~MINOR, resolved_on=None, is_history=False)


class Failure(Incident):
    """One that lies off every registered slope has no slope, and belongs to its own district until it is given one."""

    access = Access(district="slope__district", district_without_slope="district", add=FIELD_STAFF, change=ENGINEERS)
    notice_kind = Notice.Kind.FAILURE

    slope = models.ForeignKey(Slope, models.PROTECT, null=True, blank=True, verbose_name=_("slope"))  # type: ignore[assignment]
    district = models.ForeignKey(District, models.PROTECT, null=True, blank=True, verbose_name=_("district"))
    route = models.ForeignKey(Route, models.PROTECT, null=True, blank=True, verbose_name=_("route"))
    chainage = quantities.CHAINAGE.field()
    kind = models.CharField(_("type"), max_length=100, blank=True)
    volume = quantities.VOLUME.field()
    reached_road = models.BooleanField(_("reached the road"), null=True, blank=True)
    closure_hours = quantities.CLOSURE_HOURS.field()
    cost = quantities.COST.field()
    casualties = quantities.CASUALTIES.field()
    # Fixed on import, so that a recent failure does not turn into history by waiting.
    is_history = models.BooleanField(_("history"), default=False, editable=False)
    extra = models.JSONField(_("other columns"), default=dict, blank=True)

    objects = FailureQuerySet.as_manager()

    class Meta:
        verbose_name = _("failure")
        verbose_name_plural = _("failures")

    @property
    def is_minor(self) -> bool:
        """A small fall with no harm recorded. Ledgers write 0 for a size that nobody measured, so 0 is not small."""
        is_small = self.volume is not None and 0 < self.volume < MINOR_BELOW
        return is_small and not (self.reached_road or self.closure_hours or self.casualties)

    @property
    def is_news(self) -> bool:
        return super().is_news and not (self.is_history or self.is_minor)


def is_history(imported_failure_date: date) -> bool:
    return (timezone.localdate() - imported_failure_date).days > 365
