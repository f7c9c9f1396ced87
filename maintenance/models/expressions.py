"""What visits and work orders both ask of the database. Each expression reads the row of the query that uses it."""

from django.db.models import (
    Case,
    DateTimeField,
    Exists,
    ExpressionWrapper,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TimeField,
    When,
)
from django.db.models.functions import TruncDate, TruncMinute

from inspections.models import Inspection
from slopeasset.accounts.access import FIELD_STAFF
from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import User
from slopes.models import Slope


def holder(person: str, is_closed: Q, roles: frozenset[Role] = FIELD_STAFF) -> Case:
    """The username in the field `person`, or NULL where that person cannot now do the work.

    Nothing is rewritten when somebody leaves or a slope moves, so work returns to its person if that is undone.
    Closed work keeps its name.
    """
    return Case(When(is_closed | is_able(person, roles), then=f"{person}__username"))


def is_able(person: str, roles: frozenset[Role] = FIELD_STAFF) -> Exists:
    """Whether the user in the field `person` can now work on the row's slope."""
    # Looked up for each row that needs it. For a join, the database would read every slope.
    district = Subquery(Slope.objects.filter(pk=OuterRef(OuterRef("slope"))).values("district"))
    works_there = Q(is_superuser=True) | Q(all_districts=True) | Q(districts__inner=district)
    return Exists(User.with_role(roles).filter(works_there, pk=OuterRef(person)))


def has_inspector() -> Q:
    """Whether any active inspector works in the district of the row's slope."""
    inspectors = User.objects.filter(is_active=True, role=Role.INSPECTOR)
    their_districts = inspectors.filter(districts__isnull=False).values("districts__inner")
    everywhere = inspectors.filter(Q(all_districts=True) | Q(is_superuser=True))
    return Q(slope__district__isnull=False, slope__district__in=their_districts) | Q(Exists(everywhere))


def awaits_review(slope: str = "slope") -> Exists:
    """Whether an inspection of the slope in this field is in the engineers' queue."""
    return Exists(Inspection.objects.standing().filter(slope=OuterRef(slope), status=Inspection.Status.SUBMITTED))


def inspections_since(day: str, moment: str) -> QuerySet[Inspection]:
    """The slope's inspections dated after the field `day`, or on that day and made after the field `moment`."""
    status = Inspection.Status
    # A correction of what was seen earlier is not a new visit.
    sent_after = Q(received_at__gte=OuterRef(moment)) & (
        Q(revises=None) | Q(revises__received_at__gte=OuterRef(moment))
    )
    # A phone may send at night what it saw in the morning. It gives the time to the minute.
    then = ExpressionWrapper(OuterRef(moment), DateTimeField())
    made_after = Q(time=None) | Q(date=TruncDate(then), time__gte=TruncMinute(then, TimeField()))
    # A revision replaces its original at once, since it may name another slope or day.
    revisions = Inspection.objects.standing().filter(revises=OuterRef("pk")).exclude(status=status.RETURNED)
    return (
        Inspection.objects.standing()
        .filter(Q(date__gt=OuterRef(day)) | Q(date=OuterRef(day)) & sent_after & made_after, slope=OuterRef("slope"))
        .exclude(status=status.RETURNED)
        .exclude(Exists(revisions))
    )
