from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.engine.learning import catalogue
from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopes import quantities


class Case(Record):
    """A slope whose outcome is known, for models to learn from."""

    class Outcome(models.TextChoices):
        STABLE = "stable", _("Stable")
        FAILED = "failed", _("Failed")

    access = Access(view=OFFICE_STAFF, add=ENGINEERS, change=ENGINEERS)

    code = models.CharField(_("code"), max_length=100, unique=True)
    unit_weight = quantities.UNIT_WEIGHT.field(null=False, blank=False)
    cohesion = quantities.COHESION.field(null=False, blank=False)
    friction_angle = quantities.FRICTION_ANGLE.field(null=False, blank=False)
    slope_angle = quantities.SLOPE_ANGLE.field(null=False, blank=False)
    height = quantities.HEIGHT.field(null=False, blank=False)
    ru = quantities.RU.field(null=False, blank=False, help_text="")
    status = models.CharField(_("outcome"), max_length=10, choices=Outcome, blank=True)
    reported_fos = quantities.FOS.field()
    family = models.CharField(
        _("family"),
        max_length=100,
        blank=True,
        help_text=_("Cases of one slope share a family. Near-duplicates are found without it."),
    )
    extra = models.JSONField(_("other columns"), default=dict, blank=True)
    retired = models.BooleanField(_("retired"), default=False)

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")

    def __str__(self) -> str:
        return self.code

    def clean(self) -> None:
        if not self.status and self.reported_fos is None:
            raise ValidationError({"status": _("Give the outcome, a reported factor of safety, or both.")})


class TrainedModel(Record):
    """A fitted model and its card. Of each task's models, the one last promoted is in use."""

    class Task(models.TextChoices):
        STABILITY = catalogue.STABILITY, _("Failure likelihood")
        FOS = catalogue.FOS, _("Second opinion on the factor of safety")
        HEALTH = catalogue.HEALTH, _("Health grade")
        FAILURES = catalogue.FAILURES, _("Yearly chance of failure")
        DETERIORATION = catalogue.DETERIORATION, _("Deterioration")

    access = Access(add=ENGINEERS, change=ENGINEERS)
    unaudited_fields = ("card", "preview")

    method = models.CharField(_("method"), max_length=30)
    task = models.CharField(_("purpose"), max_length=20, choices=Task)
    trained_at = models.DateTimeField(_("trained"), default=timezone.now)
    trained_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("trained by")
    )
    file = models.FileField(_("file"), upload_to="models")
    checksum = models.CharField(_("SHA-256 checksum"), max_length=64)
    libraries = models.JSONField(_("library versions"))
    card = models.JSONField(_("card"))
    preview = models.JSONField(_("changes if put in use"), null=True)
    promoted_at = models.DateTimeField(_("put in use"), null=True)
    rolled_back_at = models.DateTimeField(_("rolled back"), null=True)

    class Meta:
        verbose_name = _("model")
        verbose_name_plural = _("models")

    def __str__(self) -> str:
        return f"{gettext(catalogue.TRAINABLE[self.method].title)} ({self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("admin:scoring_trainedmodel_change", args=[self.pk])

    @classmethod
    def in_use(cls) -> dict[str, "TrainedModel"]:
        """By task. With none for stability, the starter model is in use."""
        promoted = cls.objects.exclude(promoted_at=None).order_by("promoted_at").defer("card", "preview", "libraries")
        return {model.task: model for model in promoted}

    @property
    def version(self) -> str:
        return f"{self.method}-{self.pk}-{self.checksum[:8]}"
