"""Raising work orders: for what flags and doubts call for, or for any measure on any slope."""

from collections.abc import Collection, Iterable
from datetime import date, timedelta
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import Need, Origin
from maintenance.models import Measure, Programme, WorkOrder
from maintenance.models.measures import MOST_MONEY
from maintenance.services import finding_out, order_notices, selection, visits
from maintenance.services.calls import calls_on
from maintenance.services.catalogue import CostLine
from maintenance.services.sites import Proposal
from scoring.choices import Cause
from scoring.services import flags
from slopeasset.accounts.access import ORDER_OWNERS
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk
from slopes.models import Slope

SECONDS_TO_SIZE = 8
CODES_NAMED = 10
COLUMNS = ("slope_id", "flag_id", "origin", "need", "measure_id", "quantity", "estimated_cost", "deadline")


class Wanted(NamedTuple):
    slope_id: int
    measure: Measure
    quantity: float | None = None  # None takes what the slope's flag or size gives, and may stay unknown


class NewOrder(NamedTuple):
    slope_id: int
    line: CostLine
    flag_id: int | None
    is_urgent: bool
    origin: Origin = Origin.CALLED_FOR


class Ordered(NamedTuple):
    count: int  # type: ignore[assignment]  # hides `tuple.count`
    left_out: str  # which slopes got no order, and why. Never blank when the count is 0


def order_on_slopes(
    slopes: QuerySet,
    owner: User,
    deadline: date | None = None,
    measure: Measure | None = None,
    quantity: float | None = None,
    instructions: str = "",
) -> Ordered:
    """What a person's request does: order one measure on these slopes (or scores), or else all that they call for."""
    chosen = Slope.objects.filter(pk__in=slopes.order_by().values("pk"))
    if measure:
        ids = selection.worst_first(slopes)
        made = order_measures([Wanted(pk, measure, quantity) for pk in ids], owner, deadline, instructions=instructions)
        left = chosen.exclude(pk__in=WorkOrder.objects.filter(pk__in=bulk.among(made)).values("slope"))
        why = (
            naming(_("This measure is already on order for: %(slopes)s."), left.filter(retired=False)),
            naming(_("These slopes are retired: %(slopes)s."), left.filter(retired=True)),
        )
        return Ordered(len(made), " ".join(filter(None, why)))
    if quantity is not None:
        raise ValidationError(_("Choose the measure that this quantity is for."))
    count = raise_orders(slopes, owner, deadline, instructions)
    idle = naming(
        _("Nothing calls for a new order on: %(slopes)s. Choose a measure to order one anyway."),
        chosen.exclude(pk__in=WorkOrder.objects.filter(slope__in=chosen).in_hand().values("slope")),
    )
    if count:
        return Ordered(count, idle)
    if idle:
        raise ValidationError(idle)
    return Ordered(0, _("Nothing was ordered: all that these slopes call for is in hand."))


def naming(sentence: str, slopes: QuerySet[Slope]) -> str:
    """The sentence with the first of these slopes' codes in it. Blank if there are none."""
    codes = list(slopes.order_by("code").values_list("code", flat=True)[: CODES_NAMED + 1])
    if len(codes) > CODES_NAMED:
        codes[CODES_NAMED] = f"… ({slopes.count():,})"
    return sentence % {"slopes": ", ".join(codes)} if codes else ""


def raise_orders(slopes: QuerySet, owner: User, deadline: date | None = None, instructions: str = "") -> int:
    """Order every measure that the flags and doubts of these slopes (or scores) call for, and count the orders.

    A measure already in hand is not ordered again. With no deadline, each has the days that the catalogue allows.
    """
    # Imported late, as it loads the solver.
    from maintenance.services.proposals import propose

    ids = selection.worst_first(slopes)
    found = [proposal for theirs in propose(ids, SECONDS_TO_SIZE) for proposal in theirs]
    found += finding_out.propose(Slope.objects.filter(pk__in=bulk.among(ids)))
    return order_proposals(found, owner, deadline, instructions=instructions)


def order_proposals(
    proposals: list[Proposal],
    owner: User,
    deadline: date | None = None,
    programme: Programme | None = None,
    instructions: str = "",
) -> int:
    new = [NewOrder(one.site.id, line, one.flag_id, one.is_urgent) for one in proposals for line in one.lines]
    return len(order_lines(new, owner, deadline, programme, instructions))


def order_lines(
    new: list[NewOrder], owner: User, deadline: date | None, programme: Programme | None, instructions: str = ""
) -> list[int]:
    """Order lines that are already worked out and priced, and return the ids of the new orders."""
    _check([one.slope_id for one in new], owner, deadline)
    return _store(new, owner, deadline, programme, instructions)


