"""Checklists are data: what an engineer adds or changes reaches everything, and stored values outlast it."""

import csv
import io

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from desk.services.reports import district_year
from inspections.checklist import Item
from inspections.models import ChecklistItem, Inspection
from inspections.models.checklist import checklist_of
from inspections.starter import STARTER
from maintenance.models import Measure
from maintenance.services.proposals import propose
from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from slopeasset.tabular.models import Import
from slopes.models import RuleSet
from tests.inspections.posts import INSPECTIONS, as_user, body
from tests.records import days_ago, edit, make_slope, open_causes, score_of

pytestmark = pytest.mark.usefixtures("db")
BURROWS = {
    **{"code": "X1", "name": "animal burrows", "name_zh": "动物洞穴", "group": "Wildlife", "position": 5},
    **{"low": 0, "high": 500, "worse": "high", "c_from": 4, "d_from": 10, "role": "ground"},
    **{"measure": "fill the burrows", "extent": "measured", "slope_types": ["fill"]},
}


def exported(command, *options):
    call_command(command, "-", *options, stdout=(out := io.StringIO()))
    return list(csv.DictReader(io.StringIO(out.getvalue())))


@pytest.fixture
def load(tmp_path):
    def run(command, text):
        (path := tmp_path / "file.csv").write_text(text, "utf-8")
        call_command(command, path)

    return run


def test_an_item_added_in_the_admin_reaches_the_phone_a_flag_a_price_and_an_export(
    client, administrator, inspector, slope
):
    client.force_login(administrator)
    draft = copy_as_draft(rule_set_in_use(), "With burrows")
    added = client.post("/admin/inspections/checklistitem/add/", BURROWS | {"rule_set": draft.pk})
    assert added.status_code == 302, added.context["errors"]
    previewed = client.get(f"/admin/slopes/ruleset/{draft.pk}/preview/", {"slope_type": "cut"}).context["config"]
    assert (previewed["checklist"][0]["slope_types"], previewed["slope"]["slope_type"]) == (["fill"], "cut")
    assert as_user(inspector).post(INSPECTIONS, body(X1=6)).status_code == 400

    client.post(f"/admin/slopes/ruleset/{draft.pk}/put_in_use/", {"confirmed": "1"})
    first = client.get("/field/session/", headers={"Accept-Language": "zh-hans"}).json()["checklist"][0]
    assert (first["code"], first["name"], first["group_name"]) == ("X1", "动物洞穴", "Wildlife")
    assert as_user(inspector).post(INSPECTIONS, body(X1=6)).status_code == 201
    assert open_causes(slope) == {"ground"}
    edit(Measure.objects.get(need="X1"), unit_cost=50)
    [[proposal]] = propose([slope.pk])
    assert (proposal.title, proposal.cost) == ("Fill the burrows", 300)
    assert float(exported("export_inspections")[0]["X1"]) == 6
    [score] = exported("export_scores")
    assert (
        score["ground_grade"] == "C"
        and "X1 animal burrows 6 is grade C – needs repair → fill the burrows" in score["reasons"]
    )
    assert "animal burrows" in client.get(slope.get_absolute_url()).text
    assert (
        client.post("/admin/inspections/checklistitem/add/", BURROWS | {"rule_set": draft.pk, "code": "X2"}).status_code
        == 200
    )


def test_the_embankment_and_the_cliff_are_flagged(inspector, north, load):
    bank = make_slope("bank", slope_type="fill", district=north)
    cliff = make_slope("cliff", material="rock", height=50, anchors=True, district=north)
    assert as_user(inspector).post(INSPECTIONS, body("bank", G1=80, G3="Fresh", G4="流水")).status_code == 201
    load("import_inspections", f"slope,date,K1,K2,P1,P2,K3\ncliff,{days_ago(1)},2,落入边沟,12,3,none\n")
    assert (open_causes(bank), score_of(bank).ground_grade, score_of(bank).needs_assessment) == ({"ground"}, "D", True)
    assert {"ground", "health"} <= open_causes(cliff) and score_of(cliff).health_grade == "D"
    assert cliff.inspection_set.get().answers == {"K1": 2, "K2": "in the ditch", "P1": 12, "P2": 3, "K3": "none"}
    listed = as_user(inspector).get("/api/v1/scores/", {"ground_grade": "D"}).data["results"]
    assert {row["code"] for row in listed} == {"bank", "cliff"}


