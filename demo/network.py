"""Simulated routes, and slopes that the solver can work on, for benchmarks and tests. The demo's are in `register`."""

import numpy as np
import pandas as pd
from django.db.models import Model

from slopeasset.common import bulk
from slopes.choices import Material, Side
from slopes.models import District, Route, Slope
from slopes.models.districts import SEPARATOR

DISTRICTS = ("West", "Central", "East")
ROUTES = pd.DataFrame(
    [
        ("Valley Highway", "VH", (110.20, 30.95), (111.45, 30.70)),
        ("Ridge Road", "RR", (110.35, 30.55), (111.20, 31.25)),
        ("Hill Ring Road", "HR", (110.15, 31.20), (111.50, 31.05)),
        ("Clay County Road", "CC", (110.85, 30.45), (111.55, 30.55)),
    ],
    columns=["name", "prefix", "start", "end"],  # each end is a longitude and a latitude
)
SLOPES_A_ROUTE = 2000
METRES_A_DEGREE = 105_000


def simulate_slopes(count: int, rng: np.random.Generator, complete: bool = False) -> pd.DataFrame:
    """Mostly of soil. Unless `complete`, some lack parameters."""
    slopes = pd.concat([simulate_places(count, rng), _ground(count, rng)], axis=1)
    for name, share in (("drains", 0.85), ("surface", 0.7), ("wall", 0.22), ("anchors", 0.03)):
        slopes[name] = rng.random(count) < share
    slopes["safety_class"] = np.where(slopes.height > 20, 1, rng.choice([1, 2, 3], count, p=[0.2, 0.5, 0.3]))
    slopes["consequence"] = np.clip(6 - slopes.safety_class - rng.integers(0, 3, count), 1, 5)
    slopes["temporary"] = False
    if not complete:
        slopes.loc[rng.random(count) < 0.08, ["unit_weight", "cohesion", "friction_angle", "ru"]] = np.nan
        slopes.loc[rng.random(count) < 0.10, "ru"] = np.nan
        slopes["kh"] = np.where(rng.random(count) < 0.1, 0.05, np.nan)
    return slopes


def store_slopes(slopes: pd.DataFrame) -> pd.DataFrame:
    """Store them, and return them with their ids."""
    districts = {path: _district_at(path).pk for path in slopes.district.unique()}
    routes = {name: Route.objects.get_or_create(name=name)[0].pk for name in slopes.route.unique()}
    slopes = slopes.assign(district_id=slopes.district.map(districts), route_id=slopes.route.map(routes))
    store_frame(Slope, slopes.drop(columns=["district", "route"]))
    return slopes.assign(id=slopes.code.map(dict(Slope.objects.values_list("code", "pk"))))


def _district_at(path: str) -> District:
    above, _separator, name = path.rpartition(SEPARATOR)
    return District.objects.get_or_create(name=name, parent=_district_at(above) if above else None)[0]


def store_frame(model: type[Model], frame: pd.DataFrame, **constants: object) -> None:
    for start in range(0, len(frame), 50_000):
        part = frame.iloc[start : start + 50_000]
        rows = part.astype(object).where(part.notna(), None).itertuples(index=False, name=None)
        bulk.insert(model, list(frame.columns), rows, **constants)


def simulate_places(count: int, rng: np.random.Generator) -> pd.DataFrame:
    # A large network repeats the four routes on a grid, with three districts in each cell.
    routes = max(len(ROUTES), count // SLOPES_A_ROUTE)
    route = np.sort(rng.integers(0, routes, count))
    cell, kind = np.divmod(route, len(ROUTES))
    along = rng.random(count)
    along = along[np.lexsort((along, route))]
    start, end = (np.array(list(ROUTES[point]))[kind] for point in ("start", "end"))
    bends = 0.05 * np.sin(along * 9 + route) + 0.015 * np.sin(along * 31 + 2 * route)
    position = start + along[:, None] * (end - start) + np.column_stack([bends / 2, bends])
    position -= np.column_stack([1.5 * (cell % 12), 0.9 * (cell // 12)])
    chainage = np.round(along * np.hypot(*(end - start).T) * METRES_A_DEGREE, -1)
    suffix = pd.Series(cell + 1).astype(str).where(cell > 0, "")
    third = np.digitize(position[:, 0] + 1.5 * (cell % 12), [110.7, 111.1])
    number = pd.Series(route).groupby(route).cumcount() + 1
    return pd.DataFrame(
        {
            "code": np.array(list(ROUTES["prefix"]))[kind] + suffix + "-" + number.astype(str).str.zfill(3),
            "district": (np.array(DISTRICTS)[third] + (" " + suffix)).str.strip(),
            "route": (np.array(list(ROUTES["name"]))[kind] + (" " + suffix)).str.strip(),
            "chainage_start": chainage,
            "chainage_end": chainage + 10 * rng.integers(4, 25, count),
            "side": rng.choice([Side.LEFT.value, Side.RIGHT.value], count),
            "longitude": position[:, 0].round(6),
            "latitude": position[:, 1].round(6),
        }
    )


def _ground(count: int, rng: np.random.Generator) -> pd.DataFrame:
    material = rng.choice(
        [Material.SOIL.value, Material.EXPANSIVE_SOIL.value, Material.ROCK.value], count, p=[0.78, 0.14, 0.08]
    )
    rock, expansive = material == Material.ROCK.value, material == Material.EXPANSIVE_SOIL.value

    def by_material(soil: tuple[float, float], clay: tuple[float, float], hard: tuple[float, float]) -> np.ndarray:
        low, high = np.select([rock[:, None], expansive[:, None]], [hard, clay], soil).T
        return low + (high - low) * rng.beta(2, 2, count)

    return pd.DataFrame(
        {
            "material": material,
            "height": by_material((4, 24), (4, 13), (15, 60)).round(1),
            "slope_angle": by_material((20, 42), (15, 28), (38, 62)).round(),
            "unit_weight": by_material((17, 21.5), (18, 20.5), (23, 27)).round(1),
            "cohesion": by_material((10, 42), (20, 50), (40, 180)).round(),
            "friction_angle": by_material((20, 36), (12, 22), (30, 45)).round(),
            "ru": by_material((0, 0.35), (0.05, 0.35), (0, 0.25)).round(2),
            "free_swell": np.where(expansive, rng.uniform(42, 105, count).round(), np.nan),
        }
    )
