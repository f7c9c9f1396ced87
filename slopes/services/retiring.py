"""A retired slope is on no list, so one with an unresolved failure, urgent report or alarm may not be retired."""

from collections.abc import Callable, Collection

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from slopeasset.common.bulk import among
from slopes.models import Failure, Slope

HAS_OPEN_INCIDENT = _(
    "This slope has an unresolved failure or urgent report, or is in alarm. "
    "That must be resolved, withdrawn or cleared before the slope is retired."
)

_open_incidents: list[Callable[[], QuerySet]] = [Failure.objects.open]


def register_open_incidents(records: Callable[[], QuerySet]) -> None:
    """Name records that keep their slope from being retired. Call it in an app's `ready()`."""
    _open_incidents.append(records)


def with_open_incidents(slope_ids: Collection[int]) -> set[int]:
    """Those of these slopes that may not be retired."""
    return _urgent_among(slope_ids, retired=False)


def put_back_if_urgent(slope_ids: Collection[int]) -> None:
    """Put back in use those of these slopes that should not be retired. Lock them first."""
    for slope in Slope.objects.filter(pk__in=among(_urgent_among(slope_ids, retired=True))):
        slope.retired = False
        slope.save(update_fields=["retired"])


def _urgent_among(slope_ids: Collection[int], retired: bool) -> set[int]:
    theirs = (records().filter(slope__in=among(slope_ids), slope__retired=retired) for records in _open_incidents)
    return {pk for records in theirs for pk in records.values_list("slope", flat=True)}
