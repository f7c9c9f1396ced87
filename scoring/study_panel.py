"""The pieces of the stability panel that are worked out on request, as template contexts."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from scoring.engine.stability import works
from scoring.engine.stability.load_cases import LoadCase
from scoring.forms import WhatIfForm
from scoring.section_labels import LABELS, in_words
from scoring.services.long_answers import Figures, answer
from scoring.wording import MECHANISMS, factor_text, word
from slopeasset.accounts.access import may, user_of
from slopeasset.common.types import Context, Words
from slopes.choices import WITH_ROCK, StabilityState
from slopes.models import CrossSection, JointSurvey

if TYPE_CHECKING:
    from scoring.services.study import Study

UNITS = {
    "unit_weight": "kN/m³",
    "friction_angle": "°",
    **dict.fromkeys(("cohesion", "sigma_ci", "base_adhesion", "bearing_capacity"), "kPa"),
}


def panel(study: "Study", request: HttpRequest) -> Context:
    """The whole of it, which the slope's page asks for again while the solver is at work."""
    from scoring.services.questions import solved

    slope = study.slope
    context: Context = {
        "request": request,
        "slope": slope,
        "study": study,
        "section_id": CrossSection.objects.filter(slope=slope).values_list("pk", flat=True).first(),
        "may_edit": may(request.user, "change", CrossSection),
        "survey_id": JointSurvey.objects.filter(slope=slope).values_list("pk", flat=True).first(),
        "may_edit_joints": may(request.user, "change", JointSurvey),
        "has_rock": slope.material in WITH_ROCK,
        "what_if": WhatIfForm(stored=study.stored, slope=slope),
    }
    try:
        study = solved(study, user_of(request))
        context |= {"study": study, "mechanisms": study.mechanisms}
        return context | {
            "static": study.static,
            "storm": study.storm,
            "seismic": study.seismic,
            "caveats": study.caveats(),
        }
    except ValidationError as refusal:
        return context | {"refusals": refusal.messages}


def reliability(study: "Study", request: HttpRequest) -> Context:
    from scoring.services import questions

    figures = answer(questions.reliability(study), user_of(request))
    if any(result["index"] is None for result in figures["mechanisms"]):
        raise ValidationError(_("The search for a slip circle failed."))
    is_one_soil = len(study.subject.section.layers) == 1

    def row(scatter: Figures) -> tuple[Words, str, Figures]:
        name, part_of = scatter["parameter"], scatter["part_of"]
        key = "hoek_brown.sigma_ci" if name == "sigma_ci" else name
        is_plain = is_one_soil and part_of == "layers"
        return (
            LABELS[key] if is_plain else in_words(f"{part_of}[{scatter['layer']}].{key}"),
            UNITS.get(name, ""),
            scatter,
        )

    def worded(result: Figures) -> Context:
        chance = f"{100 * result['probability']:.1f} %"
        return result | {
            "label": MECHANISMS[result["mechanism"]],
            "chance": {"0.0 %": "< 0.1 %", "100.0 %": "> 99.9 %"}.get(chance, chance),
            "rows": list(map(row, sorted(result["scatter"], key=lambda each: -abs(each["effect"])))),
        }

    return {"results": list(map(worded, figures["mechanisms"])), "names_mechanisms": bool(study.mechanisms)}


def remedies(study: "Study", request: HttpRequest) -> Context:
    from scoring.services import questions
    from scoring.services.mechanisms import Factor

    figures = answer(questions.remedies(study), user_of(request))
    study = questions.solved(study, user_of(request))
    section, short = study.subject.section, [Factor.of(check) for check in study.checks if check.falls_short]
    shortfalls = [factor for factor in short if factor.case != LoadCase.ASSUMED_STORM]
    context: Context = {"shortfalls": shortfalls, "leaves_storm": len(short) > len(shortfalls)}
    if not figures["needed"]:
        return context
    has_table = section.water_table or section.storm_water_table
    water = _("water table") if has_table else f"ru {works.wettest_ru(section, 0):g}"
    measures = [
        (_("Drain"), water, "ru", "ru %(value)s"),
        (_("Cut back"), f"{section.steepest_angle:.1f}°", "angle", "%(angle).1f°"),
        (_("Unload the top"), f"{section.height:.2f} m", "height", "%(height).2f m"),
        (_("Add anchors"), "–", "anchor_force", _("%(value)s kN per metre run, in %(anchor_rows)s rows")),
        (_("Add piles"), "–", "pile_force", _("%(value)s kN per metre run, in one row at x = %(pile_x)s m")),
    ]
    if section.joints:
        measures.append((_("Add bolts"), "–", "bolt_force", _("%(value)s kN per metre run, across every joint set")))
    rows = [
        (name, now, None if figures[key] is None else words % (figures | {"value": f"{figures[key]:.10g}"}))
        for name, now, key, words in measures
    ]
    return context | {"rows": rows, "earthworks_note": study.earthworks_note}


def what_if(study: "Study", request: HttpRequest) -> Context:
    from scoring.services.questions import changed_solutions

    form = WhatIfForm(request.GET, stored=study.stored, slope=study.slope)
    if not form.is_valid():
        raise ValidationError([f"{capfirst(field.label)}: {error}" for field in form for error in field.errors])
    study = study.with_solutions(answer(changed_solutions(study, form.changes), user_of(request)))
    changed = study.what_if(**form.changes)
    picture, before, after = changed.static, study.verdict(), changed.verdict()

    def row(label: str, name: str, worded: Callable[..., object]) -> list[object]:
        return [label, *("–" if (value := getattr(each, name)) is None else worded(value) for each in (before, after))]

    rows = [
        row(_("State"), "state", lambda state: StabilityState(state).label),
        row(_("Factor of safety"), "fos", factor_text),
        row(_("Storm factor of safety"), "storm_fos", factor_text),
        row(_("Seismic factor of safety"), "seismic_fos", factor_text),
        row(_("Failure likelihood (the model's ranking)"), "failure_likelihood", "{:.2f}".format),
    ]
    return {
        "picture": picture,
        "earthworks_note": changed.earthworks_note
        if study.stored and {"slope_angle", "height"} & form.changes.keys()
        else "",
        "rows": [[label, *cells] for label, *cells in rows if cells != ["–", "–"]],
        "reasons": [word(reason).text for reason in after.wrong + after.unknown],
    }


def thrusts(study: "Study", request: HttpRequest) -> Context:
    from scoring.services.questions import solved

    cases = solved(study, user_of(request)).thrusts()
    return {"cases": [(case, factor_text(case.fos) if math.isfinite(case.fos) else "–") for case in cases]}


# Each is shown by the template of its name.
ANSWERS = {"panel": panel, "reliability": reliability, "remedies": remedies, "what_if": what_if, "thrusts": thrusts}
