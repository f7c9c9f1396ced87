"""The slope page's panel of measures, work orders and visits, and the cells that it shares with the lists."""

from datetime import date
from decimal import Decimal

from django import template
from django.utils import formats, timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from maintenance.choices import Decision
from maintenance.models import DueVisit, UpkeepSchedule, Visit, WorkOrder, WorkReport
from maintenance.models.expressions import awaits_review
from maintenance.models.measures import EACH_SLOPE
from maintenance.services import finding_out, schedules
from maintenance.services.catalogue import CostLine
from maintenance.services.ordering import SECONDS_TO_SIZE
from scoring.models import Score
from slopeasset.accounts.access import may, visible
from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()
ORDERS_SHOWN = 15


@register.inclusion_tag("maintenance/_works_panel.html", takes_context=True)
def works_panel(context: template.Context, slope: Slope) -> Context:
    # Imported late, as it loads the solver.
    from maintenance.services.proposals import propose
    from maintenance.services.quantities import TooSlow

    try:
        proposals, is_sizing = [one for theirs in propose([slope.pk], SECONDS_TO_SIZE) for one in theirs], False
    except TooSlow:
        proposals, is_sizing = [], True
    user = context["request"].user
    orders = WorkOrder.objects.with_state().filter(slope=slope).select_related("measure", "flag")
    called = Visit.objects.open().with_holder().filter(slope=slope).select_related("round__storm")
    return {
        "slope": slope,
        "routine": Score.objects.filter(slope=slope).values("visit_due_on", awaits_review=awaits_review()).first(),
        "proposals": [*proposals, *finding_out.propose(Slope.objects.filter(pk=slope.pk))],
        "is_sizing": is_sizing,
        "orders": orders.order_by("-pk")[:ORDERS_SHOWN],
        "visits": called.order_by("due_on"),
        "may_order": may(user, "add", WorkOrder) and not slope.retired,
        "may_assign": may(user, "add", Visit) and not slope.retired,
    }


@register.inclusion_tag("maintenance/_unheld_work.html", takes_context=True)
def unheld_work(context: template.Context) -> Context:
    """The dashboard's warning of work that has fallen to the office."""
    user = context["request"].user
    return {
        "visits": visible(Visit.objects.with_no_inspector(), user, "change").count(),
        "orders": visible(WorkOrder.objects.ownerless(), user, "change").count(),
        "reports": visible(WorkReport.objects.filter(status=Decision.WAITING), user, "change").count(),
        "schedules": visible(UpkeepSchedule.objects.behind(), user, "change").count(),
    }


@register.filter
def slopes_covered(schedule: UpkeepSchedule) -> int:
    return schedules.slopes_of(schedule).count()


@register.filter
def held_by(visit: Visit | DueVisit) -> str:
    if visit.holder or (isinstance(visit, Visit) and visit.status != Visit.Status.OPEN):
        return visit.holder or "–"
    if visit.has_inspector:
        return _("Any inspector")
    return format_html('<span class="badge level-4">{}</span>', _("No inspector"))


@register.filter
def owned_by(order: WorkOrder) -> str:
    return order.holder or format_html('<span class="badge level-4">{}</span>', _("No owner"))


@register.filter
def money(amount: Decimal | None, is_example: bool = False) -> str:
    if amount is None:
        return format_html('<span class="badge">{}</span>', _("Unpriced"))
    text = f"{amount:,.2f}".removesuffix(".00")
    return format_html('{} <small class="quiet">{}</small>', text, _("example")) if is_example else text


@register.filter
def quantity(line: CostLine | WorkOrder | WorkReport) -> str:
    """Of a proposed line, a work order or its report. Blank for a measure that is priced by the slope."""
    if line.quantity is None:
        return _("quantity unknown")
    return f"{line.quantity:,.10g} {line.unit}" if line.unit is not EACH_SLOPE or line.quantity != 1 else ""


@register.filter
def dated(day: date, is_overdue: bool | None = None) -> str:
    text = format_html('<time style="white-space: nowrap">{}</time>', formats.date_format(day))
    if day < timezone.localdate() if is_overdue is None else is_overdue:
        return format_html('{} <span class="badge level-4">{}</span>', text, _("Overdue"))
    return text
