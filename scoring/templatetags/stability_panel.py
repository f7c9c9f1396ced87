from django import template
from django.core.exceptions import ValidationError

from scoring.forms import WhatIfForm
from slopeasset.accounts.access import may
from slopeasset.common.types import Context
from slopes.models import CrossSection, Slope

register = template.Library()


@register.inclusion_tag("scoring/sections/panel.html", takes_context=True)
def stability_panel(context: template.Context, slope: Slope) -> Context:
    from scoring.services.study import Study

    study = Study.of(slope)
    panel = {
        "slope": slope,
        "study": study,
        "section_id": CrossSection.objects.filter(slope=slope).values_list("pk", flat=True).first(),
        "may_edit": may(context["request"].user, "change", CrossSection),
        "what_if": WhatIfForm(stored=study.stored, slope=slope),
    }
    try:
        return panel | {"static": study.static, "seismic": study.seismic, "caveats": study.caveats()}
    except ValidationError as refusal:
        return panel | {"refusals": refusal.messages}
