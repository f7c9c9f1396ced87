"""The agency's own fields, by every route."""

import csv
import io
import re
import shlex
import subprocess
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.urls import reverse

from scoring.services.scores import score_slopes
from slopeasset.common.audit_wording import word_changes
from slopeasset.common.models import AuditEntry
from slopes.models import CustomField, Slope
from slopes.services import search
from slopes.services.custom_fields import misfits, save_field
from tests.conftest import sign_in
from tests.slopeasset.tabular.helpers import counts, places, submit, upload

pytestmark = pytest.mark.usefixtures("announced", "jobs_run_at_commit")
LEDGER = """code,district,lon,lat,Owner,Setback (ft),Lease ends,Hazard,Listed
A,North,110.1,30.1,County,12.5,2031-05-01,危岩体,yes
B,North,110.2,30.2,Rail <b>,about 40,1 May 2029,slide,no
C,North,110.3,30.3,,0,,危岩体,
D,South,110.4,30.4,county,7,,flow,是
"""
TYPES = {"Owner": "text", "Setback (ft)": "number", "Lease ends": "date", "Hazard": "choice", "Listed": "yes_no"}
FILTERS = [
    ({"cf_owner": "COUNTY"}, "A"),
    ({"cf_hazard": "危岩体"}, "AC"),
    ({"cf_hazard": "flow"}, ""),
    ({"cf_listed": "false"}, "B"),
    ({"cf_setback": 0}, "C"),
    ({"cf_setback__gte": 5, "cf_setback__lte": 40}, "AB"),
    ({"cf_lease_ends__gte": "2030-01-01"}, "A"),
    ({"cf_setback__lte": 20, "cf_hazard": "危岩体", "cf_listed": "true"}, "A"),
]
SLOPE_LIST, RISK_LIST = "/admin/slopes/slope/", "/admin/scoring/score/"


@pytest.fixture
def fields(load, north, south):
    assert counts(load(LEDGER, new_fields=TYPES)) == (4, 0, 0)
    return {field.name: field for field in CustomField.in_use()}


def listed(api, **query):
    return "".join(slope["code"] for slope in api.get("/api/v1/slopes/", query).data["results"])


def values(api, code):
    return api.get(f"/api/v1/slopes/{code}/").json()["custom_fields"]


def exported(command):
    call_command(command, "-", stdout=(text := io.StringIO()))
    return text.getvalue()


def test_an_import_makes_typed_fields_which_the_next_file_finds(fields, load, api):
    expected = {"owner": "Rail <b>", "setback": 40, "lease_ends": "2029-05-01", "hazard": "slide", "listed": False}
    assert values(api, "B") == expected
    assert (fields["setback"].unit, fields["hazard"].choices) == ("ft", ["危岩体", "slide", "flow"])
    assert counts(load(LEDGER)) == counts(load(LEDGER, new_fields=TYPES)) == (0, 0, 4)
    assert counts(load("code,SETBACK (m)\nA,3.048\n")) == (0, 1, 0) and values(api, "A")["setback"] == 10
    wrong = load("code,setback,hazard\nA,far,fire\n")
    assert places(wrong) == [(2, "setback", "far"), (2, "hazard", "fire")]


def test_a_dry_run_or_a_refused_file_makes_no_field(load):
    assert "New custom field: Owner (Text)" in load(LEDGER, new_fields=TYPES, dry_run=True).notes
    assert not load(LEDGER, new_fields={"Owner": "number"}).stored
    assert load(LEDGER, new_fields={"Tenant": "text"}).blocked and load(LEDGER, new_fields={"Owner": "blob"}).blocked
    assert not CustomField.objects.exists()


@pytest.mark.parametrize("few", [5000, 0])
def test_each_list_filters_alike_and_within_the_users_districts(fields, api, office, monkeypatch, few):
    monkeypatch.setattr(search, "FEW_MATCHES", few)
    monkeypatch.setattr("desk.services.figures.MOST_COUNTED_LIVE", few)
    score_slopes(list(Slope.objects.values_list("pk", flat=True)))
    for query, codes in FILTERS:
        assert listed(api, **query) == codes
        assert "".join(slope.code for slope in office.get(SLOPE_LIST, query).context["cl"].result_list) == codes
        assert "".join(row.slope.code for row in office.get(RISK_LIST, query).context["page"].rows) == codes


def test_a_range_is_paged_in_the_order_of_its_values_and_a_wrong_filter_is_refused(fields, api, office):
    first = api.get("/api/v1/slopes/", {"cf_setback__gte": 0, "page_size": 2}).data
    assert [slope["code"] for slope in first["results"] + api.get(first["next"]).data["results"]] == ["C", "A", "B"]
    for query in ({"cf_setback__gte": "nan"}, {"cf_hazard": "fire"}, {"cf_nothing": "x"}, {"cf_owner": "\0"}):
        assert api.get("/api/v1/slopes/", query).status_code == 400
    assert "a filter is wrong" in office.get(SLOPE_LIST, {"cf_hazard": "fire"}).text


