"""Risk in money on a slope's page, what an order bought on its own, and how both write their figures."""

from math import ceil

from django import template
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from maintenance.models import WorkOrder
from maintenance.services.losses import Pricing
from maintenance.services.outcomes import outcomes_by_order
from maintenance.services.yearly_losses import slope_losses
from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("maintenance/losses/_slope.html")
def loss_panel(slope: Slope) -> Context:
    if slope.retired:
        return {}
    pricing = Pricing()
    loss, casualty_price = slope_losses([slope.pk], pricing)[slope.pk], pricing.rules.value("casualty_price")
    return {
        "loss": loss,
        "pricing": pricing,
        "rate_assumed": pricing.rates.assumed[loss.likelihood - 1],
        "trip_price": pricing.rules.value("trip_price"),
        "casualty_price": casualty_price,
        "casualties": loss.harm / casualty_price,
    }


@register.inclusion_tag("maintenance/losses/_outcome.html")
def outcome_panel(order: WorkOrder) -> Context:
    return {"outcome": outcomes_by_order([order]).get(order.pk), "order": order}


@register.filter
def about(amount: float) -> str:
    """To three figures, which is already more than an expected loss is known to."""
    rounded = float(f"{amount:.3g}")
    return number_format(int(rounded), force_grouping=True) if rounded.is_integer() else f"{rounded:.9f}".rstrip("0")


@register.filter
def assumed(share: float) -> str:
    """Rounded up, so that nothing which is partly assumed reads 0 %."""
    text = _("%(share)s assumed") % {"share": f"{ceil(round(100 * share, 6))} %"}
    return format_html('<span class="badge">{}</span>', text)


@register.filter
def starter_mark(own_value: float | None) -> str:
    return "" if own_value else format_html('<span class="badge">{}</span>', _("assumed"))


@register.filter
def letter(grade: str, partial: bool) -> str:
    return _("%(grade)s (partial)") % {"grade": grade} if grade and partial else grade or "–"
