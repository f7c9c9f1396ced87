"""What people do with a flag. Only scoring opens one, and ends a deferral."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from scoring.models import Flag
from slopeasset.common import audit, bulk
from slopes.models.register import touch

LONGEST_DEFERRAL = timedelta(days=5 * 366)
LONGEST_REASON = 10_000


def acknowledge(flag: Flag) -> Flag:
    """Say that somebody has seen it. This also ends a deferral; a flag already acted on stays so."""
    with _present_state_of(flag):
        if flag.status in (Flag.Status.OPEN, Flag.Status.DEFERRED):
            flag.status = Flag.Status.ACKNOWLEDGED
            flag.save()
    return flag


def defer(flag: Flag, until: date, reason: str) -> Flag:
    """Put it off. It stays on the lists, and opens again on that day, or sooner if the slope gets worse."""
    today, reason = timezone.localdate(), reason.strip()
    if not reason:
        raise ValidationError({"reason": _("Give the reason for deferring.")})
    if len(reason) > LONGEST_REASON:
        raise ValidationError({"reason": _("The reason is too long.")})
    if not today < until <= today + LONGEST_DEFERRAL:
        raise ValidationError({"until": _("A deferral must end after today, and within five years.")})
    with _present_state_of(flag):
        flag.status, flag.deferred_until, flag.deferral_reason = Flag.Status.DEFERRED, until, reason
        flag.save()
    return flag


def clear(flag: Flag, reason: str) -> Flag:
    """An engineer's word that a held flag may go. If its cause is seen again, scoring opens a new one."""
    if not reason.strip():
        raise ValidationError({"reason": _("Give the reason for clearing.")})
    with _present_state_of(flag):
        if not flag.is_held:
            raise ValidationError(_("This flag's cause is still there. It clears when new evidence shows it removed."))
        flag.status, flag.cleared_at, flag.clearing_reason = Flag.Status.CLEARED, timezone.now(), reason.strip()
        flag.save()
    return flag


def mark_acted_on(flag_ids: Collection[int]) -> int:
    """Note that measures were ordered. Cleared flags are left alone. Returns how many changed."""
    waiting = (Flag.Status.OPEN, Flag.Status.ACKNOWLEDGED, Flag.Status.DEFERRED)
    return _move(flag_ids, waiting, Flag.Status.ACTED_ON)


def withdraw_action(flag_ids: Collection[int]) -> int:
    """Open flags again whose measures were cancelled. Returns how many changed."""
    return _move(flag_ids, (Flag.Status.ACTED_ON,), Flag.Status.OPEN)


def acknowledge_many(flag_ids: Collection[int]) -> int:
    """Acknowledge those that are open. Returns how many changed."""
    return _move(flag_ids, (Flag.Status.OPEN,), Flag.Status.ACKNOWLEDGED)


@contextmanager
def _present_state_of(flag: Flag) -> Iterator[None]:
    """Read the flag again under its slope's lock, which scoring also holds when it clears one."""
    with transaction.atomic():
        touch([flag.slope_id])
        flag.refresh_from_db()
        if flag.cleared_at:
            raise ValidationError(_("This flag has already cleared."))
        yield


@transaction.atomic
def _move(flag_ids: Collection[int], sources: tuple[str, ...], status: str) -> int:
    movable = Flag.objects.filter(pk__in=bulk.among(flag_ids), status__in=sources)
    if slope_ids := set(movable.values_list("slope", flat=True)):
        touch(slope_ids)
    rows = list(movable.values_list("pk", "slope__code", "cause", "slope", "status"))
    movable.update(status=status)
    entries = [(pk, f"{code}: {cause}", slope, {"status": [was, status]}) for pk, code, cause, slope, was in rows]
    audit.log_many(Flag, "changed", entries)
    return len(rows)