def test_kept_text_is_searched_though_it_is_no_field_but_its_headers_are_not(load, north, south, api, office):
    load(LEDGER)
    api.patch("/api/v1/slopes/B/", {"extra": {"note": "小危岩体"}})
    assert (listed(api, search="危岩"), listed(api, search="cOUNTY"), listed(api, search="Hazard")) == ("ABC", "A", "")
    assert len(office.get(SLOPE_LIST, {"q": "危岩体"}).context["cl"].result_list) == 3
    assert len(office.get(RISK_LIST, {"q": "危岩体"}).context["unlisted"]) == 3


def test_the_api_writes_values_audits_them_and_describes_them(fields, api, manager):
    answer = api.patch("/api/v1/slopes/A/", {"code": "Z", "custom_fields": {"setback": 3, "owner": None}})
    assert answer.json()["custom_fields"] == values(api, "Z") and answer.data["custom_fields"]["listed"] is True
    assert (listed(api, cf_setback=3), listed(api, cf_owner="county"), listed(api, cf_hazard="危岩体")) == (
        "Z",
        "",
        "CZ",
    )
    word_changes([entry := AuditEntry.objects.latest("pk")], manager)
    assert entry.worded_changes[1:] == [("Owner", "County → –"), ("Setback (ft)", "12.5 → 3")]
    for wrong in ({"setback": True}, {"setback": "far"}, {"hazard": "fire"}, {"tenant": 1}, {"owner": []}, [1]):
        assert api.patch("/api/v1/slopes/Z/", {"custom_fields": wrong}).status_code == 400
    assert api.patch("/api/v1/slopes/Z/", {"extra": {}}).data["custom_fields"]["setback"] == 3
    api.post("/api/v1/bulk/slopes/", [{"code": "E", "district": "North", "custom_fields": {"listed": False}}])
    assert listed(api, cf_listed="false") == "BE"
    schema = api.get("/api/v1/schema/", {"format": "json"}).json()
    assert schema["components"]["schemas"]["Slope"]["properties"]["custom_fields"]["properties"].keys() == fields.keys()
    assert "cf_setback__gte" in [one["name"] for one in schema["paths"]["/api/v1/slopes/"]["get"]["parameters"]]


def test_renaming_retyping_and_retiring_lose_nothing(fields, api, administrator, load):
    def change(**given):
        field = CustomField.objects.get(pk=fields["owner"].pk)
        vars(field).update(given)
        return save_field(field, administrator)

    kept, versions = list(Slope.objects.values_list("extra")), api.get("/api/v1/field-slopes/versions/").data
    field = change(type="number", name="keeper", label="Keeper")
    assert [slope.code for slope in misfits(field, administrator)] == ["A", "B", "D"]
    assert values(api, "A")["keeper"] is None and api.get("/api/v1/field-slopes/versions/").data != versions
    assert "extra:Owner" in (text := exported("export_slopes")) and counts(load(text)) == (0, 0, 4)
    change(retired=True)
    assert "keeper" not in values(api, "A") and ",Owner" in exported("export_slopes")
    change(retired=False, type="text")
    assert listed(api, cf_keeper="county") == "A" and list(Slope.objects.values_list("extra")) == kept


def test_a_field_cannot_shadow_our_columns_or_another_field(fields, load, api):
    for given in ({"label": "Height"}, {"label": "坡高"}, {"label": "x1", "name": "revision"}, {"label": "OWNER"}):
        with pytest.raises(ValidationError):
            save_field(CustomField(type="text", **given), None)
    assert api.post("/api/v1/custom-fields/", {"label": "Ru", "type": "text"}).status_code == 400
    assert api.post("/api/v1/custom-fields/", {"label": "Geology", "type": "text"}).status_code == 201
    load("code,geology\nA,granite\n")
    assert (Slope.objects.get(code="A").material, values(api, "A")["geology"]) == ("rock", "granite")


def test_an_undo_puts_back_each_value_that_nobody_has_changed_since(fields, load, api):
    report = load("code,Owner,setback\nA,City,99\n")
    api.patch("/api/v1/slopes/A/", {"custom_fields": {"setback": 5}})
    call_command("undo_import", str(report.import_id), "--yes")
    assert listed(api, cf_owner="county", cf_setback=5) == "A"


def test_fields_reach_the_exports_the_printout_the_phone_and_a_viewer(fields, load, api, client, viewer):
    assert counts(load(exported("export_slopes"))) == (0, 0, 4)
    for command in ("export_slopes", "export_scores"):
        row = next(row for row in csv.DictReader(io.StringIO(exported(command))) if row["code"] == "B")
        assert [row[name] for name in fields] == ["Rail <b>", "40", "2029-05-01", "slide", "false"]
    (slope,) = api.get("/api/v1/field-slopes/", {"code": "C"}).data["results"]
    assert [(one["title"], one["text"]) for one in slope["custom_fields"]] == [
        ("Setback (ft)", "0"),
        ("Hazard", "危岩体"),
    ]
    client.force_login(viewer)
    pk = Slope.objects.get(code="B").pk
    for name in ("scoring_score_change", "slopes_slope_change", "desk_slope_report"):
        assert "Rail &lt;b&gt;" in client.get(reverse(f"admin:{name}", args=[pk])).text


