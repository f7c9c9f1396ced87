from django import template

from scoring.services.long_answers import StillWorking
from scoring.study_panel import panel
from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("scoring/sections/panel.html", takes_context=True)
def stability_panel(context: template.Context, slope: Slope) -> Context:
    from scoring.services.study import Study

    try:
        return panel(Study.of(slope), context["request"])
    except StillWorking as working:
        return {"slope": slope, "is_working": True, "percent": working.percent}
