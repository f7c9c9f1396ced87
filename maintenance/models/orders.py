from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Self

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Exists, ExpressionWrapper, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from inspections.models import Inspection
from maintenance.choices import FINDING_OUT, STABILISING, Decision, Need, Origin, Stage, Whose
from maintenance.models.expressions import holder, inspections_since
from maintenance.models.measures import MOST_MONEY, Measure, label_of, money, unit_of
from scoring.choices import Cause
from scoring.models import Flag, Score
from scoring.wording import Kind, Worded, word_stored
from slopeasset.accounts.access import MANAGERS, OFFICE_STAFF, ORDER_OWNERS, Access
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among, read
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes.models import Assessment, Slope

if TYPE_CHECKING:
    from maintenance.models.reports import WorkReport

MOST_QUANTITY = 1e9
EVIDENCE = {
    Cause.HEALTH.value: _("The flag stays open until a complete re-inspection is approved."),
    Cause.GROUND.value: _("The flag stays open until a complete re-inspection is approved."),
    Cause.STABILITY.value: _(
        "The flag stays open until an engineer records the slope's new parameters, cross-section or assessment."
    ),
}
TO_FIND_OUT: dict[str, Words] = {
    Need.MEASURE_UP: _("It is answered once the register has the slope's height and angle."),
    Need.SCREENING_VISIT: _("It is answered once a visit that saw every item of the ground is approved."),
    Need.ASSESSMENT: _("It is answered once an engineer records an assessment that settles the question."),
}
TO_INVESTIGATE = _("It is answered by an engineer's assessment, or by the values that an analysis needs.")


def _is_flagged() -> Exists:
    """Whether the order's cause is flagged now. A flag that went and came back is another row."""
    return Exists(Flag.objects.open().filter(slope=OuterRef("slope"), cause=OuterRef("flag__cause")))


class Programme(Record):
    """A budget that was accepted. Its figures span its maker's districts, so only its maker sees them."""

    access = Access(owner="accepted_by", view=OFFICE_STAFF, add=MANAGERS)

    budget = money(_("budget"))
    cost = money(_("estimated cost"))
    risk_reduction = models.PositiveIntegerField(_("risk removed"))
    accepted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("accepted by")
    )
    accepted_at = models.DateTimeField(_("accepted"), default=timezone.now)
    # These two are null unless it is one year of a longer programme.
    part_of = models.ForeignKey(
        "maintenance.MultiYearProgramme",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="accepted_years",
        verbose_name=_("programme of several years"),
    )
    year = models.PositiveSmallIntegerField(_("year"), null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["part_of", "year"], name="a_year_is_accepted_once")]
        verbose_name = _("programme")
        verbose_name_plural = _("accepted programmes")

    def __str__(self) -> str:
        return f"P-{self.pk}"

    @property
    def orders_url(self) -> str:
        return f"{reverse('admin:maintenance_workorder_changelist')}?programme__id__exact={self.pk}"


