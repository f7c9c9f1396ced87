"""The pieces of the stability panel that are worked out on request, as template contexts."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from scoring.forms import WhatIfForm
from scoring.wording import factor_text, word
from slopeasset.common.types import Context
from slopes import quantities
from slopes.choices import StabilityState

if TYPE_CHECKING:
    from scoring.services.study import Study


def reliability(study: "Study", query: QueryDict) -> Context:
    result = study.reliability()
    if math.isnan(result.index):
        raise ValidationError(_("The search for a slip circle failed."))
    rows = [
        (getattr(quantities, each.parameter.upper()), each)
        for each in sorted(result.scatter, key=lambda each: -abs(each.effect))
    ]
    chance = f"{100 * result.probability:.1f} %"
    chance = {"0.0 %": "< 0.1 %", "100.0 %": "> 99.9 %"}.get(chance, chance)
    return {
        "result": result,
        "rows": rows,
        "chance": chance,
        "layered": len(study.section.layers) > 1,
        "has_others": bool(study.mechanisms),
    }


def remedies(study: "Study", query: QueryDict) -> Context:
    found, section = study.remedies(), study.section
    context: Context = {"required": study.required, "seismic_required": study.seismic_required}
    if not found.needed:
        return context
    water = _("water table") if section.water_table else f"ru {max(layer.ru for layer in section.layers):g}"
    anchors = _("%(force)s kN per metre run, in %(rows)s rows")
    measures = (
        (_("Drain"), water, found.ru, lambda ru: f"ru {ru:g}"),
        (_("Cut back"), f"{section.steepest_angle:.1f}°", found.angle, lambda angle: f"{angle:.1f}°"),
        (_("Unload the top"), f"{section.height:.2f} m", found.height, lambda height: f"{height:.2f} m"),
        (
            _("Add anchors"),
            "–",
            found.anchor_force,
            lambda force: anchors % {"force": f"{force:.10g}", "rows": found.anchor_rows},
        ),
    )
    rows = [(name, now, None if value is None else worded(value)) for name, now, value, worded in measures]
    return context | {"rows": rows, "earthworks_note": study.earthworks_note}


def what_if(study: "Study", query: QueryDict) -> Context:
    form = WhatIfForm(query, stored=study.stored, slope=study.slope)
    if not form.is_valid():
        raise ValidationError([f"{capfirst(field.label)}: {error}" for field in form for error in field.errors])
    changed = study.what_if(**form.changes)
    picture, before, after = changed.static, study.verdict(), changed.verdict()

    def row(label: str, name: str, worded: Callable[..., object]) -> list[object]:
        return [label, *("–" if (value := getattr(each, name)) is None else worded(value) for each in (before, after))]

    rows = [
        row(_("State"), "state", lambda state: StabilityState(state).label),
        row(_("Factor of safety"), "fos", factor_text),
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


def thrusts(study: "Study", query: QueryDict) -> Context:
    return {"cases": [(case, factor_text(case.fos) if math.isfinite(case.fos) else "–") for case in study.thrusts()]}


ANSWERS = {"thrusts": thrusts, "reliability": reliability, "remedies": remedies, "what_if": what_if}
