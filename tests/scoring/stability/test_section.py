import copy
import json
import math
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.engine.errors import EngineError
from scoring.engine.stability.bishop import solve, warm_up
from scoring.engine.stability.drawing import draw
from scoring.engine.stability.parser import parse_section
from tests.scoring.stability.examples import EVERYTHING, SOIL, section

BAR = {"head": [26, 4], "tip": [45, 0], "force": 100}


def python(code):
    root = Path(__file__).parents[3]
    return subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True, check=True).stdout


def test_a_section_survives_being_stored_as_json():
    whole = section(EVERYTHING, firm_base=0, code="A", published={"fos": 1})
    assert parse_section(json.loads(json.dumps(whole.to_dict()))) == whole


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"watertable": []}, "watertable is not a known key"),
        ({"layers": [SOIL | {"phi": 3}]}, r"layers\[1\].phi is not a known key"),
        ({"layers": [{"unit_weight": 19, "cohesion": 5}]}, r"layers\[1\].friction_angle is missing"),
        ({"layers": [SOIL | {"cohesion": math.nan}]}, "cohesion must be a number from 0 to 10000"),
        ({"layers": [SOIL | {"ru": True}]}, "ru must be a number"),
        ({"kh": "0.1"}, "kh must be a number"),
        ({"kh": 10**400}, "kh must be a number"),
        ({"layers": []}, "at least one layer"),
        ({"layers": [SOIL, SOIL]}, "Layer 2 needs a top line"),
        ({"layers": [SOIL | {"top": [[0, 0], [9, 0]]}]}, "first layer starts at the ground"),
        ({"layers": [SOIL, SOIL | {"top": [[70, 0], [90, 0]]}]}, "beyond the ends"),
        ({"layers": [SOIL] * 21}, "at most 20"),
        ({"ground": [[x, x] for x in range(201)]}, "at most 200"),
        ({"layers": [SOIL] + [SOIL | {"top": [[x, 0] for x in range(200)]}] * 3}, "at most 600 points"),
        ({"ground": [[0, 0], [9, 0], [8, 5], [20, 5]]}, r"ground\[3\] lies left"),
        ({"ground": [[0, 0], [9, 0], [9, 5], [9, 3], [20, 3]]}, "doubles back"),
        ({"ground": [[0, 0], [0, 5]]}, "two points with different x"),
        ({"ground": [[0, 0], [9, 0]]}, "ground is level"),
        ({"ground": [[0, 0, 0], [9, 5]]}, "pair of numbers"),
        ({"firm_base": 1}, "above the lowest ground"),
        ({"water_table": [[10, 0], [60, 4]]}, "must span the ground"),
        ({"tension_crack": {"depth": 1, "water_depth": 2}}, "deeper than the crack"),
        ({"tension_crack": {"depth": 30}}, "reaches the firm base"),
        ({"anchors": [BAR | {"head": [26, 9]}]}, "not on the ground surface"),
        ({"anchors": [BAR | {"tip": [5, 4]}]}, "above the ground"),
        ({"anchors": [BAR | {"bond_length": 40}]}, "shorter than its bond length"),
        ({"anchors": [BAR | {"active": "no"}]}, "true or false"),
        ({"surcharges": [{"start": 40, "end": 38, "pressure": 5}]}, "Surcharge 1"),
        ({"circle": {"x": 20, "y": 50, "radius": 5}}, "cut the ground twice"),
        ({"circle": {"x": 25, "y": 5, "radius": 14}}, "below its centre"),
        ({"circle": {"x": 25, "y": 15, "radius": 20}, "firm_base": -2}, "below the firm base"),
    ],
)
def test_an_impossible_section_is_refused_with_the_reason(changes, reason):
    with pytest.raises(EngineError, match=reason):
        section(**changes)


ODD = st.sampled_from([None, True, "", [], {}, [[]], math.inf, 0, 1e-300, 1e7, -1e7]) | st.integers(-5, 65)


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_section_is_refused_or_else_solved_and_drawn(data):
    damaged = copy.deepcopy(EVERYTHING)
    for _ in range(data.draw(st.integers(1, 2))):
        parent, value = None, damaged
        while isinstance(value, dict | list) and value and (parent is None or data.draw(st.integers(0, 9)) < 9):
            key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
            parent, value = value, value[key]
        parent[key] = copy.deepcopy(data.draw(ODD))
    try:
        accepted = parse_section(damaged)
    except EngineError:
        return
    slip = solve(accepted, seismic=True)
    assert slip.fos >= 0
    assert ElementTree.fromstring(draw(accepted, slip)).tag.endswith("svg")


def test_the_drawing_shows_every_part_and_keeps_a_title_as_text():
    whole = section(EVERYTHING)
    svg = ElementTree.fromstring(draw(whole, solve(whole), title='<script>"&'))
    words = " ".join(svg.itertext())
    assert svg.get("aria-label") == '<script>"&' and not svg.findall(".//{*}script")
    for part in ("(1)", "(2)", "Water table", "Anchor", "Firm base", "20 kPa", "Critical circle, F = 1.08"):
        assert part in words


def test_reading_a_section_does_not_load_numba():
    assert python("import sys, scoring.engine.stability.parser; print('numba' in sys.modules)") == "False\n"


def test_a_second_process_compiles_nothing_and_plain_slopes_never_load_the_general_solver():
    warm_up()
    code = """
from scoring.engine.stability import section, bishop
from scoring.engine.stability.compiled import general, plain as kernel
plain = section.simple_section(20, 10, 20, 30, 10, 0)
bishop.simple_fos([[20, 10, 20, 30, 10, 0]]), bishop.solve(plain), bishop.solve(section.with_water_level(plain, 2))
kernels = kernel.search_faces, kernel.search_from
print([(len(each.stats.cache_hits), len(each.stats.cache_misses)) for each in kernels], general.search_from.signatures)
"""
    assert python(code) == "[(1, 0), (1, 0)] []\n"
