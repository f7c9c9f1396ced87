"""Remedies and reliability of slips, joints and walls."""

import pytest

from maintenance.services import quantities
from scoring.engine.stability import works
from scoring.engine.stability.analysis import by_mechanism
from scoring.engine.stability.checks import checks_of
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.reliability import reliabilities
from scoring.engine.stability.remedies import Remedies
from scoring.engine.stability.section import simple_section
from tests.records import WEAK, make_slope
from tests.scoring.stability.examples import BEDDING, CLIFF, WALL, requiring, section
from tests.scoring.stability.test_pages import answer, api
from tests.scoring.stability.test_rock_and_wall_verdicts import FOUNDED, SLENDER, SLICK, jointed

REQUIRED = requiring(1.35)
SLAB = section(CLIFF, joints=[SLICK])
WEDGE = section(CLIFF, joints=[SLICK | {"dip": 50, "dip_direction": side} for side in (135, 225)])


def margin(mended):
    return min(check.analysis.fos / check.required for check in checks_of(mended, REQUIRED))


@pytest.mark.parametrize(("weak", "mechanism"), [(SLAB, "planar"), (WEDGE, "wedge")])
def test_bolts_or_anchors_hold_a_slab_or_a_wedge(weak, mechanism):
    found = Remedies(weak, REQUIRED)
    assert [check.analysis.mechanism for check in found.shortfalls] == [mechanism] and found.pile_force is None
    assert 1 <= margin(works.bolted(weak, found.bolt_force)) < 1.02
    assert 1 <= margin(works.anchored(weak, found.anchor_force, found.anchor_rows)) < 1.02


def test_an_anchor_holds_a_slab_as_a_bolt_does_once_it_is_bonded_beneath_the_joint():
    def slab(**changes):
        return by_mechanism(section(CLIFF, **{"joints": [SLICK]} | changes))[Mechanism.PLANAR].fos

    (toe_x, toe_y), (crest_x, crest_y) = CLIFF["ground"][1:3]
    x, y = (toe_x + crest_x) / 2, (toe_y + crest_y) / 2
    short, long = ({"head": [x, y], "tip": [x + length, y], "force": 300} for length in (1, 30))
    assert slab(anchors=[short]) == slab() < slab(anchors=[long])
    assert slab(anchors=[long]) == pytest.approx(slab(joints=[SLICK | {"bolt_force": 300}]))


def test_anchors_hold_a_wall():
    weak = section(FOUNDED, walls=[SLENDER])
    found = Remedies(weak, REQUIRED)
    assert 1 <= margin(works.anchored(weak, found.anchor_force, found.anchor_rows)) < 1.03
    assert (found.pile_force, found.bolt_force) == (None, None)


def test_piles_and_drains_are_sized_for_the_slopes_own_storm():
    weak = simple_section(19, 15, 22, 28, 12, 0).with_layers(storm_ru=0.5)
    found = Remedies(weak, REQUIRED)
    assert [check.case for check in found.shortfalls] == ["storm"]
    assert 1 <= margin(works.piled(weak, found.pile_force, found.pile_x)) < 1.02
    assert 1 <= margin(works.drained(weak, found.ru)) < 1.01


def test_each_mechanism_has_a_reliability_from_its_own_parameters():
    slab, slip = reliabilities(section(CLIFF, joints=[BEDDING | {"cohesion": 0, "friction_angle": 38}]))
    [friction] = [each for each in slab.scatter if abs(each.effect) > 1e-6]
    # tan φ / tan 35°, with φ 3.8° either way.
    assert (friction.part_of, friction.effect) == ("joints", pytest.approx(0.153, abs=0.001))
    assert (slab.mechanism, slip.mechanism) == ("planar", "slip") and slab.probability > 0.2 > slip.probability
    of_wall = {each.mechanism: each for each in reliabilities(section(FOUNDED, walls=[WALL]))}
    assert "base_friction" in of_wall["sliding"].defaulted and "bearing_capacity" in of_wall["bearing"].defaulted


def test_bolts_are_sized_on_the_page_and_in_the_programme_before_the_rock_mass_is_tested(client, engineer, north):
    slope, _ = jointed(SLICK, cohesion=None, district=north)
    client.force_login(engineer)
    force = api(engineer).get(f"/api/v1/remedies/{slope.code}/").data["remedies"]["bolt_force"]
    assert f"{force:g} kN per metre run, across every joint set" in answer(client, slope, "remedies").text
    assert "Joint set 1: friction angle" in answer(client, slope, "reliability").text
    assert quantities.sizes_of([slope.pk], {"bolt"}, 60)[slope.pk]["bolt"] == force


def test_the_slope_page_leaves_slow_sizing_to_the_background_task(client, engineer, north, monkeypatch):
    slope, queued = make_slope(district=north, **WEAK, storm_ru=0.4), []
    monkeypatch.setattr(quantities, "SECONDS_A_SLOPE", -1)
    monkeypatch.setattr("slopeasset.common.task_queue.enqueue", lambda *call: queued.append(call))
    client.force_login(engineer)
    assert "being sized in the background" in client.get(slope.get_absolute_url()).text
    [(task, slope_ids)] = queued
    with monkeypatch.context() as too_short:
        too_short.setattr(quantities, "SECONDS_A_TURN", -1)
        task(slope_ids)
    assert queued == [(task, slope_ids)] * 2, "it gives up its turn, and queues again"
    task(slope_ids)
    assert "Called for, and not yet ordered" in client.get(slope.get_absolute_url()).text
