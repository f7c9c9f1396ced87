from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.choices import Status
from slopes.models import Slope


class Run(models.Model):
    """One pass over every slope. Those whose score may be out of date are scored; the rest keep theirs."""

    class Trigger(models.TextChoices):
        NIGHTLY = "nightly", _("Nightly")
        ON_DEMAND = "on_demand", _("On demand")
        CHANGES = "changes", _("After changes")

    access = Access(add=OFFICE_STAFF)

    trigger = models.CharField(_("trigger"), max_length=10, choices=Trigger)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, verbose_name=_("started by"))
    from_scratch = models.BooleanField(_("reuses no score"), default=False)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.QUEUED)
    # True until it ends, then NULL: being unique, it lets only one run be under way.
    active = models.BooleanField(null=True, default=True, unique=True)
    started_at = models.DateTimeField(_("started"), default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(_("finished"), null=True)
    alive_at = models.DateTimeField(default=timezone.now)
    slopes = models.PositiveIntegerField(_("slopes"), default=0)
    to_score = models.PositiveIntegerField(_("to score"), default=0)
    scored = models.PositiveIntegerField(_("scored"), default=0)
    changed = models.PositiveIntegerField(_("changed"), default=0)
    failed = models.PositiveIntegerField(_("could not be scored"), default=0)
    error = models.TextField(_("error"), blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("scoring run")
        verbose_name_plural = _("scoring runs")

    def __str__(self) -> str:
        return _("Run %(number)s") % {"number": self.pk}

    @property
    def percent(self) -> int:
        return 100 * self.scored // self.to_score if self.to_score else 100 * (self.status == Status.DONE)


class RunChunk(models.Model):
    """A short, repeatable part of a run. It is deleted when its run ends."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="chunks")
    slope_ids = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    alive_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"chunk {self.pk} of run {self.run_id}"


class RunError(models.Model):
    access = Access(district="slope__district")

    run = models.ForeignKey(Run, models.CASCADE, related_name="errors", verbose_name=_("run"))
    slope = models.ForeignKey(Slope, models.PROTECT, related_name="+", verbose_name=_("slope"))
    message = models.TextField(_("error"))

    class Meta:
        verbose_name = _("scoring error")
        verbose_name_plural = _("scoring errors")

    def __str__(self) -> str:
        return f"{self.slope}: {self.message}"
