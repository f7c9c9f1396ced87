"""Accepting one year of a programme, which raises its orders."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.choices import Need, ProgrammeNews
from maintenance.engine.jobs import Task
from maintenance.models import MultiYearProgramme, Programme, ProgrammeItem
from maintenance.services import ordering, selection
from maintenance.services.catalogue import Catalogue
from maintenance.services.emergencies import emergencies
from maintenance.services.multi_year import saving
from maintenance.services.multi_year.needs import Basis, Key, Work, what_changed, works_of
from maintenance.services.proposals import propose
from maintenance.services.sites import Proposal
from scoring.services.basis import is_out_of_date
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import Slope


class Accepted(NamedTuple):
    programme: Programme  # the record of that one year, to which its orders belong
    is_new: bool


def next_year(programme: MultiYearProgramme) -> int | None:
    """Years are accepted in order, because a later item may count on an earlier one. An empty year is passed over."""
    return programme.items.filter(year__gt=programme.last_fixed_year).aggregate(first=Min("year"))["first"]


@transaction.atomic
def accept(
    programme: MultiYearProgramme, year: int, version: int, user: User, owner: User, deadline: date | None = None
) -> Accepted:
    """Raise the year's orders, if the plan is the one that was seen and still holds. A repeat raises none."""
    # Those who press at the same moment take turns here, and all but the first find the year accepted.
    if earlier := programme.lock().accepted_years.filter(year=year).first():
        return Accepted(earlier, is_new=False)
    saving.lock_standing(programme, version)
    _check_year(programme, year)
    items = list(programme.items.filter(year=year).order_by("pk"))
    slope_ids = [item.slope_id for item in items]
    selection.lock(slope_ids)
    basis = Basis.of(programme.slopes)
    if changed := what_changed(programme, basis):
        raise ValidationError(changed)
    _check_scored(programme.slopes, slope_ids)
    by_slope = propose(slope_ids, ordering.SECONDS_TO_SIZE)
    slopes = programme.slopes.filter(pk__in=among(slope_ids))
    upkeep = Catalogue().cheapest({Need.UPKEEP.value: 1})
    orders = _orders(items, works_of(slopes, by_slope, upkeep))

    accepted = Programme.objects.create(
        part_of=programme,
        year=year,
        budget=programme.budget_by_year[year],
        cost=sum(order.line.cost or Decimal(0) for order in orders),
        risk_reduction=_risk_removed(by_slope, {order.flag_id for order in orders}),
        accepted_by=user,
    )
    if not deadline and year > timezone.localdate().year:
        deadline = date(year, 12, 31)
    raised = ordering.order_lines(orders, owner, deadline, accepted)
    # Its items are ordered at today's prices, and wait no longer.
    programme.items.filter(year=year).update(cost=F("cost") - F("allowance"), allowance=0)
    # Its own orders are no change to the plan of the later years.
    digests = basis._replace(orders=basis.orders.union(raised)).digests
    MultiYearProgramme.objects.filter(pk=programme.pk).update(basis=digests)
    saving.tell(programme, ProgrammeNews.ACCEPTED, user, year)
    return Accepted(accepted, is_new=True)


def _check_year(programme: MultiYearProgramme, year: int) -> None:
    if programme.planned_at is None:
        raise ValidationError(_("This programme is not planned yet."))
    first = next_year(programme)
    if first is None or not programme.items.filter(year=year).exists():
        raise ValidationError(_("This programme funds nothing in %(year)s.") % {"year": year})
    if first < timezone.localdate().year:
        raise ValidationError(_("%(year)s has ended without being accepted. Plan it again.") % {"year": first})
    if year != first:
        raise ValidationError(_("Accept %(year)s first.") % {"year": first})


def _check_scored(area: QuerySet[Slope], slope_ids: Collection[int]) -> None:
    """Until a slope is scored again, its flags show neither a new emergency nor that its work is needless."""
    urgent = {one.slope_id for one in emergencies(Q(slope__in=area.order_by().values("pk")))}
    waiting = area.filter(is_out_of_date(), pk__in=among(urgent.union(slope_ids)))
    if why := ordering.naming(
        _("These slopes are waiting to be scored again: %(slopes)s. Try again shortly."), waiting
    ):
        raise ValidationError(why)


def _orders(items: list[ProgrammeItem], works: dict[Key, Work]) -> list[ordering.NewOrder]:
    """A quantity, a grade or a deferral may have changed, though no flag opened or cleared."""
    orders, changed = [], []
    for item in items:
        work = works.get((item.slope_id, Task(item.task)))
        if work and work.stored_lines == item.lines and work.deferred_until in (None, item.deferred_until):
            orders += work.orders_less(item.shared)
        else:
            changed.append(item.slope_id)
    if changed:
        text = _("What these slopes call for has changed since this was planned: %(slopes)s. Plan it again.")
        # A slope that has left the area is not named, as it may now be another district's.
        still_there = items[0].programme.slopes.filter(pk__in=among(changed))
        raise ValidationError(ordering.naming(text, still_there) or _("A slope has left this area. Plan it again."))
    return orders


def _risk_removed(by_slope: list[list[Proposal]], flag_ids: Collection[int | None]) -> int:
    """In the risk list's points. A measure removes none while a worse cause on its slope is left."""
    fundable = ([one for one in theirs if one.can_be_funded] for theirs in by_slope)
    return sum(
        one.risk_reduction for theirs in fundable for one in takewhile(lambda it: it.flag_id in flag_ids, theirs)
    )
