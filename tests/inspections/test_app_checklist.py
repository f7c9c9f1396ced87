"""The field app's form follows the checklist, whatever an engineer makes of it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import inspections
from inspections.checklist import NOT_PRESENT
from inspections.choices import Sketch
from inspections.models import ChecklistItem, Inspection
from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from slopes.models import CustomField
from tests.conftest import sign_in
from tests.inspections.posts import image
from tests.records import NO_DEFECTS, edit, inspect, make_slope, open_causes, score_of


def test_every_sketch_is_drawn():
    drawings = (Path(inspections.__file__).parent / "static/field/sketches.js").read_text()
    assert re.findall(r"^    (\w+): \[$", drawings, re.MULTILINE) == Sketch.values


@pytest.mark.browser
@pytest.mark.any_database
def test_the_embankment_and_the_cliff_are_flagged_from_the_routine_form_offline(phone, inspector, north):
    bare = {"district": north, "drains": True, "surface": False, "wall": False}
    bank = make_slope("bank", slope_type="fill", anchors=False, **bare)
    cliff = make_slope("cliff", material="rock", height=50, anchors=True, **bare)
    inspect(cliff, ago=400, K3="limited", F1="yearly", **dict.fromkeys(("S1", "S2", "S3", "S4"), None))
    twin = make_slope("twin", material="rock", **bare | {"drains": False})
    inspect(twin, K4="favourable", P1=0, P2=NOT_PRESENT, **dict.fromkeys(NO_DEFECTS, NOT_PRESENT))
    worst = phone.page.locator("#worst")
    phone.start(inspector)
    phone.signal(False)
    phone.page.reload()

    phone.begin("bank")
    expect(phone.page.locator("[data-group=rock], [data-indicator=K3]")).to_have_count(0)
    phone.tap("No defects", "[data-group=drains]")
    expect(worst).to_contain_text("The groundNot seenThe worksA – sound")
    phone.page.get_by_label("G1 widest ground crack").fill("80")
    phone.tap("fresh", "[data-indicator=G3]")
    phone.tap("flowing", "[data-indicator=G4]")
    phone.tap("No defects", "[data-group=ground]")
    expect(worst).to_contain_text("The groundD – needs urgent work")
    phone.tap("Send the inspection")
    phone.sees("Left blank, and sent as not seen: F1.")
    phone.tap("Yes, send it")

    phone.begin("twin")
    expect(phone.page.locator("[data-group]").first).to_have_attribute("data-group", "ground")
    expect(worst).to_contain_text("The worksNot seen")
    phone.tap("No defects", "[data-group=support]")
    phone.tap("As last time")
    phone.move_to("cliff")
    # Both were repeated from the twin's last visit, and say nothing of this cliff.
    expect(phone.page.locator("[data-indicator=K4], [data-indicator=P2]").locator("[aria-pressed=true]")).to_have_count(
        0
    )
    phone.page.get_by_label("K1 largest loose block").fill("2")
    phone.page.get_by_label("P1 torn, corroded or full netting").fill("12")
    phone.page.get_by_label("P2 failed or loose anchor heads").fill("3")
    for group in ("drains", "ground", "rock"):
        phone.tap("No defects", f"[data-group={group}]")
    phone.tap("Not seen", "[data-group=wall]")
    phone.tap("Not seen", "[data-group=support]")
    expect(phone.page.locator("[data-group=screening]")).not_to_contain_text("No defects")
    phone.tap("As last time")
    phone.sees("Still to answer: K4.")
    phone.tap("adverse", "[data-indicator=K4]")
    phone.send()
    assert Inspection.objects.count() == 2

    phone.signal(True)
    phone.outbox_holds("sent", 2)
    seen = cliff.inspection_set.latest("pk").answers
    assert (seen["K3"], seen["K4"], seen["F1"], "G3" in seen) == ("limited", "adverse", "yearly", False)
    assert {"ground"} == open_causes(bank) and {"ground", "health"} <= open_causes(cliff)
    assert (score_of(bank).ground_grade, score_of(cliff).ground_grade, score_of(cliff).health_grade) == ("D", "D", "D")
    phone.open_slope("bank")
    expect(phone.page.locator(".grade").first).to_have_text("The groundD – needs urgent work")


@pytest.mark.browser
@pytest.mark.any_database
def test_a_draft_and_the_outbox_outlast_a_change_of_checklist_and_new_items_reach_the_phone(
    phone, browser, live_server, inspector, administrator, slope, north
):
    make_slope("N-2", district=north)
    phone.start(inspector)
    phone.signal(False)
    for code in ("N-2", "N-1"):
        phone.begin(code)
        phone.page.get_by_label("G1 widest ground crack").fill("900")
        phone.page.get_by_label("G5 deepest gully").fill("40")
        phone.tap("damp", "[data-indicator=G4]")
        phone.photograph("G5", image())
        phone.no_defects()
        if code == "N-2":
            phone.send()
    phone.tap("Outbox", "#tabs")

    draft = copy_as_draft(rule_set_in_use(), "Changed")
    items = {row.code: row for row in draft.checklist_items.all()}
    edit(items["G5"], retired=True)
    edit(items["G1"], high=500)
    edit(items["G4"], choices=items["G4"].choices.replace("damp", "moist / damp"))
    clearance = {"unit": "m", "high": 20, "worse": "low", "c_from": 2, "measure": "widen the verge", "position": 99}
    ChecklistItem.objects.create(rule_set=draft, code="X1", name="clear verge", group="ground", **clearance)
    office = browser.new_page()
    sign_in(office, f"{live_server.url}/admin/slopes/ruleset/{draft.pk}/preview/?material=rock", administrator)
    office.get_by_label("X1 clear verge").fill("1.5")
    expect(office.locator("[data-indicator=X1]")).to_contain_text("C – needs repair")
    expect(office.locator("[data-indicator=G3]")).to_have_count(0)
    put_in_use(draft)
    CustomField.objects.create(label="Owner", name="owner", header="Owner", type="text")
    edit(slope, extra={"Owner": "The county"})

    phone.signal(True)
    phone.outbox_holds("sent")
    phone.open_slope("N-1")
    phone.sees("The county")
    phone.tap("Inspect")
    phone.sees("This item has left the checklist")
    expect(phone.page.get_by_role("button", name="moist")).to_have_attribute("aria-pressed", "true")
    # Where lower is worse, a sound value cannot be taken for granted.
    expect(phone.page.locator("[data-group=ground]").get_by_role("button", name="No defects")).to_be_disabled()
    phone.page.get_by_label("X1 clear verge").fill("6")
    phone.send()
    phone.outbox_holds("sent", 2)
    stored = Inspection.objects.order_by("pk")
    assert [([*map(one.answers.get, ("G1", "G4", "G5", "X1"))], one.photos.get().indicator) for one in stored] == [
        ([900, "damp", 40, None], "G5"),
        ([900, "moist", 40, 6], "G5"),
    ]
