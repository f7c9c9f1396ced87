"""The shift from an older datum, such as Beijing 1954, to WGS 84: the user's, or else one that PROJ knows."""

import math
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.values.numbers import plain

if TYPE_CHECKING:
    from pyproj import CRS

WGS84 = "EPSG:4326"
WGS84_SEMI_MAJOR_AXIS = 6378137
# The two conventions give the same rotations opposite signs. The wrong one moves a position by tens of metres.
ROTATION_SIGNS = {"position-vector": 1, "coordinate-frame": -1}
LARGEST = (2000, 2000, 2000, 100, 100, 100, 100)  # metres, arc-seconds and parts per million


def read_shift(text: str) -> list[float]:
    """Three or seven parameters, in the position-vector convention."""
    words = re.split(r"[\s,;]+", re.sub(r"(?<=[a-z])[\s_](?=[a-z])", "-", plain(text)))
    sign = ROTATION_SIGNS[words.pop()] if words[-1] in ROTATION_SIGNS else None
    try:
        values = list(map(float, words))
    except ValueError:
        values = []
    if len(values) not in (3, 7) or not all(abs(value) <= most for value, most in zip(values, LARGEST, strict=False)):
        message = _(
            "Write the datum shift as X,Y,Z in metres, or as X,Y,Z,RX,RY,RZ,S with rotations in arc-seconds and "
            "the scale in parts per million, or as “none”."
        )
        raise ValidationError(message)
    if len(values) == 3:
        return values
    if sign is None:
        message = _(
            "After the seven numbers of the datum shift, write “position-vector” or “coordinate-frame”. "
            "The two turn in opposite directions, so ask the surveyor which was used."
        )
        raise ValidationError(message)
    return [*values[:3], *(sign * rotation for rotation in values[3:6]), values[6]]


def with_shift(crs: "CRS", parameters: list[float]) -> "CRS":
    from pyproj.crs import BoundCRS
    from pyproj.crs.coordinate_operation import ToWGS84Transformation

    source = ((crs.is_bound and crs.source_crs) or crs).to_2d()
    return BoundCRS(source, WGS84, ToWGS84Transformation(source.geodetic_crs, *parameters))


def shift_is_known(crs: "CRS") -> Callable[[float, float], bool]:
    """A test of a longitude and latitude. Where PROJ knows no shift it applies none, and calls that a ballpark."""
    from pyproj.transformer import TransformerGroup

    # Datums of the satellite age share the ellipsoid of WGS 84. CGCS2000 has no listed shift, and needs none.
    if crs.ellipsoid and math.isclose(crs.ellipsoid.semi_major_metre, WGS84_SEMI_MAJOR_AXIS, abs_tol=0.1):
        return lambda east, north: True
    with warnings.catch_warnings(action="ignore"):  # that a finer grid could be downloaded
        ways = TransformerGroup(crs.to_2d(), WGS84).transformers
    real = [way for way in ways if "Ballpark" not in way.description]
    if len(real) == len(ways):
        return lambda east, north: True
    areas = [way.area_of_use for way in real if way.area_of_use]
    # An area may cross the 180th meridian.
    return lambda east, north: any(
        area.south <= north <= area.north and (east - area.west) % 360 <= (area.east - area.west) % 360
        for area in areas
    )
