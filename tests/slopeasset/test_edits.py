"""An edit never undoes what somebody else changed after its form was opened."""

import json
from functools import partial

import pytest
from django.contrib import admin
from django.urls import reverse

from maintenance.choices import Decision
from maintenance.models import WorkOrder
from maintenance.services import orders
from monitoring.models import Instrument
from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopes.models import CrossSection, Slope
from slopes.models.register import touch
from tests.api import world
from tests.api.conftest import api
from tests.conftest import PASSWORD, sign_in
from tests.pages import asks_before_leaving, at_once, form_of, signed_in
from tests.records import edit, inspect, open_causes
from tests.scoring.stability.examples import PLAIN

OVERTAKEN = "This record was changed after you opened it"


def address(record):
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])


def differences(page):
    return [tuple(difference) for difference in page.context["differences"]]


@pytest.fixture
def draft(db):
    return copy_as_draft(rule_set_in_use(), "Draft")


def test_an_old_form_keeps_what_was_typed_and_a_colleagues_edit_and_its_flag(slope, manager, engineer):
    client = signed_in(manager)
    old = form_of(client.get(address(slope)))
    with audit.acting(engineer, "survey.xlsx"):
        edit(slope, cohesion=2, friction_angle=12)

    held = client.post(address(slope), old | {"name": "Quarry bend"})
    assert OVERTAKEN in held.text and "<b>engineer</b>" in held.text and "survey.xlsx" in held.text
    assert [(stored, typed) for _label, stored, typed in differences(held)] == [("2.0", None), ("12.0", None)]
    assert Slope.objects.get().name == ""

    assert client.post(address(slope), form_of(held)).status_code == 302
    assert Slope.objects.values_list("name", "cohesion", "friction_angle").get() == ("Quarry bend", 2, 12)
    assert open_causes(slope) == {"stability"}


def test_where_both_changed_a_field_both_values_are_shown_and_the_user_decides(slope, manager):
    client = signed_in(manager)
    old = form_of(client.get(address(slope)))
    edit(slope, material="rock", temporary=False)
    held = client.post(address(slope), old | {"material": ""})
    assert [row[1:] for row in differences(held)] == [("Rock", ""), ("No", None)]
    assert "Replaces theirs if you save" in held.text
    client.post(address(slope), form_of(held))
    assert Slope.objects.values_list("material", "temporary").get() == ("", False)


def test_a_change_made_while_a_mistake_is_mended_is_noticed(slope, manager):
    client = signed_in(manager)
    refused = client.post(address(slope), form_of(client.get(address(slope))) | {"height": "-1", "name": "Bend"})
    edit(slope, cohesion=2)
    held = client.post(address(slope), form_of(refused) | {"height": "13"})
    client.post(address(slope), form_of(held))
    assert Slope.objects.values_list("name", "height", "cohesion").get() == ("Bend", 13, 2)


def test_scoring_and_a_sign_in_are_no_change(client, slope, administrator, engineer):
    editor = signed_in(administrator)
    opened = {record: form_of(editor.get(address(record))) for record in (slope, engineer)}
    inspect(slope, R4=60)
    touch([slope.pk])
    client.post("/login/", {"username": "engineer", "password": PASSWORD})
    assert [editor.post(address(record), form).status_code for record, form in opened.items()] == [302, 302]


def test_every_change_form_carries_its_note_and_saves_untouched(administrator):
    world.add_agency_records()
    world.add_district("East")
    client, tried = signed_in(administrator), set()
    for model in admin.site._registry:
        record = model._default_manager.order_by("pk").last()
        page = client.get(address(record)) if record else None
        if page and page.status_code == 200 and page.context.get("has_change_permission"):
            answer = client.post(address(record), form_of(page))
            assert "_opened" in form_of(page) and answer.status_code == 302, (model, answer.context["errors"])
            tried.add(model._meta.model_name)
    assert tried >= {
        "slope",
        "crosssection",
        "ruleset",
        "instrument",
        "gauge",
        "user",
        "workorder",
        "measure",
        "webhook",
    }


def test_a_users_districts_and_deactivation_are_not_undone(administrator, engineer, south):
    client = signed_in(administrator)
    old = form_of(client.get(address(engineer)))
    engineer.districts.set([south])
    edit(engineer, is_active=False)
    held = client.post(address(engineer), old | {"first_name": "Wei"})
    assert [stored for _label, stored, _typed in differences(held)] == ["South", "No"]
    client.post(address(engineer), form_of(held))
    engineer.refresh_from_db()
    assert (engineer.first_name, engineer.is_active, list(engineer.districts.all())) == ("Wei", False, [south])


def test_a_sections_geometry_is_not_undone(slope, engineer):
    section, client = CrossSection.objects.create(slope=slope, geometry=world.SECTION), signed_in(engineer)
    old = form_of(client.get(address(section)))
    edit(section, geometry=world.SECTION | {"kh": 0.2})
    held = client.post(address(section), old | {"includes_supports": "on"})
    assert json.loads(form_of(held)["geometry"][0])["kh"] == 0.2
    client.post(address(section), form_of(held))
    section.refresh_from_db()
    assert section.includes_supports and section.geometry["kh"] == 0.2


