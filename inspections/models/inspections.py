import uuid
from collections.abc import Sequence
from typing import ClassVar, Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from inspections.indicators import BY_CODE, CODES, INDICATORS, NOT_PRESENT, NOT_PRESENT_TEXT
from slopeasset.accounts.access import ENGINEERS, FIELD_STAFF, Access
from slopeasset.notices.models import Notice
from slopes import quantities
from slopes.models import Incident, Slope
from slopes.models.register import validate_not_future
from slopes.models.withdrawal import StandingQuerySet, Withdrawable


class InspectionQuerySet(StandingQuerySet):
    def standing(self) -> Self:
        return self.exclude(status__in=(Inspection.Status.SUPERSEDED, Inspection.Status.WITHDRAWN))


class Inspection(Withdrawable):
    class Status(models.TextChoices):
        SUBMITTED = "submitted", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        RETURNED = "returned", _("Returned")
        # Set only when its revision is approved. Until then, the worse of the two counts.
        SUPERSEDED = "superseded", _("Superseded")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    class Weather(models.TextChoices):
        DRY = "dry", _("Dry")
        RAIN = "rain", _("Raining")
        AFTER_RAIN = "after_rain", _("After rain")
        SNOW = "snow", _("Snow or frost")

    access = Access(district="slope__district", add=FIELD_STAFF, change=ENGINEERS)

    # Made by the phone, so that sending an inspection twice stores it once. The API calls it `id`.
    uuid = models.UUIDField(unique=True, default=uuid.uuid4, editable=False)
    slope = models.ForeignKey(Slope, models.PROTECT, verbose_name=_("slope"), db_index=False)
    date = models.DateField(_("date"), validators=[validate_not_future])
    # It orders the visits of one day. Where one of them has none, the worse counts.
    time = models.TimeField(_("time"), null=True, blank=True)

    D1 = BY_CODE["D1"].field()
    D2 = BY_CODE["D2"].field()
    S1 = BY_CODE["S1"].field()
    S2 = BY_CODE["S2"].field()
    S3 = BY_CODE["S3"].field()
    S4 = BY_CODE["S4"].field()
    R1 = BY_CODE["R1"].field()
    R2 = BY_CODE["R2"].field()
    R3 = BY_CODE["R3"].field()
    R4 = BY_CODE["R4"].field()
    R5 = BY_CODE["R5"].field()
    C1 = BY_CODE["C1"].field()
    C2 = BY_CODE["C2"].field()
    C3 = BY_CODE["C3"].field()

    notes = models.TextField(_("notes"), blank=True, max_length=10_000)
    weather = models.CharField(_("weather"), max_length=10, choices=Weather, blank=True)
    longitude = quantities.LONGITUDE.field()
    latitude = quantities.LATITUDE.field()
    inspector = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("inspector"),
    )
    # Sent ahead of the photos, so that a reviewer can tell when some have not arrived.
    photos_taken = models.PositiveSmallIntegerField(_("photos taken"), default=0)
    received_at = models.DateTimeField(_("received"), default=timezone.now, editable=False)
    revises = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="revisions",
        verbose_name=_("revises"),
        db_index=False,
    )

    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.SUBMITTED)
    # While it is superseded or withdrawn, the status that it would return to.
    status_set_aside = models.CharField(
        _("status set aside"), max_length=10, choices=Status, blank=True, editable=False
    )
    # Until approval this is only what an imported file proposes.
    grade = models.CharField(_("grade confirmed by an engineer"), max_length=1, choices=Grade, blank=True)
    reviewed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("reviewed by"),
        db_index=False,
    )
    reviewed_at = models.DateTimeField(_("reviewed"), null=True, blank=True)
    review_note = models.TextField(_("reviewer's note"), blank=True, max_length=10_000)
    extra = models.JSONField(_("other columns"), default=dict, blank=True)
    original_text = models.JSONField(_("original text of interpreted values"), default=dict, blank=True)

    objects: ClassVar = InspectionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["slope", "date"], name="inspection_of_slope"),
            models.Index(fields=["date"], condition=models.Q(status="submitted"), name="inspection_to_review"),
            models.Index(fields=["inspector"], condition=models.Q(status="returned"), name="inspection_to_correct"),
            # SQLite passes over an index that holds mostly NULL, and reads the whole table instead.
            models.Index(fields=["revises"], condition=models.Q(revises__isnull=False), name="inspection_revisions"),
        ]
        verbose_name = _("inspection")
        verbose_name_plural = _("inspections")

    def __str__(self) -> str:
        return f"{self.slope} {self.date}"

    def clean(self) -> None:
        errors = {}
        for indicator in INDICATORS:
            if (value := getattr(self, indicator.name)) is not None:
                try:
                    indicator.validate_stored(value)
                except ValidationError as error:
                    errors[indicator.name] = error
        if errors:
            raise ValidationError(errors)

    def versions(self) -> Sequence[Self]:
        original = type(self).objects.get(pk=self.pk)  # read afresh, as the others are
        while original.revises_id:
            original = type(self).objects.get(pk=original.revises_id)
        return original.with_revisions()

    def with_revisions(self) -> Sequence[Self]:
        # Two people offline may each have revised the same version.
        found, generation = [], [self]
        while generation:
            found += generation
            generation = list(type(self).objects.filter(revises__in=generation).select_related("slope"))
        return sorted(found, key=lambda version: version.pk)

    @property
    def own_status(self) -> str:
        """Submitted, approved or returned: how its own review stands, whatever has become of it since."""
        if self.status in (self.Status.SUPERSEDED, self.Status.WITHDRAWN):
            return self.status_set_aside or self.Status.SUBMITTED
        return self.status

    @property
    def indicators(self) -> dict[str, float | str]:
        """What was seen: a number, or "n/a" for works that are not present."""
        values = {code: getattr(self, code) for code in CODES}
        return {
            code: NOT_PRESENT_TEXT if value == NOT_PRESENT else value
            for code, value in values.items()
            if value is not None
        }


class UrgentReport(Incident):
    notice_kind = Notice.Kind.URGENT_REPORT

    class Meta:
        verbose_name = _("urgent report")
        verbose_name_plural = _("urgent reports")
