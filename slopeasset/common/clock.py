"""Comparing stored times with a clock that may be wrong, or may have been.

A time ahead of the clock was stored while the clock was ahead, or the clock is now behind. Nothing here can tell which.
So such a time never counts as recent, and nothing waits for it to come.
"""

import math
from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

# The clocks of two hosts may differ by this much, and nothing is wrong.
SKEW = timedelta(minutes=2)


def latest_believable() -> datetime:
    return timezone.now() + SKEW


def happened_since(moment: datetime | None, since: datetime) -> bool:
    return moment is not None and since <= moment <= latest_believable()


def happened_within(moment: datetime | None, span: timedelta) -> bool:
    return happened_since(moment, timezone.now() - span)


def seconds_since(moment: datetime | None) -> float:
    """Never negative. It is infinite for what never happened or lies ahead, so that an alert on it fires."""
    if moment is None or moment > latest_believable():
        return math.inf
    return max((timezone.now() - moment).total_seconds(), 0)


def now_but_after(*earlier: datetime | None) -> datetime:
    """For a time that says which record is the latest: the present, unless the clock has gone back since those."""
    return max([timezone.now(), *(moment + timedelta(microseconds=1) for moment in earlier if moment)])


def last_time_it_was(time_of_day: time) -> datetime:
    """The latest moment at which this local time came. It comes once each day.

    Where daylight saving repeats it, the first counts. Where it is skipped, it comes as long after the hour before.
    """
    now = timezone.localtime()
    days = (now.date() - timedelta(days=back) for back in range(3))
    moments = (datetime.combine(day, time_of_day, now.tzinfo) for day in days)
    # Python compares two times of one zone by what the clock shows, and not by which came first.
    return next(moment for moment in moments if moment.astimezone(UTC) <= now.astimezone(UTC))
