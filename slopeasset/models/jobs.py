from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from slopeasset.access import Access


class Status(models.TextChoices):
    QUEUED = "queued", _("Queued")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", pgettext_lazy("job", "Failed")


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    """Slow work that a user started, such as an import. The row, not the broker, knows how it stands."""

    access = Access(owner="user")

    title = models.CharField(_("job"), max_length=200)  # in English; translated when shown
    work = models.CharField(max_length=200)  # the dotted path of a function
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
