from collections.abc import Iterable
from typing import Any

from django.db import transaction

from slopeasset.models import Notice


@transaction.atomic
def notify(
    kind: Notice.Kind,
    event: object,
    slope_id: int | None = None,
    district_ids: Iterable[int | None] = (),
    **values: Any,
) -> None:
    """Store a notice, in the transaction that stores its cause, and send it after. The same event again adds nothing.

    News of many slopes names their districts instead of a slope.
    """
    defaults = {"kind": kind, "slope_id": slope_id, "values": values}
    notice, is_new = Notice.objects.get_or_create(key=f"{kind}:{event}"[:200], defaults=defaults)
    if is_new:
        notice.districts.add(*{pk for pk in district_ids if pk is not None})
        send_soon()


def send_soon() -> None:
    # Imported late, so that a command which tells nobody anything does not load Celery.
    from slopeasset.celery import enqueue
    from slopeasset.notices.sending import send_notices

    enqueue(send_notices)
