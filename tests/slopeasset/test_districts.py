"""Districts nest. Hubei holds Enshi, which holds Badong; Hunan has a Badong too."""

import csv
import io
import random
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.utils import timezone

from desk import tasks
from desk.forms import Selection
from desk.services import figures, map_marks, reports
from maintenance.models import Visit
from maintenance.services import programme
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice, Webhook
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import Options
from slopes.models import District, Failure, Slope
from slopes.services.districts import save_district
from slopes.tables import SLOPES
from tests.api.conftest import api, codes
from tests.conftest import member
from tests.inspections.posts import INSPECTIONS, as_user, body
from tests.pages import at_once, signed_in
from tests.records import WEAK, days_ago, edit, make_slope

BADONG = "Hubei / Enshi / Badong"


def add(name, parent=None):
    return District.objects.create(name=name, parent=parent)


def fresh(record):
    return type(record).objects.get(pk=record.pk)


def paths():
    return set(District.objects.values_list("path", flat=True))


def places():
    return dict(Slope.objects.values_list("code", "district__path"))


@pytest.fixture
def tree(db):
    hubei, hunan = add("Hubei"), add("Hunan")
    enshi, yichang = add("Enshi", hubei), add("Yichang", hubei)
    badong, namesake = add("Badong", enshi), add("Badong", hunan)
    return SimpleNamespace(hubei=hubei, hunan=hunan, enshi=enshi, yichang=yichang, badong=badong, namesake=namesake)


@pytest.fixture
def slopes(tree):
    here = WEAK | {"longitude": 110.3, "latitude": 31.0}
    return [make_slope(code, district=place, **here) for code, place in (("B", tree.badong), ("X", tree.namesake))]


@pytest.fixture
def load(db, tmp_path):
    def run(text, user=None, dry_run=False, **options):
        (path := tmp_path / "slopes.csv").write_text(text)
        return import_file(SLOPES, path, Options(**options), user, dry_run=dry_run)

    return run


def test_access_notices_and_people_roll_up(tree, slopes):
    above, beside = member("above", "manager", tree.hubei), member("beside", "manager", tree.yichang)
    assert codes(api(above).get("/api/v1/slopes/")) == ["B"]
    assert codes(api(beside).get("/api/v1/slopes/")) == []
    for slope in slopes:
        Failure.objects.create(slope=slope)
    for reader in (above, Webhook(district=tree.enshi).reader):
        assert [notice.slope.code for notice in visible(Notice.objects.all(), reader)] == ["B"]
    below = member("below", "manager", tree.badong)
    assert set(visible(User.objects.all(), below, "assign")) == {above, below}
    assert set(visible(User.objects.all(), above, "assign")) == {above, below, beside}


def test_filters_and_totals_roll_up(tree, slopes, administrator, monkeypatch):
    client, asked = signed_in(administrator), {"district": tree.hubei.pk}
    assert list(client.get("/admin/slopes/slope/", asked).context["cl"].result_list) == slopes[:1]
    assert list(Selection(asked, administrator).slopes) == slopes[:1]
    assert codes(api(administrator).get("/api/v1/slopes/", {"district": "enshi"})) == ["B"]
    flags = api(administrator).get("/api/v1/flags/", {"district": "Hubei"}).data["results"]
    assert {flag["slope"] for flag in flags} == {"B"}
    planned = programme.plan_for(administrator, Decimal(10**7), (), tree.hubei)
    assert {item.proposal.site.code for item in planned.items} == {"B"}
    for slope in slopes:
        Failure.objects.create(slope=slope)
    assert len(reports.district_year(administrator, tree.hubei, timezone.localdate().year)["failures"]) == 1
    for command in ("export_slopes", "export_scores"):
        call_command(command, "-", district="Hubei", stdout=(out := io.StringIO()))
        assert [row["district"] for row in csv.DictReader(io.StringIO(out.getvalue()))] == [BADONG]

    # A large register reads stored tallies, which follow a move with no recount.
    monkeypatch.setattr(figures, "MOST_COUNTED_LIVE", 0)
    monkeypatch.setattr(map_marks, "MOST_POINTS", 0)
    tasks.recount()
    assert figures.Figures(administrator, tree.hubei.pk).counts["list="] == 1
    assert len(map_marks.draw(Selection(asked, administrator), 100, 20, 120, 40, 5)["squares"]) == 1
    edit(tree.enshi, parent=tree.hunan)
    assert [figures.Figures(administrator, one.pk).counts["list="] for one in (tree.hubei, tree.hunan)] == [0, 2]


def test_a_name_that_fits_several_is_refused_with_the_choices(tree, load, administrator):
    choices = f"{BADONG}; Hunan / Badong"
    assert choices in load("code,district\nA,Badong\n").errors[0].message
    assert choices in api(administrator).post("/api/v1/slopes/", {"code": "A", "district": "Badong"}).text
    assert choices in api(administrator).get("/api/v1/inspections/?district=Badong").text
    with pytest.raises(CommandError, match=choices):
        call_command("plan", budget="1", district="Badong")
    # Only one of them exists for somebody of Hubei.
    sent = api(member("chief", "manager", tree.hubei)).post("/api/v1/slopes/", {"code": "A", "district": "Badong"})
    assert sent.data["district"] == BADONG


def test_columns_of_levels_make_the_nest(load):
    text = "编号,省,市,区县\nA,北京,,朝阳\nB,辽宁,朝阳市,朝阳\nC,辽宁,朝阳市,\n"
    assert load(text, dry_run=True).new == 3 and not paths()
    load(text)
    assert places() == {"A": "北京 / 朝阳", "B": "辽宁 / 朝阳市 / 朝阳", "C": "辽宁 / 朝阳市"}
    assert load(text).unchanged == 3 and len(paths()) == 5


