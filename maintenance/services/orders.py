"""A work order's life: started, finished or cancelled, and reopened. Scoring alone clears its flag."""

from datetime import date
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import STABILISING, Decision, OrderNews, Origin
from maintenance.models import Visit, WorkOrder
from maintenance.services import order_notices, selection, visit_rows, visits
from scoring.models import Score
from scoring.services import flags
from slopes.models import Slope

FIXED_ONCE_CLOSED = ("owner", "deadline", "quantity", "estimated_cost", "instructions")
PUT_BACK_ON_REOPENING = ("status", "quantity", "estimated_cost", "actual_cost")


@transaction.atomic
def amend(order: WorkOrder, **values: object) -> WorkOrder:
    changed = {name for name in values.keys() & FIXED_ONCE_CLOSED if getattr(order, name) != values[name]}
    if changed:
        lock_unfinished(order)
    if "owner" in changed:
        order_notices.tell_owner(OrderNews.TAKEN_AWAY, order)
    is_estimate_given = values.get("estimated_cost", order.estimated_cost) != order.estimated_cost
    quantity = values.get("quantity")
    if isinstance(quantity, int | float) and quantity != order.quantity and not is_estimate_given:
        values["estimated_cost"] = order.estimate_for(quantity)
    for name, value in values.items():
        setattr(order, name, value)
    order.save(update_fields=values)
    if "deadline" in values:
        visit_rows.change(_open_visits(order, Visit.Purpose.SCREENING), "due_on", order.deadline)
    if changed - {"estimated_cost"}:
        order_notices.tell_owner(OrderNews.GIVEN if "owner" in changed else OrderNews.CHANGED, order)
    return order


@transaction.atomic
def start(order: WorkOrder) -> WorkOrder:
    lock_unfinished(order)
    order.status = WorkOrder.Status.STARTED
    order.save()
    return order


@transaction.atomic
def finish(
    order: WorkOrder,
    finished_on: date | None = None,
    actual_cost: Decimal | None = None,
    notes: str = "",
    quantity: float | None = None,
) -> WorkOrder:
    """Record the work as done, and call for the re-inspection that shows whether it served."""
    lock_unfinished(order)
    if order.reports.filter(status=Decision.WAITING).exists():
        raise ValidationError(_("A report of this work awaits acceptance. Accept it or return it."))
    finished_on = finished_on or timezone.localdate()
    check_finishing_date(order, finished_on)
    order.before_finishing = {name: getattr(order, name) for name in PUT_BACK_ON_REOPENING}
    if order.stabilises:
        _record_stabilised(order, finished_on)
    if quantity is not None and quantity != order.quantity:
        order.estimated_cost, order.quantity = order.estimate_for(quantity), quantity
    order.finished_on = finished_on
    order.actual_cost = order.actual_cost if actual_cost is None else actual_cost
    order.fos_when_finished = Score.objects.filter(slope=order.slope_id).values_list("fos", flat=True).first() or 0
    _close(order, WorkOrder.Status.FINISHED, notes)
    if order.calls_reinspection:
        visits.call_reinspection(order, finished_on)
    if not order.reports.filter(status=Decision.ACCEPTED, reported_by=order.owner_id).exists():
        order_notices.tell_owner(OrderNews.FINISHED, order)
    return order


def check_finishing_date(order: WorkOrder, finished_on: date) -> None:
    if finished_on > timezone.localdate():
        raise ValidationError({"finished_on": _("This date is in the future.")})
    if order.flag and finished_on < timezone.localdate(order.flag.opened_at):
        raise ValidationError({"finished_on": _("The work cannot have been finished before its flag was opened.")})


