from collections.abc import Sequence

from django import template

from inspections.models import Inspection
from scoring.services.computed_grade import compute
from slopeasset.common.types import Context

register = template.Library()


@register.inclusion_tag("scoring/_computed_grade.html")
def computed_grade(inspection: Inspection, versions: Sequence[Inspection]) -> Context:
    return compute(inspection, versions)._asdict()
