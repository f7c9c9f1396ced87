"""What the section editor asks of the server besides its drawing: the ground from a bench table, and back analysis."""

from typing import TYPE_CHECKING

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from scoring.engine.stability.benched import GravityWall, Step, benched_ground, rockhead
from scoring.engine.stability.section import DEFAULT_BASE_HEIGHTS, LEVEL_GROUND_DEPTHS
from scoring.forms import GeometryField
from slopeasset.accounts.access import user_of
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Context, Values, Words
from slopeasset.tabular.values.numbers import plain
from slopes import quantities
from slopes.benches import MOST_BENCHES, read_bench, readable_benches
from slopes.models import Slope

if TYPE_CHECKING:
    from scoring.services.back_analysis import Found

WALL_SIZES = ("wall_height", "top_width", "base_width")
CURVE_WIDTH, CURVE_HEIGHT = 260, 110


class TypedNumber(forms.FloatField):
    def __init__(self, label: Words, low: float, high: float, required: bool = False) -> None:
        super().__init__(label=label, min_value=low, max_value=high, required=required)

    @classmethod
    def of(cls, quantity: Quantity, required: bool = False) -> "TypedNumber":
        return cls(quantity.label, quantity.low, quantity.high, required)

    def to_python(self, value: object) -> float | None:  # type: ignore[override]  # the stubs say int
        return super().to_python(plain(value) if isinstance(value, str) else value)


class TemplatesForm(forms.Form):
    wall_height = TypedNumber(_("height of the wall"), 0.5, 30)
    top_width = TypedNumber(_("width of its top"), 0.1, 30)
    base_width = TypedNumber(_("width of its base"), 0.1, 30)
    embedment = TypedNumber(_("depth of its base"), 0, 10)
    soil_depth = TypedNumber(_("soil at the crest"), 0.1, 1000)
    rock_dip = TypedNumber(_("dip of the rock towards the toe"), -60, 60)

    def clean(self) -> None:
        given = {name for name, value in self.cleaned_data.items() if value is not None}
        if not self.errors and given & {*WALL_SIZES, "embedment"} and not given.issuperset(WALL_SIZES):
            raise ValidationError(_("A wall needs its height and both of its widths."))
        if not self.errors and "rock_dip" in given and "soil_depth" not in given:
            self.add_error("soil_depth", self.fields["soil_depth"].error_messages["required"])


class BackAnalysisForm(forms.Form):
    layer = forms.IntegerField(label=_("layer"), min_value=1)
    fos = TypedNumber.of(quantities.FOS, required=True)
    friction_angle = TypedNumber.of(quantities.FRICTION_ANGLE)
    cohesion = TypedNumber.of(quantities.COHESION)
    seismic = forms.BooleanField(required=False)


def _cleaned(form: forms.Form) -> Values:
    if form.is_valid():
        return form.cleaned_data
    named = [f"{capfirst(field.label)}: {error}" for field in form for error in field.errors]
    raise ValidationError([*named, *form.non_field_errors()])


def bench_rows(slope: Slope | None) -> list[dict[str, str]]:
    """The table as the register would fill it."""
    if slope is None:
        return []
    berm = "" if slope.berm_width is None else f"{slope.berm_width:g}"
    rows = []
    for bench in readable_benches(slope.benches):
        gradient = bench.run / bench.height
        face = f"1:{round(gradient, 2):g}" if abs(gradient - round(gradient, 2)) < 1e-5 else f"{bench.angle:g}°"
        rows.append({"height": f"{bench.height:g}", "face": face, "berm": berm})
    return rows


def built(request: HttpRequest) -> Context:
    """The lines that the editor lays over its section."""
    asked, steps = _cleaned(TemplatesForm(request.POST)), _steps(request.POST)
    wall = None
    if asked["wall_height"]:
        wall = GravityWall(asked["wall_height"], asked["top_width"], asked["base_width"], asked["embedment"] or 0.0)
    elif not steps:
        raise ValidationError(_("Give at least one bench, or a wall."))
    height = sum(step.height for step in steps) + (wall.height if wall else 0)
    ground = benched_ground(steps, LEVEL_GROUND_DEPTHS * (1 + DEFAULT_BASE_HEIGHTS) * height, wall)
    rock = asked["soil_depth"] and rockhead(ground, asked["soil_depth"], asked["rock_dip"] or 0.0)
    return {"lines": {"ground": ground, "rock": rock, "wall": wall and wall.outline}}


def _steps(posted: QueryDict) -> list[Step]:
    rows = [row for row in zip(*map(posted.getlist, ("height", "face", "berm")), strict=False) if "".join(row).strip()]
    if len(rows) > MOST_BENCHES:
        limits = {"most": MOST_BENCHES, "height": quantities.HEIGHT.high}
        raise ValidationError(_("Give at most %(most)s benches, and %(height)s m in all.") % limits)
    steps = []
    for number, (height, face, berm) in enumerate(rows, 1):
        bench = read_bench(height, face, number)
        try:
            width = TypedNumber.of(quantities.BERM_WIDTH).clean(berm)
        except ValidationError as refusal:
            reason = f"{capfirst(quantities.BERM_WIDTH.label)}: {refusal.messages[0]}"
            raise ValidationError(_("Bench %(number)s: %(reason)s") % {"number": number, "reason": reason}) from refusal
        steps.append(Step(bench.height, bench.run, width or 0.0))
    return steps


def strengths(request: HttpRequest) -> Context:
    from scoring.services.back_analysis import back_analyse
    from scoring.services.sections import checked_section

    posted = request.POST
    asked = _cleaned(BackAnalysisForm(posted))
    section = checked_section(GeometryField().clean(posted.get("geometry")))
    found = back_analyse(section, user_of(request), slope=posted.get("code", "")[:100], **asked)
    answers = (
        (_("Cohesion for this friction angle"), found.for_friction_angle),
        (_("Friction angle for this cohesion"), found.for_cohesion),
    )
    return {"layer": asked["layer"], "answers": answers, "curve": found.curve, "plot": _plot(found.curve)}


def _plot(curve: list["Found"]) -> Context | None:
    if len(curve) < 2 or not (cohesion := max(each.cohesion for each in curve)):
        return None
    angle = max(each.friction_angle for each in curve) or 1
    points = (
        f"{CURVE_WIDTH * each.friction_angle / angle:.1f},{CURVE_HEIGHT * (1 - each.cohesion / cohesion):.1f}"
        for each in curve
    )
    return {"points": " ".join(points), "cohesion": cohesion, "angle": angle}


# Each is shown by the template of its name.
TOOLS = {"built": built, "strengths": strengths}
