"""What the section editor calls each value, so that a refusal can name it in the same words."""

import re
from functools import reduce

from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.common.types import Words

# By a value's key in the JSON, or by its last two keys.
LABELS: dict[str, Words] = {
    "ground": _("Ground"),
    "layers": _("Layers"),
    "top": _("Top line"),
    "water_table": _("Water table"),
    "anchors": _("Anchors"),
    "surcharges": _("Surcharges"),
    "unit_weight": _("unit weight"),
    "cohesion": _("cohesion"),
    "friction_angle": _("friction angle"),
    "ru": _("pore-pressure ratio ru"),
    "firm_base": _("level of the firm base"),
    "kh": _("seismic coefficient kh"),
    "tension_crack.depth": _("crack depth"),
    "tension_crack.water_depth": _("water in the crack"),
    "head": _("head"),
    "head.x": _("head x"),
    "head.y": _("head y"),
    "tip": _("tip"),
    "tip.x": _("tip x"),
    "tip.y": _("tip y"),
    "force": _("force"),
    "bond_length": _("bond length"),
    "active": _("stressed (active)"),
    "start": _("from x"),
    "end": _("to x"),
    "pressure": _("pressure"),
    "circle": _("Given circle"),
    "circle.x": _("centre x"),
    "circle.y": _("centre y"),
    "circle.radius": _("radius"),
    "walls": _("Walls"),
    "outline": _("Corners"),
    "base_friction": _("friction coefficient of the base"),
    "bearing_capacity": _("ultimate bearing capacity"),
    "base_adhesion": _("adhesion of the base"),
    "wall_friction": _("friction angle on the back"),
    "joints": _("joint sets"),
    "dip": _("dip"),
    "dip_direction": _("dip direction"),
    "water": _("water, from 0 to 1"),
    "bolt_force": _("force of the bolts"),
    "bolt_plunge": _("plunge of the bolts"),
    "material": _("library material"),
    "source": _("source of the values"),
    "hoek_brown.sigma_ci": _("strength of the intact rock σci"),
    "hoek_brown.gsi": _("geological strength index GSI"),
    "hoek_brown.mi": _("rock constant mi"),
    "hoek_brown.d": _("disturbance D"),
    **{f"hoek_brown.{name}": name for name in ("mb", "s", "a")},
    "saturated_unit_weight": _("saturated unit weight"),
    "saturated_cohesion": _("saturated cohesion"),
    "saturated_friction_angle": _("saturated friction angle"),
    "storm_ru": _("ru in a storm"),
    "storm_water_table": _("Water table in a storm"),
    "kind": _("kind"),
    "head_force": _("force that the head holds"),
    "pressure_end": _("pressure at the end"),
    "piles": _("Piles"),
    "bottom": _("level of the foot"),
    "diameter": _("diameter"),
    "spacing": _("spacing"),
    "polyline": _("Given slip"),
    "min_depth": _("least depth of a slip"),
    "method": _("Method"),
    "search": _("Slips to search"),
    "ponded": _("Ponded water"),
    "tension_crack": _("Tension crack"),
    "hoek_brown": "Hoek–Brown",
    "face_direction": _("dip direction of the face"),
    "bolts_active": _("stressed (active)"),
    "x": "x",
    "y": "y",
}
ROWS: dict[str, Words] = {
    "layers": _("Layer %(number)s"),
    "anchors": _("Anchor %(number)s"),
    "surcharges": _("Surcharge %(number)s"),
    "storm_water_table": _("Water table in a storm, point %(number)s"),
    "piles": _("Pile %(number)s"),
    "polyline": _("Given slip, point %(number)s"),
    "walls": _("Wall %(number)s"),
    "outline": _("Corner %(number)s"),
    "joints": _("Joint set %(number)s"),
    "ground": _("Ground, point %(number)s"),
    "top": _("Top line, point %(number)s"),
    "water_table": _("Water table, point %(number)s"),
}
CHOICES: dict[str, Words] = {
    "circular": _("Circles only"),
    "noncircular": _("Circles and bent slips"),
    "anchor": _("Anchor"),
    "nail": _("Soil nail"),
    "geosynthetic": _("Geosynthetic"),
}
UNITS = {
    key: unit
    for unit, keys in {
        "m": "firm_base depth water_depth bond_length start end x y radius bottom diameter spacing min_depth",
        "°": "friction_angle saturated_friction_angle wall_friction dip dip_direction bolt_plunge face_direction",
        "kPa": "cohesion saturated_cohesion pressure pressure_end sigma_ci bearing_capacity base_adhesion",
        "kN/m³": "unit_weight saturated_unit_weight",
        "kN/m": "force head_force bolt_force",
    }.items()
    for key in keys.split()
}


def in_words(path: str) -> str:
    """`layers[2].cohesion` as "Layer 2: cohesion". A path that the editor has no input for is left as it is."""
    try:
        parts = [_part_in_words(part) for part in re.split(r"(?<=\])\.", path)]
    except KeyError:
        return path
    within = gettext("%(whole)s: %(part)s")
    return str(capfirst(reduce(lambda whole, part: within % {"whole": whole, "part": part}, parts)))


def _part_in_words(part: str) -> str:
    if row := re.fullmatch(r"(\w+)\[(\d+)\]", part):
        key, number = row.groups()
        return ROWS[key] % {"number": number}
    if part.endswith("_sd"):
        return gettext("standard deviation of %(value)s") % {"value": LABELS[part.removesuffix("_sd")]}
    return str(LABELS[part])
