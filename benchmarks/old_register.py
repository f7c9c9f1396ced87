"""A simulated register that has been kept for ten years, stored by bulk writes. Import it once Django is set up.

`seed(count)` stores all of it in an empty database. Nothing is scored: the first run solves every section, and that
takes far longer than any later one.
"""

import io
from datetime import datetime, time, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from PIL import Image

from benchmarks.harness import without_rescoring
from demo.failures import WEAK_BEDROCK, YEARS, add_failures
from demo.inspections import WORKS, simulate_visits
from demo.network import simulate_slopes, store_frame, store_slopes
from demo.register import simulate_stretches
from inspections.models import Inspection, Photo
from maintenance.choices import Origin
from maintenance.models import WorkOrder
from monitoring.choices import Kind
from monitoring.engine import DAY
from monitoring.models import Instrument
from monitoring.services.readings import receive
from monitoring.services.series import seconds
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.types import Json
from slopes.choices import Material, SlopeType
from slopes.models import CrossSection, Slope, Stretch
from slopes.models.evidence import SECTION_INPUTS

VISITS = 40
SHARE_WITH_SECTIONS = 0.1
SLOPES_AN_INSTRUMENT = 50
SHARE_AWAITING_REVIEW = 0.03  # of the latest visits
VISITS_A_PHOTO = 4
ORDERS_A_SLOPE = 2
SHARE_OF_ORDERS_OPEN = 0.02


class Register(NamedTuple):
    slopes: pd.DataFrame
    rounds: list[pd.DataFrame]  # of visits, oldest first


def seed(count: int, share_with_sections: float = SHARE_WITH_SECTIONS) -> None:
    add_its_past(seed_as_new(count, share_with_sections))


