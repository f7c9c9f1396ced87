"""Who may read a notice, and who is sent it."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from slopeasset.accounts.access import MANAGERS, OFFICE_STAFF, may
from slopeasset.accounts.models import User
from slopeasset.notices.models import Notice, Webhook

# These concern no slope, and every manager, whatever their district.
ABOUT_THE_SYSTEM = (Notice.Kind.RUN_FAILED, Notice.Kind.UNDELIVERED)
Districts = Collection[int] | None  # None is all of them


def districts_of(reader: Any) -> Districts:
    if isinstance(reader, Webhook):
        return None if reader.district_id is None else [reader.district_id]
    return None if reader.sees_all_districts else reader.district_ids


def notices_for(reader: Any) -> QuerySet[Notice]:
    """What a user, or a webhook, may read."""
    is_webhook = isinstance(reader, Webhook)
    if not (reader.is_active if is_webhook else may(reader, "view", Notice)):
        return Notice.objects.none()
    system = Q(kind__in=ABOUT_THE_SYSTEM)
    readable = ~system
    if (districts := districts_of(reader)) is not None:
        spanning = Notice.districts.through.objects.filter(district__in=districts).values("notice")
        readable &= Q(slope__district__in=districts) | Q(pk__in=spanning)
    if districts is None if is_webhook else reader.has_role(MANAGERS):
        readable |= system
    return Notice.objects.filter(readable)


def mail_readers() -> QuerySet[User]:
    people = User.objects.filter(Q(role__in=OFFICE_STAFF) | Q(is_superuser=True), is_active=True)
    return people.exclude(email="")
