"""A phone may hold work on a slope that has since moved to another district. That work is still wanted."""

from datetime import date, timedelta

from django.utils import timezone

from slopeasset.accounts.models import User
from slopeasset.common.models import AuditEntry
from slopes.models import Slope

# A phone without signal does not know of the move, and bad news must not be turned away for that.
INCIDENTS_TAKEN_FOR = timedelta(days=30)


def last_day_theirs(slope: Slope, user: User) -> date | None:
    """The day that the slope last left one of the user's districts, or None if it was never theirs."""
    moves = AuditEntry.objects.filter(
        slope=slope, kind=Slope._meta.label_lower, action=AuditEntry.Action.CHANGED, changes__has_key="district"
    )
    names = dict(user.districts.values_list("pk", "name"))
    for move in moves.filter(at__gte=user.date_joined).order_by("-pk"):
        left, _entered = move.changes["district"]
        if left in names and not _joined_after(user, names[left], move):
            return timezone.localdate(move.at)
    return None


def _joined_after(user: User, district: str, move: AuditEntry) -> bool:
    # The user's own entries have no slope, which lets the index find them.
    since = AuditEntry.objects.filter(slope=None, pk__gt=move.pk, kind=User._meta.label_lower, record_id=str(user.pk))
    for changes in since.filter(changes__has_key="district").order_by("pk").values_list("changes", flat=True):
        left, joined = changes["district"]
        if district in (left or joined):
            return bool(joined)
    return False
