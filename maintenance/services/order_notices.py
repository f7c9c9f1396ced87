"""Telling each side what the other has done about a work order."""

from uuid import uuid4

from django.db.models import Count, Min, QuerySet

from maintenance.choices import OrderNews
from maintenance.models import WorkOrder, WorkReport
from slopeasset.accounts.models import User
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice


def tell_of_new_orders(orders: QuerySet[WorkOrder], owner: User) -> None:
    """The office finds its orders on its lists. Anybody else gets one notice for each district's share."""
    if owner.is_staff:
        return
    for share in orders.values("slope__district").annotate(count=Count("pk"), first=Min("deadline")).order_by():
        facts = {"count": share["count"], "deadline": str(share["first"]), "person": str(owner)}
        notify(Notice.Kind.OWN_ORDER, uuid4(), None, [share["slope__district"]], to=[owner.pk], **facts)


def tell(person: User, news: OrderNews, order: WorkOrder, text: str = "") -> None:
    """The text may leave the agency, so it is never the order's own notes."""
    notify(
        Notice.Kind.OWN_ORDER, uuid4(), order.slope_id, (), to=[person.pk], news=news.value, text=text, **_about(order)
    )


def tell_owner(news: OrderNews, order: WorkOrder) -> None:
    """Only a contractor or an inspector, who cannot open the office's lists."""
    if not order.owner.is_staff:
        tell(order.owner, news, order)


def tell_office(report: WorkReport) -> None:
    facts = _about(report.order) | {"person": str(report.reported_by), "text": report.note}
    notify(Notice.Kind.WORK_REPORTED, report.pk, report.order.slope_id, (), **facts)


def _about(order: WorkOrder) -> dict[str, object]:
    name = order.measure.name if order.measure else ""
    return {"order": order.pk, "need": order.need, "name": name, "deadline": str(order.deadline)}
