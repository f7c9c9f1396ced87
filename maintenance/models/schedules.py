"""Upkeep that comes round again, such as clearing the drains before each wet season."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Count, Exists, ExpressionWrapper, F, OuterRef, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from maintenance.models.measures import Measure
from maintenance.models.orders import MOST_QUANTITY, WorkOrder
from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.accounts.models import log_link_change
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopes.models import District, Route, Slope

SHORTEST_MONTH = 28


class ScheduleQuerySet(models.QuerySet):
    def with_state(self) -> Self:
        """Adds `is_behind`: a round's day has passed without its work, and no later round has made that good."""
        today = timezone.localdate()
        rounds = UpkeepRound.objects.filter(schedule=OuterRef("pk"), due_on__lt=today)
        undone = rounds.filter(orders__status__in=WorkOrder.UNFINISHED)
        done_later = UpkeepRound.objects.filter(
            schedule=OuterRef("schedule"), due_on__gt=OuterRef("due_on"), orders__status=WorkOrder.Status.FINISHED
        )
        never_raised = rounds.filter(~Exists(done_later), was_paused=False, orders=None)
        is_active = Q(status=UpkeepSchedule.Status.ACTIVE)
        is_behind = Exists(undone) | is_active & (Exists(never_raised) | Q(next_due_on__lt=today))
        return self.annotate(is_behind=ExpressionWrapper(is_behind, models.BooleanField()))

    def behind(self) -> Self:
        return self.with_state().filter(Q(is_behind=True))


class UpkeepSchedule(Record):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Running")
        PAUSED = "paused", _("Paused")
        ENDED = "ended", _("Ended")

    access = Access(district="district", add=OFFICE_STAFF, change=OFFICE_STAFF)

    name = models.CharField(_("name"), max_length=200, help_text=_("For example: drains before the wet season."))
    measure = models.ForeignKey(Measure, models.PROTECT, related_name="+", verbose_name=_("measure"))
    quantity = models.FloatField(
        _("quantity on each slope"),
        null=True,
        blank=True,
        validators=[validate_finite, MinValueValidator(0), MaxValueValidator(MOST_QUANTITY)],
        help_text=_("In the measure's unit. When blank, it is worked out for each slope where that can be done."),
    )
    district = models.ForeignKey(
        District,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("district"),
        help_text=_("Only slopes in it get orders. Those who see all districts may leave it blank."),
    )
    route = models.ForeignKey(
        Route,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("route"),
        help_text=_("Every slope that is on it at each round, but for those known to lack the works to be kept up."),
    )
    slopes = models.ManyToManyField(Slope, blank=True, related_name="+", verbose_name=_("slopes"))
    next_due_on = models.DateField(_("next due on"))
    every_months = models.PositiveSmallIntegerField(
        _("months between rounds"), default=12, validators=[MinValueValidator(1), MaxValueValidator(240)]
    )
    days_ahead = models.PositiveSmallIntegerField(
        _("days ahead"), default=21, help_text=_("A round's orders are raised this many days before it is due.")
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("owner"))
    instructions = models.TextField(_("instructions"), blank=True, max_length=2000)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.ACTIVE, editable=False)
    is_behind: bool  # added by `with_state`

    objects = ScheduleQuerySet.as_manager()

    class Meta:
        verbose_name = _("upkeep schedule")
        verbose_name_plural = _("recurring upkeep")

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_upkeepschedule_change", args=[self.pk])

    def clean(self) -> None:
        if self.every_months and (self.days_ahead or 0) >= SHORTEST_MONTH * self.every_months:
            raise ValidationError({"days_ahead": _("This must be less than the time between rounds.")})
        stored = UpkeepSchedule.objects.filter(pk=self.pk)
        if stored.filter(status=self.Status.ENDED).exists():
            raise ValidationError(_("This schedule has ended."))
        if self.next_due_on and not stored.filter(next_due_on=self.next_due_on).exists():
            if self.next_due_on < timezone.localdate():
                raise ValidationError({"next_due_on": _("This date has passed.")})
            if stored.filter(rounds__due_on__gte=self.next_due_on).exists():
                raise ValidationError({"next_due_on": _("This must be after the last round that was raised.")})

    @property
    def raises_on(self) -> date:
        return self.next_due_on - timedelta(days=self.days_ahead)

    def move_on(self) -> None:
        """Make the round after this one the next."""
        years, month = divmod(self.next_due_on.month - 1 + self.every_months, 12)
        year, month = self.next_due_on.year + years, month + 1
        self.next_due_on = date(year, month, min(self.next_due_on.day, monthrange(year, month)[1]))

    def counted_rounds(self) -> models.QuerySet["UpkeepRound"]:
        """Newest first, with the counts that `UpkeepRound` declares."""
        finished = Q(orders__status=WorkOrder.Status.FINISHED)
        counted = {
            "total": Q(),
            "unfinished": Q(orders__status__in=WorkOrder.UNFINISHED),
            "finished": finished,
            "late": finished & Q(orders__finished_on__gt=F("due_on")),
        }
        counts = {name: Count("orders", filter=which) for name, which in counted.items()}
        return self.rounds.order_by("-due_on").annotate(**counts)


models.signals.m2m_changed.connect(log_link_change, UpkeepSchedule.slopes.through)


class UpkeepRound(models.Model):
    """One due date of a schedule. Its orders include any for the same work that was already in hand."""

    class State(models.TextChoices):
        IN_HAND = "in_hand", _("In hand")
        DONE = "done", _("Done")
        DONE_LATE = "done_late", _("Done late")
        MISSED = "missed", _("Missed: work is unfinished")
        NOT_RAISED = "not_raised", _("Missed: no orders were raised")
        CANCELLED = "cancelled", _("Cancelled")
        PAUSED = "paused", _("Passed over while paused")

    schedule = models.ForeignKey(UpkeepSchedule, models.PROTECT, related_name="rounds")
    due_on = models.DateField(_("due on"))
    was_paused = models.BooleanField(default=False)
    orders = models.ManyToManyField(WorkOrder, related_name="upkeep_rounds")
    total: int  # these are added by `counted_rounds`
    unfinished: int
    finished: int
    late: int

    class Meta:
        constraints = [models.UniqueConstraint(fields=["schedule", "due_on"], name="one_round_a_due_date")]

    def __str__(self) -> str:
        return f"{self.schedule} {self.due_on}"

    @property
    def state(self) -> State:
        if not self.total:
            return self.State.PAUSED if self.was_paused else self.State.NOT_RAISED
        if self.unfinished:
            return self.State.MISSED if self.due_on < timezone.localdate() else self.State.IN_HAND
        if not self.finished:
            return self.State.CANCELLED
        return self.State.DONE_LATE if self.late else self.State.DONE

    @property
    def state_label(self) -> Words:
        return self.state.label

    @property
    def is_missed(self) -> bool:
        return self.state in (self.State.MISSED, self.State.NOT_RAISED)
