"""Reliability and remedies."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.exhaustive import random_slopes
from scoring.engine.stability import works
from scoring.engine.stability.analysis import analyse
from scoring.engine.stability.bishop import simple_fos, solve
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.reliability import reliability
from scoring.engine.stability.remedies import Remedies, SimpleRemedies
from scoring.engine.stability.section import simple_section
from scoring.verdicts.sections import PARAMETERS
from tests.scoring.stability.examples import (
    EVERYTHING,
    PUBLISHED,
    SOIL,
    needs_published,
    random_section,
    requiring,
    section,
)

WET = simple_section(19, 14, 28, 35, 12, 0.35)
NO_SCATTER = {"unit_weight_sd": 0, "cohesion_sd": 0, "friction_angle_sd": 0, "ru_sd": 0}


def published(code):
    return parse_section(next(problem for problem in PUBLISHED if problem["code"] == code))


@needs_published
def test_the_probabilistic_problems_are_near_their_published_figures():
    assert reliability(published("li_lumb_ru02")).index == pytest.approx(2.336, abs=0.12)  # Hassan & Wolff
    assert reliability(published("chowdhury_xu_5_shallow")).probability == pytest.approx(0.212, abs=0.01)  # Slide2


def test_the_factors_scatter_agrees_with_sampling():
    result = reliability(WET)
    samples = np.random.default_rng(0).normal([19, 14, 28, 35, 12, 0.35], [0.95, 4.2, 2.8, 0, 0, 0.07], (4000, 6))
    factors = simple_fos(samples.clip(0))
    assert result.fos_sd == pytest.approx(factors.std(), rel=0.05)
    assert result.probability == pytest.approx((factors < 1).mean(), abs=0.04)


def test_assumed_scatter_is_named():
    assert reliability(WET.with_layers(cohesion_sd=2, ru_sd=0)).defaulted == ("unit_weight", "friction_angle")


def test_with_no_scatter_or_no_strength_the_index_is_still_a_number():
    assert reliability(WET.with_layers(**NO_SCATTER)).probability < 1e-9
    assert reliability(WET.with_layers(cohesion=0, ru=1)).index == -9


def test_a_finely_surveyed_section_has_the_reliability_of_the_same_shape_drawn_simply():
    layers = [SOIL, SOIL | {"cohesion": 8, "top": [[0, 3], [60, 3]]}]
    fine = [[x, min(max(x - 20, 0) / 1.5, 10)] for x in np.arange(0, 60.5, 0.5)]
    surveyed, simple = reliability(section(ground=fine, layers=layers)), reliability(section(layers=layers))
    assert surveyed.index == pytest.approx(simple.index, abs=0.05)


def test_each_remedy_entered_in_the_register_just_meets_the_required_factor():
    checked = 0
    for slope in random_slopes(60, seed=3):
        found = Remedies(simple_section(*slope), requiring(1.35))
        for column, value, step in ((5, found.ru, 0.003), (3, found.angle, 0.3), (4, found.height, 0.03)):
            if found.needed and value is not None:
                rows = np.array([slope, slope])
                rows[:, column] = value, value + step
                enough, less = simple_fos(rows)
                assert enough >= 1.35 * (1 - 1e-4) and less < 1.35 * (1 + 1e-4)
                checked += 1
    assert checked > 40


@pytest.mark.parametrize(
    "weak",
    [
        replace(WET, kh=0.15),
        simple_section(19, 20, 25, 90, 8, 0.25),
        section(EVERYTHING, surcharges=[], tension_crack=None, kh=0).mirrored(),
        section(ground=[[0, 0], [20, 0], [30, 10], [45, 10], [54, 0], [80, 0]]),
    ],
    ids=["shaken", "vertical", "benched and mirrored", "embankment"],
)
def test_each_remedy_alone_meets_both_load_cases(weak):
    found = Remedies(weak, requiring(1.35, 1.15))
    mended = [
        works.cut_back(weak, found.angle),
        works.unloaded(weak, found.height),
        works.anchored(weak, found.anchor_force, found.anchor_rows),
    ]
    for each in mended:
        margin = min(analyse(each).fos / 1.35, analyse(each, seismic=True).fos / 1.15)
        assert 1 <= margin < 1.02
        assert parse_section(each.to_dict()).height == each.height


def test_a_measure_that_cannot_do_it_alone_says_so():
    sand = Remedies(simple_section(19, 0, 30, 40, 12, 0), requiring(1.35))
    assert (sand.ru, sand.height, sand.anchor_force) == (None, None, None)
    assert sand.angle == pytest.approx(math.degrees(math.atan(math.tan(math.radians(30)) / 1.35)), abs=0.1)


def test_draining_a_section_with_a_water_table_gives_an_ru():
    wet = section(water_table=[[0, 0], [20, 0], [35, 9], [60, 9]])
    ru = Remedies(wet, requiring(1.25)).ru
    assert solve(section(layers=[SOIL | {"ru": ru}])).fos == pytest.approx(1.25, abs=0.003)


def test_a_slope_that_is_enough_needs_nothing():
    found = Remedies(WET, requiring(1.0))
    assert (found.needed, found.ru, found.height, found.anchor_force) == (False, 0.35, 12, 0)


def test_the_earth_removed_is_the_wedge_or_the_cap():
    steep = simple_section(19, 14, 28, 90, 10, 0)
    assert works.earth_removed(steep, works.cut_back(steep, 45)) == pytest.approx(50)
    bank = section(ground=[[0, 0], [10, 0], [20, 10], [24, 10], [34, 0], [50, 0]])
    assert works.earth_removed(bank, works.unloaded(bank, 8)) == pytest.approx(12)


@pytest.mark.parametrize("seed", range(15))
def test_a_section_after_earthworks_is_still_a_possible_one(seed):
    before = random_section(seed)
    assert parse_section(works.cut_back(before, 14).to_dict()).steepest_angle == pytest.approx(14)
    assert parse_section(works.unloaded(before, 1.5).to_dict()).height == pytest.approx(1.5)


def test_anchors_that_are_dug_away_no_longer_hold():
    assert works.cut_back(section(EVERYTHING), 25).anchors == ()
    assert len(works.unloaded(section(EVERYTHING), 6).anchors) == 1


def test_a_batch_of_slopes_gets_the_remedies_that_each_gets_alone():
    rows = np.random.default_rng(3).uniform([17, 2, 15, 25, 5, 0], [21, 25, 32, 50, 20, 0.5], (12, 6))
    kh, same = np.tile([0, 0.1], 6), np.ones(12)
    batch = SimpleRemedies(dict(zip(PARAMETERS, rows.T, strict=True)), kh, 2 * rows[:, 4], 1.35 * same, 1.15 * same)
    alone = [
        Remedies(simple_section(*row, shaking), requiring(1.35, 1.15)) for row, shaking in zip(rows, kh, strict=True)
    ]
    assert batch.angle(1) == pytest.approx(np.array([one.angle for one in alone], float), abs=0.21, nan_ok=True)
    assert batch.ru(0 * same) == pytest.approx(np.array([one.ru for one in alone], float), abs=0.003, nan_ok=True)
