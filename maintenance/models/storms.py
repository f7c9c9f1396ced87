"""What people do about a stretch in a storm, and its slopes as they would be when wet."""

from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from monitoring.choices import RainLevel
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes.models import Slope, Stretch

# A road crosses districts, so everybody sees these. services/closures.py says who may act on which stretch.
ON_A_STRETCH = Access(add=OFFICE_STAFF, change=OFFICE_STAFF, changed_from_districts=True)


def _person(label: Words) -> models.ForeignKey:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=label)


def in_hours(lasted: timedelta) -> float:
    return round(lasted.total_seconds() / 3600, 2)


class ClosureQuerySet(models.QuerySet):
    def standing(self) -> Self:
        return self.filter(withdrawn=False)

    def in_force(self) -> Self:
        return self.standing().filter(reopened_at=None)


class Closure(Record):
    class Shortfall(models.TextChoices):
        """What makes a reopening early."""

        NOT_DRY = "not_dry", _("The gauge has not shown three dry hours.")
        NO_PATROL = "no_patrol", _("No patrol has found the road clear since the closure and the rain.")
        STILL_ADVISED = "still_advised", _("The rain is still at the level to close.")

    access = ON_A_STRETCH
    locked_after = ("stretch",)

    stretch = models.ForeignKey(Stretch, models.PROTECT, related_name="closures", verbose_name=_("stretch"))
    closed_at = models.DateTimeField(_("closed at"), default=timezone.now)
    closed_by = _person(_("closed by"))
    reason = models.TextField(_("why it was closed"), blank=True)
    advice = models.CharField(_("advice when closed"), max_length=10, choices=RainLevel, blank=True)
    reopened_at = models.DateTimeField(_("reopened at"), null=True)
    reopened_by = _person(_("reopened by"))
    reopening_reason = models.TextField(_("why it was reopened"), blank=True)
    shortfalls = models.JSONField(_("reopened in spite of"), default=list)
    withdrawn = models.BooleanField(_("withdrawn"), default=False)
    correction = models.TextField(_("why it was corrected"), blank=True)

    objects = ClosureQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stretch"], condition=Q(reopened_at=None, withdrawn=False), name="one_closure_in_force"
            )
        ]
        verbose_name = _("road closure")
        verbose_name_plural = _("road closures")

    def __str__(self) -> str:
        return str(self.stretch)

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_closure_change", args=[self.pk])

    @property
    def is_in_force(self) -> bool:
        return self.reopened_at is None and not self.withdrawn

    @property
    def hours(self) -> float:
        """So far, while it is in force."""
        return 0.0 if self.withdrawn else in_hours((self.reopened_at or timezone.now()) - self.closed_at)


class PatrolQuerySet(models.QuerySet):
    def out(self) -> Self:
        return self.filter(withdrawn=False, reported_at=None)

    def reported(self) -> Self:
        return self.filter(withdrawn=False, reported_at__isnull=False)


class Patrol(Record):
    """A drive along a stretch to see whether it is clear. It is no inspection, and changes no score."""

    class Finding(models.TextChoices):
        CLEAR = "clear", _("Road clear")
        DANGER = "danger", _("Road blocked or in danger")

    access = ON_A_STRETCH
    locked_after = ("stretch",)

    stretch = models.ForeignKey(Stretch, models.PROTECT, related_name="patrols", verbose_name=_("stretch"))
    assignee = _person(_("assigned to"))
    called_at = models.DateTimeField(_("called"), default=timezone.now)
    called_by = _person(_("called by"))
    reported_at = models.DateTimeField(_("reported at"), null=True)
    reported_by = _person(_("reported by"))
    finding = models.CharField(_("finding"), max_length=10, choices=Finding, blank=True)
    notes = models.TextField(_("notes"), blank=True)
    withdrawn = models.BooleanField(_("withdrawn"), default=False)
    withdrawal_reason = models.TextField(_("why it was withdrawn"), blank=True)

    objects = PatrolQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["stretch"], condition=Q(reported_at=None, withdrawn=False), name="one_patrol_out"
            )
        ]
        verbose_name = _("patrol")
        verbose_name_plural = _("patrols")

    def __str__(self) -> str:
        return str(self.stretch)

    @property
    def is_out(self) -> bool:
        return self.reported_at is None and not self.withdrawn

    @property
    def found_danger(self) -> bool:
        return self.finding == self.Finding.DANGER


class WetVerdict(models.Model):
    """A slope judged as full of water. It is kept so that the storm page need solve nothing."""

    slope = models.OneToOneField(Slope, models.PROTECT, primary_key=True, related_name="wet_verdict")
    slope_revision = models.BigIntegerField()
    judged_at = models.DateTimeField()
    fos = models.FloatField(null=True)
    risk = models.PositiveSmallIntegerField()
    margin = models.FloatField()

    def __str__(self) -> str:
        return str(self.slope)