def test_the_preview_makes_a_field_from_a_column_or_thinks_better_of_it(office):
    page = submit(
        office, upload(office, "code,Owner,Depth\nA,County,deep\n"), column_1="new:text", column_2="new:number"
    )
    assert page.context["report"]["error_count"] == 1
    submit(office, submit(office, page, column_2=""), store="all")
    assert list(CustomField.objects.values_list("name", "type")) == [("owner", "text")]
    assert Slope.objects.get().extra == {"Owner": "County", "Depth": "deep"}


def run_documented(file_name, shared_data):
    """Run the command that the manual gives for a file. A shell expands its braces."""
    manual = (Path(__file__).parents[3] / "docs/files.md").read_text()
    options = re.search(rf"import_slopes {file_name}((?:.*\\\n)*.*)", manual)[1]
    expanded = subprocess.run(["bash", "-c", f"echo {options}"], capture_output=True, text=True, check=True).stdout
    call_command("import_slopes", shared_data / "files" / file_name, *shlex.split(expanded))
    headers = {header for extra in Slope.objects.values_list("extra", flat=True) for header in extra}
    return headers - {field.header for field in CustomField.in_use()}


def test_every_column_of_changwon_is_usable(shared_data, api, administrator):
    assert run_documented("changwon-214.csv", shared_data) == set()
    kinds = Counter(Slope.objects.values_list("material", "slope_type", "wall"))
    unwalled = {("mixed", "", None): 57, ("soil", "", None): 33, ("rock", "", None): 31, ("", "", None): 1}
    assert kinds == {("", "wall", True): 92, **unwalled}
    assert Counter(Slope.objects.values_list("prior_likelihood", flat=True)) == {1: 3, 2: 74, 3: 137}
    assert not Slope.objects.filter(length=None).exists() and not Slope.objects.filter(height=None).exists()
    assert Slope.objects.filter(slope_angle=None).count() == 1  # it is blank in the file
    api.force_authenticate(administrator)
    for query, count in (({"cf_designation": "true"}, 7), ({"cf_structure": "석축"}, 67)):
        assert len(api.get("/api/v1/slopes/", query).data["results"]) == count


def test_every_column_of_the_g209_ledger_is_usable(shared_data, api, administrator):
    # The grid coordinates are kept beside the position that they give.
    assert run_documented("g209-ledger-gbk.csv", shared_data) == {"起点X", "起点Y"}
    assert not any(None in row for row in Slope.objects.values_list("length", "longitude", "chainage_end"))
    assert Slope.objects.filter(material="rock").count() == 13
    api.force_authenticate(administrator)
    for query, count in (({"search": "危岩体"}, 12), ({"cf_灾害类型": "危岩体"}, 12), ({"cf_岩性": "灰岩"}, 5)):
        assert len(api.get("/api/v1/slopes/", query).data["results"]) == count


@pytest.mark.servers
def test_an_engineer_turns_kept_text_into_a_field_and_uses_it(browser, live_server, engineer, load):
    load(LEDGER.replace("about 40", "<far>"), new_fields={"Hazard": "choice", "Lease ends": "date"})
    page, errors = browser.new_page(viewport={"width": 1280, "height": 1000}), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    sign_in(page, live_server.url + reverse("admin:slopes_customfield_add"), engineer)
    page.fill("[name=label]", "Setback")
    page.select_option("[name=header]", "Setback (ft)")
    page.select_option("[name=type]", "number")
    page.click("[name=_save]")
    page.click("text=does not fit “Setback”: 1")
    page.click("td a:text-is('B')")
    page.wait_for_selector("text=It holds “<far>”")
    page.fill("[name=cf_lease_ends]", "2040-02-03")
    page.click("[name=_save]")
    page.wait_for_selector("text=<far> (does not fit this field)")
    assert CustomField.objects.get(name="lease_ends").kept_by(Slope.objects.get(code="B")).value == date(2040, 2, 3)

    page.goto(live_server.url + reverse("admin:desk_map"))
    page.select_option("[name=colour]", "hazard")
    page.click("button:text('Filter')")
    page.wait_for_selector("#map-colours :text('slide')")
    assert (page.locator(".pin .hue-0").count(), page.locator(".pin .hue-1").count()) == (2, 1)
    page.goto(live_server.url + "/field/#/slope/A")
    page.wait_for_selector("tr:has-text('Setback (ft)') :text('12.5')")
    assert errors == []
