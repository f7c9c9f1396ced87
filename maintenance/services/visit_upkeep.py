"""Bringing visits into line with what is stored now: inspections, emergencies and retired slopes."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from inspections.models import Inspection
from maintenance.models import Visit
from maintenance.models.expressions import inspections_since
from maintenance.services import selection, visit_rows
from maintenance.services.emergencies import Emergency, emergencies
from slopeasset.common import audit
from slopeasset.common.bulk import among, one_of

Status, Lapse = Visit.Status, Visit.Lapse
ANSWERS = inspections_since("since", "called_at")

# The ways in which a visit's status can be out of date.
UNDONE = Q(status=Status.DONE) & ~Exists(ANSWERS.filter(pk=OuterRef("inspection")))
MADE = Q(status=Status.OPEN) & Exists(ANSWERS)
RETIRED = Q(status=Status.OPEN, slope__retired=True)
RESTORED = Q(lapse=Lapse.RETIRED, slope__retired=False)


def settle(slope_ids: Collection[int] | None = None) -> None:
    """Call, close, cancel and reopen the visits of these slopes, or of all. Safe to repeat."""
    where = Q() if slope_ids is None else one_of("slope", {*slope_ids, *_revised_away_from(slope_ids)})
    # Asked first, so that the usual case, with nothing to do, takes no write lock.
    if not (unsettled := _unsettled(where)):
        return
    with transaction.atomic(), audit.acting(None, "inspection"):
        selection.lock(list(unsettled))
        where = Q(slope__in=among(unsettled))
        visits = Visit.objects.filter(where)
        visit_rows.reopen(visits.filter(UNDONE | RESTORED))
        _follow_emergencies(where)
        latest = ANSWERS.order_by("-date", "-pk").values("pk")[:1]
        visit_rows.change(visits.filter(MADE), "status", Status.DONE, inspection=Subquery(latest))
        visit_rows.cancel(visits.filter(RETIRED), Lapse.RETIRED)


def _revised_away_from(slope_ids: Collection[int]) -> QuerySet[Inspection, int]:
    """The other slopes that had an inspection which a revision has moved to one of these."""
    moved = Inspection.objects.filter(one_of("slope", slope_ids), revises__isnull=False)
    return moved.exclude(revises__slope=F("slope")).values_list("revises__slope", flat=True)


def _unsettled(where: Q) -> set[int]:
    standing, visits = emergencies(where), Visit.objects.filter(where)
    # Most slopes have no visit, and this runs on every save.
    if not visits.exists():
        return {one.slope_id for one in standing}
    out_of_date = visits.filter(UNDONE | MADE | RETIRED | RESTORED)
    uncalled = standing - _called(where, Status.OPEN, Status.DONE).keys()
    ended = _called(where, Status.OPEN).keys() - standing
    return {*out_of_date.values_list("slope", flat=True), *(one.slope_id for one in uncalled | ended)}


def _called(where: Q, *statuses: str) -> dict[Emergency, int]:
    """The id of each emergency's visit."""
    visits = Visit.objects.filter(where, purpose__in=Visit.AT_ONCE, status__in=statuses)
    return {Emergency._make(values): pk for pk, *values in visits.values_list("pk", *Emergency._fields)}


def _follow_emergencies(where: Q) -> None:
    """Each emergency has one visit, which is open only while the emergency stands."""
    standing, called = emergencies(where), _called(where, *Status.values)
    ended = Visit.objects.filter(pk__in=among(pk for one, pk in called.items() if one not in standing))
    wanted = Visit.objects.filter(pk__in=among(pk for one, pk in called.items() if one in standing))
    visit_rows.cancel(ended.filter(status=Status.OPEN), Lapse.NO_CAUSE)
    visit_rows.reopen(wanted.filter(status=Status.CANCELLED))
    visit_rows.store(
        visit_rows.NewVisit(due_on=timezone.localdate(one.called_at), **one._asdict())
        for one in sorted(standing - called.keys())
    )
