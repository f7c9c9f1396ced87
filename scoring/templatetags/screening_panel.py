from django import template

from slopeasset.common.types import Context
from slopes.models import Slope

register = template.Library()


@register.inclusion_tag("scoring/_screening.html")
def screening_panel(slope: Slope) -> Context:
    from scoring.services.screening import working_of

    return dict(working_of(slope)._asdict(), is_kind_assumed=not (slope.material and slope.slope_type))
