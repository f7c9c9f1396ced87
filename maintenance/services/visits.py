"""When visits are due, and the workflows that call, assign and call off visits."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import (
    BooleanField,
    Case,
    Count,
    ExpressionWrapper,
    F,
    IntegerField,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Least
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.models import DueVisit, Round, Visit, WorkOrder
from maintenance.models.expressions import awaits_review, has_inspector, holder
from maintenance.services import selection, urgent_notices, visit_rows
from maintenance.services.visit_upkeep import settle
from scoring.models import Score
from slopeasset.accounts.access import FIELD_STAFF, visible
from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import User
from slopeasset.common import bulk

DAYS_TO_REINSPECT = 14


class CalledRound(NamedTuple):
    round: Round
    is_new: bool


def due_before(day: date, score: str = "", slope: str = "pk") -> Q:
    """Matches slopes whose routine visit, or any open called visit, is due before that day.

    It filters scores. For other rows, give the prefix that leads to their score, and the field that holds their slope.
    """
    called = Visit.objects.open().filter(due_on__lt=day).values("slope")
    return Q((f"{score}visit_due_on__lt", day)) | Q((f"{slope}__in", called))


def overdue(score: str = "") -> Q:
    return due_before(timezone.localdate(), score)


def next_visit_on(score: str = "") -> Least:
    """The date that `due_before` asks about. It is for showing, since no index can filter by it."""
    routine = F(f"{score}visit_due_on")
    called = Subquery(Visit.objects.open().filter(slope=OuterRef("pk")).order_by("due_on").values("due_on")[:1])
    # Either may be missing, and on SQLite the least of a date and NULL is NULL.
    return Least(Coalesce(routine, called), Coalesce(called, routine))


def with_next_visit(scores: QuerySet) -> QuerySet:
    """Adds what `DueVisit` declares: when each slope is next to be visited, why, and by whom."""
    called = Visit.objects.open().filter(slope=OuterRef("pk"))
    called = called.order_by(Case(When(purpose__in=Visit.AT_ONCE, then=0), default=1), "due_on", "pk")
    return scores.annotate(
        due_on=next_visit_on(),
        purpose=Subquery(called.values("purpose")[:1]),
        holder=Subquery(called.values(holder=holder("assignee", is_closed=Q()))[:1]),
        has_inspector=ExpressionWrapper(has_inspector(), BooleanField()),
        awaits_review=awaits_review(),
    )


def first_due(scores: QuerySet[DueVisit], count: int) -> QuerySet[DueVisit]:
    """Fewer rows, which still hold the `count` that are due first. Sorting them all by `next_visit_on` is slow."""
    by_routine = scores.order_by("visit_due_on", "code")
    by_call = scores.filter(slope__visits__status=Visit.Status.OPEN).values("pk")
    by_call = by_call.annotate(first_call=Min("slope__visits__due_on")).order_by("first_call", "code")
    ids = [pk for part in (by_routine, by_call) for pk in part.values_list("pk", flat=True)[:count]]
    return scores.filter(pk__in=bulk.among(ids))


def with_progress(rounds: QuerySet[Round], user: User | AnonymousUser) -> QuerySet[Round]:
    """The rounds that call any visit, with `total` and `done` counted in the user's districts alone."""
    theirs = visible(Visit.objects.filter(round=OuterRef("pk")), user)

    def count(visits: QuerySet) -> Coalesce:
        return Coalesce(Subquery(visits.values("round").annotate(n=Count("pk")).values("n"), IntegerField()), Value(0))

    rounds = rounds.exclude(visits=None).select_related("storm", "called_by")
    counted = {"total": theirs.exclude(status=Visit.Status.CANCELLED), "done": theirs.filter(status=Visit.Status.DONE)}
    return rounds.annotate(**{name: count(visits) for name, visits in counted.items()})


