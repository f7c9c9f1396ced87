"""One person's visits, in the order in which to make them."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Case, Exists, IntegerField, OuterRef, Q, QuerySet, When
from django.utils import timezone

from maintenance.models import Visit
from maintenance.services.visits import due_before, next_visit_on, open_visits
from scoring.models import Score
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import Slope

DAYS_AHEAD = 30


class Stop(NamedTuple):
    slope: Slope
    score: Score | None
    visit: Visit  # not stored, where the visit merely falls due
    due_on: date  # of the slope's next visit, which may be another than the one shown

    @property
    def overdue(self) -> bool:
        return self.due_on < timezone.localdate()


def my_visits(user: User, count: int, skip: int = 0) -> list[Stop]:
    """Up to `count` of the slopes whose visit is assigned to the user, or to nobody.

    The parts are read one after another, each in an order that an index gives, so none sorts the whole register.
    """
    today = timezone.localdate()
    tomorrow = today + timedelta(days=1)
    called = _most_pressing(visible(open_visits(), user).filter(Q(assignee=user) | Q(assignee=None)))
    called = called.select_related("slope__score", "slope__route", "slope__district", "round__storm", "assignee")
    is_due = due_before(tomorrow, "slope__score__", "slope")
    routine = visible(Score.objects.all(), user).exclude(Exists(open_visits().filter(slope=OuterRef("pk"))))
    routine = routine.select_related("slope__route", "slope__district").defer("reasons")
    rain_first = Case(When(purpose=Visit.Purpose.RAIN, then="position"), default=2**31 - 1, output_field=IntegerField())
    parts: list[QuerySet] = [
        called.filter(is_due).order_by(rain_first, "slope__score__rank", "pk"),
        routine.filter(visit_due_on__lte=today).order_by("rank", "code"),
        called.exclude(is_due).order_by("due_on", "position", "pk"),
        routine.filter(visit_due_on__range=(tomorrow, today + timedelta(DAYS_AHEAD))).order_by("visit_due_on", "code"),
    ]
    rows: list[Visit | Score] = []
    for part in parts:
        rows += part[skip : skip + count - len(rows)]
        if skip:
            skip = 0 if rows else skip - part.order_by().count()
    shown = Slope.objects.filter(pk__in=among(row.slope_id for row in rows))
    dates = dict(shown.values_list("pk", next_visit_on("score__")))
    return [_stop(row, dates[row.slope_id]) for row in rows]


def _most_pressing(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """One visit for each slope: the latest call after rain, or else the first that is due."""
    rain = Q(purpose=Visit.Purpose.RAIN)
    others = open_visits().filter(slope=OuterRef("slope"))
    sooner = Q(due_on__lt=OuterRef("due_on")) | Q(due_on=OuterRef("due_on"), pk__lt=OuterRef("pk"))
    return visits.filter(
        rain & ~Exists(others.filter(rain, pk__gt=OuterRef("pk"))) | ~rain & ~Exists(others.filter(rain | sooner))
    )


def _stop(row: Visit | Score, due_on: date) -> Stop:
    if isinstance(row, Score):
        return Stop(row.slope, row, Visit(purpose=Visit.Purpose.ROUTINE, due_on=row.visit_due_on), due_on)
    return Stop(row.slope, getattr(row.slope, "score", None), row, due_on)