def test_a_section_is_not_saved_as_agreeing_with_a_register_that_worsened_unseen(slope, engineer, manager):
    section, client = CrossSection.objects.create(slope=slope, geometry=PLAIN), signed_in(engineer)
    old = form_of(client.get(address(section)))
    with audit.acting(manager, "survey.xlsx"):
        edit(slope, cohesion=2)
    held = client.post(address(section), old)
    assert differences(held) == [("N-1: Cohesion (kPa)", "2.0", None)] and "survey.xlsx" in held.text
    assert CrossSection.objects.get().register_when_saved["cohesion"] == 25
    assert client.post(address(section), form_of(held)).status_code == 302


def test_a_rule_sets_limits_are_not_undone(draft, administrator):
    client, rule = signed_in(administrator), draft.checklist_items.first()
    old = form_of(client.get(address(draft)))
    with audit.acting(administrator, "another tab"):
        edit(rule, d_from=999)
    held = client.post(address(draft), old | {"checklist_items-0-importance": "9"})
    assert differences(held) == [(f"{rule}: D from", "999.0", None)] and "another tab" in held.text
    client.post(address(draft), form_of(held))
    rule.refresh_from_db()
    assert (rule.d_from, rule.importance) == (999, 9)


def test_a_draft_that_was_put_in_use_meanwhile_says_so_and_shows_what_was_typed(draft, administrator):
    client = signed_in(administrator)
    old = form_of(client.get(address(draft)))
    put_in_use(draft)
    answer = client.post(address(draft), old | {"notes": "My reasons"})
    assert "closed to your edits" in answer.text
    assert differences(answer) == [("Notes", None, "My reasons")]
    assert rule_set_in_use().notes == ""


def test_what_was_typed_in_an_order_that_was_finished_meanwhile_is_not_silently_dropped(administrator):
    world.add_agency_records()
    world.add_district("East")
    order, client = WorkOrder.objects.get(), signed_in(administrator)
    order.reports.update(status=Decision.RETURNED)
    old = form_of(client.get(address(order)))
    orders.finish(order)
    held = client.post(address(order), old | {"deadline": "2099-01-01"})
    assert ("Deadline", None, "2099-01-01") in differences(held)


def test_a_note_from_another_record_is_refused(slope, north, administrator):
    client = signed_in(administrator)
    note = form_of(client.get(address(north)))["_opened"]
    assert client.post(address(slope), form_of(client.get(address(slope))) | {"_opened": note}).status_code == 400


def test_of_two_forms_saved_together_one_is_held(transactional_db, slope, manager, engineer):
    saves = []
    for user, typed in ((manager, {"height": "14"}), (engineer, {"cohesion": "20"})):
        client = signed_in(user)
        saves.append(partial(client.post, address(slope), form_of(client.get(address(slope))) | typed))
    assert sorted(answer.status_code for answer in at_once(*saves)) == [200, 302]


def test_patches_of_different_fields_all_stand(transactional_db, slope, manager):
    Instrument.objects.create(code="M1", kind="crack", slope=slope)
    given = {"name": "Crest", "warning": 5, "alarm": 9, "rate_warning": 2}
    at_once(*(partial(api(manager).patch, "/api/v1/instruments/M1/", dict([pair]), "json") for pair in given.items()))
    assert Instrument.objects.values(*given).get() == given


def test_a_patch_with_an_old_tag_is_refused(slope, manager):
    client, url = api(manager), "/api/v1/slopes/N-1/"
    tag = client.get(url)["ETag"]
    touch([slope.pk])
    first = client.patch(url, {"height": 14}, "json", headers={"If-Match": tag})
    assert first.status_code == 200 and first["ETag"] == client.get(url)["ETag"] != tag
    assert client.patch(url, {"height": 9}, "json", headers={"If-Match": tag}).status_code == 412
    assert AuditEntry.objects.filter(kind="slopes.slope").latest("pk").changes == {"height": [12, 14]}


@pytest.mark.browser
def test_in_a_browser_a_held_form_asks_before_it_is_left_and_saves_the_second_time(
    browser, live_server, slope, manager, engineer
):
    page = browser.new_page()
    sign_in(page, live_server.url + address(slope), manager)
    page.fill("[name=name]", "Quarry bend")
    page.fill("[name=cohesion]", "30")
    with audit.acting(engineer, "survey.xlsx"):
        edit(slope, cohesion=2, material="rock", temporary=True)
    page.click("[name=_save]")
    page.wait_for_selector("text=Nothing was saved yet")
    assert page.locator(".meanwhile tbody tr").count() == 3
    assert page.locator(".meanwhile .badge").count() == 1
    assert asks_before_leaving(page)
    page.fill("[name=cohesion]", "2")
    with page.expect_navigation():
        page.click("[name=_save]")
    assert Slope.objects.values_list("name", "cohesion", "temporary").get() == ("Quarry bend", 2, True)
