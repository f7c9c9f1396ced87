"""Checking less of a slope, or asking less of it, neither clears its flag nor vouches for it."""

import pytest

from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from scoring.verdicts.required import HIGHWAY_FACTORS
from slopes.models import CrossSection
from tests.records import edit, make_slope, open_causes, reason_codes, score_of
from tests.scoring.test_stability_rules import sand

pytestmark = [pytest.mark.usefixtures("db"), pytest.mark.any_database]

SOIL = {"unit_weight": 20, "cohesion": 25, "friction_angle": 28}
SEAM = {"top": [[20, 0], [50, 3.3], [80, 14.3], [100, 26.3], [115, 40]], "cohesion": 12, "friction_angle": 15}
BEDROCK = {"top": [[0, 0], [20, 0], [50, 3], [80, 14], [100, 26], [115, 40], [150, 44]], "cohesion": 300}
SLIDE = {
    "ground": [[0, 0], [20, 0], [30, 7], [60, 14], [90, 28], [115, 40], [150, 44]],
    "layers": [SOIL, SOIL | SEAM, SOIL | BEDROCK],
}
CUT = {"ground": [[0, 0], [20, 0], [35, 10], [60, 10]], "layers": [SOIL | {"cohesion": 6.3}]}
FIRMER = CUT | {"layers": [SOIL | {"cohesion": 8}]}
SAND = CUT | {"layers": [SOIL | {"cohesion": 0, "friction_angle": 41.5}]}
LOADED = FIRMER | {"surcharges": [{"start": 35, "end": 45, "pressure": 60}]}


@pytest.mark.parametrize(
    ("geometry", "change"),
    [
        (SLIDE, {"method": "bishop"}),
        (SLIDE, {"search": "circular"}),
        (SLIDE, {"layers": [SOIL]}),
        (SAND, {"min_depth": 1.9}),
        (FIRMER | {"method": "janbu"}, {"method": None}),
        (FIRMER | {"method": "janbu"}, {"method": "janbu_corrected"}),
        (LOADED, {"surcharges": []}),
    ],
)
def test_checking_less_holds_the_flag(geometry, change):
    slope = make_slope(ru=0, safety_class=1)
    stored = CrossSection.objects.create(slope=slope, geometry=geometry)
    assert "low_fos" in reason_codes(slope)
    edit(stored, geometry=geometry | change)
    assert score_of(slope).fos > 1.35 and "stability_held" in reason_codes(slope)
    edit(stored, geometry=geometry | {"layers": [each | {"cohesion": 90} for each in geometry["layers"]]})
    assert not open_causes(slope)


@pytest.mark.parametrize(
    ("geometry", "doubt"),
    [(SLIDE | {"method": "bishop"}, "circles_only"), (CUT | {"min_depth": 8}, "deep_slips_only")],
)
def test_a_narrowed_search_does_not_vouch_for_a_slope(geometry, doubt):
    slope = make_slope(ru=0)
    CrossSection.objects.create(slope=slope, geometry=geometry)
    assert score_of(slope).needs_assessment and doubt in reason_codes(slope)


def test_piles_do_not_stand_for_the_wall_of_a_slope_that_is_one():
    slope = make_slope(ru=0, slope_type="wall")
    CrossSection.objects.create(slope=slope, geometry=FIRMER | {"piles": [{"x": 25, "bottom": -9, "force": 50}]})
    assert score_of(slope).stability_state == "not_assessed"


def test_a_milder_rule_set_holds_the_flag_but_a_mistyped_one_can_be_put_right():
    short, sound = make_slope(**sand(1.32)), make_slope("N-2", **sand(1.5))
    highway = copy_as_draft(rule_set_in_use(), "Highway", required=HIGHWAY_FACTORS)
    mistyped = copy_as_draft(rule_set_in_use(), "Mistyped")
    mistyped.required_factors.update(factor=2.35)
    put_in_use(mistyped)
    assert open_causes(sound)
    put_in_use(highway)
    assert (score_of(short).required_fos, reason_codes(short)[0]) == (1.3, "stability_held")
    assert not open_causes(sound)
