from django.db import models
from django.utils.translation import gettext_lazy as _

from slopeasset.access import ENGINEERS, Access
from slopeasset.models import Record
from slopes import quantities


class Case(Record):
    """A slope whose outcome is known, for models to learn from."""

    class Outcome(models.TextChoices):
        STABLE = "stable", _("Stable")
        FAILED = "failed", _("Failed")

    access = Access(add=ENGINEERS, change=ENGINEERS)

    code = models.CharField(_("code"), max_length=100, unique=True)
    unit_weight = quantities.UNIT_WEIGHT.field(null=False, blank=False)
    cohesion = quantities.COHESION.field(null=False, blank=False)
    friction_angle = quantities.FRICTION_ANGLE.field(null=False, blank=False)
    slope_angle = quantities.SLOPE_ANGLE.field(null=False, blank=False)
    height = quantities.HEIGHT.field(null=False, blank=False)
    ru = quantities.RU.field(null=False, blank=False, help_text="")
    status = models.CharField(_("outcome"), max_length=10, choices=Outcome, blank=True)
    reported_fos = quantities.FOS.field()
    family = models.CharField(_("family"), max_length=100, blank=True)
    extra = models.JSONField(_("other columns"), default=dict, blank=True)
    retired = models.BooleanField(_("retired"), default=False)

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")

    def __str__(self) -> str:
        return self.code
