from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.records import Record
from slopes.models import Assessment


class CalculationSheet(Record):
    """The calculation as it stood at an assessment. Only its check is ever added to it.

    It is kept as finished pages, not as codes and values, so that no later template or translation can alter it.
    """

    access = Access(district="assessment__slope__district", add=ENGINEERS, change=ENGINEERS)
    unaudited_fields = ("pages",)
    locked_after = ("assessment",)

    assessment = models.OneToOneField(
        Assessment, models.PROTECT, related_name="sheet", verbose_name=_("engineer's assessment")
    )
    pages = models.JSONField(editable=False)  # HTML, by language
    checksum = models.CharField(_("checksum"), max_length=64, editable=False)  # of the pages
    program = models.CharField(_("version of the program"), max_length=100, editable=False)
    prepared_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("prepared by"), db_index=False
    )
    prepared_at = models.DateTimeField(_("prepared"), default=timezone.now)
    checked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        verbose_name=_("checked by"),
        db_index=False,
    )
    checked_at = models.DateTimeField(_("checked"), null=True)
    # As it was when they signed. The preparer's is in the pages.
    checker_name = models.CharField(_("checker's name"), max_length=500, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~models.Q(checked_by=models.F("prepared_by")), name="checked_by_another")
        ]
        verbose_name = _("calculation sheet")
        verbose_name_plural = _("calculation sheets")

    def __str__(self) -> str:
        return str(self.assessment)

    def get_absolute_url(self) -> str:
        return reverse("admin:scoring_calculationsheet_change", args=[self.pk])

    def audited_slope_id(self) -> int:
        return self.assessment.slope_id