@transaction.atomic
def reopen(order: WorkOrder, reason: str) -> WorkOrder:
    """Undo a mistaken finish or acceptance. An accepted report awaits acceptance again."""
    selection.lock([order.slope_id])
    order.refresh_from_db()
    require_reason(reason)
    if order.status != WorkOrder.Status.FINISHED:
        raise ValidationError(_("Only a finished work order can be reopened."))
    if order.origin == Origin.CALLED_FOR and not (order.flag_id or order.is_called_for or order.before_finishing):
        raise ValidationError(_("This order finished when its answer was recorded. Withdraw that record instead."))
    if later := WorkOrder.objects.filter(slope=order.slope_id, need=order.need).unfinished().first():
        raise ValidationError(_("%(order)s is now open for the same work. Cancel it first.") % {"order": later})
    if order.stabilises:
        _take_back_stabilised(order)
    before = {"status": WorkOrder.Status.STARTED} | (order.before_finishing or {})
    for name in before.keys() & PUT_BACK_ON_REOPENING:
        setattr(order, name, before[name])
    order.finished_on = order.closed_at = order.before_finishing = None
    order.fos_when_finished = 0
    _add_note(order, reason)
    order.save()
    order.refresh_from_db()  # the costs were kept as text
    visit_rows.cancel(_open_visits(order, Visit.Purpose.AFTER_WORKS), Visit.Lapse.NO_CAUSE)
    if report := order.reports.filter(status=Decision.ACCEPTED).first():
        report.status, report.decided_by = Decision.WAITING, None
        report.save()
        order_notices.tell(report.reported_by, OrderNews.REOPENED, order)
    else:
        order_notices.tell_owner(OrderNews.REOPENED, order)
    return order


def _record_stabilised(order: WorkOrder, finished_on: date) -> None:
    slope = Slope.objects.get(pk=order.slope_id)
    # What is kept is the register's own date, and never another order's, since that one may be reopened too.
    setter = _other_stabilising(order).filter(finished_on=slope.stabilised_on).first()
    own_date = _registers_own_date(setter) if setter else slope.stabilised_on
    order.before_finishing = (order.before_finishing or {}) | {"stabilised_on": own_date}
    if finished_on > (slope.stabilised_on or date.min):
        slope.stabilised_on = finished_on
        slope.save(update_fields=["stabilised_on"])


def _take_back_stabilised(order: WorkOrder) -> None:
    slope = Slope.objects.get(pk=order.slope_id)
    if slope.stabilised_on == order.finished_on:
        standing = [_registers_own_date(order), *_other_stabilising(order).values_list("finished_on", flat=True)]
        slope.stabilised_on = max(filter(None, standing), default=None)
        slope.save(update_fields=["stabilised_on"])


def _other_stabilising(order: WorkOrder) -> QuerySet[WorkOrder]:
    finished = WorkOrder.objects.filter(slope=order.slope_id, status=WorkOrder.Status.FINISHED)
    return finished.filter(need__in=STABILISING, flag__isnull=False).exclude(pk=order.pk)


def _registers_own_date(order: WorkOrder) -> date | None:
    day = (order.before_finishing or {}).get("stabilised_on")
    return date.fromisoformat(day) if day else None


@transaction.atomic
def cancel(order: WorkOrder, reason: str) -> WorkOrder:
    lock_unfinished(order)
    require_reason(reason)
    _close(order, WorkOrder.Status.CANCELLED, reason)
    for report in order.reports.filter(status=Decision.WAITING):
        report.status = Decision.LAPSED
        report.save()
    visit_rows.cancel(_open_visits(order, Visit.Purpose.SCREENING))
    if order.flag_id and not WorkOrder.objects.filter(flag=order.flag_id).in_hand().exists():
        flags.withdraw_action([order.flag_id])
    order_notices.tell_owner(OrderNews.CANCELLED, order)
    return order


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise ValidationError({"reason": _("Give a reason.")})


def lock_unfinished(order: WorkOrder) -> None:
    selection.lock([order.slope_id])
    order.refresh_from_db()
    if not order.is_unfinished:
        is_finished = order.status == WorkOrder.Status.FINISHED
        raise ValidationError(
            _("This work order is already finished.") if is_finished else _("This work order is already cancelled.")
        )


def _open_visits(order: WorkOrder, purpose: str) -> QuerySet[Visit]:
    return Visit.objects.open().filter(work_order=order, purpose=purpose)


def _close(order: WorkOrder, status: str, notes: str) -> None:
    order.status, order.closed_at = status, timezone.now()
    _add_note(order, notes)
    order.save()


def _add_note(order: WorkOrder, note: str) -> None:
    order.notes = "\n".join(filter(None, (order.notes, note.strip())))
