"""Failures, and what they share with urgent reports."""

import uuid
from datetime import date, datetime
from typing import Any, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, FIELD_STAFF, Access
from slopeasset.accounts.models import User
from slopeasset.notices.delivery import notify, notify_urgently
from slopeasset.notices.models import Notice
from slopes import quantities
from slopes.models.register import District, Route, Slope, chainage_text, validate_not_future
from slopes.models.withdrawal import StandingQuerySet, Withdrawable

MINOR_BELOW = 0.5  # m³
RESOLVED_TOO_EARLY = _("It cannot have been resolved before it happened.")


class Incident(Withdrawable):
    """Bad news that tells the slope's managers, and flags it until an engineer resolves it."""

    access = Access(district="slope__district", add=FIELD_STAFF, change=ENGINEERS)
    is_urgent_when_new = True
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

    def announce(self, again_after: datetime | None = None, in_new_district: bool = False) -> None:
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
        occasion = again_after or (f"district {self.district_in_charge}" if in_new_district else None)
        self._tell(self.notice_kind, f"{self.pk}:{occasion}" if occasion else self.pk, values)

    def _tell(self, kind: Notice.Kind, event: object, values: dict[str, str]) -> None:
        tell = notify_urgently if kind == self.notice_kind else notify
        tell(kind, event, self.slope_id, (), **values)

    def announce_withdrawal(self) -> None:
        """Tell those who were told of it. Nobody was told of imported history."""
        if Notice.objects.filter(key=f"{self.notice_kind}:{self.pk}").exists():
            values = {f"{self.notice_kind}_date": str(self.date), "text": self.withdrawal_reason}
            self._tell(Notice.Kind.REPORT_WITHDRAWN, f"{self.pk}:{self.withdrawn_at}", values)

    @transaction.atomic
    def resolve(self, engineer: User, resolution: str) -> None:
        # A colleague may be resolving or withdrawing it at this moment: wait, then read what they left.
        self.lock()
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
URGENT = ~MINOR & Q(resolved_on=None, is_history=False)


class FailureQuerySet(StandingQuerySet):
    def open(self) -> Self:
        """Those that an engineer has yet to resolve."""
        return self.standing().filter(~MINOR, resolved_on=None)

    def urgent(self) -> Self:
        return self.standing().filter(URGENT)


class Failure(Incident):
    """One that lies off every registered slope has no slope, and belongs to its own district until it is given one."""

    access = Access(district="slope__district", district_without_slope="district", add=FIELD_STAFF, change=ENGINEERS)
    notice_kind = Notice.Kind.FAILURE

    slope = models.ForeignKey(Slope, models.PROTECT, null=True, blank=True, verbose_name=_("slope"))  # type: ignore[assignment]
    district = models.ForeignKey(District, models.PROTECT, null=True, blank=True, verbose_name=_("district"))
    route = models.ForeignKey(Route, models.PROTECT, null=True, blank=True, verbose_name=_("route"))
    chainage = quantities.CHAINAGE.field()
    # A code that was not in the register when a file gave it, or the slope that an engineer moved it from.
    named_slope = models.CharField(_("slope first named"), max_length=100, blank=True, editable=False)
    resolved_on = models.DateField(
        _("resolved on"),
        null=True,
        blank=True,
        validators=[validate_not_future],
        help_text=_("Only for a failure that has been dealt with already. Nobody is then told of it."),
    )
    kind = models.CharField(_("type"), max_length=100, blank=True)
    volume = quantities.VOLUME.field()
    reached_road = models.BooleanField(_("reached the road"), null=True, blank=True)
    closure_hours = quantities.CLOSURE_HOURS.field()
    cost = quantities.COST.field()
    casualties = quantities.CASUALTIES.field()
    # Fixed on import, so that a recent failure does not turn into history by waiting.
    is_history = models.BooleanField(_("history"), default=False, editable=False)
    extra = models.JSONField(_("other columns"), default=dict, blank=True)

    objects = FailureQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        indexes = [models.Index(fields=["date"], name="failures_by_date")]
        verbose_name = _("failure")
        verbose_name_plural = _("failures")

    def __str__(self) -> str:
        return f"{self.slope or self.place} {self.date}"

    def get_absolute_url(self) -> str:
        return reverse("admin:slopes_failure_change", args=[self.pk])

    def clean(self) -> None:
        if (self.longitude is None) != (self.latitude is None):
            raise ValidationError(_("Give both longitude and latitude, or neither."))
        if self.slope_id is None and self.longitude is None and None in (self.route_id, self.chainage):
            raise ValidationError({"slope": _("Give the slope's code, a route and chainage, or a position.")})
        if self.resolved_on and self.date and self.resolved_on < self.date:
            raise ValidationError({"resolved_on": RESOLVED_TOO_EARLY})

    def _tell(self, kind: Notice.Kind, event: object, values: dict[str, str]) -> None:
        if self.slope_id:
            super()._tell(kind, event, values)
        else:
            tell = notify_urgently if kind == self.notice_kind else notify
            tell(kind, event, None, [self.district_id], **values, off_slope=self.place)

    @property
    def district_in_charge(self) -> int | None:
        return self.slope.district_id if self.slope else self.district_id

    @property
    def place(self) -> str:
        where = place_text(self.route.name if self.route else None, self.chainage, self.longitude, self.latitude)
        return f"{self.named_slope} ({where})" if self.named_slope else where

    @property
    def is_open(self) -> bool:
        return not (self.resolved_on or self.withdrawn_at or self.is_minor)

    @property
    def is_minor(self) -> bool:
        """A small fall with no harm recorded. Ledgers write 0 for a size that nobody measured, so 0 is not small."""
        is_small = self.volume is not None and 0 < self.volume < MINOR_BELOW
        return is_small and not (self.reached_road or self.closure_hours or self.casualties)

    @property
    def is_news(self) -> bool:
        return self.is_open and not self.is_history


def place_text(route: str | None, chainage: float | None, longitude: float | None, latitude: float | None) -> str:
    if route and chainage is not None:
        return f"{route} {chainage_text(chainage)}"
    return "" if longitude is None else f"{longitude:.5f}, {latitude:.5f}"


def is_history(imported_failure_date: date, imported_on: date | None = None) -> bool:
    return ((imported_on or timezone.localdate()) - imported_failure_date).days > 365