def seed_as_new(count: int, share_with_sections: float = SHARE_WITH_SECTIONS) -> Register:
    """The slopes, their roads, sections and instruments, and the latest visit to each."""
    without_rescoring()
    rng = np.random.default_rng(count)
    registered_on = timezone.localdate() - timedelta(days=366 * YEARS)
    slopes = simulate_slopes(count, rng, complete=True).assign(slope_type=SlopeType.CUT.value)
    slopes = store_slopes(slopes.assign(registered_on=registered_on))
    store_frame(Stretch, simulate_stretches(slopes, rng))
    of_soil = slopes[slopes.material != Material.ROCK.value]
    _add_sections(of_soil.sample(round(count * share_with_sections), random_state=rng), rng)
    _add_instruments(slopes.sample(count // SLOPES_AN_INSTRUMENT, random_state=rng), rng)
    rounds = list(simulate_visits(slopes, VISITS, rng, days_between=365 * YEARS // VISITS, rounds_with_ground=VISITS))
    latest, awaiting = rounds[-1], rng.random(count) < SHARE_AWAITING_REVIEW
    store_frame(Inspection, latest[~awaiting], status=Inspection.Status.APPROVED)
    store_frame(Inspection, latest[awaiting].assign(grade=""))
    _analyse()
    return Register(slopes, rounds)


def add_its_past(register: Register) -> None:
    """The earlier visits, with photos, failures and work orders. No slope is marked as changed."""
    slopes, rng = register.slopes, np.random.default_rng(0)
    for visits in register.rounds[:-1]:
        store_frame(Inspection, visits, status=Inspection.Status.APPROVED)
    bedrock = np.where(rng.random(len(slopes)) < 0.2, WEAK_BEDROCK, "")
    add_failures(slopes.assign(bedrock=bedrock, wear=rng.lognormal(0, 0.6, len(slopes))), rng)
    _add_photos(rng)
    _add_orders(slopes, rng)
    _analyse()


def _analyse() -> None:
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _add_sections(slopes: pd.DataFrame, rng: np.random.Generator) -> None:
    stored = Slope.objects.filter(pk__in=bulk.among(slopes.id)).order_by("pk")
    rows = [
        (slope.pop("pk"), bulk.as_json(_layered(slope, rng)), bulk.as_json(slope))
        for slope in stored.values("pk", *SECTION_INPUTS)
    ]
    bulk.insert(CrossSection, ("slope_id", "geometry", "register_when_saved"), rows, includes_supports=True)


def _layered(slope: dict[str, float], rng: np.random.Generator) -> dict[str, Json]:
    """The register's soil over a firmer one, with a water table."""
    height = slope["height"]
    crest = round(2 * height + height / float(np.tan(np.radians(slope["slope_angle"]))), 1)
    end = round(crest + 3 * height, 1)
    depth, water = (round(float(share) * height, 1) for share in rng.uniform(0.1, 0.5, 2))
    soil = {name: slope[name] for name in ("unit_weight", "cohesion", "friction_angle")}
    firmer = {"unit_weight": 21, "cohesion": soil["cohesion"] + 15, "friction_angle": soil["friction_angle"] + 3}
    return {
        "ground": [[0, 0], [2 * height, 0], [crest, height], [end, height]],
        "layers": [soil, {"top": [[0, -depth], [2 * height, -depth], [end, depth]], **firmer}],
        "water_table": [[0, -1], [2 * height, -0.5], [end, water]],
    }


def _add_instruments(slopes: pd.DataFrame, rng: np.random.Generator) -> None:
    """Each has been read daily, and is below its levels."""
    kinds = np.resize(
        [kind.value for kind in (Kind.DISPLACEMENT, Kind.CRACK, Kind.WATER_LEVEL, Kind.RAIN)], len(slopes)
    )
    instruments = slopes[["longitude", "latitude"]].assign(
        code="I-" + slopes.code, slope_id=slopes.id, kind=kinds, alarm=np.where(kinds == Kind.RAIN, np.nan, 100)
    )
    store_frame(Instrument, instruments)
    days = np.arange(365 * YEARS)
    times = seconds(timezone.now()) - DAY * days[::-1]
    for pk, kind in Instrument.objects.order_by("pk").values_list("pk", "kind"):
        if kind == Kind.RAIN:
            values = (rng.random(len(days)) < 0.25) * rng.exponential(6, len(days))
        else:
            values = 1 + 0.0002 * days + 0.3 * np.sin(days / 58) + rng.normal(0, 0.05, len(days))
        receive(np.full(len(days), pk), times, values.round(2))


def _add_photos(rng: np.random.Generator) -> None:
    """They share one file."""
    picture = io.BytesIO()
    Image.new("RGB", (480, 360), "slategray").save(picture, "JPEG")
    name = default_storage.save("photos/simulated.jpg", ContentFile(picture.getvalue()))
    visits = bulk.read(Inspection.objects.order_by("pk"), "pk", "slope")
    now, apart = timezone.now(), timedelta(days=365 * YEARS) / len(visits)
    rows = (
        (rng.bytes(16).hex(), *visit, bulk.as_time(now - later_visits * apart))
        for later_visits, visit in zip(reversed(range(len(visits))), visits, strict=True)
        if rng.random() < 1 / VISITS_A_PHOTO
    )
    bulk.insert(Photo, ("id", "inspection_id", "slope_id", "received_at"), rows, file=name)


def _add_orders(slopes: pd.DataFrame, rng: np.random.Generator) -> None:
    count, today = ORDERS_A_SLOPE * len(slopes), timezone.localdate()
    owner = User.objects.create_user("simulated engineer", role="engineer", all_districts=True)
    is_open = rng.random(count) < SHARE_OF_ORDERS_OPEN
    ages = np.where(is_open, rng.integers(0, 120, count), rng.integers(120, 365 * YEARS, count))
    raised = [timezone.make_aware(datetime.combine(today - timedelta(days=age), time(9))) for age in ages.tolist()]
    ends = [moment + timedelta(days=90) for moment in raised]
    orders = pd.DataFrame(
        {
            "slope_id": rng.choice(slopes.id, count),
            "need": rng.choice([item.code for item in WORKS], count),
            "estimated_cost": rng.lognormal(9.5, 1, count).round(-2),
            "raised_at": list(map(bulk.as_time, raised)),
            "deadline": [end.date() for end in ends],
        }
    )
    finished = orders.assign(
        actual_cost=orders.estimated_cost, finished_on=orders.deadline, closed_at=list(map(bulk.as_time, ends))
    )
    store_frame(WorkOrder, finished[~is_open], owner=owner, origin=Origin.CHOSEN, status=WorkOrder.Status.FINISHED)
    store_frame(WorkOrder, orders[is_open].drop_duplicates(["slope_id", "need"]), owner=owner, origin=Origin.CHOSEN)
