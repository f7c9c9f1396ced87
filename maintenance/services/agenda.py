"""One person's visits, in the order in which to make them."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, When
from django.utils import timezone

from maintenance.models import Visit
from maintenance.models.expressions import awaits_review, is_able
from maintenance.models.visits import VisitQuerySet
from scoring.models import Score
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import Slope

DAYS_AHEAD = 30
AT_ONCE = Q(purpose__in=Visit.AT_ONCE)
RAIN = Q(purpose=Visit.Purpose.RAIN)


class Stop(NamedTuple):
    slope: Slope
    score: Score | None
    visit: Visit  # not stored, where the visit merely falls due
    due_on: date  # of the slope's next visit, which may be another than the one shown

    @property
    def overdue(self) -> bool:
        return self.due_on < timezone.localdate()


def my_visits(user: User, count: int, skip: int = 0) -> list[Stop]:
    """Up to `count` of the slopes whose visit is held by the user or by nobody, or is for an emergency.

    The parts are read one after another, each in an order that an index gives, so none sorts the whole register.
    """
    today = timezone.localdate()
    tomorrow = today + timedelta(days=1)
    # The database stops at the first of these that holds, and only the last needs a look at the people.
    mine = Visit.objects.open().filter(Q(assignee=user) | Q(assignee=None) | AT_ONCE | ~is_able("assignee"))
    called = visible(_most_pressing(mine).with_holder(), user)
    called = called.select_related("slope__score", "slope__route", "slope__district", "round__storm")
    open_there = Visit.objects.open().filter(slope=OuterRef("slope"))
    routine_is_due = Q(slope__score__isnull=False, slope__score__visit_due_on__lte=today) & ~awaits_review()
    is_due = routine_is_due | Exists(open_there.filter(due_on__lte=today))
    # Asked of slopes and not of scores, so that SQLite passes over other districts before it looks for their visits.
    routine = visible(Slope.objects.all(), user).exclude(Exists(Visit.objects.open().filter(slope=OuterRef("pk"))))
    routine = routine.exclude(awaits_review("pk")).select_related("score", "route", "district").defer("score__reasons")
    coming_days = (tomorrow, today + timedelta(DAYS_AHEAD))
    pressing_first = Case(
        When(AT_ONCE, then=-1), When(RAIN, then="position"), default=2**31 - 1, output_field=IntegerField()
    )
    parts: list[QuerySet] = [
        called.filter(is_due).order_by(pressing_first, "slope__score__rank", "pk"),
        routine.filter(score__visit_due_on__lte=today).order_by("score__rank", "score__code"),
        called.exclude(is_due).order_by("due_on", "position", "pk"),
        routine.filter(score__visit_due_on__range=coming_days).order_by("score__visit_due_on", "score__code"),
    ]
    rows: list[Visit | Slope] = []
    for part in parts:
        if len(rows) == count:
            break
        rows += part[skip : skip + count - len(rows)]
        if skip:
            skip = 0 if rows else skip - part.order_by().count()
    dates = _next_visits([row.slope_id for row in rows if isinstance(row, Visit)])
    return [_called_stop(row, dates) if isinstance(row, Visit) else _routine_stop(row) for row in rows]


def _most_pressing(visits: VisitQuerySet) -> VisitQuerySet:
    """One of them for each slope: the latest emergency, else the latest call after rain, else the first that is due."""
    kind = Case(When(AT_ONCE, then=0), When(RAIN, then=1), default=2)
    latest_call = Case(When(AT_ONCE | RAIN, then=-F("pk")), default=0, output_field=IntegerField())
    first = visits.filter(slope=OuterRef("slope")).order_by(kind, latest_call, "due_on", "pk")
    return visits.filter(pk=Subquery(first.values("pk")[:1]))


def _next_visits(slope_ids: list[int]) -> dict[int, date]:
    """Each slope's earliest date. A routine visit that has been made, and awaits review, is not the inspector's."""
    theirs = Q(slope__in=among(slope_ids))
    routine = Score.objects.filter(theirs).exclude(awaits_review()).order_by().values_list("slope", "visit_due_on")
    called = Visit.objects.open().filter(theirs).values_list("slope", "due_on")
    return dict(routine.union(called).order_by("-visit_due_on"))


def _called_stop(visit: Visit, next_visits: dict[int, date]) -> Stop:
    """Its slope is missing from `next_visits` if an inspection arrived while the list was being read."""
    return Stop(visit.slope, getattr(visit.slope, "score", None), visit, next_visits.get(visit.slope_id, visit.due_on))


def _routine_stop(slope: Slope) -> Stop:
    visit = Visit(purpose=Visit.Purpose.ROUTINE, due_on=slope.score.visit_due_on)
    visit.holder = None
    return Stop(slope, slope.score, visit, visit.due_on)
