"""Slopes gathered into squares of the map. A square is some 45 pixels wide at its zoom."""

from collections.abc import Iterator

from django.db.models import Count, F, IntegerField, Max, QuerySet, Sum
from django.db.models.functions import Cast, Floor

from slopes.models import Slope

# Each serves its own zoom and the one below it.
STORED_ZOOMS = (11, 9, 7, 5, 3)
KEY = ("x", "y", "district_id", "tier", "needs_assessment")
VALUES = ("slopes", "risk", "longitudes", "latitudes")


def cells_a_degree(zoom: int) -> float:
    return 2.0 ** (zoom - 6)


def gather(slopes: QuerySet[Slope], zoom: int) -> QuerySet:
    """Rows of KEY and VALUES."""

    def square(field: str, origin: int) -> Cast:
        return Cast(Floor((F(field) + origin) * cells_a_degree(zoom)), IntegerField())

    return (
        slopes.exclude(longitude=None)
        .annotate(x=square("longitude", 180), y=square("latitude", 90))
        .values_list("x", "y", "district", "score__tier", "score__needs_assessment")
        .annotate(Count("pk"), Max("score__risk"), Sum("longitude"), Sum("latitude"))
        .order_by()
    )


def cells_to_store() -> Iterator[tuple[float | None, ...]]:
    """Rows of zoom, KEY and VALUES for the whole register. Only the finest zoom is read from the database."""
    cells = list(gather(Slope.objects.filter(retired=False), max(STORED_ZOOMS)))
    for zoom in STORED_ZOOMS:
        yield from ((zoom, *cell) for cell in cells)
        merged: dict[tuple, tuple] = {}
        for x, y, *kind, slopes, risk, longitudes, latitudes in cells:
            key = (x // 4, y // 4, *kind)
            count, worst, east, north = merged.get(key, (0, risk, 0, 0))
            merged[key] = (count + slopes, risk and max(worst, risk), east + longitudes, north + latitudes)
        cells = [key + values for key, values in merged.items()]
