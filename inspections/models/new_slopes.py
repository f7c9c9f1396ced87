import uuid
from typing import Self

from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, FIELD_STAFF, Access
from slopeasset.common.records import Record
from slopes.models import Slope

PROVISIONAL_CODE = RegexValidator(r"\ANEW-[0-9A-Z]{6,20}\Z", _("Write NEW- and then 6 to 20 capitals or digits."))


class NewSlopeQuerySet(models.QuerySet):
    def unconfirmed(self) -> Self:
        return self.filter(is_confirmed=False, slope__retired=False)


class NewSlope(Record):
    """An inspector's word that the register lacks a slope.

    The slope is registered at once, so that its bad news counts like any other. An engineer then confirms it, or
    retires it as a duplicate or a mistake.
    """

    class Status(models.TextChoices):
        UNCONFIRMED = "unconfirmed", _("Unconfirmed")
        CONFIRMED = "confirmed", _("Confirmed")
        MERGED = "merged", _("Already registered")
        REJECTED = "rejected", _("Not accepted")

    access = Access(district="slope__district", add=FIELD_STAFF, change=ENGINEERS)
    locked_after = ("slope",)

    # Both are made by the phone. What it sends under this code finds the slope, whatever that is called by then.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    code = models.CharField(_("provisional code"), max_length=24, unique=True, validators=[PROVISIONAL_CODE])
    slope = models.OneToOneField(Slope, models.PROTECT, related_name="new_slope", verbose_name=_("slope"))
    description = models.TextField(_("description"), blank=True, max_length=10_000)
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now, editable=False)
    reported_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("reported by")
    )

    is_confirmed = models.BooleanField(_("Confirmed"), default=False)
    same_as = models.ForeignKey(
        Slope, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("already registered as")
    )
    # The ids of the records that went to that slope, so that a mistake can be undone.
    moved = models.JSONField(default=list, blank=True)
    reviewed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("reviewed by")
    )
    reviewed_at = models.DateTimeField(_("reviewed"), null=True, blank=True)
    review_note = models.TextField(_("reviewer's note"), blank=True, max_length=10_000)

    unaudited_fields = ("moved",)  # each record's own log has its move
    objects = NewSlopeQuerySet.as_manager()

    class Meta:
        verbose_name = _("new slope")
        verbose_name_plural = _("new slopes")

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("admin:inspections_newslope_change", args=[self.pk])

    @property
    def status(self) -> Status:
        """It follows the slope, so one that comes back into use by any route awaits an engineer again."""
        if self.is_confirmed:
            return self.Status.CONFIRMED
        if not self.slope.retired:
            return self.Status.UNCONFIRMED
        return self.Status.MERGED if self.same_as_id else self.Status.REJECTED

    @property
    def is_unconfirmed(self) -> bool:
        return self.status == self.Status.UNCONFIRMED