@transaction.atomic
def assign_visits(slopes: QuerySet, assignee: User | None, due_on: date | None = None) -> int:
    """Give all the next visits of each slope (or score) to one person, or to nobody. Returns the number of slopes.

    `due_on` can bring a visit forward, but never puts one off.
    """
    ids = selection.worst_first(slopes)
    _check(ids, assignee, due_on)
    selection.lock(ids)
    theirs = Visit.objects.open().filter(slope__in=bulk.among(ids))
    called = set(theirs.values_list("slope", flat=True))
    _give(theirs, assignee, due_on)
    scores = Score.objects.filter(pk__in=bulk.among(ids))
    falls_due = dict(scores.values_list("pk", "visit_due_on"))
    # The review will set their next date, so until then they have only the one that is given.
    falls_due |= dict.fromkeys(scores.filter(awaits_review()).values_list("pk", flat=True), date.max)
    today = timezone.localdate()
    dates = {pk: min(falls_due.get(pk, today), due_on or date.max) for pk in ids if pk not in called}
    dates = {pk: day for pk, day in dates.items() if day != date.max}
    if assignee or due_on:
        _call(dates, Visit.Purpose.ROUTINE, assignee)
    return len(called) + len(dates)


@transaction.atomic
def hand_over(visits: QuerySet[Visit], assignee: User | None, due_on: date | None = None) -> int:
    """As `assign_visits`, for these visits alone. Their slopes' other visits stay with those who have them."""
    chosen = visits.filter(status=Visit.Status.OPEN)
    ids = list(set(chosen.values_list("slope", flat=True)))
    if not ids:
        raise ValidationError(_("None of these visits is still to do."))
    _check(ids, assignee, due_on)
    selection.lock(ids)
    # By id, as the selection may filter by the very person who is about to change.
    _give(Visit.objects.filter(pk__in=bulk.among(chosen.values_list("pk", flat=True))), assignee, due_on)
    return len(ids)


@transaction.atomic
def call_round(
    slopes: QuerySet, name: str, due_on: date, user: User | None, assignee: User | None = None
) -> CalledRound:
    """Call a visit to each slope (or score), worst first, unless this very round has been called already."""
    ids = selection.worst_first(slopes)
    _check(ids, assignee, due_on)
    selection.lock(ids)
    if twin := _same_round(ids, name, due_on, assignee):
        return CalledRound(twin, is_new=False)
    called = Round(name=name, due_on=due_on, called_by=user)
    called.full_clean(exclude=["called_by"])
    called.save()
    _call(dict.fromkeys(ids, due_on), Visit.Purpose.ROUND, assignee, round_id=called.pk)
    return CalledRound(called, is_new=True)


def _same_round(slope_ids: list[int], name: str, due_on: date, assignee: User | None) -> Round | None:
    """One with this name, date, person and slopes, that has not been called off."""
    live = Visit.objects.exclude(status=Visit.Status.CANCELLED).filter(Q(assignee=assignee) if assignee else Q())
    namesakes = Round.objects.filter(name=name, due_on=due_on, pk__in=live.values("round"))
    return next((one for one in namesakes if set(one.visits.values_list("slope", flat=True)) == set(slope_ids)), None)


def follow_storm(called: Round, wet_fos: Mapping[int, float | None], rain_began: Mapping[int, datetime]) -> None:
    """Make a round's visits those of `wet_fos`, which holds all the slopes under the storm, worst first."""
    today = timezone.localdate()
    stored = set(called.visits.values_list("slope", flat=True))
    slope_ids = list(stored | wet_fos.keys())
    selection.lock(slope_ids)
    # No storm reaches a retired slope, which says nothing of the rain there.
    dry = called.visits.filter(slope__in=bulk.among(stored - wet_fos.keys()), slope__retired=False)
    visit_rows.cancel(dry, Visit.Lapse.NO_CAUSE)
    visit_rows.reopen(called.visits.filter(slope__in=bulk.among(wet_fos), lapse=Visit.Lapse.NO_CAUSE))
    _call({pk: today for pk in wet_fos if pk not in stored}, Visit.Purpose.RAIN, round_id=called.pk)
    _call_again_for_later_rain(called, rain_began)
    rows = [(place, fos, called.pk, pk) for place, (pk, fos) in enumerate(wet_fos.items(), 1)]
    with connection.cursor() as cursor:
        sql = f"UPDATE {Visit._meta.db_table} SET position = %s, wet_fos = %s WHERE round_id = %s AND slope_id = %s"
        cursor.executemany(sql, rows)
    settle(slope_ids)


