from datetime import date

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inspections.models import Inspection
from maintenance.models.orders import WorkOrder
from monitoring.models import Storm
from scoring.models import Score
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopes.models import Slope


class Round(Record):
    """A call to visit many slopes. It may span districts, and each sees its own visits."""

    access = Access(district="visits__slope__district", add=OFFICE_STAFF)

    name = models.CharField(_("name"), max_length=200)
    storm = models.OneToOneField(Storm, models.PROTECT, null=True, editable=False, verbose_name=_("storm"))
    storm_seen_at = models.DateTimeField(null=True, editable=False)  # the storm's `changed_at` when last read
    due_on = models.DateField(_("due on"))
    called_at = models.DateTimeField(_("called"), default=timezone.now)
    called_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("called by")
    )
    total: int  # this and `done` are added by `visits.with_progress`
    done: int

    class Meta:
        verbose_name = _("round")
        verbose_name_plural = _("rounds")

    def __str__(self) -> str:
        return str(self.storm or self.name)

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_round_change", args=[self.pk])


class Visit(Record):
    """A visit that was called for or assigned. One that merely falls due needs no row: see `Score.visit_due_on`."""

    class Purpose(models.TextChoices):
        ROUTINE = "routine", _("Routine visit")
        ROUND = "round", _("Round")
        RAIN = "rain", _("After heavy rain")
        AFTER_WORKS = "after_works", _("Re-inspection after works")

    class Status(models.TextChoices):
        OPEN = "open", _("To do")
        DONE = "done", _("Done")
        CANCELLED = "cancelled", _("Cancelled")

    access = Access(district="slope__district", add=OFFICE_STAFF, change=OFFICE_STAFF)

    slope = models.ForeignKey(Slope, models.PROTECT, related_name="visits", verbose_name=_("slope"))
    purpose = models.CharField(_("purpose"), max_length=20, choices=Purpose)
    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="visits", verbose_name=_("round"))
    work_order = models.ForeignKey(
        WorkOrder, models.PROTECT, null=True, related_name="visits", verbose_name=_("work order")
    )
    position = models.PositiveIntegerField(_("place in the round"), default=0)  # in its round, worst first
    wet_fos = models.FloatField(_("factor of safety when wet"), null=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("assigned to")
    )
    due_on = models.DateField(_("due on"))
    # An inspection counts if it is dated after `since`, or on that day and received after `called_at`.
    since = models.DateField(default=timezone.localdate)
    called_at = models.DateTimeField(_("called"), default=timezone.now)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN)
    inspection = models.ForeignKey(
        Inspection, models.PROTECT, null=True, related_name="+", verbose_name=_("inspection")
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "slope"], name="one_visit_a_round")]
        indexes = [models.Index(fields=["due_on", "position"], condition=Q(status="open"), name="open_visits")]
        verbose_name = _("visit")
        verbose_name_plural = _("called visits")

    def __str__(self) -> str:
        return f"{self.slope} {self.due_on}"

    @property
    def why(self) -> str:
        return str(self.round or self.get_purpose_display())

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.OPEN and self.due_on < timezone.localdate()


class DueVisit(Score):
    """The scores, seen as a list of when each slope's next routine visit falls due."""

    due_on: date  # this and `assignee` are added by the list's query
    assignee: str | None

    class Meta:
        proxy = True
        verbose_name = _("next visit")
        verbose_name_plural = _("next visits")
