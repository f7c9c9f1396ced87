"""A work order's life: raised, started, and finished or cancelled. Scoring alone clears its flag."""

from datetime import date, timedelta
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import STABILISING, Need
from maintenance.models import Programme, Visit, WorkOrder
from maintenance.services import finding_out, selection, visit_rows, visits
from maintenance.services.sites import Proposal
from scoring.choices import Cause
from scoring.models import Score
from scoring.services import flags
from slopeasset.accounts.access import FIELD_STAFF
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk
from slopes.models import Slope

SECONDS_TO_SIZE = 8
FIXED_ONCE_CLOSED = ("owner", "deadline", "quantity", "estimated_cost")
COLUMNS = ("slope_id", "flag_id", "need", "measure_id", "quantity", "estimated_cost", "deadline")


def raise_orders(slopes: QuerySet, owner: User, deadline: date | None = None) -> int:
    """Order every measure that the flags and doubts of these slopes (or scores) call for, and count the orders.

    A measure already in hand is not ordered again. With no deadline, each has the days that the catalogue allows.
    """
    # Imported late, as it loads the solver.
    from maintenance.services.proposals import propose

    ids = selection.worst_first(slopes)
    found = [proposal for theirs in propose(ids, SECONDS_TO_SIZE) for proposal in theirs]
    found += finding_out.propose(Slope.objects.filter(pk__in=bulk.among(ids)))
    return order_proposals(found, owner, deadline)


@transaction.atomic
def order_proposals(
    proposals: list[Proposal], owner: User, deadline: date | None = None, programme: Programme | None = None
) -> int:
    today, now = timezone.localdate(), timezone.now()
    slope_ids = [proposal.site.id for proposal in proposals]
    if deadline and deadline < today:
        raise ValidationError(_("This date has passed."))
    if not owner.has_role(FIELD_STAFF):
        raise ValidationError(_("%(person)s cannot own a work order.") % {"person": owner})
    selection.require_in_districts(owner, slope_ids)
    selection.lock(slope_ids)
    unfinished = WorkOrder.objects.filter(slope__in=bulk.among(slope_ids)).unfinished()
    ordered_meanwhile = set(unfinished.values_list("slope", "need"))
    rows = [
        (
            proposal.site.id,
            proposal.flag_id,
            line.need,
            line.measure and line.measure.pk,
            line.quantity,
            None if line.cost is None else str(line.cost),
            # A deadline for a whole list must not put off the answer to an alarm.
            min(deadline or date.max, today + timedelta(days=line.days))
            if proposal.is_urgent or not deadline
            else deadline,
        )
        for proposal in proposals
        for line in proposal.lines
        if (proposal.site.id, line.need) not in ordered_meanwhile
    ]
    bulk.insert(WorkOrder, COLUMNS, rows, owner_id=owner.pk, raised_at=now, programme_id=programme and programme.pk)
    logged = ("need", "quantity", "estimated_cost", "owner", "deadline")
    entries = [
        (pk, f"W-{pk} {code}", slope_id, {name: [None, value] for name, value in zip(logged, values, strict=True)})
        for pk, code, slope_id, *values in unfinished.filter(raised_at=now).values_list(
            "pk", "slope__code", "slope", *logged
        )
    ]
    audit.log_many(WorkOrder, "created", entries)
    flags.mark_acted_on({flag_id for _slope_id, flag_id, *_line in rows if flag_id})
    visits.call_screening_visits(unfinished.filter(raised_at=now, need=Need.SCREENING_VISIT))
    return len(rows)


@transaction.atomic
def amend(order: WorkOrder, **values: object) -> WorkOrder:
    if any(getattr(order, name) != values[name] for name in values.keys() & FIXED_ONCE_CLOSED):
        _lock_unfinished(order)
    is_estimate_given = values.get("estimated_cost", order.estimated_cost) != order.estimated_cost
    quantity = values.get("quantity")
    if isinstance(quantity, int | float) and quantity != order.quantity and not is_estimate_given:
        values["estimated_cost"] = order.estimate_for(quantity)
    for name, value in values.items():
        setattr(order, name, value)
    order.save(update_fields=values)
    if "deadline" in values:
        visit_rows.change(_screening_visits(order), "due_on", order.deadline)
    return order


@transaction.atomic
def start(order: WorkOrder) -> WorkOrder:
    _lock_unfinished(order)
    order.status = WorkOrder.Status.STARTED
    order.save()
    return order


@transaction.atomic
def finish(
    order: WorkOrder, finished_on: date | None = None, actual_cost: Decimal | None = None, notes: str = ""
) -> WorkOrder:
    """Record the work as done, and call for the re-inspection that shows whether it served."""
    _lock_unfinished(order)
    finished_on = finished_on or timezone.localdate()
    if finished_on > timezone.localdate():
        raise ValidationError({"finished_on": _("This date is in the future.")})
    if order.flag and finished_on < timezone.localdate(order.flag.opened_at):
        raise ValidationError({"finished_on": _("The work cannot have been finished before its flag was opened.")})
    order.finished_on = finished_on
    order.actual_cost = order.actual_cost if actual_cost is None else actual_cost
    order.fos_when_finished = Score.objects.filter(slope=order.slope_id).values_list("fos", flat=True).first() or 0
    _close(order, WorkOrder.Status.FINISHED, notes)
    if order.flag and order.flag.cause != Cause.STABILITY:
        visits.call_reinspection(order, finished_on)
    if order.need in STABILISING:
        _record_stabilised(order.slope, finished_on)
    return order


def _record_stabilised(slope: Slope, finished_on: date) -> None:
    slope.refresh_from_db()
    if finished_on > (slope.stabilised_on or date.min):
        slope.stabilised_on = finished_on
        slope.save(update_fields=["stabilised_on"])


@transaction.atomic
def cancel(order: WorkOrder, reason: str) -> WorkOrder:
    _lock_unfinished(order)
    if not reason.strip():
        raise ValidationError({"reason": _("Give a reason.")})
    _close(order, WorkOrder.Status.CANCELLED, reason)
    visit_rows.cancel(_screening_visits(order))
    if order.flag_id and not WorkOrder.objects.filter(flag=order.flag_id).in_hand().exists():
        flags.withdraw_action([order.flag_id])
    return order


def _screening_visits(order: WorkOrder) -> QuerySet[Visit]:
    return Visit.objects.open().filter(work_order=order, purpose=Visit.Purpose.SCREENING)


def _lock_unfinished(order: WorkOrder) -> None:
    selection.lock([order.slope_id])
    order.refresh_from_db()
    if not order.is_unfinished:
        is_finished = order.status == WorkOrder.Status.FINISHED
        raise ValidationError(
            _("This work order is already finished.") if is_finished else _("This work order is already cancelled.")
        )


def _close(order: WorkOrder, status: str, notes: str) -> None:
    order.status, order.closed_at = status, timezone.now()
    order.notes = "\n".join(filter(None, (order.notes, notes.strip())))
    order.save()