class WorkOrderQuerySet(models.QuerySet):
    def unfinished(self) -> "WorkOrderQuerySet":
        return self.filter(status__in=WorkOrder.UNFINISHED)

    def overdue(self) -> "WorkOrderQuerySet":
        return self.unfinished().filter(deadline__lt=timezone.localdate())

    def reported(self) -> "WorkOrderQuerySet":
        return self.filter(self._has_waiting_report())

    def _has_waiting_report(self) -> Exists:
        reports = apps.get_model("maintenance", "WorkReport").objects  # by name, as its module imports this one
        return Exists(reports.filter(order=OuterRef("pk"), status=Decision.WAITING))

    def for_owner(self) -> Self:
        """With what an owner's pages show, and `is_reported`. What there is still to do comes first."""
        rows = self.select_related("slope__route", "measure").prefetch_related("reports__photos")
        return rows.annotate(is_reported=self._has_waiting_report()).order_by("is_reported", "deadline", "pk")

    def awaiting_evidence(self) -> "WorkOrderQuerySet":
        """Finished, with its flag or doubt still there, and nothing recorded since to show whether the work served."""
        reinspected = inspections_since("finished_on", "closed_at").filter(status=Inspection.Status.APPROVED)
        assessed = Assessment.objects.standing().filter(slope=OuterRef("slope"), recorded_at__gt=OuterRef("closed_at"))
        new_factor = (
            Score.objects.filter(slope=OuterRef("slope"))
            .alias(factor=Coalesce("fos", Value(0.0)))
            .exclude(factor=OuterRef("fos_when_finished"))
        )
        in_doubt = Q(origin=Origin.CALLED_FOR, flag=None, is_called_for=True)
        return self.filter(
            Q(flag__cause__in=(Cause.HEALTH, Cause.GROUND)) & _is_flagged() & ~Exists(reinspected)
            | Q(flag__cause=Cause.STABILITY) & _is_flagged() & ~Exists(assessed) & ~Exists(new_factor)
            | ~Q(flag__cause__in=EVIDENCE) & Q(flag__isnull=False, flag__cleared_at=None)
            | in_doubt & Q(need=Need.SCREENING_VISIT) & ~Exists(reinspected)
            | in_doubt & ~Q(need=Need.SCREENING_VISIT) & ~Exists(assessed)
            | Q(origin=Origin.CHOSEN) & ~Q(need__in=FINDING_OUT) & ~Exists(reinspected),
            status=WorkOrder.Status.FINISHED,
        )

    def at_stage(self, stage: str | None) -> "WorkOrderQuerySet":
        stages = {
            Stage.UNFINISHED: self.unfinished,
            Stage.OVERDUE: self.overdue,
            Stage.REPORTED: self.reported,
            Stage.AWAITING: self.awaiting_evidence,
            Stage.FLAG_GONE: lambda: self.with_state().filter(flag_gone=True),
        }
        return stages[Stage(stage)]() if stage in Stage.values else self

    def with_state(self) -> Self:
        """Adds `holder`, which is read in place of `owner`, `flag_gone` and `is_reported`."""
        unfinished = Q(status__in=WorkOrder.UNFINISHED)
        is_gone = Q(flag__isnull=False) & ~_is_flagged() | Q(is_called_for=False)
        flag_gone = ExpressionWrapper(unfinished & is_gone, models.BooleanField())
        return self.annotate(
            holder=holder("owner", ~unfinished, ORDER_OWNERS),
            flag_gone=flag_gone,
            is_reported=self._has_waiting_report(),
        )

    def ownerless(self) -> "WorkOrderQuerySet":
        return self.unfinished().with_state().filter(holder=None)

    def held(self, whose: str | None, user: User) -> "WorkOrderQuerySet":
        """An order that nobody holds falls to the engineers and managers, since they can give it an owner."""
        if whose == Whose.MINE:
            falls_to_user = Q(holder=None) if user.has_role(OFFICE_STAFF) else Q()
            return self.unfinished().with_state().filter(Q(holder=user.username) | falls_to_user)
        return self.ownerless() if whose == Whose.NOBODY else self

    def in_hand(self) -> "WorkOrderQuerySet":
        """Those whose need must not be proposed again. Finished work that no flag called for answers no later flag."""
        every: WorkOrderQuerySet = WorkOrderQuerySet(self.model)
        # Apart from its own filters, which would otherwise stand on both sides of the OR, where no index serves them.
        return self & (every.unfinished() | every.awaiting_evidence().filter(origin=Origin.CALLED_FOR))

    def days_of_works(self, slope_ids: Collection[int]) -> list[tuple[int, date]]:
        """A slope's id and a day for each order that changed it. One to find something out does not."""
        done = self.filter(slope__in=among(slope_ids), finished_on__isnull=False).exclude(need__in=FINDING_OUT)
        return read(done.exclude(status=WorkOrder.Status.CANCELLED), "slope", "finished_on")

    def with_cost(self) -> "WorkOrderQuerySet":
        """Adds `cost`: the actual one where it is known, else the estimate."""
        return self.annotate(cost=Coalesce(F("actual_cost"), F("estimated_cost")))


