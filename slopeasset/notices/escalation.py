"""Acknowledging urgent notices, and telling more people of those that nobody does."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from slopeasset.accounts.access import MANAGERS, OFFICE_STAFF, visible
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.bulk import among
from slopeasset.common.claims import bring_forward
from slopeasset.common.task_queue import app
from slopeasset.notices.delivery import store
from slopeasset.notices.models import Escalation, Notice, Webhook

MOST_ESCALATIONS = 3
LOOK_AGAIN = timedelta(hours=1)  # after the last escalation, only to see whether it has been dealt with

DealtWith = Callable[[list[Notice]], Iterable[Notice]]
_finders: dict[str, DealtWith] = {}


def register_dealt_with(kind: Notice.Kind, find: DealtWith) -> None:
    """How to pick, from urgent notices of one kind, those that somebody has acted on. Call it in `ready()`."""
    _finders[kind] = find


def dealt_with(notices: Iterable[Notice]) -> set[Notice]:
    """Those that nobody has acknowledged, and that nobody need acknowledge any longer."""
    waiting = [notice for notice in notices if notice.escalates_at]
    found: set[Notice] = set()
    for kind in _finders.keys() & {notice.kind for notice in waiting}:
        found.update(_finders[kind]([notice for notice in waiting if notice.kind == kind]))
    return found


@transaction.atomic
def acknowledge(notice: Notice, user: User) -> Notice:
    """Returns the urgent notice, which names whoever acknowledged it first. An escalation stands for its original."""
    notice, now = notice.original or notice, timezone.now()
    if not notice.is_urgent:
        raise ValidationError(_("This notice is not urgent, and needs no acknowledging."))
    waiting = Notice.objects.unacknowledged().filter(pk=notice.pk)
    if waiting.update(acknowledged_at=now, acknowledged_by=user, escalates_at=None):
        changes: audit.Changes = {"acknowledged_by": [None, user.pk]}
        audit.log_many(Notice, "changed", [(notice.pk, str(notice), notice.slope_id, changes)])
    notice.refresh_from_db()
    return notice


@app.task
def escalate_notices() -> None:
    waiting, rule = Notice.objects.unacknowledged(), Escalation.in_force()
    bring_forward(waiting.filter(escalations__lt=MOST_ESCALATIONS), "escalates_at", rule.wait)
    bring_forward(waiting, "escalates_at", max(rule.wait, LOOK_AGAIN))
    now = timezone.now()
    if not (due := set(waiting.filter(escalates_at__lte=now).prefetch_related("districts"))):
        return
    settled = dealt_with(due)
    waiting.filter(pk__in=among(notice.pk for notice in settled)).update(acknowledged_at=now, escalates_at=None)
    waiting.filter(escalates_at__lte=now, escalations__gte=MOST_ESCALATIONS).update(escalates_at=now + LOOK_AGAIN)
    for notice, people in _people_to_tell({one for one in due - settled if one.escalations < MOST_ESCALATIONS}, rule):
        step = notice.escalations + 1
        with transaction.atomic():
            # Somebody may have acknowledged it just now, or another worker have escalated it.
            unchanged = waiting.filter(pk=notice.pk, escalations=notice.escalations)
            if unchanged.update(escalations=step, escalates_at=now + rule.wait):
                minutes = (now - notice.created_at) // timedelta(minutes=1)
                store(
                    Notice.Kind.ESCALATION,
                    f"{notice.pk}:{step}",
                    [district.pk for district in notice.districts.all()],
                    slope_id=notice.slope_id,
                    original=notice,
                    values={"to": [person.pk for person in people], "minutes": minutes},
                )


def _people_to_tell(notices: set[Notice], rule: Escalation) -> Iterator[tuple[Notice, list[User]]]:
    if not notices:
        return
    rows = Notice.objects.filter(pk__in=among(notice.pk for notice in notices))
    has_gateway = Webhook.objects.filter(is_active=True, service__in=Webhook.SMS_NEEDS).exists()
    seen = {
        user: set(visible(rows, user).values_list("pk", flat=True))
        for user in User.with_role(OFFICE_STAFF)
        if (settings.EMAIL_URL and user.email) or (has_gateway and user.mobile)
    }
    named = set(rule.people.all()) if rule.pk else set()
    for notice in sorted(notices, key=lambda one: one.pk):
        everybody = [user for user, ids in seen.items() if notice.pk in ids]
        first = [user for user in everybody if user in named] or [user for user in everybody if user.has_role(MANAGERS)]
        yield notice, first if first and not notice.escalations else everybody


app.add_periodic_task(30, escalate_notices.s(), name="escalate-notices")
