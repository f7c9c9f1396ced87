"""A phone may hold work on a slope that has since moved to another district. That work is still wanted."""

from datetime import date, timedelta

from django.db.models import Q
from django.utils import timezone

from inspections.models import NewSlope
from slopeasset.accounts.access import visible
from slopeasset.accounts.districts import SEPARATOR
from slopeasset.accounts.models import User
from slopeasset.common.models import AuditEntry
from slopes.models import District, Slope

# A phone without signal does not know of the move, and bad news must not be turned away for that.
INCIDENTS_TAKEN_FOR = timedelta(days=30)


def last_day_theirs(slope: Slope, user: User) -> date | None:
    """The day that the slope last left the user's districts, alone or with its own. None if it was never theirs."""
    around = District.objects.filter(inner=slope.district_id).values_list("pk", flat=True) if slope.district_id else ()
    of_slope = Q(slope=slope, kind=Slope._meta.label_lower, changes__has_key="district")
    of_district = Q(
        slope=None, kind=District._meta.label_lower, record_id__in=list(map(str, around)), changes__has_key="parent"
    )
    moves = AuditEntry.objects.filter(
        of_slope | of_district, action=AuditEntry.Action.CHANGED, at__gte=user.date_joined
    )
    for move in moves.order_by("-pk"):
        left, _entered = move.changes["district" if move.slope_id else "parent"]
        held_through = user.districts.filter(inner=left).values_list("name", flat=True) if left else ()
        if not all(_joined_after(user, name, move) for name in held_through):
            return timezone.localdate(move.at)
    # Or they registered it anew, and an engineer found it to be another district's.
    duplicate = visible(NewSlope.objects.filter(same_as=slope), user).order_by("reviewed_at").last()
    return timezone.localdate(duplicate.reviewed_at) if duplicate else None


def _joined_after(user: User, district: str, move: AuditEntry) -> bool:
    # The user's own entries have no slope, which lets the index find them.
    since = AuditEntry.objects.filter(slope=None, pk__gt=move.pk, kind=User._meta.label_lower, record_id=str(user.pk))
    for changes in since.filter(changes__has_key="district").order_by("pk").values_list("changes", flat=True):
        left, joined = changes["district"]
        # The log has each path as it was then, and a district may have been moved since.
        if any(path == district or path.endswith(SEPARATOR + district) for path in left or joined):
            return bool(joined)
    return False