class WorkOrder(Record):
    class Status(models.TextChoices):
        OPEN = "open", _("Not started")
        STARTED = "started", _("Under way")
        FINISHED = "finished", _("Finished")
        CANCELLED = "cancelled", _("Cancelled")

    UNFINISHED = (Status.OPEN, Status.STARTED)
    locked_after = ("slope",)
    unaudited_fields = ("before_finishing",)
    audited_parts = ("reports",)
    access = Access(district="slope__district", add=OFFICE_STAFF, change=OFFICE_STAFF)

    slope = models.ForeignKey(Slope, models.PROTECT, related_name="work_orders", verbose_name=_("slope"))
    origin = models.CharField(_("origin"), max_length=10, choices=Origin, default=Origin.CALLED_FOR, editable=False)
    # An order to find out has no flag. `order_upkeep` keeps note of whether its slope's reasons still call for it.
    flag = models.ForeignKey(
        Flag, models.PROTECT, null=True, blank=True, related_name="work_orders", verbose_name=_("flag")
    )
    is_called_for = models.BooleanField(default=True, editable=False)
    need = models.CharField(_("purpose"), max_length=20)  # see `need_choices`
    measure = models.ForeignKey(Measure, models.PROTECT, null=True, related_name="+", verbose_name=_("measure"))
    quantity = models.FloatField(
        _("quantity"),
        null=True,
        blank=True,
        validators=[validate_finite, MinValueValidator(0), MaxValueValidator(MOST_QUANTITY)],
    )
    estimated_cost = money(_("estimated cost"), null=True, blank=True, help_text=_("Blank means unpriced."))
    actual_cost = money(_("actual cost"), null=True, blank=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("owner"))
    deadline = models.DateField(_("deadline"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN)
    programme = models.ForeignKey(
        Programme, models.PROTECT, null=True, blank=True, related_name="work_orders", verbose_name=_("programme")
    )
    instructions = models.TextField(
        _("instructions"), blank=True, max_length=2000, help_text=_("A contractor sees these, but no notes or costs.")
    )
    notes = models.TextField(_("notes"), blank=True, max_length=10_000)
    raised_at = models.DateTimeField(_("raised"), default=timezone.now)
    finished_on = models.DateField(_("finished on"), null=True, blank=True)
    closed_at = models.DateTimeField(null=True, editable=False)  # when it was recorded as finished or cancelled
    fos_when_finished = models.FloatField(default=0, editable=False)  # 0 where the slope had no factor
    before_finishing = models.JSONField(null=True, editable=False, encoder=DjangoJSONEncoder)  # for reopening it
    holder: str | None  # these are added by `with_state`
    flag_gone: bool
    is_reported: bool

    objects = WorkOrderQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["slope", "need"],
                condition=Q(status__in=("open", "started")),
                name="one_unfinished_order_a_need",
            )
        ]
        indexes = [models.Index(fields=["status", "deadline"], name="orders_by_deadline")]
        verbose_name = _("work order")
        verbose_name_plural = _("work orders")

    def __str__(self) -> str:
        return f"W-{self.pk} {self.slope}"

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_workorder_change", args=[self.pk])

    def clean(self) -> None:
        if self.is_unfinished and self.owner_id and self.slope_id and not self.owner.works_in(self.slope.district_id):
            raise ValidationError({"owner": _("This person does not work in the slope's district.")})

    def estimate_for(self, quantity: float) -> Decimal | None:
        """The estimate for another quantity: at this order's own rate if it has one, or else at the catalogue's."""
        if self.quantity and self.estimated_cost is not None:
            fixed = min(self.measure.fixed_cost if self.measure else Decimal(0), self.estimated_cost)
            cost = fixed + (self.estimated_cost - fixed) * Decimal(str(quantity)) / Decimal(str(self.quantity))
        elif (priced := self.measure.cost_of(quantity) if self.measure else None) is not None:
            cost = priced
        else:
            return self.estimated_cost
        return round(cost, 2) if cost <= MOST_MONEY else None

    @property
    def title(self) -> str:
        return str(self.measure or label_of(self.need))

    @property
    def unit(self) -> Words:
        return unit_of(self.need)

    @property
    def is_unfinished(self) -> bool:
        return self.status in self.UNFINISHED

    @property
    def is_overdue(self) -> bool:
        return self.is_unfinished and self.deadline < timezone.localdate()

    @property
    def stabilises(self) -> bool:
        """Whether finishing it discounts the slope's earlier failures. Work that no flag called for never does."""
        return self.need in STABILISING and self.flag_id is not None

    @property
    def calls_reinspection(self) -> bool:
        if self.flag:
            return self.flag.cause != Cause.STABILITY
        return self.origin == Origin.CHOSEN and self.need not in FINDING_OUT

    @property
    def is_example(self) -> bool:
        return self.measure is not None and self.measure.is_example

    @property
    def doubts(self) -> list[Worded]:
        """Why its slope is on the assessment list now."""
        reasons = Score.objects.filter(slope=self.slope_id).values_list("reasons", flat=True).first() or []
        return [reason for reason in word_stored(reasons) if reason.kind == Kind.ASSESSMENT]

    @property
    def next_step(self) -> Words:
        """What a finished order still needs before its flag can clear, or what would answer an order to find out."""
        if self.origin != Origin.CALLED_FOR:
            is_shown = self.status == self.Status.FINISHED and self.need not in FINDING_OUT
            return (
                _("The work changes no score by itself. An inspection or an assessment must show it.")
                if is_shown
                else ""
            )
        if self.flag is None:
            is_waiting = self.is_called_for and self.status != self.Status.CANCELLED
            return TO_FIND_OUT.get(self.need, TO_INVESTIGATE) if is_waiting else ""
        if self.status != self.Status.FINISHED:
            return ""
        if not WorkOrder.objects.filter(pk=self.pk).awaiting_evidence().exists():
            if self.flag.cleared_at:
                return _("Its flag has cleared.")
            return _("What was recorded since has not cleared the flag. See the slope's reasons.")
        wanted = EVIDENCE.get(self.flag.cause, _("The flag stays open until an engineer resolves its cause."))
        if self.visits.filter(status="cancelled", lapse="").exists():
            return format_lazy(
                "{} {}", _("Its re-inspection was called off, so the slope's next visit will serve."), wanted
            )
        return wanted


class OwnOrder(WorkOrder):
    """A work order as its owner sees it. It is the one thing that a contractor may see."""

    access = Access(owner="owner", district="slope__district", view=ORDER_OWNERS)

    class Meta:
        proxy = True
        verbose_name = _("work order")
        verbose_name_plural = _("work orders")

    @property
    def own_reports(self) -> list["WorkReport"]:
        """Newest first, without those of an earlier owner."""
        return [report for report in self.reports.all() if report.reported_by_id == self.owner_id]
