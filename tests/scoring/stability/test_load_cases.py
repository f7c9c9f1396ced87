"""Normal, storm and seismic cases; the rows that say what each must reach; and results that are kept."""

import math
from datetime import date
from importlib import import_module
from operator import attrgetter
from types import SimpleNamespace

import numpy as np
import pytest
from django.core.management import call_command

from scoring.engine.stability import analysis, solutions
from scoring.engine.stability.load_cases import NORMAL_SLIP, LoadCase, Way
from scoring.engine.stability.method import Mechanism
from scoring.engine.stability.section import simple_section
from scoring.models import RequiredFactor, Solution
from scoring.services.rules import copy_as_draft, load_rules, put_in_use, rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import starter_models
from scoring.verdicts.judge import judge
from scoring.verdicts.required import STARTER_FACTORS, Demand, RequiredFactors, Requirement
from scoring.verdicts.sections import PARAMETERS
from scoring.verdicts.state import SlopeFacts, SlopeState
from scoring.verdicts.what_if import soaked
from scoring.wording import as_text
from slopes.models import Assessment, CrossSection, Route, RuleSet, Stretch
from slopes.services.stretches import save_stretch
from tests.records import edit, inspect, make_slope, open_causes, reason_codes, score_of
from tests.scoring.stability.examples import WALL
from tests.scoring.stability.test_pages import api
from tests.scoring.stability.test_rock_and_wall_verdicts import FOUNDED, verdict
from tests.scoring.test_stability_rules import sand

SOIL = {"unit_weight": 19, "cohesion": 15, "friction_angle": 30}
ROCK = {"unit_weight": 24, "cohesion": 300, "friction_angle": 38, "top": [[0, -1], [20, -1], [60, 6]]}
OVER_ROCK = {"ground": [[0, 0], [20, 0], [35, 10], [60, 10]], "layers": [SOIL, ROCK]}


def stabilities(states):
    return [each.stability for each in judge(states, load_rules(RuleSet(), starter_models()))]


def state_of(section=None, **fields):
    return SlopeState(SlopeFacts("X", **fields), date.today(), section=section)


def test_slopes_that_pass_dry_and_fall_below_1_when_wet_show_it():
    rows = np.random.default_rng(16).uniform([16, 0, 20, 20, 4, 0], [22, 15, 42, 60, 25, 0], (3000, 6))
    rows = rows[analysis.simple_fos(rows) >= 1.35][:430]
    slopes = [dict(zip(PARAMETERS, row, strict=True)) for row in rows.tolist()]
    fails_wet = (analysis.simple_fos(rows + [0, 0, 0, 0, 0, 0.5]) < 1).tolist()
    assert len(rows) == 430 and sum(fails_wet) > 99
    for fails, found in zip(fails_wet, stabilities([state_of(**each, storm_ru=0.5) for each in slopes]), strict=True):
        assert (found.storm_fos < 1) == fails == (found.state == "unstable")
        assert not fails or ([one.code for one in found.wrong], found.load_case) == (["low_storm_fos"], "storm")


def test_an_assumed_storm_asks_for_assessment_and_changes_no_state():
    rows = np.random.default_rng(16).uniform([16, 0, 30, 12, 4, 0.2], [22, 3, 42, 30, 25, 0.35], (600, 6))
    rows = rows[analysis.simple_fos(rows) >= 1.35]
    slopes = [dict(zip(PARAMETERS, row, strict=True)) for row in rows.tolist()]
    short = (analysis.simple_fos(rows + [0, 0, 0, 0, 0, 0.15]) < 1.05).tolist()
    assert any(short)
    for is_short, found in zip(short, stabilities([state_of(**each) for each in slopes]), strict=True):
        assert (found.state, found.wrong) == ("stable", []) and found.storm_fos < found.fos
        assert ("assumed_storm_shortfall" in [one.code for one in found.unknown]) == is_short


@pytest.mark.parametrize(
    "storm",
    [{}, {"storm_ru": 0.4}, {"storm_ru": 0}, {"saturated_cohesion": 4, "saturated_unit_weight": 21}]
    + [{"storm_ru": 0, "saturated_friction_angle": 45}],
)
@pytest.mark.parametrize("ru", [0.1, 0.45, 0.6])
def test_a_batch_a_section_and_a_soaked_slope_have_one_storm(ru, storm):
    values = SOIL | {"slope_angle": 30, "height": 10, "ru": ru}
    plain, drawn = state_of(**values, **storm), state_of(simple_section(**values).with_layers(**storm).to_dict())
    batch, section, *wet = stabilities([plain, drawn, soaked(plain), soaked(drawn)])
    assert [section.storm_fos, *(each.fos for each in wet)] == pytest.approx([batch.storm_fos] * 3, abs=2e-4)
    assert batch.storm_fos <= batch.fos and section.storm_fos <= section.fos
    if not storm:
        assumed = {0.1: 0.25, 0.45: 0.5, 0.6: 0.6}[ru]
        assert batch.storm_fos == stabilities([state_of(**values | {"ru": assumed})])[0].fos


