"""Bringing orders to find out into line with the scores. They have no flag, so their slope's reasons stand for one."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from inspections.models import Inspection
from maintenance.choices import INVESTIGATIONS, Decision, Need, Origin
from maintenance.models import Visit, WorkOrder
from maintenance.models.expressions import awaits_review
from maintenance.services import selection, visits
from maintenance.services.finding_out import needs_of
from scoring.choices import Evidence
from slopeasset.common import audit
from slopeasset.common.bulk import among, one_of
from slopes.models import Assessment

Status = WorkOrder.Status
UNFINISHED = Q(status__in=WorkOrder.UNFINISHED)
FOLLOWED = Q(flag=None, origin=Origin.CALLED_FOR) & (UNFINISHED | Q(status=Status.FINISHED, is_called_for=True))
SCORE_IS_CURRENT = Q(slope__score__slope_revision=F("slope__revision"))

_ITS_VISITS = Visit.objects.filter(work_order=OuterRef("pk"))
_APPROVED = Inspection.objects.standing().filter(status=Inspection.Status.APPROVED)
VISITED = Exists(_ITS_VISITS.filter(inspection__in=_APPROVED))
ASSESSED = Exists(Assessment.objects.standing().filter(slope=OuterRef("slope"), recorded_at__gt=OuterRef("raised_at")))
# What shows that the work was done, where the slope no longer calls for it.
SHOWN_DONE = (
    Q(need=Need.MEASURE_UP, slope__score__evidence=Evidence.SCREENING)
    | Q(need=Need.SCREENING_VISIT) & VISITED
    | Q(need__in=(*INVESTIGATIONS, Need.ASSESSMENT)) & ASSESSED
    | Q(need__in=INVESTIGATIONS, slope__score__evidence=Evidence.ANALYSIS)
)
# A visit that a person called off stays off.
VISIT_FELL_SHORT = (
    Q(need=Need.SCREENING_VISIT) & VISITED & ~awaits_review() & ~Exists(_ITS_VISITS.exclude(status=Visit.Status.DONE))
)


def settle(slope_ids: Collection[int] | None = None) -> None:
    """Finish the orders that have been answered, and mark those that nothing calls for. Safe to repeat."""
    where = Q() if slope_ids is None else one_of("slope", slope_ids)
    followed = WorkOrder.objects.filter(where, FOLLOWED, SCORE_IS_CURRENT | Q(slope__retired=True))
    # Asked first, so that the usual case, with nothing to do, takes no write lock.
    if not (unsettled := _unsettled(followed)):
        return
    with transaction.atomic(), audit.acting(None, "scoring"):
        selection.lock(unsettled)
        followed = followed.filter(slope__in=among(unsettled))
        WorkOrder.objects.filter(pk__in=among(_wrongly_marked(followed))).update(is_called_for=~F("is_called_for"))
        for order in _answered(followed).select_related("slope"):
            order.status, order.finished_on, order.closed_at = Status.FINISHED, timezone.localdate(), timezone.now()
            order.save(update_fields=["status", "finished_on", "closed_at"])
        visits.call_screening_visits(_to_visit_again(followed))


def _unsettled(followed: QuerySet[WorkOrder]) -> list[int]:
    if not followed.exists():
        return []
    wrongly_marked = followed.filter(pk__in=among(_wrongly_marked(followed)))
    parts = (wrongly_marked, _answered(followed), _to_visit_again(followed))
    return list({slope_id for part in parts for slope_id in part.values_list("slope", flat=True)})


def _wrongly_marked(followed: QuerySet[WorkOrder]) -> list[int]:
    rows = followed.values_list("pk", "need", "is_called_for", "slope__score__reasons")
    return [pk for pk, need, is_called_for, reasons in rows if is_called_for != (need in needs_of(reasons or ()))]


def _answered(followed: QuerySet[WorkOrder]) -> QuerySet[WorkOrder]:
    answered = followed.filter(UNFINISHED, SHOWN_DONE, is_called_for=False, slope__retired=False)
    return answered.exclude(reports__status=Decision.WAITING)  # a person decides on a report


def _to_visit_again(followed: QuerySet[WorkOrder]) -> QuerySet[WorkOrder]:
    return followed.filter(UNFINISHED, VISIT_FELL_SHORT, is_called_for=True)
