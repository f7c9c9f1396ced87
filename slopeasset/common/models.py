from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.choices import UNFINISHED, Status


class AuditEntry(models.Model):
    class Action(models.TextChoices):
        CREATED = "created", _("Created")
        CHANGED = "changed", _("Changed")

    access = Access(district="slope__district", view=OFFICE_STAFF)

    at = models.DateTimeField(_("time"), default=timezone.now)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        related_name="+",
        verbose_name=_("user"),
        db_index=False,
    )
    source = models.CharField(_("source"), max_length=300, blank=True)
    action = models.CharField(_("action"), max_length=10, choices=Action)
    kind = models.CharField(_("kind of record"), max_length=60)
    record_id = models.CharField(_("record id"), max_length=40)
    label = models.CharField(_("record"), max_length=200)
    # No constraint: slopes are never deleted, and checking one would slow every large import.
    slope = models.ForeignKey(
        "slopes.Slope",
        models.DO_NOTHING,
        null=True,
        related_name="+",
        verbose_name=_("slope"),
        db_constraint=False,
    )
    changes = models.JSONField(_("changes"), default=dict)
    worded_changes: list[tuple[str, str]]  # labels and their changes, once `audit_wording` has worded them

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.label}"


class Submission(models.Model):
    """A form that was posted and carried out, and how it was answered. Nothing that was typed is kept."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    location = models.TextField()
    messages = models.TextField()  # as Django's MessageEncoder writes them

    def __str__(self) -> str:
        return self.digest


class DemoMark(models.Model):
    """A row here says that the database holds simulated data."""

    built_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"demo of {self.built_at:%Y-%m-%d}"


class Job(models.Model):
    """Slow work that a user started, such as an import. The row, not the broker, knows how it stands."""

    access = Access(owner="user")

    title = models.CharField(_("job"), max_length=200)  # in English; translated when shown
    work = models.CharField(max_length=200)  # a name given to `jobs.register_work`
    arguments = models.JSONField(default=dict)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, verbose_name=_("user"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.QUEUED, db_index=True)
    percent = models.PositiveSmallIntegerField(_("progress"), default=0)
    result_url = models.CharField(max_length=300, blank=True)
    error = models.TextField(_("error"), blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    alive_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("background job")
        verbose_name_plural = _("background jobs")

    def __str__(self) -> str:
        return gettext(self.title)

    def get_absolute_url(self) -> str:
        return reverse("admin:slopeasset_job_change", args=[self.pk])

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    def report(self, done: float, total: float) -> None:
        """Show progress. Inside a transaction, nobody sees it until the commit."""
        percent = int(100 * done / total) if total else 0
        if percent != self.percent:
            self.percent = percent
            self.save(update_fields=["percent"])
