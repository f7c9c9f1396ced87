from django import template
from django.core.exceptions import ValidationError

from scoring.engine.learning.catalogue import FAILURES
from scoring.models import TrainedModel
from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("scoring/learning/_chance.html")
def chance_panel(slope: Slope) -> Context:
    if slope.retired or not (model := TrainedModel.in_use().get(FAILURES)):
        return {}
    from scoring.services.training.chances import explain_chance

    try:
        return {"explained": explain_chance(slope, model)}
    except ValidationError as damaged:
        return {"refusal": damaged.message}