def test_files_from_before_the_nest_keep_their_districts(north, load):
    report = load("code,province,district\nA,Hubei,North\n")
    load("code,county\nB,Badong\n")
    load("code,city,county\nC,Enshi,Badong\n", fill={"district": "North"})
    assert places() == {"A": "North", "B": None, "C": "North"} and "Hubei / North" in report.warnings[0]
    assert Slope.objects.get(code="B").extra == {"county": "Badong"}


def test_names_with_slashes_and_namesakes_round_trip(tree, load):
    homes = [add("Roads / Bridges"), add("G1/G2"), add("Badong"), tree.badong]
    for home in (*homes, add("East", homes[0])):
        make_slope(f"S{home.pk}", district=home)
    call_command("export_slopes", "-", stdout=(out := io.StringIO()))
    before, report = paths(), load(out.getvalue())
    assert (report.unchanged, paths()) == (5, before) and BADONG in report.warnings[0]
    load("code,district\nN,Bridges\n")
    assert places()["N"] == "Bridges"


def test_an_import_adds_districts_only_inside_a_managers_own(tree, load):
    manager, engineer = (member(role, role, tree.enshi) for role in ("manager", "engineer"))
    for user, path in (
        (manager, "Hubei / New"),
        (manager, "New"),
        (manager, "Hunan / Badong"),
        (engineer, f"{BADONG} / 1"),
    ):
        assert "Give one of your districts" in load(f"code,district\nA,{path}\n", user).errors[0].message
    assert load(f"code,district\nA,{BADONG} / 1\nB,\n", manager).stored
    assert places() == {"A": f"{BADONG} / 1", "B": "Hubei / Enshi"}


def test_nobody_widens_their_own_access(tree):
    user = member("bureau", "manager", tree.enshi)
    client, url = api(user), "/api/v1/districts/"
    assert client.post(url, {"name": "Mine"}).status_code == 201
    assert client.post(url, {"name": "Section", "parent": "Enshi"}).data["path"] == "Hubei / Enshi / Section"
    for refused in ({"name": "A", "parent": "Hubei"}, {"name": "Yichang"}, {"name": "badong", "parent": "Enshi"}):
        assert client.post(url, refused).status_code == 400
    for district, parent in ((tree.enshi, "Mine"), (tree.badong, None), (tree.badong, "Hunan")):
        assert client.patch(f"{url}{district.pk}/", {"parent": parent}).status_code == 400
    assert client.patch(f"{url}{tree.hunan.pk}/", {"parent": "Enshi"}).status_code == 404

    pages = signed_in(user)
    assert (
        "needs “All districts”"
        in pages.post(f"/admin/slopes/district/{tree.badong.pk}/change/", {"name": "Badong"}).text
    )
    pages.post(f"/admin/slopes/district/{tree.enshi.pk}/change/", {"name": "Exi", "parent": ""})
    assert fresh(tree.badong).path == "Hubei / Exi / Badong"


def test_a_move_is_audited_and_hands_work_on(tree, slopes):
    chief, old = member("chief", "manager", tree.hubei), member("old", "inspector", tree.enshi)
    Visit.objects.create(slope=slopes[0], purpose="routine", assignee=old, due_on=days_ago(0))

    def standing():
        return Visit.objects.with_holder().values_list("holder", "has_inspector").get()

    assert standing() == ("old", True)
    assert api(chief).patch(f"/api/v1/districts/{tree.badong.pk}/", {"parent": "Yichang"}).status_code == 200
    entry = AuditEntry.objects.filter(kind="slopes.district").last()
    assert (entry.user, entry.changes["path"]) == (chief, [BADONG, "Hubei / Yichang / Badong"])
    assert standing() == (None, False) and visible(Visit.objects.with_no_inspector(), chief).exists()
    member("new", "inspector", tree.yichang)
    assert standing() == (None, True)

    # A phone still sends what it saw before the move. Somebody who came to the old parent later never had the slope.
    late = member("late", "inspector", tree.enshi)
    User.objects.update(date_joined=timezone.now() - timedelta(days=9))
    sent = [as_user(fresh(user)).post(INSPECTIONS, body("B", ago=1)).status_code for user in (old, late)]
    assert sent == [201, 400]


def test_paths_and_nesting_follow_any_run_of_moves_and_renames(db):
    chance, refused = random.Random(1), 0
    districts = [add(name) for name in "ABCDEFG"]
    for _step in range(60):
        district = fresh(chance.choice(districts))
        district.parent, district.name = chance.choice([None, *districts]), chance.choice("ABCDEFG")
        try:
            save_district(district, User.command_line())
        except ValidationError:
            refused += 1
        stored, links = District.objects.in_bulk(), set()
        for one in stored.values():
            line = [one]
            while line[0].parent_id:
                line.insert(0, stored[line[0].parent_id])
            assert one.path == " / ".join(each.name for each in line)
            links |= {(each.pk, one.pk) for each in line}
        assert set(District.objects.values_list("pk", "inner")) == links
    assert 5 < refused < 50


def test_two_moves_at_once_close_no_circle(transactional_db, administrator):
    first, second = add("First"), add("Second")
    under = {one: add(f"In {one}", one) for one in (first, second)}

    def moving(district, parent):
        client = api(administrator)
        return lambda: client.patch(f"/api/v1/districts/{district.pk}/", {"parent": parent.name}).status_code

    assert sorted(at_once(moving(first, under[second]), moving(second, under[first]))) == [200, 400]
    assert District.objects.filter(parent=None).count() == 1
