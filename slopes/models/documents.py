import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopes.models.evidence import Assessment
from slopes.models.withdrawal import Withdrawable


def stored_name(document: "Document", file_name: str) -> str:
    """Nothing that the sender chose reaches the file system."""
    return f"documents/{timezone.now():%Y/%m}/{uuid.uuid4().hex}"


class Document(Withdrawable):
    """One version of a file of a slope, or of one of its assessments or work orders. It is never edited."""

    class Kind(models.TextChoices):
        REPORT = "report", _("Report")
        BOREHOLE_LOG = "borehole_log", _("Borehole log")
        DRAWING = "drawing", _("Drawing")
        OTHER = "other", _("Other document")

    access = Access(district="slope__district", add=OFFICE_STAFF)
    unaudited_fields = ("file", "added_at", "added_by")
    audited_parts = ("later_versions",)

    assessment = models.ForeignKey(
        Assessment, models.PROTECT, null=True, blank=True, verbose_name=_("engineer's assessment")
    )
    # A plain id, since orders belong to a higher app. They are never deleted.
    work_order = models.PositiveBigIntegerField(
        _("work order"), null=True, blank=True, db_index=True, db_column="work_order_id"
    )
    first_version = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="later_versions",
        verbose_name=_("first version"),
    )
    version = models.PositiveIntegerField(_("version"), default=1, editable=False)
    title = models.CharField(_("title"), max_length=255, blank=True, help_text=_("When blank, the file's name."))
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.REPORT)
    file = models.FileField(_("file"), upload_to=stored_name)
    file_name = models.CharField(_("file name"), max_length=255, editable=False)
    size = models.PositiveIntegerField(_("size in bytes"), editable=False)
    sha256 = models.CharField("SHA-256", max_length=64, editable=False)
    added_at = models.DateTimeField(_("added"), default=timezone.now, editable=False)
    added_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("added by"),
        db_index=False,
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first_version", "version"], name="one_of_each_version")]
        default_related_name = "documents"
        verbose_name = _("document")
        verbose_name_plural = _("documents")

    def __str__(self) -> str:
        return self.title if self.version == 1 else f"{self.title} (v{self.version})"

    def get_absolute_url(self) -> str:
        return reverse("admin:slopes_document_change", args=[self.pk])

    @property
    def download_url(self) -> str:
        return reverse("api:document-file", args=[self.pk])

    @property
    def series_id(self) -> int:
        """What all the versions of one document share: the id of the first."""
        return self.first_version_id or self.pk

    def series(self) -> models.QuerySet["Document"]:
        """Every version, newest first. Each is withdrawn on its own."""
        same = models.Q(pk=self.series_id) | models.Q(first_version=self.series_id)
        return Document.objects.filter(same).order_by("-version")