def order_measures(
    wanted: Collection[Wanted],
    owner: User,
    deadline: date | None = None,
    programme: Programme | None = None,
    instructions: str = "",
) -> list[int]:
    """Order these measures on these slopes, flagged or not, and return the ids of the new orders.

    It passes over a retired slope, and one that has an unfinished order for the same purpose. An order that meets a
    flag or a doubt is tied to it, just as if it had been proposed.
    """
    _check([one.slope_id for one in wanted], owner, deadline)
    if retired := next((one.measure for one in wanted if one.measure.retired), None):
        raise ValidationError(_("The measure “%(measure)s” is retired.") % {"measure": retired})
    return _store(list(_worked_out(wanted, Origin.CHOSEN)), owner, deadline, programme, instructions)


def order_upkeep(wanted: Collection[Wanted], owner: User, due_on: date, instructions: str) -> list[int]:
    """As `order_measures`, with nobody there to be refused: a late or ownerless order shows on the dashboard."""
    return _store(list(_worked_out(wanted, Origin.UPKEEP)), owner, due_on, None, instructions)


def _worked_out(wanted: Collection[Wanted], origin: Origin) -> Iterable[NewOrder]:
    calls = calls_on({one.slope_id for one in wanted})
    for slope_id, measure, given in wanted:
        if slope_id not in calls:
            continue
        call = calls[slope_id].call_for(measure.need)
        # Routine upkeep can mend a defect. It is no answer to instability or to an emergency.
        if call and origin == Origin.UPKEEP and call.cause not in (Cause.HEALTH, Cause.GROUND):
            call = None
        amounts = (given, call.quantity if call else None, calls[slope_id].whole_extent(measure.need))
        quantity = next((amount for amount in amounts if amount is not None), None)
        cost = measure.cost_of(quantity)
        line = CostLine(measure.need, measure, quantity, None if cost is None or cost > MOST_MONEY else cost)
        if call:
            yield NewOrder(slope_id, line, call.flag_id, call.is_urgent)
        else:
            yield NewOrder(slope_id, line, None, is_urgent=False, origin=origin)


def _check(slope_ids: list[int], owner: User, deadline: date | None) -> None:
    if deadline and deadline < timezone.localdate():
        raise ValidationError(_("This date has passed."))
    if not owner.has_role(ORDER_OWNERS):
        raise ValidationError(_("%(person)s cannot own a work order.") % {"person": owner})
    selection.require_in_districts(owner, slope_ids)


@transaction.atomic
def _store(
    new: list[NewOrder], owner: User, deadline: date | None, programme: Programme | None, instructions: str
) -> list[int]:
    slope_ids = [one.slope_id for one in new]
    selection.lock(slope_ids)
    today, now = timezone.localdate(), timezone.now()
    unfinished = WorkOrder.objects.filter(slope__in=bulk.among(slope_ids)).unfinished()
    earlier = {(slope_id, need): pk for pk, slope_id, need in unfinished.values_list("pk", "slope", "need")}
    taken, rows, flag_ids = set(earlier), [], set()
    for slope_id, line, flag_id, is_urgent, origin in new:
        if (slope_id, line.need) in taken:
            continue
        taken.add((slope_id, line.need))
        allowed = today + timedelta(days=line.days)
        # A deadline for a whole list must not put off the answer to an alarm.
        due_on = min(deadline or date.max, allowed) if is_urgent or not deadline else deadline
        cost = None if line.cost is None else str(line.cost)
        measure_id = line.measure and line.measure.pk
        rows.append((slope_id, flag_id, origin.value, line.need, measure_id, line.quantity, cost, due_on))
        if flag_id:
            flag_ids.add(flag_id)
    shared = {"owner_id": owner.pk, "programme_id": programme and programme.pk, "instructions": instructions}
    bulk.insert(WorkOrder, COLUMNS, rows, raised_at=now, **shared)
    made = unfinished.exclude(pk__in=bulk.among(earlier.values())) if earlier else unfinished
    logged = ("need", "quantity", "estimated_cost", "owner", "deadline")
    entries = [
        (pk, f"W-{pk} {code}", slope_id, {name: [None, value] for name, value in zip(logged, values, strict=True)})
        for pk, code, slope_id, *values in made.order_by("pk").values_list("pk", "slope__code", "slope", *logged)
    ]
    audit.log_many(WorkOrder, "created", entries)
    flags.mark_acted_on(flag_ids)
    visits.call_screening_visits(made.filter(need=Need.SCREENING_VISIT))
    order_notices.tell_of_new_orders(made, owner)
    return [pk for pk, *_entry in entries]