def test_a_phone_that_was_offline_through_a_change_loses_nothing(inspector, slope):
    draft, client = copy_as_draft(rule_set_in_use(), "Changed"), as_user(inspector)
    sent, waiting = body(ago=2, G4="damp"), body(G1=900, G4="damp", G5=40)
    assert client.post(INSPECTIONS, sent).status_code == 201
    items = {row.code: row for row in draft.checklist_items.all()}
    edit(items["G5"], retired=True)
    edit(items["G1"], high=500)
    edit(items["G4"], choices=items["G4"].choices.replace("damp", "moist / damp"))
    put_in_use(draft)
    assert (client.post(INSPECTIONS, sent).status_code, client.post(INSPECTIONS, waiting).status_code) == (200, 201)
    row = exported("export_inspections")[-1]
    assert (float(row["G1"]), row["G4"], float(row["G5"])) == (900, "damp", 40)


@pytest.mark.parametrize(
    ("code", "change", "refusal"),
    [("G1", {"unit": "cm"}, "another unit"), ("G4", {"choices": "dry | 干 | A\nwet | 湿 | C"}, "may hold “damp”")],
)
def test_a_code_keeps_its_meaning(code, change, refusal):
    draft = copy_as_draft(rule_set_in_use(), "Changed")
    edit(draft.checklist_items.get(code=code), **change)
    with pytest.raises(ValidationError, match=refusal):
        put_in_use(draft)


@pytest.mark.parametrize(("kind", "language"), [("csv", "en"), ("xlsx", "zh-hans")])
def test_an_exported_checklist_imports_as_the_same_draft(tmp_path, settings, kind, language):
    settings.LANGUAGE_CODE = language
    call_command("export_checklist", path := tmp_path / f"checklist.{kind}")
    call_command("import_checklist", path, stdout=(out := io.StringIO()))
    assert "0 new, 0 changed, 28 unchanged" in out.getvalue()
    assert list(checklist_of(RuleSet.objects.get(put_in_use_at=None))) == list(checklist_of(rule_set_in_use()))


def test_an_imported_checklist_changes_only_its_draft_and_a_bad_row_stores_nothing(load):
    header = "code,name,group,c_from,measure,materials\n"
    with pytest.raises(CommandError, match="Write one of: soil"):
        load("import_checklist", header + "X1,burrows,ground,4,fill them,clay\n")
    assert not ChecklistItem.objects.filter(code="X1").exists()
    load("import_checklist", header + 'X1,burrows,ground,4,fill them,"soil, mixed"\nG1,crack,ground,20,seal,\n')
    draft = checklist_of(RuleSet.objects.get(put_in_use_at=None))
    assert (draft["X1"].materials, draft["G1"].limits, len(draft.by_code)) == (["soil", "mixed"], (2, 20, 50), 29)
    assert checklist_of(rule_set_in_use())["G1"].limits == (2, 10, 50)


def test_a_file_changes_only_its_own_items_and_is_undone_item_by_item(slope, load):
    day = days_ago(1)
    load("import_inspections", f"slope,date,G1,G2,G4\nN-1,{day},1,2,damp\n")
    load("import_inspections", f"slope,date,G1,G4,G5\nN-1,{day},,muddy,7\n")
    mistake = Import.objects.latest("pk")
    load("import_inspections", f"slope,date,G5\nN-1,{day},9\n")
    assert Inspection.objects.get().answers == {"G2": 2, "G4": "muddy", "G5": 9}
    call_command("undo_import", mistake.pk, "--yes")
    assert Inspection.objects.get().answers == {"G1": 1, "G2": 2, "G4": "damp", "G5": 9}


