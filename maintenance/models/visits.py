from datetime import date
from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import ExpressionWrapper, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inspections.models import Inspection
from maintenance.models.expressions import has_inspector, holder
from maintenance.models.orders import WorkOrder
from monitoring.models import Storm
from scoring.models import Score
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.records import Record
from slopeasset.common.types import Words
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


class VisitQuerySet(models.QuerySet):
    def open(self) -> Self:
        return self.filter(status=Visit.Status.OPEN)

    def with_holder(self) -> "VisitQuerySet":
        """Adds `holder` and `has_inspector`. Whatever shows or filters by person reads these, and not `assignee`."""
        return self.annotate(
            holder=holder("assignee", ~Q(status=Visit.Status.OPEN)),
            has_inspector=ExpressionWrapper(has_inspector(), models.BooleanField()),
        )

    def with_no_inspector(self) -> "VisitQuerySet":
        """Open visits that nobody holds, in a district with no inspector for them to fall to."""
        return self.open().with_holder().filter(holder=None, has_inspector=False)


class Visit(Record):
    """A visit that was called for or assigned. One that merely falls due needs no row: see `Score.visit_due_on`."""

    class Purpose(models.TextChoices):
        ROUTINE = "routine", _("Routine visit")
        ROUND = "round", _("Round")
        RAIN = "rain", _("After heavy rain")
        AFTER_WORKS = "after_works", _("Re-inspection after works")
        SCREENING = "screening", _("Screening visit: see every item of the ground")
        ALARM = "alarm", _("Visit at once: instrument alarm")
        URGENT_REPORT = "urgent_report", _("Visit at once: urgent report")
        FAILURE = "failure", _("Visit at once: failure")

    class Status(models.TextChoices):
        OPEN = "open", _("To do")
        DONE = "done", _("Done")
        CANCELLED = "cancelled", _("Cancelled")

    class Lapse(models.TextChoices):
        """Why a visit was cancelled, where no person called it off. It opens again once that no longer holds."""

        RETIRED = "retired", _("Cancelled: slope retired")
        NO_CAUSE = "no_cause", _("No longer called for")

    AT_ONCE = (Purpose.ALARM, Purpose.URGENT_REPORT, Purpose.FAILURE)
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
    # An inspection counts if it is dated after `since`, or on that day and made after `called_at`.
    since = models.DateField(default=timezone.localdate)
    called_at = models.DateTimeField(_("called"), default=timezone.now)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN)
    lapse = models.CharField(max_length=10, choices=Lapse, blank=True, editable=False)
    inspection = models.ForeignKey(
        Inspection, models.PROTECT, null=True, related_name="+", verbose_name=_("inspection")
    )
    holder: str | None  # this and `has_inspector` are added by `with_holder`
    has_inspector: bool

    objects = VisitQuerySet.as_manager()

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
    def progress(self) -> Words:
        return self.get_lapse_display() or self.get_status_display()

    @property
    def is_overdue(self) -> bool:
        return self.status == self.Status.OPEN and self.due_on < timezone.localdate()


class DueVisit(Score):
    """The scores, seen as a list of when each slope's next routine visit falls due."""

    due_on: date  # these are added by `visits.with_next_visit`
    purpose: str | None
    holder: str | None
    has_inspector: bool
    awaits_review: bool

    class Meta:
        proxy = True
        verbose_name = _("next visit")
        verbose_name_plural = _("next visits")