def test_saturated_strength_flags_only_without_the_assumed_water():
    doubtful, short = stabilities([state_of(**sand(1.4), saturated_friction_angle=angle) for angle in (30, 25)])
    assert (doubtful.state, doubtful.wrong, doubtful.load_case) == ("stable", [], "assumed_storm")
    assert (short.state, short.wrong[0].code) == ("unstable", "low_storm_fos")


def test_a_wall_has_a_storm_case_too():
    flooded = FOUNDED | {"walls": [WALL], "storm_water_table": [[-20, 0], [0, 0], [3, 5], [30, 5]]}
    [found] = stabilities([state_of(flooded)])
    assert (found.method, found.load_case) == ("bearing", "storm") and found.fos > found.required
    assert {"mechanism": "sliding", "required": 1.1, "fos": found.storm_fos} in [one.values for one in found.wrong]


def test_mixed_ground_has_a_verdict_once_its_section_has_soil_over_rock():
    layered, one_layer = (state_of(OVER_ROCK | {"layers": each}, material="mixed") for each in ([SOIL, ROCK], [SOIL]))
    assert [each.state for each in stabilities([layered, one_layer])] == ["stable", "not_assessed"]


def test_blanking_a_storm_value_holds_the_flag_and_better_ones_clear_it(db):
    slope = make_slope(**sand(1.8), storm_ru=0.5)
    assert (verdict(slope)[:2], score_of(slope).governed_by) == (("unstable", True), "Bishop's method · in a storm")
    edit(slope, storm_ru=None)
    assert reason_codes(slope)[0] == "stability_held"
    edit(slope, storm_ru=0.1)
    assert not open_causes(slope)


def test_blanking_a_storm_value_in_one_layer_holds_the_flag(db):
    firm = ROCK | {"saturated_cohesion": 200}
    softening = OVER_ROCK | {"layers": [SOIL | {"saturated_cohesion": 0}, firm]}
    stored = CrossSection.objects.create(slope=make_slope(ru=0), geometry=softening)
    assert reason_codes(stored.slope)[0] == "low_storm_fos"
    edit(stored, geometry=OVER_ROCK | {"layers": [SOIL, firm]})
    assert reason_codes(stored.slope)[0] == "stability_held"


def test_an_assessment_speaks_for_the_storm_values_of_its_day(db):
    slope = make_slope(**sand(1.8), storm_ru=0.4)
    Assessment.objects.create(slope=slope, state="stable", reference="R-1")
    assert verdict(slope) == ("stable", False, False)
    edit(slope, storm_ru=0.45)
    assert "its record has worsened since (ru in a storm)" in as_text(score_of(slope).reasons)


def test_a_missing_row_never_means_that_nothing_is_required():
    rows = [Requirement("slip", "normal", 1.5, "", 1), Requirement("slip", "normal", 1.4, "", 2)]
    required = RequiredFactors(rows).of(Demand(safety_class=3))
    assert required[NORMAL_SLIP] == required[Way(Mechanism.WEDGE, LoadCase.NORMAL)] == 1.5
    assert required[Way(Mechanism.OVERTURNING, LoadCase.NORMAL)] == 1.6
    assert required[Way(Mechanism.PLANAR, LoadCase.ASSUMED_STORM)] == 1.05


def test_the_highway_rules_are_a_draft_away_and_go_by_the_road(client, administrator, engineer):
    road = Route.objects.create(name="G1")
    stretch = Stretch.objects.create(route=road, road_class="expressway")
    beside, elsewhere = make_slope(**sand(1.27), route=road), make_slope("N-2", **sand(1.27))
    client.force_login(administrator)
    client.post(f"/admin/slopes/ruleset/{rule_set_in_use().pk}/highway/", {"name": "Highway", "confirmed": ""})
    put_in_use(RuleSet.objects.get(put_in_use_at=None))
    assert (score_of(beside).required_fos, open_causes(beside)) == (1.3, {"stability"})
    assert "an expressway or class 1 road" in as_text(score_of(elsewhere).reasons)
    save_stretch(stretch.pk, {"road_class": "class_3"}, administrator)
    assert (score_of(beside).required_fos, reason_codes(beside)[0]) == (1.25, "stability_held")
    rules = api(engineer).get("/api/v1/rules/").data
    assert (rules["permanent_3"], rules["seismic_1"], len(rules["required_factors"])) == (1.2, 1.1, 23)


