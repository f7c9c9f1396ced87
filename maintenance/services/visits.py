"""Assigning visits, calling rounds, and closing a visit when its inspection arrives."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, timedelta

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import Count, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Least
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.models import Inspection
from maintenance.models import Round, Visit, WorkOrder
from maintenance.services import selection
from scoring.models import Score
from slopeasset.accounts.access import FIELD_STAFF, visible
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk

DAYS_TO_REINSPECT = 14


def open_visits() -> QuerySet[Visit]:
    return Visit.objects.filter(status=Visit.Status.OPEN)


def due_before(day: date, score: str = "", slope: str = "pk") -> Q:
    """Matches slopes whose routine visit, or any open called visit, is due before that day.

    It filters scores. For other rows, give the prefix that leads to their score, and the field that holds their slope.
    """
    called = open_visits().filter(due_on__lt=day).values("slope")
    return Q((f"{score}visit_due_on__lt", day)) | Q((f"{slope}__in", called))


def overdue(score: str = "") -> Q:
    return due_before(timezone.localdate(), score)


def next_visit_on(score: str = "") -> Least:
    """The date that `due_before` asks about. It is for showing, since no index can filter by it."""
    routine = F(f"{score}visit_due_on")
    called = Subquery(open_visits().filter(slope=OuterRef("pk")).order_by("due_on").values("due_on")[:1])
    # Either may be missing, and on SQLite the least of a date and NULL is NULL.
    return Least(Coalesce(routine, called), Coalesce(called, routine))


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
    """Give the next visit of each slope (or score) to one person, or to nobody. Returns the number of slopes.

    `due_on` can bring a visit forward, but never puts one off.
    """
    ids = selection.worst_first(slopes)
    _check(ids, assignee, due_on)
    selection.lock(ids)
    theirs = open_visits().filter(slope__in=bulk.among(ids))
    called = set(theirs.values_list("slope", flat=True))
    _change(theirs, "assignee", assignee and assignee.pk)
    if due_on:
        _change(theirs.filter(due_on__gt=due_on), "due_on", due_on)
    if assignee or due_on:
        falls_due = dict(Score.objects.filter(pk__in=bulk.among(ids)).values_list("pk", "visit_due_on"))
        today = timezone.localdate()
        dates = {pk: min(falls_due.get(pk, today), due_on or date.max) for pk in ids if pk not in called}
        _call(dates, assignee, purpose=Visit.Purpose.ROUTINE)
    return len(ids)


@transaction.atomic
def call_round(slopes: QuerySet, name: str, due_on: date, user: User | None, assignee: User | None = None) -> Round:
    """Call a visit to each slope (or score), worst first."""
    ids = selection.worst_first(slopes)
    _check(ids, assignee, due_on)
    called = Round(name=name, due_on=due_on, called_by=user)
    called.full_clean(exclude=["called_by"])
    called.save()
    _call(dict.fromkeys(ids, due_on), assignee, purpose=Visit.Purpose.ROUND, round_id=called.pk)
    return called


def add_to_rain_round(called: Round, wet_fos: Mapping[int, float | None], due_on: date) -> None:
    """`wet_fos` holds all the slopes under the storm, worst first. Those already called take their new place."""
    stored = set(called.visits.values_list("slope", flat=True))
    new = {pk: due_on for pk in wet_fos if pk not in stored}
    _call(new, None, purpose=Visit.Purpose.RAIN, round_id=called.pk)
    rows = [(place, fos, called.pk, pk) for place, (pk, fos) in enumerate(wet_fos.items(), 1)]
    with connection.cursor() as cursor:
        sql = f"UPDATE {Visit._meta.db_table} SET position = %s, wet_fos = %s WHERE round_id = %s AND slope_id = %s"
        cursor.executemany(sql, rows)


def call_reinspection(order: WorkOrder, finished_on: date) -> None:
    due_on = finished_on + timedelta(days=DAYS_TO_REINSPECT)
    _call({order.slope_id: due_on}, None, purpose=Visit.Purpose.AFTER_WORKS, work_order_id=order.pk, since=finished_on)
    # The order may be recorded as finished after the re-inspection was made.
    settle([order.slope_id])


@transaction.atomic
def cancel_visits(visits: QuerySet[Visit]) -> int:
    """Call off open visits. A re-inspection after works stays, and the routine visit still falls due."""
    return _change(
        visits.filter(status=Visit.Status.OPEN).exclude(purpose=Visit.Purpose.AFTER_WORKS),
        "status",
        Visit.Status.CANCELLED,
    )


def settle(slope_ids: Collection[int] | None = None) -> None:
    """Close the visits that have been made, and open again those whose inspection was returned. Safe to repeat."""
    visits = Visit.objects.all() if slope_ids is None else Visit.objects.filter(slope__in=bulk.among(slope_ids))
    if not visits.exists():
        return
    withdrawn = (Inspection.Status.RETURNED, Inspection.Status.SUPERSEDED)
    # A correction of what was seen before the call is not a new visit.
    fresh = Q(received_at__gte=OuterRef("called_at")) & (
        Q(revises=None) | Q(revises__received_at__gte=OuterRef("called_at"))
    )
    answers = Inspection.objects.filter(
        Q(date__gt=OuterRef("since")) | Q(date=OuterRef("since")) & fresh, slope=OuterRef("slope")
    ).exclude(status__in=withdrawn)
    undone = visits.filter(status=Visit.Status.DONE, inspection__status__in=withdrawn)
    made = visits.filter(Exists(answers), status=Visit.Status.OPEN)
    needless = visits.filter(status=Visit.Status.OPEN, slope__retired=True)
    # Asked first, so that the usual case, with nothing to do, takes no write lock.
    if not (made.exists() or undone.exists() or needless.exists()):
        return
    with transaction.atomic(), audit.acting(None, "inspection"):
        _change(undone, "status", Visit.Status.OPEN, inspection=None)
        _change(
            made, "status", Visit.Status.DONE, inspection=Subquery(answers.order_by("-date", "-pk").values("pk")[:1])
        )
        _change(needless, "status", Visit.Status.CANCELLED)


def _check(slope_ids: list[int], assignee: User | None, due_on: date | None) -> None:
    if due_on and due_on < timezone.localdate():
        raise ValidationError(_("This date has passed."))
    if assignee:
        if not assignee.has_role(FIELD_STAFF):
            raise ValidationError(_("%(person)s cannot record inspections.") % {"person": assignee})
        selection.require_in_districts(assignee, slope_ids)


def _call(due: Mapping[int, date], assignee: User | None, **same: object) -> None:
    """Store a visit for each slope, in the order given. One person makes all of a slope's open visits at once."""
    theirs = open_visits().filter(slope__in=bulk.among(due))
    if assignee:
        _change(theirs, "assignee", assignee.pk)
        assignees: dict[int, int | None] = defaultdict(lambda: assignee.pk)
    else:
        assignees = defaultdict(lambda: None, theirs.exclude(assignee=None).values_list("slope", "assignee"))
    now = timezone.now()
    rows = ((pk, day, place, assignees[pk]) for place, (pk, day) in enumerate(due.items(), 1))
    bulk.insert(Visit, ("slope_id", "due_on", "position", "assignee_id"), rows, called_at=now, **same)
    stored = theirs.filter(called_at=now).values_list("pk", "slope__code", "slope", "due_on", "assignee")
    entries: list[tuple[int, str, int, audit.Changes]] = [
        (pk, code, slope_id, {"purpose": [None, same["purpose"]], "due_on": [None, day], "assignee": [None, person]})
        for pk, code, slope_id, day, person in stored
    ]
    audit.log_many(Visit, "created", entries)


def _change(visits: QuerySet[Visit], field: str, value: object, **also: object) -> int:
    rows = list(visits.exclude(**{field: value}).values_list("pk", "slope__code", "slope", field))
    Visit.objects.filter(pk__in=bulk.among(pk for pk, *_rest in rows)).update(**{field: value}, **also)
    audit.log_many(Visit, "changed", [(pk, code, slope, {field: [was, value]}) for pk, code, slope, was in rows])
    return len(rows)
