"""One person's visits, in the order in which to make them."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Exists, IntegerField, OuterRef, Q, QuerySet, When
from django.utils import timezone

from maintenance.models import Visit
from maintenance.services.visits import open_visits
from scoring.models import Score
from slopeasset.accounts.access import visible
from slopes.models import Slope

DAYS_AHEAD = 30


class Stop(NamedTuple):
    slope: Slope
    score: Score | None
    visit: Visit  # not stored, where the visit merely falls due

    @property
    def due_on(self) -> date:
        return min(self.visit.due_on, self.score.visit_due_on) if self.score else self.visit.due_on

    @property
    def overdue(self) -> bool:
        return self.due_on < timezone.localdate()


def my_visits(user: Any, count: int, skip: int = 0) -> list[Stop]:
    """Up to `count` of the slopes whose visit is assigned to the user, or to nobody.

    The parts are read one after another, each in an order that an index gives, so none sorts the whole register.
    """
    today = timezone.localdate()
    called = _most_pressing(visible(open_visits(), user).filter(Q(assignee=user) | Q(assignee=None)))
    called = called.select_related("slope__score", "slope__route", "slope__district", "round__storm", "assignee")
    is_due = Q(due_on__lte=today) | Q(slope__score__visit_due_on__lte=today)
    routine = visible(Score.objects.all(), user).exclude(Exists(open_visits().filter(slope=OuterRef("pk"))))
    routine = routine.select_related("slope__route", "slope__district").defer("reasons")
    rain_first = Case(When(purpose=Visit.Purpose.RAIN, then="position"), default=2**31 - 1, output_field=IntegerField())
    parts: list[QuerySet] = [
        called.filter(is_due).order_by(rain_first, "slope__score__rank", "pk"),
        routine.filter(visit_due_on__lte=today).order_by("rank", "code"),
        called.exclude(is_due).order_by("due_on", "position", "pk"),
        routine.filter(visit_due_on__range=(today + timedelta(days=1), today + timedelta(days=DAYS_AHEAD))).order_by(
            "visit_due_on", "code"
        ),
    ]
    stops: list[Stop] = []
    for part in parts:
        stops += map(_stop, part[skip : skip + count - len(stops)])
        if skip:
            skip = 0 if stops else skip - part.order_by().count()
    return stops


def _most_pressing(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """One visit for each slope: the latest call after rain, or else the first that is due."""
    rain = Q(purpose=Visit.Purpose.RAIN)
    others = open_visits().filter(slope=OuterRef("slope"))
    sooner = Q(due_on__lt=OuterRef("due_on")) | Q(due_on=OuterRef("due_on"), pk__lt=OuterRef("pk"))
    return visits.filter(
        rain & ~Exists(others.filter(rain, pk__gt=OuterRef("pk"))) | ~rain & ~Exists(others.filter(rain | sooner))
    )


def _stop(row: Visit | Score) -> Stop:
    if isinstance(row, Score):
        return Stop(row.slope, row, Visit(purpose=Visit.Purpose.ROUTINE, due_on=row.visit_due_on))
    return Stop(row.slope, getattr(row.slope, "score", None), row)
