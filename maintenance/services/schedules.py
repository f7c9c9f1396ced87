"""Recurring upkeep: checking a schedule, raising its rounds, and pausing and ending it."""

import logging
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.models.checklist import known_items
from maintenance.models import UpkeepRound, UpkeepSchedule, WorkOrder
from maintenance.models.measures import LABELS
from maintenance.services import ordering, selection
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk
from slopes.models import Slope

logger = logging.getLogger(__name__)
Status = UpkeepSchedule.Status
MOST_CHOSEN = 500


def check(schedule: UpkeepSchedule, chosen: Collection[Slope], user: User) -> None:
    """Refuse a schedule that could not do its work. `chosen` are the slopes that it is about to be saved with."""
    if schedule.district_id is None and not user.sees_all_districts:
        raise ValidationError({"district": _("Choose one of your districts.")})
    if bool(schedule.route_id) == bool(chosen):
        raise ValidationError(_("Choose either a route or some slopes."))
    if len(chosen) > MOST_CHOSEN:
        raise ValidationError({"slopes": _("Choose at most %(most)s slopes at a time.") % {"most": MOST_CHOSEN}})
    if schedule.measure.retired:
        raise ValidationError(_("The measure “%(measure)s” is retired.") % {"measure": schedule.measure})
    covered = set(_covered(schedule, [slope.pk for slope in chosen]).values_list("pk", flat=True))
    if outside := [slope for slope in chosen if slope.pk not in covered and not slope.retired]:
        raise ValidationError({"slopes": _("Slope %(slope)s is not in this district.") % {"slope": outside[0]}})
    if not covered:
        raise ValidationError(_("No slope in use was chosen."))
    selection.require_in_districts(schedule.owner, list(covered))


def slopes_of(schedule: UpkeepSchedule) -> QuerySet[Slope]:
    """Those that its next round would order work on."""
    return _covered(schedule, schedule.slopes.values_list("pk", flat=True))


def _covered(schedule: UpkeepSchedule, chosen_ids: Collection[int]) -> QuerySet[Slope]:
    slopes = Slope.objects.filter(retired=False)
    if schedule.district_id:
        slopes = slopes.filter(district__in=ids_within(schedule.district_id))
    if not schedule.route_id:
        return slopes.filter(pk__in=bulk.among(chosen_ids))
    need = schedule.measure.need
    # Only a slope that is known to have no drains is spared their clearing.
    if need not in LABELS and (works := known_items()[need].works):
        slopes = slopes.exclude(**{works: False})
    return slopes.filter(route=schedule.route_id)


def raise_all_due() -> None:
    for schedule in UpkeepSchedule.objects.filter(status=Status.ACTIVE):
        if schedule.raises_on <= timezone.localdate():
            try:
                with audit.acting(None, "upkeep"):
                    raise_due(schedule)
            except Exception:
                # The others must still be raised. This one is tried again, and shows as behind once its day passes.
                logger.exception("Upkeep schedule %s could not raise its orders", schedule.pk)


@transaction.atomic
def raise_due(schedule: UpkeepSchedule) -> None:
    """Raise the round whose time has come, if any. Moving the date under the same lock makes that happen once.

    After a long stop several have come. The latest is raised, even if late, and the others are kept as missed.
    """
    schedule.lock()
    latest = None
    while schedule.status == Status.ACTIVE and schedule.raises_on <= timezone.localdate():
        latest = UpkeepRound.objects.create(schedule=schedule, due_on=schedule.next_due_on)
        schedule.move_on()
    if latest is None:
        return
    schedule.save()
    ids = list(slopes_of(schedule).order_by("code").values_list("pk", flat=True))
    wanted = [ordering.Wanted(pk, schedule.measure, schedule.quantity) for pk in ids]
    ordering.order_upkeep(wanted, schedule.owner, latest.due_on, schedule.instructions)
    theirs = WorkOrder.objects.filter(slope__in=bulk.among(ids), need=schedule.measure.need).unfinished()
    links = [(latest.pk, pk) for pk in theirs.values_list("pk", flat=True)]
    bulk.insert(UpkeepRound.orders.through, ("upkeepround_id", "workorder_id"), links)


@transaction.atomic
def pause(schedule: UpkeepSchedule) -> None:
    _set_status(schedule, Status.PAUSED)


@transaction.atomic
def end(schedule: UpkeepSchedule) -> None:
    _set_status(schedule, Status.ENDED)


@transaction.atomic
def resume(schedule: UpkeepSchedule) -> None:
    """Set a paused or ended schedule running again. The rounds that fell due meanwhile are noted, and not raised."""
    if schedule.lock().status != Status.ACTIVE:
        while schedule.next_due_on < timezone.localdate():
            UpkeepRound.objects.create(schedule=schedule, due_on=schedule.next_due_on, was_paused=True)
            schedule.move_on()
        schedule.status = Status.ACTIVE
        schedule.save()
    raise_due(schedule)


def _set_status(schedule: UpkeepSchedule, status: str) -> None:
    if schedule.lock().status == Status.ENDED and status != Status.ENDED:
        raise ValidationError(_("This schedule has ended."))
    schedule.status = status
    schedule.save()
