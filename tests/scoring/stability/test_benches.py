"""A ledger's benches: how they are read, and what they do to a score."""

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from scoring.engine.stability.analysis import critical_slip, simple_fos
from scoring.engine.stability.benched import Step, with_benches
from scoring.engine.stability.section import simple_section
from scoring.wording import as_text
from slopes.benches import Bench, read_benches
from slopes.models import Assessment, CrossSection, Slope
from tests.records import edit, make_slope, open_causes, reason_codes, score_of
from tests.scoring.stability.examples import PLAIN, section
from tests.scoring.stability.test_pages import api

pytestmark = pytest.mark.any_database
CUT = {"benches": "8@1:0.75/8@1:1", "berm_width": 2, "height": None, "slope_angle": None}


@pytest.mark.parametrize(
    "text",
    [
        "8@1:0.75/8@1:1",
        "８＠１：０．７５／８＠１：１",
        " 8 m @ 1 : 0.75 ; 8m@45° ",
        "8米@1∶0.75，8米@45度",
        "8@0.75H:1V 8@45",
        "8.0@53.13°、8@1:1/",
    ],
)
def test_benches_are_read_as_people_type_them(text):
    assert np.array(read_benches(text)) == pytest.approx(np.array([[8, 53.13], [8, 45]]), abs=0.001)


def test_like_benches_may_be_counted():
    assert read_benches("2×8@1:0/6@1:1") == ((8, 90), (8, 90), (6, 45))


@pytest.mark.parametrize(
    "text", ["3", "/", "8@", "8@1.5", "8@0.75:1", "8@1:0,75", "8,5@1:1", "0@1:1", "-8@45", "8@95", "nan@45", "40x8@45"]
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(ValidationError):
        read_benches(text)


def test_the_search_finds_a_steep_benchs_own_failure():
    random = np.random.default_rng(0)
    for _ in range(25):
        benches = [Bench(random.uniform(3, 12), random.uniform(25, 85)) for _ in range(random.integers(2, 9))]
        soil, berm = (19, random.uniform(3, 40), random.uniform(15, 38)), random.uniform(2, 15)
        plain = simple_section(*soil, 45, sum(bench.height for bench in benches), 0)
        found = critical_slip(with_benches(plain, [Step(bench.height, bench.run, berm) for bench in benches]))
        alone = simple_fos([[*soil, bench.angle, bench.height, 0] for bench in benches])
        assert found.fos <= 1.01 * alone.min()


def test_every_route_refuses_benches_that_cannot_be_read(client, engineer, slope, tmp_path):
    assert "Bench 2" in api(engineer).patch("/api/v1/slopes/N-1/", {"benches": "8@45/8@1.5"}, format="json").text
    assert "height@face" in api(engineer).post("/api/v1/assess/slopes/", [{"benches": "3"}], format="json").text
    client.force_login(engineer)
    assert "Bench 1" in client.post("/admin/slopes/slope/add/", {"code": "B", "benches": "8@steep"}).text
    (file := tmp_path / "ledger.csv").write_text("code,benches\nB,8@steep\n")
    for command in ("import_slopes", "assess"):
        with pytest.raises(CommandError, match="Bench 1"):
            call_command(command, str(file))
    assert Slope.objects.get().benches == ""


def test_benches_give_the_section_height_and_angle(slope):
    edit(slope, **CUT)
    soil = {"unit_weight": 20, "cohesion": 25, "friction_angle": 30, "ru": 0.1}
    drawn = section(ground=[[-90, 0], [0, 0], [6, 8], [8, 8], [16, 16], [99, 16]], layers=[soil])
    assert score_of(slope).fos == pytest.approx(critical_slip(drawn).fos, rel=0.005)
    assert "Its benches are 16 m high at 45° overall" in as_text(score_of(slope).reasons)
    assert score_of(slope).screening == score_of(make_slope("same", height=16, slope_angle=45)).screening


def test_the_worse_counts_where_the_register_disagrees_or_a_berm_is_blank(slope):
    edit(slope, **CUT)
    benched = score_of(slope).fos
    edit(slope, height=10, slope_angle=30)
    assert score_of(slope).fos == benched and "benches_disagree" in reason_codes(slope)
    edit(slope, height=25, slope_angle=None)
    assert score_of(slope).fos == score_of(make_slope("tall", height=25, slope_angle=45)).fos < benched
    edit(slope, height=None, berm_width=None)
    assert score_of(slope).fos < benched and "berms_assumed" in reason_codes(slope)


@pytest.mark.parametrize(
    ("flagged", "blanked"), [({"benches": "12@80"}, {"benches": ""}), ({"slope_angle": 80}, {"slope_angle": None})]
)
def test_blanking_the_worse_of_the_two_holds_the_flag(north, flagged, blanked):
    slope = make_slope(**{"benches": "12@30"} | flagged)
    edit(slope, **blanked)
    assert score_of(slope).fos > 1.5 and open_causes(slope) == {"stability"}
    edit(slope, benches="12@30", slope_angle=30)
    assert not open_causes(slope)


@pytest.mark.parametrize(
    ("change", "lapses"),
    [
        ({"benches": "8@1:0.5/8@1:1"}, True),
        ({"benches": "8@1:0.75/8@1:1/2@1:2"}, True),
        ({"benches": ""}, True),
        ({"berm_width": None}, True),
        ({"benches": "８＠１：０．７５；８＠４５°"}, False),
        ({"benches": "8@1:1/8@1:1", "berm_width": 3}, False),
    ],
)
def test_an_assessment_and_a_section_speak_for_the_benches_as_they_were(north, change, lapses):
    assessed, drawn = make_slope("assessed", **CUT), make_slope("drawn", **CUT)
    Assessment.objects.create(slope=assessed, state="stable", reference="R-1")
    CrossSection.objects.create(slope=drawn, geometry=PLAIN)
    for slope, code in ((assessed, "assessment_lapsed"), (drawn, "section_outdated")):
        edit(slope, **change)
        assert (code in reason_codes(slope)) == lapses


def test_benches_that_show_a_rock_slope_to_be_higher_end_an_assessment_from_before_there_were_any(north):
    slope = make_slope(material="rock", cohesion=None)
    assessment = Assessment.objects.create(slope=slope, state="stable", reference="R-1")
    del assessment.conditions["benches"], assessment.conditions["berm_width"]
    assessment.save()
    edit(slope, benches="3x10@30")
    assert "assessment_lapsed" in reason_codes(slope)


def test_unreadable_benches_that_a_script_stored_fail_only_their_own_slope(slope):
    edit(slope, benches="three")
    assert "scoring_failed" in reason_codes(slope) and score_of(slope).needs_assessment
