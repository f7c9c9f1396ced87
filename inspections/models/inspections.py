import uuid
from collections.abc import Sequence
from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inspections.checklist import Answer, shown_in_api
from inspections.choices import Grade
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
    keyed_field = "answers"

    # Made by the phone, so that sending an inspection twice stores it once. The API calls it `id`.
    uuid = models.UUIDField(unique=True, default=uuid.uuid4, editable=False)
    slope = models.ForeignKey(Slope, models.PROTECT, verbose_name=_("slope"), db_index=False)
    date = models.DateField(_("date"), validators=[validate_not_future])
    # It orders the visits of one day. Where one of them has none, the worse counts.
    time = models.TimeField(_("time"), null=True, blank=True)

    # What was seen, by item code. It names no checklist, so it outlasts any change of one.
    answers = models.JSONField(_("values"), default=dict, blank=True)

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
    def indicators(self) -> dict[str, Answer]:
        """What was seen: a number, a choice's word, or "n/a" for works that are not present."""
        return {code: shown_in_api(answer) for code, answer in self.answers.items()}


class UrgentReport(Incident):
    notice_kind = Notice.Kind.URGENT_REPORT

    class Meta:
        verbose_name = _("urgent report")
        verbose_name_plural = _("urgent reports")
