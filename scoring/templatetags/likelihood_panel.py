from django import template
from django.core.exceptions import ValidationError

from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("scoring/learning/panel.html", takes_context=True)
def likelihood_panel(context: template.Context, slope: Slope) -> Context:
    from scoring.services.training.explanations import explain

    try:
        return {"explained": explain(slope)}
    except ValidationError as damaged:
        return {"refusal": damaged.message}
