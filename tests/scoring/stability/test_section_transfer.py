"""The transfer-coefficient method on a section's bent slip."""

import json

import pytest
from django.core.exceptions import ValidationError

from scoring.engine.errors import EngineError
from scoring.engine.stability.analysis import analyse, by_each_method
from scoring.engine.stability.problems import solve_problem
from scoring.engine.stability.section_transfer import residuals
from scoring.services.sections import checked_section
from slopes.models import CrossSection
from tests.scoring.stability.examples import PLAIN, PUBLISHED_FILE, SOIL, needs_published, section
from tests.scoring.stability.test_pages import answer, api
from tests.scoring.stability.test_problems import assess

BENT = PLAIN | {"polyline": [[20, 0], [35, 2], [43, 10]]}
# Giam and Donald's ACADS 3(b), whose slip bends sharply into a seam.
STRONG = {"unit_weight": 18.84, "cohesion": 28.5, "friction_angle": 20}
SHARP = {
    "ground": [[20, 27.75], [43, 27.75], [67.5, 40], [84, 40]],
    "layers": [
        STRONG,
        STRONG | {"top": [[20, 27], [84, 27]], "cohesion": 0, "friction_angle": 10},
        STRONG | {"top": [[20, 26.5], [84, 26.5]]},
    ],
    "polyline": [[41.85, 27.75], [44, 26.5], [63.5, 27], [73.31, 40]],
}


@pytest.mark.parametrize("form", ["transfer_implicit", "transfer_explicit"])
def test_a_sections_blocks_are_those_that_one_would_measure_from_either_side(form):
    strength = {key: SOIL[key] for key in ("cohesion", "friction_angle")}
    blocks = [
        {"weight": 19 * 32, "dip": 45, "length": 128**0.5} | strength,
        {"weight": 19 * 60, "dip": 7.594643, "length": 229**0.5} | strength,
    ]
    by_hand = solve_problem({"kind": "transfer", "blocks": blocks, "method": form, "design_factor": 2.5, "kh": 0.1})
    named = section(BENT, method=form, kh=0.1)
    for each, sign in ((named, 1), (named.mirrored(), -1)):
        found = analyse(each, seismic=True)
        rows = residuals(each, found.slip, True, form, 2.5)
        assert (found.method, found.fos) == (form, pytest.approx(by_hand["fos"]))
        assert [row.thrust for row in rows] == pytest.approx(by_hand["thrusts"])
        assert [row.foot for row in rows] == pytest.approx([35 * sign, 20 * sign])


def test_it_never_raises_spencers_factor_but_may_lower_it():
    assert by_each_method(section(SHARP))["transfer_implicit"] == pytest.approx(1.633, abs=0.002)
    assert analyse(section(SHARP)).method == "spencer"
    assert analyse(section(SHARP)).fos == pytest.approx(1.277, rel=0.005)
    # The flat top block holds itself. Spencer's method lets it pull on the rest, and this one does not.
    hanging = section(polyline=[[20, 0], [33, 6], [55, 10]])
    assert analyse(hanging).method == "transfer_implicit"
    assert analyse(hanging).fos < by_each_method(hanging)["spencer"]


def test_it_needs_a_polyline_and_no_stored_section_is_solved_by_it_alone():
    with pytest.raises(EngineError, match="needs a given polyline"):
        section(method="transfer_explicit")
    with pytest.raises(ValidationError, match="far too high"):
        checked_section(SHARP | {"method": "transfer_implicit"})


@needs_published
def test_assess_gives_every_published_figure_of_the_general_sections():
    path = PUBLISHED_FILE.with_name("general_sections.json")
    for problem, found in zip(json.loads(path.read_text()), assess(path, "--json"), strict=True):
        expected, tolerance = problem["published"]["expected"], problem["published"]["tolerance"]
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=tolerance), problem["code"]
        own = found["seismic_fos" if problem.get("kh") else "fos"]
        assert own == pytest.approx(found[problem["method"]], abs=1e-4), problem["code"]


def test_the_page_and_the_api_give_the_thrust_at_each_block(client, engineer, slope):
    CrossSection.objects.create(slope=slope, geometry=SHARP)
    implicit, explicit = api(engineer).get(f"/api/v1/slips/{slope.code}/").data["thrusts"]
    assert (implicit["required_fos"], explicit["method"]) == (1.35, "transfer_explicit")
    assert [block["foot"] for block in implicit["blocks"]] == pytest.approx([63.5, 44, 41.85])
    client.force_login(engineer)
    assert "Residual thrust" in client.get(slope.get_absolute_url()).text
    assert f"<b>{implicit['blocks'][0]['thrust']:.0f}</b>" in answer(client, slope, "thrusts").text
