from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scoring.choices import Cause
from scoring.verdicts.reasons import Code
from scoring.wording import Worded, word_stored
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopes.models import SlopeRecord


class FlagQuerySet(models.QuerySet["Flag"]):
    def open(self) -> "FlagQuerySet":
        """Those not yet cleared or withdrawn, whatever people have decided about them."""
        return self.filter(cleared_at=None)


class Flag(SlopeRecord):
    """One cause for which a slope needs measures. Scoring opens and clears it, and an engineer may clear a held one."""

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        ACTED_ON = "acted_on", _("Acted on")
        DEFERRED = "deferred", _("Deferred")
        CLEARED = "cleared", pgettext_lazy("flag", "Cleared")
        WITHDRAWN = "withdrawn", _("Withdrawn: slope retired")

    access = Access(district="slope__district", change=OFFICE_STAFF)

    cause = models.CharField(_("cause"), max_length=20, choices=Cause)
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.OPEN)
    likelihood = models.PositiveSmallIntegerField(_("likelihood"))
    reasons = models.JSONField(_("reasons"))
    # What was known when it was raised. Knowing less never clears it.
    grounds = models.JSONField(default=dict)
    opened_at = models.DateTimeField(_("opened"))
    cleared_at = models.DateTimeField(pgettext_lazy("flag", "cleared"), null=True)
    deferred_until = models.DateField(_("deferred until"), null=True, blank=True)
    deferral_reason = models.TextField(_("reason for deferring"), blank=True, max_length=10_000)
    clearing_reason = models.TextField(_("engineer's reason for clearing"), blank=True, max_length=10_000)

    objects = FlagQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["slope", "cause"], condition=models.Q(cleared_at=None), name="one_open_flag_a_cause"
            )
        ]
        verbose_name = _("flag")
        verbose_name_plural = _("flags")

    def __str__(self) -> str:
        return f"{self.slope}: {self.get_cause_display()}"

    @property
    def is_held(self) -> bool:
        """Its cause is no longer seen, but nothing has shown the slope's stability mended."""
        return not self.cleared_at and any(reason["code"] == Code.STABILITY_HELD for reason in self.reasons)

    @property
    def worded_reasons(self) -> list[Worded]:
        return word_stored(self.reasons)
