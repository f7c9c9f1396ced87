"""Back analysis, for the editor and the API. This loads the solver."""

from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from scoring.engine.stability.back_analysis import Strength
from scoring.engine.stability.section import Section
from scoring.services import questions
from scoring.services.long_answers import answer
from scoring.wording import METHODS
from slopeasset.accounts.models import User


class Found(NamedTuple):
    """The values of a layer, or with a name those of a library material."""

    unit_weight: float
    cohesion: float
    friction_angle: float
    source: str


class Strengths(NamedTuple):
    for_friction_angle: Found | None
    for_cohesion: Found | None
    curve: list[Found]


def back_analyse(
    section: Section,
    user: User,
    layer: int,
    fos: float,
    seismic: bool = False,
    friction_angle: float | None = None,
    cohesion: float | None = None,
    slope: str = "",
) -> Strengths:
    """A strength that is not given is the layer's own. `slope` is a code, for the wording of the source."""
    if not 1 <= layer <= len(section.layers):
        raise ValidationError(_("The slip does not pass through layer %(number)s.") % {"number": layer})
    present = section.layers[layer - 1]
    angle = present.friction_angle if friction_angle is None else friction_angle
    cohesion = present.cohesion if cohesion is None else cohesion
    figures = answer(questions.strengths(section.to_dict(), layer, fos, seismic, angle, cohesion), user)
    one, other, *curve = (each and Strength(**each) for each in figures["strengths"])

    def found(strength: Strength) -> Found:
        source = _("Back analysis for F = %(fos)s, %(method)s, %(date)s") % {
            "fos": f"{fos:g}" + (f" (kh {section.kh:g})" if seismic else ""),
            "method": METHODS[strength.method],
            "date": timezone.localdate().isoformat(),
        }
        source = f"{slope}: {source}" if slope else source
        return Found(present.unit_weight, strength.cohesion, strength.friction_angle, source)

    return Strengths(found(one) if one else None, found(other) if other else None, list(map(found, curve)))
