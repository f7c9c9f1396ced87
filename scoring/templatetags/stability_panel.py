from django import template
from django.core.exceptions import ValidationError

from scoring.forms import WhatIfForm
from slopeasset.accounts.access import may
from slopeasset.common.types import Context
from slopes.choices import WITH_ROCK
from slopes.models import CrossSection, JointSurvey, Slope

register = template.Library()


@register.inclusion_tag("scoring/sections/panel.html", takes_context=True)
def stability_panel(context: template.Context, slope: Slope) -> Context:
    from scoring.services.study import Study

    study = Study.of(slope)
    panel: Context = {
        "request": context["request"],
        "slope": slope,
        "study": study,
        "section_id": CrossSection.objects.filter(slope=slope).values_list("pk", flat=True).first(),
        "may_edit": may(context["request"].user, "change", CrossSection),
        "survey_id": JointSurvey.objects.filter(slope=slope).values_list("pk", flat=True).first(),
        "may_edit_joints": may(context["request"].user, "change", JointSurvey),
        "has_rock": slope.material in WITH_ROCK,
        "what_if": WhatIfForm(stored=study.stored, slope=slope),
    }
    try:
        panel["mechanisms"] = study.mechanisms
        return panel | {
            "static": study.static,
            "storm": study.storm,
            "seismic": study.seismic,
            "caveats": study.caveats(),
        }
    except ValidationError as refusal:
        return panel | {"refusals": refusal.messages}
