"""A person corrects, withdraws or restores readings, and says why. All that follows from them is worked out again."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from monitoring.models import DiscardedReading, Instrument, Reading
from monitoring.quantities import READING
from monitoring.services.checks import Change, Check
from monitoring.services.missing import codes_of
from monitoring.services.series import moment
from slopeasset.accounts.models import User
from slopeasset.common import audit, bulk
from slopeasset.common.models import AuditEntry

ByTime = dict[int, float]


@transaction.atomic
def correct(instrument: Instrument, time: int, wrong: float, right: float, user: User, reason: str) -> None:
    """Replace the value that the person saw with the right one."""
    if right in codes_of(instrument):
        raise ValidationError(_("This number stands for a missing value. Withdraw the reading instead."))
    READING[instrument.kind].validate(right)
    check = Check([instrument.pk])
    stored = standing_readings(instrument, time, time)
    if not stored:
        raise ValidationError(_("This reading has been withdrawn. Restore it first."))
    if stored[time] == right:
        raise ValidationError(_("The reading already has this value."))
    if stored[time] != wrong:
        message = _("Somebody has changed this reading to %(value)s since you opened it. Open it again from the list.")
        raise ValidationError(message % {"value": f"{stored[time]:.10g}"})
    _discard(instrument, stored, user, reason, withdrawn=False)
    replace_readings(check, instrument, stored, {time: right}, reason)
    check.finish()


@transaction.atomic
def withdraw(instrument: Instrument, first: int, last: int, user: User, reason: str) -> int:
    """Withdraw the readings from the time `first` to the time `last`. Returns how many there were."""
    check = Check([instrument.pk])
    if not (stored := standing_readings(instrument, first, last)):
        raise ValidationError(_("There is no reading to withdraw at that time. It may have been withdrawn already."))
    _discard(instrument, stored, user, reason, withdrawn=True)
    replace_readings(check, instrument, stored, {}, reason)
    check.finish()
    return len(stored)


@transaction.atomic
def restore(instrument: Instrument, first: int, last: int, reason: str) -> int:
    """Put back what was last withdrawn at each time that has no reading now. Returns how many there were."""
    check = Check([instrument.pk])
    taken = standing_readings(instrument, first, last)
    withdrawn = DiscardedReading.objects.filter(instrument=instrument, time__range=(first, last), withdrawn=True)
    back = {time: value for time, value in withdrawn.order_by("pk").values_list("time", "value") if time not in taken}
    if not back:
        raise ValidationError(_("There is no reading to restore at that time. It may have been restored already."))
    replace_readings(check, instrument, {}, back, reason)
    check.finish()
    return len(back)


def standing_readings(instrument: Instrument, first: int, last: int) -> ByTime:
    if last < first:
        raise ValidationError(_("The last time cannot come before the first."))
    return dict(Reading.objects.filter(instrument=instrument, time__range=(first, last)).values_list("time", "value"))


def _discard(instrument: Instrument, values: ByTime, user: User, reason: str, withdrawn: bool) -> None:
    same = {"instrument_id": instrument.pk, "discarded_by_id": user.pk, "reason": reason, "withdrawn": withdrawn}
    bulk.insert(DiscardedReading, ("time", "value"), values.items(), **same)


def replace_readings(check: Check, instrument: Instrument, before: ByTime, after: ByTime, reason: str) -> None:
    """Replace the readings `before`, which are all that stand in their span of time, with those `after`."""
    times = sorted(before.keys() | after.keys())
    span = {"instrument": instrument.pk, "time__range": (times[0], times[-1])}
    # The instrument as it is under the lock: its levels may have been edited since it was first read.
    with check.changing(check.instruments[instrument.pk], Change(times[0], times[-1], revises=True)):
        if before:
            Reading.objects.filter(**span).delete()
        bulk.insert(Reading, ("time", "value"), after.items(), instrument_id=instrument.pk)
    discarded = DiscardedReading.objects.filter(**span).values_list("pk", "time", "value")
    wanted_again = [pk for pk, time, value in discarded if after.get(time) == value]
    DiscardedReading.objects.filter(pk__in=bulk.among(wanted_again)).delete()
    changed = (time for time in times if before.get(time) != after.get(time))
    changes: audit.Changes = {"reason": [None, reason]}
    changes |= {moment(time).isoformat(): [before.get(time), after.get(time)] for time in changed}
    entry = (instrument.pk, instrument.code, instrument.slope_id, changes)
    audit.log_many(Instrument, AuditEntry.Action.CHANGED, [entry])
