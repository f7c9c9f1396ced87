"""Simulated instruments for the demo: last night's storm, a slope that creeps towards failure, and a silent meter."""

import numpy as np
from django.utils import timezone

from monitoring.choices import Kind
from monitoring.engine import DAY, HOUR
from monitoring.engine.simulation import creep_to_failure, with_noise
from monitoring.models import Instrument
from monitoring.services.checks import report_silence
from monitoring.services.readings import receive
from monitoring.services.series import seconds
from slopes.choices import Material
from slopes.models import Slope

DAYS = 400
STORM = (4, 9, 21, 34, 27, 12, 6, 3)  # mm in each hour, ending six hours ago


def add_monitoring(rng: np.random.Generator) -> None:
    """Call it once the demo's slopes are stored."""
    placed = Slope.objects.exclude(longitude=None).order_by("pk")
    soil = placed.filter(material=Material.SOIL, wall=False, cohesion__isnull=False)
    chosen = list(soil[:40]) or list(placed[:40])
    if not chosen:
        return
    creeping, steady, forgotten = (chosen[len(chosen) * share // 4] for share in (2, 1, 3))
    times = seconds(timezone.now()) // HOUR * HOUR - HOUR * np.arange(DAYS * 24)[::-1]
    days = (times - times[0]) / DAY

    def add(code: str, kind: Kind, values: np.ndarray, **settings: object) -> None:
        instrument = Instrument.objects.create(code=code, name="Simulated", kind=kind, **settings)
        receive(np.full(len(values), instrument.pk), times[: len(values)], values.round(2))

    rain = _ordinary_rain(len(times), rng)
    stormy = rain.copy()
    stormy[-6 - len(STORM) : -6] = STORM
    for code, slope, values in (("RG-1", creeping, stormy), ("RG-2", placed.last() or steady, rain)):
        place = {"longitude": slope.longitude, "latitude": slope.latitude, "district": slope.district}
        add(code, Kind.RAIN, values, reach=12, **place)

    levels = {"rate_warning": 2, "rate_alarm": 5}
    moved = with_noise(creep_to_failure(days, DAYS - 70, DAYS + 6, pace=0.25), 0.3, rng, spikes=0.0005)
    add("GNSS-1", Kind.DISPLACEMENT, moved, slope=creeping, warning=120, alarm=200, **levels)
    soaked = np.convolve(stormy, np.exp(-np.arange(480) / 120))[: len(times)]
    water = (creeping.height or 10) * (0.15 + 0.35 * soaked / soaked.max())
    add("WL-1", Kind.WATER_LEVEL, water, slope=creeping, alarm=round(0.8 * (creeping.height or 10), 1))
    add("GNSS-2", Kind.DISPLACEMENT, with_noise(0.02 * days, 0.4, rng, spikes=0), slope=steady, alarm=50, **levels)
    width = with_noise(2 + 0.002 * days + 0.1 * np.sin(2 * np.pi * days), 0.03, rng, spikes=0)
    add("CM-1", Kind.CRACK, width[: -3 * 24], slope=forgotten, warning=5, alarm=15)
    report_silence()


def _ordinary_rain(hours: int, rng: np.random.Generator) -> np.ndarray:
    wet_days = np.repeat(rng.random(hours // 24) < 0.25, 24)
    return wet_days * (rng.random(hours) < 0.35) * np.minimum(rng.exponential(1.8, hours), 6)
