"""A simulated register as agencies have them: mostly rock cuts, walls and embankments, and few with soil tests."""

from datetime import timedelta

import numpy as np
import pandas as pd
from django.utils import timezone

from demo.failures import WEAK_BEDROCK, YEARS, failures_a_year
from demo.network import ROUTES, simulate_places, store_frame, store_slopes
from slopeasset.accounts.models import User
from slopeasset.common.bulk import as_json
from slopeasset.tabular.options import FieldType
from slopes.choices import Material, RoadClass, SlopeType
from slopes.models import CustomField, Stretch
from slopes.models.districts import SEPARATOR
from slopes.services.custom_fields import save_field

KINDS = pd.DataFrame(
    [
        (SlopeType.CUT, Material.ROCK, 0.36, 13, 48, 78),
        (SlopeType.CUT, Material.MIXED, 0.08, 12, 35, 55),
        (SlopeType.CUT, Material.SOIL, 0.11, 9, 26, 42),
        (SlopeType.CUT, Material.EXPANSIVE_SOIL, 0.03, 7, 17, 28),
        (SlopeType.WALL, Material.SOIL, 0.20, 5, 75, 90),
        (SlopeType.FILL, Material.SOIL, 0.19, 7, 24, 35),
        (SlopeType.NATURAL, Material.MIXED, 0.03, 30, 30, 50),
    ],
    columns=["slope_type", "material", "share", "usual_height", "flattest", "steepest"],
).astype({"slope_type": str, "material": str})
# For each of the routes in turn: the class, vehicles a day and speed of its three stretches.
TRAFFIC = (
    ((RoadClass.TRUNK, 4500, 60), (RoadClass.TRUNK, 7000, 60), (RoadClass.TRUNK, 12_000, 80)),
    ((RoadClass.CLASS_3, 900, 40), (RoadClass.CLASS_3, 1400, 40), (RoadClass.CLASS_2, 3000, 60)),
    ((RoadClass.CLASS_2, 2500, 60), (RoadClass.CLASS_1, 6000, 80), (RoadClass.EXPRESSWAY, 26_000, 100)),
    ((RoadClass.FARM, 60, 20), (RoadClass.LOCAL, 350, 30), (RoadClass.CLASS_4, 800, 30)),
)
BEDROCKS = ("limestone", "sandstone", WEAK_BEDROCK, "granite", "limestone")
BAND = 7000  # m of a route that lie on one bedrock
SHARE_TESTED = 0.3  # of the soil cuts and embankments


def add_register(count: int, rng: np.random.Generator, author: User) -> pd.DataFrame:
    """Store the slopes and their roads. The result also has each slope's `bedrock`, and the `wear` of its ground."""
    slopes = pd.concat([simulate_places(count, rng), _shapes(count, rng)], axis=1)
    slopes = slopes.join(_soil_tests(slopes, rng))
    slopes["district"] += SEPARATOR + slopes.route + " depot"
    slopes["length"] = slopes.chainage_end - slopes.chainage_start
    slopes["registered_on"] = timezone.localdate() - timedelta(days=366 * YEARS)
    bands = slopes.chainage_start // BAND + pd.factorize(slopes.route)[0]
    unrecorded = {
        "bedrock": np.array(BEDROCKS)[bands.astype(int) % len(BEDROCKS)],
        "wear": rng.lognormal(0, 0.6, count),
    }
    slopes["extra"] = [as_json({"Bedrock": name}) for name in unrecorded["bedrock"].tolist()]
    slopes = store_slopes(slopes.join(_earlier_ratings(slopes.assign(**unrecorded), rng)))
    save_field(CustomField(label="Bedrock", header="Bedrock", type=FieldType.CHOICE), author)
    store_frame(Stretch, simulate_stretches(slopes, rng))
    return slopes.assign(**unrecorded)


def _shapes(count: int, rng: np.random.Generator) -> pd.DataFrame:
    kinds = KINDS.iloc[rng.choice(len(KINDS), count, p=KINDS.share)].reset_index(drop=True)
    is_wall, is_rock = kinds.slope_type == SlopeType.WALL, kinds.material == Material.ROCK
    is_built = kinds.slope_type != SlopeType.NATURAL
    height = (kinds.usual_height * rng.lognormal(0, np.where(is_rock, 0.55, 0.35))).clip(2, 90).round(1)
    return kinds[["slope_type", "material"]].assign(
        height=height,
        slope_angle=(kinds.flattest + (kinds.steepest - kinds.flattest) * rng.beta(2, 2, count)).round(),
        safety_class=np.where(height > 20, 1, rng.choice([2, 3], count)),
        temporary=False,
        drains=is_built & (rng.random(count) < 0.8),
        surface=is_built & ~is_wall & (rng.random(count) < np.where(is_rock, 0.3, 0.7)),
        wall=is_wall,
        anchors=is_rock & (rng.random(count) < 0.08),
    )


def _soil_tests(slopes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    can_be_tested = slopes.material.isin([Material.SOIL, Material.EXPANSIVE_SOIL]) & ~slopes.wall
    tested = slopes[can_be_tested & (rng.random(len(slopes)) < SHARE_TESTED)]
    count, is_clay = len(tested), tested.material == Material.EXPANSIVE_SOIL
    values = {
        "unit_weight": rng.uniform(18, 21, count).round(1),
        "cohesion": rng.uniform(10, 32, count).round(),
        "friction_angle": (rng.uniform(22, 34, count) - 9 * is_clay).round(),
        "ru": rng.uniform(0.05, 0.3, count).round(2),
        "free_swell": np.where(is_clay, rng.uniform(42, 105, count).round(), np.nan),
    }
    return pd.DataFrame(values, index=tested.index)


def _earlier_ratings(slopes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """An old survey of a third of the slopes, which was roughly right."""
    guess = failures_a_year(slopes) * rng.lognormal(0, 0.8, len(slopes))
    ratings = pd.DataFrame({"prior_likelihood": 1 + np.digitize(guess, [0.02, 0.08, 0.25, 0.8])}, dtype=object)
    rated_on = timezone.localdate() - timedelta(days=6 * 365)
    return ratings.assign(prior_rated_on=rated_on)[rng.random(len(slopes)) < 1 / 3]


def simulate_stretches(slopes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for (route_id, name), end in slopes.groupby(["route_id", "route"]).chainage_end.max().items():
        traffic = next(one for first, one in zip(ROUTES["name"], TRAFFIC, strict=True) if name.startswith(first))
        step = 1000 * np.ceil(end / len(traffic) / 1000)
        rows += [
            (route_id, part * step, (part + 1) * step, road_class.value, aadt, speed, int(rng.integers(5, 35)))
            for part, (road_class, aadt, speed) in enumerate(traffic)
        ]
    columns = ["route_id", "chainage_start", "chainage_end", "road_class", "aadt", "speed", "detour_km"]
    return pd.DataFrame(rows, columns=columns)
