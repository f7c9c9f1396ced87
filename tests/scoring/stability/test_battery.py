"""What every method of slices must do. A method that joins `analysis.SLIP_METHODS` is tested here by that alone."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.stability import layered_section, with_seam
from scoring.engine.errors import EngineError
from scoring.engine.stability import lines
from scoring.engine.stability.analysis import SLIP_METHODS
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import METHOD_NAMES, Anchor, Pile, Surcharge, with_water_level

SCATTER = 0.004  # between two searches of one slope


@cache
def case(method, kind):
    """A seeded section that the method takes, with a slip of its own or none; else None."""
    seed = SLIP_METHODS.index(method)
    found = with_seam(layered_section(seed)) if kind == "polylines" else layered_section(seed)
    (crest, height), random = found.ground[-2], np.random.default_rng(seed)
    if kind == "given":
        bends = (random.uniform(2, 5), -random.uniform(1, 2)), (0.7 * crest, random.uniform(1, 3))
        found = replace(found, polyline=((-2.0, 0.0), *bends, (crest + 8, height)))
    found = replace(found, search="noncircular" if kind == "polylines" else None)
    for name in METHOD_NAMES:
        named = replace(found, method=name)
        with suppress(EngineError):  # not every method may be named with every kind of slip
            if method.applies(parse_section(named.to_dict())):
                return named
    return None


def fos(method, section):
    return method.solve(section, True).fos


@pytest.fixture(
    params=[
        (method, kind) for method in SLIP_METHODS for kind in ("given", "circles", "polylines") if case(method, kind)
    ],
    ids=lambda pair: f"{case(*pair).method} {pair[1]}",
)
def trial(request):
    """A section, and a function that gives any section's factor as a share of its own."""
    method, kind = request.param
    section = case(method, kind)
    own = fos(method, section)
    assert 0.3 < own < 10
    return section, lambda other: fos(method, other) / own


def test_every_method_has_a_case():
    assert all(case(method, "given") or case(method, "circles") for method in SLIP_METHODS)


def test_mirroring_and_moving_far_from_the_origin_change_nothing(trial):
    section, share = trial
    assert share(section.moved((-5e5, -3000), -1)) == pytest.approx(1, abs=SCATTER)


def test_scaling_lengths_and_cohesion_together_changes_nothing(trial):
    section, share = trial
    data = json.loads(json.dumps(section.to_dict()))
    for owner in (data, *data["layers"]):
        for key in {"ground", "top", "water_table", "polyline", "firm_base", "cohesion"} & set(owner):
            owner[key] = np.multiply(owner[key], 3).tolist()
    assert share(parse_section(data)) == pytest.approx(1, abs=SCATTER)


def test_a_boundary_between_equal_soils_changes_nothing(trial):
    section, share = trial
    first, *others = section.layers
    (left, _), (right, height) = section.ground[0], section.ground[-1]
    twin = replace(first, top=((left, 0.9 * height), (right, 0.9 * height)))
    assert share(replace(section, layers=(first, twin, *others))) == pytest.approx(1, abs=SCATTER)


def test_weaker_soil_water_shaking_and_a_load_on_the_crest_are_each_worse(trial):
    section, share = trial
    crest = section.ground[-2][0]

    def weaker(name):
        layers = (replace(layer, **{name: 0.8 * getattr(layer, name)}) for layer in section.layers)
        return replace(section, layers=tuple(layers))

    worse = (
        weaker("cohesion"),
        weaker("friction_angle"),
        section.with_layers(ru=0.45),
        with_water_level(section, 0.9 * section.height),
        replace(section, kh=0.05),
    )
    assert max(map(share, worse)) < 0.995
    assert share(replace(section, surcharges=(Surcharge(crest, crest + 15, 30),))) < 1 + SCATTER


def test_supports_and_a_pond_against_the_toe_never_make_it_worse(trial):
    section, share = trial
    x, y = lines.point_at(section.ground, 44)
    nail = Anchor((x, y), (x + 60, y - 10), 100, kind="nail")
    assert share(replace(section, anchors=(nail,), piles=(Pile(x, -15, 100),))) > 1 - SCATTER
    flooded = with_water_level(section, 2)
    level = ((section.ground[0][0], 2), (section.ground[-1][0], 2))
    ponded = replace(flooded, water_table=lines.envelope(flooded.water_table, level, max), ponded=True)
    assert share(ponded) > share(flooded) - SCATTER
