"""The notices of emergencies: telling whoever is sent to one, and finding those that the office has acted on."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from uuid import uuid4

from django.db.models import Q, QuerySet

from inspections.models import UrgentReport
from maintenance.models import Visit
from monitoring.models import Alarm
from scoring.models import Flag
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.models import AuditEntry
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import Failure

FLAG_TAKEN_UP = (Flag.Status.ACKNOWLEDGED, Flag.Status.ACTED_ON, Flag.Status.DEFERRED)


def tell_assignee(visits: QuerySet[Visit], assignee: User) -> None:
    """Call it before the visits are given to them."""
    new = visits.filter(purpose__in=Visit.AT_ONCE).exclude(assignee=assignee)
    for slope_id in set(new.values_list("slope", flat=True)):
        person = assignee.get_full_name() or assignee.username
        notify(Notice.Kind.URGENT_VISIT, uuid4(), slope_id, to=[assignee.pk], person=person)


def _dealt_with(standing: Callable[[], QuerySet], notices: list[Notice]) -> list[Notice]:
    """An inspection alone does not count: it may be the reporter's own, which nobody in the office has seen."""
    ids = {str(pk) for pk in standing().values_list("pk", flat=True)}
    taken_up_at = _last_taken_up(notices)
    return [
        notice
        for notice in notices
        if notice.record_id not in ids
        or (notice.slope_id in taken_up_at and taken_up_at[notice.slope_id] >= notice.created_at)
    ]


def _last_taken_up(notices: list[Notice]) -> dict[int | None, datetime]:
    """By slope, when somebody last assigned the visit or decided on the flag. Both bear the name of the kind."""
    kind, slopes = notices[0].kind, Q(slope__in=among({one.slope_id for one in notices if one.slope_id}))
    visit_ids = {str(pk) for pk in Visit.objects.filter(slopes, purpose=kind).values_list("pk", flat=True)}
    flag_ids = {str(pk) for pk in Flag.objects.filter(slopes, cause=kind).values_list("pk", flat=True)}
    visit, flag = Visit._meta.label_lower, Flag._meta.label_lower
    entries = AuditEntry.objects.filter(
        slopes, kind__in=(visit, flag), user__isnull=False, at__gte=min(one.created_at for one in notices)
    )

    def takes_up(entry: AuditEntry) -> bool:
        now_is = {name: after for name, (_before, after) in entry.changes.items()}
        if entry.kind == visit:
            return entry.record_id in visit_ids and now_is.get("assignee") is not None
        return entry.record_id in flag_ids and now_is.get("status") in FLAG_TAKEN_UP

    return {entry.slope_id: entry.at for entry in entries.order_by("at") if takes_up(entry)}


DEALT_WITH = {
    Notice.Kind.URGENT_REPORT: partial(_dealt_with, lambda: UrgentReport.objects.standing().filter(resolved_on=None)),
    Notice.Kind.FAILURE: partial(_dealt_with, lambda: Failure.objects.urgent()),
    Notice.Kind.ALARM: partial(
        _dealt_with, lambda: Alarm.objects.filter(cleared_at=None).exclude(basis=Alarm.Basis.DISPROVED)
    ),
}
