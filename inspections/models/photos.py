import uuid
from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inspections.models.checklist import LONGEST_CODE, known_items
from inspections.models.inspections import Inspection, UrgentReport
from inspections.models.new_slopes import NewSlope
from slopeasset.accounts.access import FIELD_STAFF, Access
from slopeasset.common.records import Record
from slopes import quantities
from slopes.models import Failure, Slope

WITHDRAWABLE_SUBJECTS = ("inspection", "urgent_report", "failure")
SUBJECTS = (*WITHDRAWABLE_SUBJECTS, "new_slope")  # a photo belongs to exactly one of these


class PhotoQuerySet(models.QuerySet):
    def standing(self) -> Self:
        """Those whose record is not withdrawn."""
        return self.filter(**{f"{subject}__withdrawn_at": None for subject in WITHDRAWABLE_SUBJECTS})


class Photo(Record):
    access = Access(district="slope__district", district_without_slope="failure__district", add=FIELD_STAFF)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slope = models.ForeignKey(Slope, models.PROTECT, null=True, verbose_name=_("slope"))  # its failure may have none
    inspection = models.ForeignKey(Inspection, models.PROTECT, null=True, blank=True, verbose_name=_("inspection"))
    urgent_report = models.ForeignKey(
        UrgentReport, models.PROTECT, null=True, blank=True, verbose_name=_("urgent report")
    )
    failure = models.ForeignKey(Failure, models.PROTECT, null=True, blank=True, verbose_name=_("failure"))
    new_slope = models.ForeignKey(NewSlope, models.PROTECT, null=True, blank=True, verbose_name=_("new slope"))
    indicator = models.CharField(_("indicator"), max_length=LONGEST_CODE, blank=True)
    file = models.FileField(_("photo"), upload_to="photos/%Y/%m")
    taken_at = models.DateTimeField(_("taken"), null=True, blank=True)
    longitude = quantities.LONGITUDE.field()
    latitude = quantities.LATITUDE.field()
    received_at = models.DateTimeField(_("received"), default=timezone.now, editable=False, db_index=True)
    sent_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("sent by"), db_index=False
    )

    objects = PhotoQuerySet.as_manager()

    class Meta:
        default_related_name = "photos"
        ordering = ["received_at"]
        verbose_name = _("photo")
        verbose_name_plural = _("photos")

    def __str__(self) -> str:
        return f"{self.slope or self.failure} {self.indicator}".strip()

    def get_absolute_url(self) -> str:
        return reverse("api:photo-file", args=[self.pk])

    @property
    def caption(self) -> str:
        return f"{self.indicator} {known_items()[self.indicator].label}" if self.indicator else str(_("General view"))
