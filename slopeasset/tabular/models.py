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
from slopeasset.common.models import Job


def _stored_name(record: "Import", name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    return f"imports/{uuid.uuid4().hex}{suffix if suffix[1:].isalnum() and len(suffix) < 10 else ''}"


class Import(models.Model):
    """An uploaded file, what its user has said about it, and what came of reading it."""

    class State(models.TextChoices):
        WORKING = "working", _("In progress")
        READY = "ready", _("Ready to import")
        ERRORS = "errors", _("Has errors")
        STORED = "stored", _("Imported")
        FAILED = "failed", pgettext_lazy("job", "Failed")

    access = Access(owner="user", add=FIELD_STAFF, change=FIELD_STAFF)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("user"))
    table = models.CharField(_("table"), max_length=30)
    file = models.FileField(_("file"), upload_to=_stored_name)
    file_name = models.CharField(_("file"), max_length=255)
    options = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    error_count = models.PositiveIntegerField(_("errors"), default=0)  # so that a list need not load the report
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    uploaded_at = models.DateTimeField(_("uploaded"), default=timezone.now)
    stored_at = models.DateTimeField(_("imported"), null=True)

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("admin:slopeasset_import_change", args=[self.pk])

    @property
    def state(self) -> "Import.State":
        if self.stored_at:
            return self.State.STORED
        if self.job and not self.job.is_finished:
            return self.State.WORKING
        if self.job and self.job.status == Status.FAILED:
            return self.State.FAILED
        return self.State.ERRORS if self.error_count else self.State.READY
