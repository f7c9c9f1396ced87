from datetime import datetime, time, timedelta

from django.utils import timezone


def last_time_it_was(time_of_day: time) -> datetime:
    """The latest moment, today or yesterday, at which the local clock showed this time."""
    now = timezone.localtime()
    today = datetime.combine(now.date(), time_of_day, now.tzinfo)
    return today if today <= now else today - timedelta(days=1)
