"""Sections for the tests."""

import json
from pathlib import Path

import numpy as np
import pytest

from scoring.engine.stability import lines
from scoring.engine.stability.parser import parse_section
from scoring.verdicts.required import Demand, RequiredFactors, Requirement

PUBLISHED_FILE = Path(__file__).parents[4] / "shared" / "data" / "sections.json"
PUBLISHED = json.loads(PUBLISHED_FILE.read_text()) if PUBLISHED_FILE.exists() else []
needs_published = pytest.mark.skipif(not PUBLISHED, reason="../shared/data/sections.json is absent")

SOIL = {"unit_weight": 19, "cohesion": 12, "friction_angle": 24}
PLAIN = {"ground": [[0, 0], [20, 0], [35, 10], [60, 10]], "layers": [SOIL]}
EVERYTHING = {
    "ground": [[0, 0], [20, 0], [26, 5], [29, 5], [35, 10], [60, 10]],
    "layers": [
        SOIL | {"ru": 0.1, "cohesion_sd": 3},
        {"top": [[0, 2], [60, 4]], "unit_weight": 18, "cohesion": 9, "friction_angle": 16},
    ],
    "firm_base": -8,
    "water_table": [[0, -1], [20, -0.5], [60, 5]],
    "kh": 0.1,
    "tension_crack": {"depth": 1.5, "water_depth": 1},
    "anchors": [{"head": [23, 2.5], "tip": [43, -3], "force": 60, "bond_length": 5, "active": True}],
    "surcharges": [{"start": 37, "end": 45, "pressure": 20}],
}
SAND = {"unit_weight": 19, "cohesion": 0, "friction_angle": 30}
WALL = {"outline": [[0, 0], [3, 0], [1, 5], [0, 5]], "unit_weight": 24, "base_friction": 0.5, "bearing_capacity": 600}
WALLED = {"ground": [[-20, 0], [0, 0], [0, 5], [30, 5]], "layers": [SAND], "walls": [WALL]}
BEDDING = {"dip": 35, "dip_direction": 180, "cohesion": 25, "friction_angle": 30, "water": 0}
CLIFF = {
    "ground": [[-30, 0], [0, 0], [4, 12], [50, 12]],
    "layers": [{"unit_weight": 26, "cohesion": 200, "friction_angle": 40}],
    "face_direction": 180,
}


def requiring(normal, seismic=1.15):
    """The starter's required factors, with these for slips and joints."""
    own = [Requirement("slip", "normal", normal, ""), Requirement("slip", "seismic", seismic, "")]
    return RequiredFactors(own).of(Demand())


def section(base=PLAIN, **changes):
    return parse_section(base | changes)


def random_section(seed):
    """Benched ground over up to four layers, with any of the extras."""
    random = np.random.default_rng(seed)
    ground = [(-random.uniform(15, 80), 0.0), (0.0, 0.0)]
    for _ in range(random.integers(1, 5)):
        rise, (x, y) = random.uniform(2, 10), ground[-1]
        ground.append((x + rise * random.choice([0, 0.5, 1, 1.5, 2.5], p=[0.08, 0.22, 0.3, 0.2, 0.2]), y + rise))
        ground.append((ground[-1][0] + random.uniform(1.5, 8), y + rise))
    (left, _), (right, height) = ground[0], ground[-1]
    right += random.uniform(15, 80)
    ground[-1] = (right, height + random.choice([0, 3]))

    def soil():
        kind = random.random()
        return {
            "unit_weight": random.uniform(16, 22),
            "cohesion": 0 if kind < 0.05 else random.uniform(10, 70),
            "friction_angle": 0 if kind > 0.8 else random.uniform(10, 38),
            "ru": random.choice([0, 0.2]),
        }

    layers = [soil()]
    for y in sorted(random.uniform(-10, height, random.integers(0, 4)), reverse=True):
        dip = random.choice([0, 0, random.uniform(-0.1, 0.2)])
        layers.append(soil() | {"top": [[left, y + dip * left], [right, y + dip * right]]})
    data = {"ground": ground, "layers": layers, "firm_base": -random.uniform(0, 25)}
    if random.random() < 0.4:
        data["water_table"] = [[left, -1], [0, -0.5], [right, height * random.uniform(0.2, 0.9)]]
    if random.random() < 0.2:
        data["tension_crack"] = {"depth": 1.5, "water_depth": random.uniform(0, 1.5)}
    if random.random() < 0.3:
        start = ground[-2][0] + random.uniform(0, 5)
        data["surcharges"] = [{"start": start, "end": start + 6, "pressure": random.uniform(10, 80)}]
    if random.random() < 0.3:
        x, y = lines.point_at(tuple(ground), -left + 1.5)
        data["anchors"] = [
            {"head": [x, y], "tip": [x + 20, y - 6], "force": 200, "bond_length": 6, "active": seed % 2 == 0}
        ]
    return parse_section(data)
