"""A saved programme of several years, and the items that its last planning gave each year."""

from decimal import Decimal

from django.conf import settings
from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from maintenance.choices import Funding
from maintenance.models.measures import money
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.accounts.districts import ids_within
from slopeasset.common.choices import Status
from slopeasset.common.models import Job
from slopeasset.common.records import Record
from slopes.models import District, Route, Slope

MOST_YEARS = 10
MOST_METRES_APART = 10_000


class MultiYearProgramme(Record):
    """It belongs to a district, and so is shared by all the engineers and managers who work in the whole of it."""

    class State(models.TextChoices):
        PLANNING = "planning", _("Being planned")
        FAILED = "failed", _("Planning failed")
        PLANNED = "planned", _("Planned")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    access = Access(district="district", view=OFFICE_STAFF, add=OFFICE_STAFF, change=OFFICE_STAFF)
    unaudited_fields = ("job", "planned_at", "basis", "facts")

    name = models.CharField(_("name"), max_length=200)
    district = models.ForeignKey(
        District, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("district")
    )
    route = models.ForeignKey(Route, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("route"))
    first_year = models.PositiveSmallIntegerField(_("first year"))
    budgets = models.JSONField(_("budgets"))  # one for each year, as text, which keeps the cents
    must_do = models.JSONField(_("must-do slopes"), default=list, blank=True)  # pairs: slope id, and year or null
    neighbours_within = models.PositiveIntegerField(
        _("neighbours within (m)"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(MOST_METRES_APART)],
        help_text=_(
            "Slopes this close along one route pay one set-up cost, if they are done in the same year. "
            "The set-up cost is a measure's fixed cost. When blank, each slope pays its own."
        ),
    )
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("made by"))
    is_withdrawn = models.BooleanField(_("Withdrawn"), default=False)
    # It rises each time that planning is asked for, so that nobody accepts or overwrites what they have not seen.
    version = models.PositiveIntegerField(_("version"), default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    planned_at = models.DateTimeField(_("planned"), null=True)  # null until this version is planned
    basis = models.JSONField(default=dict)  # see `needs.Basis.digests`
    facts = models.JSONField(default=dict)  # see `planning.Facts`

    class Meta:
        verbose_name = _("programme of several years")
        verbose_name_plural = _("programmes of several years")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_multiyearprogramme_change", args=[self.pk])

    @property
    def area(self) -> str:
        return " · ".join(str(part) for part in (self.district or gettext("All districts"), self.route) if part)

    @property
    def slopes(self) -> models.QuerySet[Slope]:
        """Those in use in its area now."""
        slopes = Slope.objects.filter(retired=False)
        if self.district_id:
            slopes = slopes.filter(district__in=ids_within(self.district_id))
        return slopes.filter(route=self.route_id) if self.route_id else slopes

    @property
    def budget_by_year(self) -> dict[int, Decimal]:
        return dict(enumerate(map(Decimal, self.budgets), self.first_year))

    @property
    def last_year(self) -> int:
        return self.first_year + len(self.budgets) - 1

    @property
    def last_fixed_year(self) -> int:
        """The years up to the last that was accepted no longer change. 0 if none was."""
        return self.accepted_years.aggregate(last=models.Max("year"))["last"] or 0

    @property
    def open_years(self) -> range:
        """Those that planning may fill."""
        return range(max(self.first_year, self.last_fixed_year + 1, timezone.localdate().year), self.last_year + 1)

    @property
    def state(self) -> State:
        if self.is_withdrawn:
            return self.State.WITHDRAWN
        if self.planned_at:
            return self.State.PLANNED
        return self.State.PLANNING if self.job and self.job.status != Status.FAILED else self.State.FAILED


class ProgrammeItem(models.Model):
    """The measures of one task on one slope. Rows are stored in the risk list's order."""

    # Its programme must be visible too: see `summary.items_seen_by`.
    access = Access(district="slope__district", view=OFFICE_STAFF)

    programme = models.ForeignKey(MultiYearProgramme, models.PROTECT, related_name="items", db_index=False)
    slope = models.ForeignKey(Slope, models.PROTECT, related_name="+", db_index=False)
    task = models.PositiveSmallIntegerField()  # an `engine.jobs.Task`
    lines = models.JSONField()  # each is a need, a measure's id, a quantity, and a cost as text
    is_example = models.BooleanField()
    is_urgent = models.BooleanField()
    must_do = models.BooleanField()
    by_year = models.PositiveSmallIntegerField(null=True)
    deferred_until = models.DateField(null=True)
    outcome = models.CharField(max_length=10, choices=Funding)
    year = models.PositiveSmallIntegerField(null=True)
    cost = money(_("estimated cost"), null=True)  # that of its lines, plus `allowance` and less `shared`
    allowance = money(_("allowance for worsening"), default=0)  # while it waits for its year
    shared = money(_("set-up saved"), default=0)
    together_with = models.ForeignKey(Slope, models.PROTECT, null=True, related_name="+", db_index=False)
    loss_saved = models.FloatField(null=True)
    assumed = models.FloatField()  # the share of `loss_saved` that rests on assumed figures

    class Meta:
        indexes = [models.Index(fields=["programme", "year", "outcome"], name="items_by_year")]
        verbose_name = _("programme item")
        verbose_name_plural = _("programme items")

    def __str__(self) -> str:
        return f"{self.programme}: {self.slope}"

    @property
    def is_late(self) -> bool:
        return self.year is not None and self.by_year is not None and self.year > self.by_year
