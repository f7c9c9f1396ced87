from django import template
from django.core.exceptions import ValidationError

from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("scoring/learning/_repair.html")
def repair_panel(slope: Slope) -> Context:
    if slope.retired:
        return {}
    from scoring.engine.deterioration.rates import STARTER_YEARS
    from scoring.services.repair_outlook import repair_outlook

    try:
        return {"outlook": repair_outlook(slope), "starter_years": STARTER_YEARS}
    except ValidationError as damaged:
        return {"refusal": damaged.message}


@register.filter
def whole_percent(share: float) -> str:
    """A forecast is never rounded to a certainty."""
    return "< 1 %" if share < 0.01 else "> 99 %" if share > 0.99 else f"{100 * share:.0f} %"
