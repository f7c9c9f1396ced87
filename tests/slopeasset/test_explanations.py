"""Pages explain their terms, and say why a list is empty."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.utils.html import escape

from maintenance.forms import PlanForm
from scoring.models import Flag
from slopeasset.common.terms import TERMS
from slopes.models import LibraryMaterial
from tests.pages import signed_in
from tests.records import WEAK, edit, inspect, make_slope

pytestmark = pytest.mark.any_database

# Each has a page of its own in place of the admin's list.
OWN_PAGES = {"Score", "Notice", "LossRules", "Escalation", "Installation"}


def test_every_list_has_a_sentence_for_when_it_is_empty():
    lacking = {model.__name__ for model, model_admin in admin.site._registry.items() if not model_admin.when_empty}
    assert lacking == OWN_PAGES


def test_an_empty_list_says_what_would_fill_it_unless_a_filter_emptied_it(manager, north, south):
    client, hidden = signed_in(manager), "the search or the filters hide them all"
    make_slope("S-1", district=south)
    for query in ("", "?q=S-1"):
        text = client.get("/admin/slopes/slope/" + query).text
        assert "Import your ledger, or add slopes" in text and hidden not in text
    assert "Slopes are ranked here once" in client.get("/admin/scoring/score/").text

    slope = make_slope(district=north, **WEAK)
    inspect(slope)
    for query in ("?q=S-1", "?material__exact=rock"):
        text = client.get("/admin/slopes/slope/" + query).text
        assert hidden in text and "Import your ledger" not in text
    assert "Clear the filters" in client.get("/admin/scoring/score/?q=S-1").text
    assert "No slope is on this list now" in client.get("/admin/scoring/score/?list=urgent").text
    assert "No inspection awaits review" in client.get("/admin/inspections/inspection/?status__exact=submitted").text
    edit(slope, retired=True)
    assert Flag.objects.exists() and "A flag opens when" in client.get("/admin/scoring/flag/?district=").text

    manager.districts.clear()
    assert "Your account has no district" in client.get("/admin/slopes/slope/").text


@pytest.mark.parametrize(
    ("address", "keys"),
    [
        ("/admin/slopes/slope/add/", ("ru", "kh", "chainage", "consequence")),
        ("/admin/slopes/librarymaterial/", ("cohesion",)),
        ("/admin/scoring/score/", ("risk", "provisional", "partial", "fos")),
        ("/admin/scoring/score/{pk}/change/", ("ru", "risk", "likelihood", "screening", "fos", "chainage")),
        ("/field/", ("chainage",)),
    ],
)
def test_terms_are_explained_in_forms_lists_and_pages(manager, north, address, keys):
    LibraryMaterial.objects.create(name="Clay", source="Report 7", unit_weight=19, cohesion=12, friction_angle=24)
    text = signed_in(manager).get(address.format(pk=make_slope(district=north, **WEAK).pk)).text
    assert [key for key in keys if escape(str(TERMS[key].meaning)) not in text] == []


def test_the_other_fields_of_a_term_exist():
    fields = {field.name for model in apps.get_models() for field in model._meta.fields}
    assert {name for term in TERMS.values() for name in term.other_fields} <= {*fields, *PlanForm.base_fields}