def test_a_checklist_that_replaces_ours_hides_no_defect_and_denies_no_works(slope, load):
    load("import_inspections", f"slope,date,G1\n{slope.code},{days_ago(9)},80\n")
    load("import_checklist", "code,retired\n" + "".join(f"{item.code},yes\n" for item in STARTER))
    draft = RuleSet.objects.latest("pk")
    index = {"code": "X1", "name": "index", "high": 100, "worse": "low", "c_from": 60, "measure": "rebuild"}
    ChecklistItem.objects.create(rule_set=draft, group="Ours", **index)
    put_in_use(draft)
    call_command("score")
    [score] = exported("export_scores")
    assert score["needs_assessment"] == "true" and "no protection works" not in score["reasons"]
    assert "G1 widest ground crack 80 mm was grade D" in score["reasons"]
    with pytest.raises(CommandError, match="Give a number"):  # and not "Write 0 for no defect"
        load("import_inspections", f"slope,date,X1\n{slope.code},{days_ago(1)},none\n")


def test_a_choice_may_be_given_as_its_grade_where_that_is_not_ambiguous(slope, load):
    load("import_inspections", f"slope,date,G3,G4\n{slope.code},{days_ago(1)},C,d\n")
    assert Inspection.objects.get().answers == {"G3": "fresh", "G4": "muddy"}
    by_number = Item(code="X1", name="", choices="5 | 优 | A\n4 | 良 | A\n1 | 差 | D")
    by_letter = Item(code="X2", name="", choices="A | 甲 | A\nB | 乙 | A\nE | 戊 | D")
    assert (by_number.parse(4.0), by_number.parse("D"), by_letter.parse("b")) == ("4", "1", "B")
    for item, letter in ((by_number, "A"), (by_number, "B"), (by_letter, "D")):
        with pytest.raises(ValidationError):
            item.parse(letter)


def test_the_years_report_does_not_call_a_slope_sound_for_its_works(administrator, slope, load):
    works = [item.code for item in STARTER.weighted if not item.is_of_site]
    load("import_inspections", f"slope,date,{','.join(works)}\n{slope.code},{days_ago(0)}{',0' * len(works)}\n")
    now = {label: count for label, _, count, _ in district_year(administrator, None, days_ago(0).year)["standing"]}
    assert (now["Protection works: A – sound"], now["Ground: A – sound"]) == (1, 0)
    assert now["Ground: No grade, or a partial A or B"] == 1


def test_no_undo_is_offered_for_an_import_that_only_made_a_draft(load, capsys):
    load("import_checklist", "code,b_from\nG1,3\n")
    assert "undo_import" not in capsys.readouterr().out
    with pytest.raises(CommandError, match="only made a draft"):
        call_command("undo_import", Import.objects.get().pk, "--yes")


def test_an_agencys_own_meaning_for_a_letter_is_remembered(slope, load, tmp_path):
    (path := tmp_path / "first.csv").write_text(f"slope,date,G4\n{slope.code},{days_ago(2)},A\n")
    call_command("import_inspections", path, "--value", "G4:A=muddy")
    load("import_inspections", f"slope,date,G4\n{slope.code},{days_ago(1)},A\n")
    assert [one.answers for one in Inspection.objects.all()] == [{"G4": "muddy"}] * 2


def test_a_confirmed_grade_is_shown_as_that_of_the_works(client, administrator, slope, load):
    load("import_inspections", f"slope,date,D1,G1,grade\n{slope.code},{days_ago(1)},0,80,A\n")
    client.force_login(administrator)
    page = client.get(slope.get_absolute_url()).text
    assert "confirmed grade A – sound for the protection works" in page and "Protection works: A – sound" in page