def test_an_upgrade_keeps_the_factors_that_an_agency_edited(db):
    old = RuleSet.objects.create(name="Released")
    fields = {"permanent": (1.5, 1.3, 1.25), "temporary": (1.25, 1.2, 1.1), "seismic": (1.15, 1.12, 1.05)}
    vars(old).update({f"{kind}_{n}": one for kind, row in fields.items() for n, one in enumerate(row, 1)})
    models = {"RequiredFactor": RequiredFactor, "RuleSet": SimpleNamespace(objects=SimpleNamespace(all=lambda: [old]))}
    apps = SimpleNamespace(get_model=lambda app, name: models[name])
    import_module("scoring.migrations.0009_load_cases").give_required_factors(apps, None)
    made = [row.requirement for row in old.required_factors.all()]
    edited = [(row.factor, row.source) for row in made if row not in STARTER_FACTORS]
    assert edited == [(1.5, "agency"), (1.1, "agency"), (1.12, "agency")] and len(made) == len(STARTER_FACTORS)


def test_a_section_is_solved_again_only_when_it_or_the_solver_changes(client, engineer, north, monkeypatch):
    solved, solve = [], analysis._solve
    # Counted above the process's own cache, which another worker or a restart would not have.
    monkeypatch.setattr(analysis, "_solve", lambda *task: solved.append(task) or solve(*task))
    slope = make_slope(district=north)
    stored = CrossSection.objects.create(slope=slope, geometry=OVER_ROCK | {"kh": 0.1})
    first, kept = score_of(slope), len(Solution.objects.get().results)
    assert solved and first.method == "spencer" and kept == 3

    solved.clear()
    inspect(slope, R2=2)
    strict = copy_as_draft(rule_set_in_use(), "Strict")
    RequiredFactor.objects.filter(rule_set=strict, load_case="normal").update(factor=1.7)
    put_in_use(strict)
    call_command("score")
    client.force_login(engineer)
    assert "Spencer" in client.get(slope.get_absolute_url()).text
    [wet] = stabilities(list(map(soaked, load_state([slope.pk], date.today()))))
    assert (score_of(slope).fos, score_of(slope).required_fos, wet.fos, solved) == (first.fos, 1.7, first.storm_fos, [])

    monkeypatch.setattr(solutions, "solver_version", lambda: "newer")
    edit(slope, name="Renamed")
    assert solved and len(Solution.objects.get().results) == kept
    edit(stored, geometry=OVER_ROCK)
    assert len(Solution.objects.get().results) == 2
    edit(stored, retired=True)
    assert Solution.objects.get().results == {}


def test_six_parameters_are_solved_again_only_when_they_or_the_solver_change(db, monkeypatch):
    solved, solve = [], solutions.simple_fos
    monkeypatch.setattr(solutions, "simple_fos", lambda rows, *rest: solved.extend(rows) or solve(rows, *rest))
    slope = make_slope(kh=0.1)
    first = score_of(slope)
    assert len(solved) == 3  # as it is, in the assumed storm, and shaken

    solved.clear()
    inspect(slope, R2=2)
    call_command("score", "--from-scratch")
    assert (score_of(slope).fos, score_of(slope).seismic_fos, solved) == (first.fos, first.seismic_fos, [])

    edit(slope, kh=0.2)
    assert len(solved) == 1 and score_of(slope).seismic_fos < first.seismic_fos
    assert len(Solution.objects.get().simple_results) == 3
    monkeypatch.setattr(solutions, "solver_version", lambda: "newer")
    edit(slope, name="Renamed")
    assert len(solved) == 4


@pytest.mark.parametrize("name", ["kh", "firm_base_depth", "storm_ru", *PARAMETERS])
def test_a_stored_factor_is_never_used_for_other_inputs(db, name):
    values = {"unit_weight": 19, "cohesion": 30, "friction_angle": 5, "slope_angle": 20, "height": 10, "ru": 0.1}
    values |= {"kh": 0.1, "firm_base_depth": 1, "storm_ru": 0.3}
    slope, other = make_slope("S-1", **values), values | {name: 1.2 * values[name]}
    factors = attrgetter("fos", "storm_fos", "seismic_fos")
    before = factors(score_of(slope))
    edit(slope, **other)
    assert before != factors(score_of(slope)) == factors(score_of(make_slope("S-2", **other)))


def test_a_failed_search_stays_one_when_it_is_stored(monkeypatch):
    monkeypatch.setattr(analysis, "_solve", lambda *task: analysis.Analysis("bishop", math.nan))
    [found] = stabilities([state_of(OVER_ROCK)])
    monkeypatch.undo()
    [again] = stabilities([state_of(OVER_ROCK)._replace(solutions=found.solutions.used)])
    assert (again.state, again.fos, [one.code for one in again.unknown]) == ("not_assessed", None, ["search_failed"])


def test_a_shortfall_that_rests_on_a_blank_names_its_load_case(db):
    slope = make_slope(**sand(1.4) | {"kh": 0.11, "safety_class": None})
    assert "only with assumed values for: safety class (in an earthquake)" in as_text(score_of(slope).reasons)
