"""What slopes call for today, read in the same way when a programme is planned and when a year is accepted."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from maintenance.choices import FINDING_OUT, Need, Origin
from maintenance.engine.jobs import Task
from maintenance.models import Measure, MultiYearProgramme, WorkOrder
from maintenance.services.catalogue import CostLine
from maintenance.services.network import TASK_OF_CAUSE
from maintenance.services.ordering import NewOrder, naming
from maintenance.services.sites import URGENT_CAUSES, Proposal
from scoring.choices import Cause
from scoring.models import Flag
from slopeasset.common.bulk import read
from slopes.models import Slope


@dataclass
class Work:
    """The orders that one task on one slope would raise."""

    orders: list[NewOrder] = field(default_factory=list)
    deferred_until: date | None = None

    @property
    def cost(self) -> Decimal | None:
        costs = [order.line.cost for order in self.orders if order.line.cost is not None]
        return sum(costs, Decimal(0)) if len(costs) == len(self.orders) else None

    @property
    def set_up(self) -> Decimal:
        return sum((order.line.measure.fixed_cost for order in self.orders if order.line.measure), Decimal(0))

    @property
    def is_example(self) -> bool:
        return self.cost is not None and any(order.line.is_example for order in self.orders)

    @property
    def stored_lines(self) -> list[list[str | float | None]]:
        return [
            [
                line.need,
                line.measure.pk if line.measure else None,
                line.quantity,
                None if line.cost is None else str(line.cost),
            ]
            for line in (order.line for order in self.orders)
        ]

    def orders_less(self, shared: Decimal) -> list[NewOrder]:
        """With the set-up that a neighbour pays taken off their estimates."""
        orders = []
        for order in self.orders:
            assert order.line.measure and order.line.cost is not None
            less = min(shared, order.line.measure.fixed_cost)
            shared -= less
            orders.append(order._replace(line=order.line._replace(cost=order.line.cost - less)))
        return orders


Key = tuple[int, Task]  # a slope's id, and a task on it


def works_of(slopes: QuerySet[Slope], by_slope: Iterable[list[Proposal]], upkeep: CostLine) -> dict[Key, Work]:
    """What these proposals call for, and upkeep where it is due."""
    by_key = defaultdict(list)
    for proposal in chain.from_iterable(by_slope):
        by_key[proposal.site.id, TASK_OF_CAUSE[proposal.cause]].append(proposal)
    deferred = _flags_of(slopes).filter(status=Flag.Status.DEFERRED)
    deferred_until = dict(deferred.values_list("pk", "deferred_until"))
    works = {}
    for key, theirs in by_key.items():
        # Two flags may call for the same measure, which is ordered once.
        orders = {
            line.need: NewOrder(one.site.id, line, one.flag_id, one.is_urgent) for one in theirs for line in one.lines
        }
        ends = [end for one in theirs if one.flag_id and (end := deferred_until.get(one.flag_id))]
        works[key] = Work([orders[need] for need in sorted(orders)], min(ends) if len(ends) == len(theirs) else None)
    for (slope_id,) in read(_due_for_upkeep(slopes), "pk"):
        works.setdefault((slope_id, Task.TREAT), Work([NewOrder(slope_id, upkeep, None, False, Origin.CHOSEN)]))
    return works


def _due_for_upkeep(slopes: QuerySet[Slope]) -> QuerySet[Slope]:
    """Those at grade B, with no repair called for and no upkeep that is on order or not yet inspected."""
    grades = ("score__health_grade", "score__ground_grade")
    at_b = Q(*((grade, "B") for grade in grades), _connector=Q.OR)
    worse = Q(*((f"{grade}__in", ("C", "D")) for grade in grades), _connector=Q.OR)
    repairs = Flag.objects.open().filter(slope=OuterRef("pk"), cause__in=(Cause.HEALTH, Cause.GROUND))
    upkeep = WorkOrder.objects.filter(need=Need.UPKEEP)
    in_hand = (upkeep.unfinished() | upkeep.awaiting_evidence()).values("slope")
    return slopes.filter(at_b, ~Exists(repairs)).exclude(worse).exclude(pk__in=in_hand).order_by()


def _flags_of(slopes: QuerySet[Slope]) -> QuerySet[Flag]:
    return Flag.objects.open().filter(slope__in=slopes.order_by().values("pk"))


class Basis(NamedTuple):
    """What a plan rests on. Finding out is no part of a plan, so its prices and orders are left out."""

    flags: set[tuple[object, ...]]
    prices: set[tuple[object, ...]]
    orders: set[int]  # those in hand

    @classmethod
    def of(cls, slopes: QuerySet[Slope]) -> "Basis":
        measures = Measure.objects.filter(retired=False, unit_cost__isnull=False).exclude(need__in=FINDING_OUT)
        orders = WorkOrder.objects.filter(slope__in=slopes.order_by().values("pk")).exclude(need__in=FINDING_OUT)
        return cls(
            set(read(_flags_of(slopes), "pk", "likelihood")),
            set(measures.values_list("pk", "unit_cost", "fixed_cost")),
            set(orders.in_hand().values_list("pk", flat=True)),
        )

    @property
    def digests(self) -> dict[str, str]:
        parts = self._asdict().items()
        return {name: hashlib.sha256(repr(sorted(rows)).encode()).hexdigest()[:16] for name, rows in parts}


def what_changed(programme: MultiYearProgramme, now: Basis) -> str:
    """Why it must be planned again. Blank if nothing has changed."""
    sentences = {
        "flags": _("Flags have changed since this was planned."),
        "prices": _("Prices have changed since this was planned."),
        "orders": _("Work orders have changed since this was planned."),
    }
    changes = [sentences[name] for name, digest in now.digests.items() if digest != programme.basis[name]]
    if not changes:
        return ""
    new = Flag.objects.open().filter(cause__in=URGENT_CAUSES, opened_at__gte=programme.planned_at)
    urgent = naming(_("Newly urgent: %(slopes)s."), programme.slopes.filter(pk__in=new.values("slope")))
    return " ".join(filter(None, [*changes, urgent, _("Plan it again.")]))
