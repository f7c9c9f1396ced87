import uuid
from pathlib import PurePath

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from slopeasset.accounts.access import FIELD_STAFF, Access
from slopeasset.common.choices import Status
from slopeasset.common.models import AuditEntry, Job
from slopeasset.common.types import Words
from slopeasset.tabular.report import Report


def _stored_name(record: "Import", name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    return f"imports/{uuid.uuid4().hex}{suffix if suffix[1:].isalnum() and len(suffix) < 10 else ''}"


class Import(models.Model):
    """A file, what its user has said about it, and what came of reading it. The command line's have no user."""

    class State(models.TextChoices):
        WORKING = "working", _("In progress")
        READY = "ready", _("Ready to import")
        ERRORS = "errors", _("Has errors")
        STORED = "stored", _("Imported")
        UNDONE = "undone", _("Undone")
        FAILED = "failed", pgettext_lazy("job", "Failed")

    LARGE_FIELDS = ("report", "undo_report", "sample")  # which a list leaves unread

    access = Access(owner="user", add=FIELD_STAFF, change=FIELD_STAFF)

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("user")
    )
    table = models.CharField(_("table"), max_length=30)
    file = models.FileField(_("file"), upload_to=_stored_name)
    file_name = models.CharField(_("file"), max_length=255)
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    error_count = models.PositiveIntegerField(_("errors"), default=0)  # so that a list need not load the report
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    uploaded_at = models.DateTimeField(_("uploaded"), default=timezone.now)
    stored_at = models.DateTimeField(_("imported"), null=True)

    # Choices from earlier uploads: see recall.py.
    sample = models.JSONField(default=list)
    carried = models.JSONField(default=dict)  # the options that it was given, for its page to show
    carried_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    offered_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")

    # What an undo works from. Its audit entries are those of its source between these ids.
    first_entry_id = models.BigIntegerField(null=True)
    last_entry_id = models.BigIntegerField(null=True)
    journal = models.FileField(upload_to=_stored_name, blank=True)
    undone_at = models.DateTimeField(_("undone"), null=True)
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    undo_report = models.JSONField(default=dict)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("admin:slopeasset_import_change", args=[self.pk])

    @staticmethod
    def fields_from(report: Report) -> dict[str, object]:
        return {"report": report.as_data(), "error_count": report.error_count, "sample": report.sample()}

    @property
    def is_open(self) -> bool:
        """Whether it can be checked again, or stored."""
        return self.stored_at is None and self.state != self.State.WORKING

    @property
    def why_closed(self) -> Words:
        """What to tell somebody who asks to check or store it, when it is not open."""
        if self.undone_at:
            return _("This file was imported and then undone. To import it once more, upload it again.")
        if self.stored_at:
            return _("This file has already been imported. Nothing more was changed.")
        return _("This file is already being checked or imported. Nothing more was started.")

    @property
    def state(self) -> "Import.State":
        if self.undone_at:
            return self.State.UNDONE
        if self.stored_at:
            return self.State.WORKING if self.undo_job and not self.undo_job.is_finished else self.State.STORED
        if self.job and not self.job.is_finished:
            return self.State.WORKING
        if self.job and self.job.status == Status.FAILED:
            return self.State.FAILED
        return self.State.ERRORS if self.error_count else self.State.READY

    @property
    def undo_job(self) -> Job | None:
        return self.job if self.job and self.job.work == "undo_import" else None

    @property
    def audit_source(self) -> str:
        return f"{self.table}: {self.file_name}"

    def entries(self) -> models.QuerySet[AuditEntry]:
        """Imports of one table are stored one at a time, so no other's entries have this source and these ids."""
        return AuditEntry.objects.filter(pk__range=(self.first_entry_id, self.last_entry_id), source=self.audit_source)

    def later_entries(self) -> models.QuerySet[AuditEntry]:
        return AuditEntry.objects.filter(pk__gt=self.last_entry_id)
