"""The nearest slope to each of many positions."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from slopeasset.tabular.values.coordinates import Geometry, Point, map_shape, paths
from slopes.models import Slope

EARTH_RADIUS = 6_371_000
STEP_DEGREES = 0.0001  # an outline is measured to at points about 10 m apart


def nearest_slopes(positions: Sequence[Point], within: float) -> list[int | None]:
    """The id of the nearest slope in use, by its position or its outline, or None if none is within the metres."""
    slopes = Slope.objects.filter(retired=False).order_by("pk")
    # Only those in the positions' belt of latitude, so that placing one failure does not read the whole register.
    norths, margin = [north for _east, north in positions], np.degrees(within / EARTH_RADIUS) + STEP_DEGREES
    belt = slopes.filter(latitude__range=(min(norths) - margin, max(norths) + margin))
    marks = list(belt.exclude(longitude=None).values_list("pk", "longitude", "latitude"))
    for pk, outline in slopes.filter(outline__isnull=False).values_list("pk", "outline").iterator():
        with suppress(ValueError):  # one typed in by hand may not be a geometry
            marks += [
                (pk, east, north) for east, north in _along(map_shape(outline, lambda east, north: (east, north)))
            ]
    if not marks:
        return [None] * len(positions)
    distances, found = KDTree(in_space([(east, north) for _pk, east, north in marks])).query(in_space(positions))
    slope_ids = [pk for pk, _east, _north in marks]
    return [slope_ids[index] if metres <= within else None for metres, index in zip(distances, found, strict=True)]


def _along(shape: Geometry) -> list[list[float]]:
    points = []
    for path in paths(shape):
        points.append(path[0])
        for start, end in pairwise(path):
            steps = min(int(np.abs(np.subtract(end, start)).max() / STEP_DEGREES), 200) + 2
            points += np.linspace(start, end, steps)[1:].tolist()
    return points


def in_space(positions: Sequence[Point]) -> np.ndarray:
    longitude, latitude = np.radians(np.array(positions, dtype=float)).T
    unit = (np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude))
    return EARTH_RADIUS * np.column_stack(unit)