def _call_again_for_later_rain(called: Round, rain_began: Mapping[int, datetime]) -> None:
    """A call from before the slope's rain began was false, so whatever was done about it does not answer this rain."""
    slopes_by_start = defaultdict(list)
    for slope_id, began in rain_began.items():
        slopes_by_start[began].append(slope_id)
    for began, slope_ids in slopes_by_start.items():
        early = called.visits.filter(slope__in=bulk.among(slope_ids), called_at__lt=began)
        visit_rows.reopen(early)
        early.update(called_at=began, since=timezone.localdate(began), due_on=timezone.localdate())


def call_reinspection(order: WorkOrder, finished_on: date) -> None:
    due_on = finished_on + timedelta(days=DAYS_TO_REINSPECT)
    _call({order.slope_id: due_on}, Visit.Purpose.AFTER_WORKS, work_order_id=order.pk, since=finished_on)
    # The order may be recorded as finished after the re-inspection was made.
    settle([order.slope_id])


def call_screening_visits(orders: QuerySet[WorkOrder]) -> None:
    """Each goes to its order's owner if that is an inspector, and otherwise to anyone in the district."""
    today, now = timezone.localdate(), timezone.now()
    inspector = Case(When(owner__role=Role.INSPECTOR, then="owner"))
    rows = orders.order_by("pk").values_list("pk", "slope", "deadline", inspector)
    visit_rows.store(
        visit_rows.NewVisit(slope_id, Visit.Purpose.SCREENING, deadline, today, now, assignee, place, work_order_id=pk)
        for place, (pk, slope_id, deadline, assignee) in enumerate(rows, 1)
    )


@transaction.atomic
def cancel_visits(visits: QuerySet[Visit]) -> int:
    """Call off open visits. One for an emergency stays while its cause does, and the routine visit still falls due."""
    chosen = visits.filter(status=Visit.Status.OPEN).exclude(purpose__in=Visit.AT_ONCE)
    selection.lock(list(chosen.values_list("slope", flat=True)))
    return visit_rows.cancel(chosen)


def _check(slope_ids: list[int], assignee: User | None, due_on: date | None) -> None:
    if due_on and due_on < timezone.localdate():
        raise ValidationError(_("This date has passed."))
    if assignee:
        if not assignee.has_role(FIELD_STAFF):
            raise ValidationError(_("%(person)s cannot record inspections.") % {"person": assignee})
        selection.require_in_districts(assignee, slope_ids)


def _give(visits: QuerySet[Visit], assignee: User | None, due_on: date | None) -> None:
    if assignee:
        urgent_notices.tell_assignee(visits, assignee)
    visit_rows.change(visits, "assignee", assignee and assignee.pk)
    if due_on:
        visit_rows.change(visits.filter(due_on__gt=due_on), "due_on", due_on)


def _call(
    due: Mapping[int, date],
    purpose: str,
    assignee: User | None = None,
    *,
    since: date | None = None,
    round_id: int | None = None,
    work_order_id: int | None = None,
) -> None:
    """Store a visit for each slope, in the order given. With no assignee, it goes to whoever is next to go there."""
    held = Visit.objects.open().with_holder().filter(slope__in=bulk.among(due), holder__isnull=False)
    going = (
        dict.fromkeys(due, assignee.pk) if assignee else dict(held.order_by("-due_on").values_list("slope", "assignee"))
    )
    since, now = since or timezone.localdate(), timezone.now()
    visit_rows.store(
        visit_rows.NewVisit(pk, purpose, day, since, now, going.get(pk), place, round_id, work_order_id)
        for place, (pk, day) in enumerate(due.items(), 1)
    )
