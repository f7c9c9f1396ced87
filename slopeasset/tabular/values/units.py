"""Units that headers and cells may name, and their conversion to ours."""

import math
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

FOOT, POUND_KN, GRAVITY = 0.3048, 0.0044482216152605, 9.80665
GRADIENT = "1:n"
MILES = "mi mile miles 英里"

# Each family's units with their sizes. Within one entry, the first spelling is the one shown.
FAMILIES: tuple[dict[str, float], ...] = (
    {
        "m metre metres meter meters 米 mH2O mWC masl mbgl mAOD mOD": 1,
        "cm centimetres centimeters 厘米 cmH2O": 0.01,
        "mm millimetre millimetres millimeter millimeters 毫米 мм mmH2O": 0.001,
        "km 公里 千米": 1000,
        "ft feet foot 英尺 ftH2O": FOOT,
        "in inch inches 英寸 inH2O": FOOT / 12,
        "µm um micron microns 微米": 1e-6,
        MILES: 5280 * FOOT,
    },
    {"m² sqm 平方米": 1, "cm²": 1e-4, "ft² sqft": FOOT**2},
    {"m³ 立方米 方": 1, "万m³ 万方 万立方米": 1e4, "ft³": FOOT**3, "yd³": 27 * FOOT**3},
    {
        "kPa kN/m² 千帕": 1,
        "MPa N/mm² 兆帕": 1000,
        "Pa N/m²": 0.001,
        "psf lb/ft²": POUND_KN / FOOT**2,
        "ksf": 1000 * POUND_KN / FOOT**2,
        "psi": 144 * POUND_KN / FOOT**2,
        "t/m² tf/m²": GRAVITY,
        "kgf/cm² kg/cm²": 10 * GRAVITY,
    },
    {
        "kN/m³ kN·m-3": 1,
        "N/m³": 0.001,
        "t/m³ g/cm³ g·cm-3 tf/m³": GRAVITY,
        "kg/m³": GRAVITY / 1000,
        "pcf lb/ft³": POUND_KN / FOOT**3,
    },
    {"° º ˚ deg degree degrees 度": 1, "rad radian radians 弧度": 180 / math.pi},
    {"km/h kph kmh 公里/小时 千米/小时": 1, "mph": 1.609344},
    {"hours hour hrs hr h 小时": 1, "minutes min 分钟": 1 / 60, "days 天": 24},
    {"% percent pct 百分比": 1, "fraction": 100},
)
COUNTS = {"-", "count", "条", "个", "处", "级", "无量纲"}
# A part of a unit, or the size of one count: 0.1 mm, 1/100 in, tenths of mm, 0.2 mm.
SCALED = re.compile(r"[x×*]?\s*(\d*[.,]?\d+|1/[1-9]\d*|tenths?|hundredths?)\s*(?:of (?:an? )?)?([^\d.,/].*)")
PARTS = {"tenth": 0.1, "hundredth": 0.01}


def spelling(unit: str) -> str:
    return re.sub(r"[\s^.·⋅()]", "", unicodedata.normalize("NFKC", unit).casefold().replace("−", "-"))


SIZES = {
    spelling(name): (family, size)
    for family, units in enumerate(FAMILIES)
    for names, size in units.items()
    for name in names.split()
}
GRADIENTS = {GRADIENT, "1:m", "1:x"}


def is_unit(text: str) -> bool:
    return (name := spelling(text)) in SIZES or name in COUNTS or name in GRADIENTS


def is_part_of_unit(text: str) -> bool:
    """Whether it is a part of a small length, as 0.1 mm. A header's "2 m" is more often a depth than a unit."""
    size, unit = _scaled(text)
    return size < 1 and converter(unit, "mm") is not None and SIZES[spelling(unit)][1] < FOOT


def _scaled(text: str) -> tuple[float, str]:
    found = SCALED.fullmatch(unicodedata.normalize("NFKC", text).casefold().strip())
    if not found or spelling(found[2]) not in SIZES:
        return 1, text
    size = PARTS.get(found[1].removesuffix("s")) or float(Fraction(found[1].replace(",", ".")))
    return (size, found[2]) if size else (1, text)


def alternatives(ours: str) -> list[str]:
    """The units that convert to one of ours."""
    if spelling(ours) not in SIZES:
        return []
    family = FAMILIES[SIZES[spelling(ours)][0]]
    return [names.split()[0] for names in family] + ([GRADIENT, "%"] if ours == "°" else [])


def shown(unit: str) -> str:
    """A unit from a header, in its usual spelling."""
    names = (name for family in FAMILIES for names in family for name in names.split())
    return next((name for name in names if spelling(name) == spelling(unit)), unit)


def gradient_angle(rise: float, run: float) -> float:
    return round(math.degrees(math.atan2(rise, run)), 6)


def converter(given: str, ours: str) -> Callable[[float], float] | None:
    """A function from the given unit to ours, or None if there is none. It is `float` for the same unit."""
    size, unit = _scaled(given)
    theirs, target = spelling(unit), spelling(ours)
    if not theirs or (theirs == target and size == 1) or (theirs in COUNTS and not target):
        return float
    if theirs == "%" and not target:
        return lambda value: _tidy(value / 100)
    if target == "°" and theirs in GRADIENTS:
        return lambda run: gradient_angle(1, run)
    if target == "°" and theirs == "%":
        return lambda rise: gradient_angle(rise, 100)
    if theirs not in SIZES or target not in SIZES or SIZES[theirs][0] != SIZES[target][0]:
        return None
    factor = size * SIZES[theirs][1] / SIZES[target][1]
    return float if factor == 1 else lambda value: _tidy(value * factor)


def _tidy(value: float) -> float:
    # So that 0.07 MPa is 70 kPa, and 1.5 cm does not fall just short of a limit of 15 mm.
    return float(f"{value:.12g}")
