"""What an import stores, and what it must leave alone."""

from datetime import date

import pytest
from django.core.exceptions import PermissionDenied

from inspections.models import Inspection
from inspections.tables import INSPECTIONS
from scoring.models import Case
from scoring.tables import CASES
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice
from slopeasset.tabular import edits, merge
from slopes.models import District, Failure, Route, Slope
from slopes.tables import FAILURES
from tests.records import days_ago, edit, inspect, make_slope
from tests.slopeasset.tabular.helpers import counts, places, workbook

pytestmark = pytest.mark.usefixtures("announced")
LEDGER = "code,district,route,height,owner\nA,East,G1,约50,Ann\nB,east,G1,8,\n"


def test_rows_are_stored_with_their_other_columns_and_original_text(load, announced):
    assert counts(load(LEDGER)) == (2, 0, 0)
    a, b = Slope.objects.order_by("code")
    assert (a.height, a.route.name, a.extra, a.original_text) == (50, "G1", {"owner": "Ann"}, {"height": "约50"})
    assert (b.district, b.extra, b.original_text) == (a.district, {}, {})
    assert announced == [a.pk, b.pk]


def test_every_error_is_listed_and_nothing_is_stored(load):
    report = load("code,district,ru,unit_weight\nA,East,45,0.66\nB,East,0,20\nC,East,0,20\nC,East,1,20\n")
    assert places(report) == [(2, "ru", "45"), (2, "unit_weight", "0.66"), (4, "code", "C"), (5, "code", "C")]
    assert not (report.stored or Slope.objects.exists() or District.objects.exists())


def test_an_error_found_while_storing_undoes_the_rest(load, slope, announced):
    announced.clear()
    report = load("slope,date,D1\nN-1,2026-05-01,1\nnowhere,2026-05-01,1\n", INSPECTIONS)
    assert places(report) == [(3, "slope", "nowhere")]
    assert not (Inspection.objects.exists() or announced)


def test_bad_rows_are_skipped_only_when_asked(load):
    assert load("code,route,ru\nA,G1,45\nB,G2,0\n", skip_bad=True).stored
    assert [str(one) for one in (*Slope.objects.all(), *Route.objects.all())] == ["B", "G2"]


def test_a_dry_run_counts_and_stores_nothing(load):
    assert counts(load(LEDGER, dry_run=True)) == (2, 0, 0)
    assert not (Slope.objects.exists() or Route.objects.exists())


def test_importing_twice_changes_nothing(load, announced, monkeypatch):
    monkeypatch.setattr(merge, "BATCH", 1)
    monkeypatch.setattr(edits, "BATCH", 1)
    load(LEDGER)
    before = list(Slope.objects.values()), AuditEntry.objects.count(), len(announced)
    assert counts(load(LEDGER)) == (0, 0, 2)
    assert (list(Slope.objects.values()), AuditEntry.objects.count(), len(announced)) == before


def test_a_column_left_out_keeps_its_values_and_a_blank_cell_is_reported(load):
    load(LEDGER)
    before = Slope.objects.get(code="A")
    assert counts(load("code,cohesion,phone\nA,12,555\n")) == (0, 1, 0)
    after = Slope.objects.get(code="A")
    assert (after.height, after.cohesion, after.route, after.original_text) == (
        50,
        12,
        before.route,
        {"height": "约50"},
    )
    assert after.extra == {"owner": "Ann", "phone": "555"} and after.revision != before.revision

    assert load("code,height,district\nA,,\n").cleared == 1
    after.refresh_from_db()
    assert (after.height, after.original_text, after.district) == (None, {}, before.district)


def test_the_audit_log_names_the_file_the_user_and_the_change(load, manager, slope):
    load("code,height\nN-1,13\nN-2,5\n", user=manager)
    changed, created = AuditEntry.objects.filter(source__contains="table.csv", user=manager).order_by("label")
    assert (changed.action, changed.slope_id, changed.changes) == ("changed", slope.pk, {"height": [12, 13]})
    assert (created.action, created.slope.code, created.changes["height"]) == ("created", "N-2", [None, 5])


def test_rows_with_no_code_get_the_same_one_each_time(load):
    ledger = (
        "路线,桩号,位置,经度,纬度\nG1,K1+200-K1+260,左侧,,\nG1,YK1+200,右侧,,\n,K1+200-K1+260,,,\n,,,110.5,-30.25\n"
    )
    assert counts(load(ledger)) == (4, 0, 0)
    assert counts(load(ledger)) == (0, 0, 4)
    codes = list(Slope.objects.order_by("pk").values_list("code", flat=True))
    assert codes == ["G1-K1+200-L", "G1-YK1+200-R", "K1+200-K1+260", "S30.25000-E110.50000"]


def test_two_slopes_on_one_point_need_codes_of_their_own(load):
    register = "gid,slope_angle,lat,lng\n1,90,35.1,128.5\n2,,35.1,128.5\n"
    assert not load(register).stored
    assert counts(load(register, mapping={"gid": "code"})) == (2, 0, 0)


def test_a_korean_register_keeps_its_text_and_long_codes(load):
    names = ["가나마을 뒷산 급경사지", "다라초등학교 옆 도로 사면", "마바저수지 진입로 옹벽"]
    register = "관리번호,급경사지명\n" + "".join(f"990000000{number},{name}\n" for number, name in enumerate(names))
    load(register.encode("cp949"), mapping={"관리번호": "code", "급경사지명": "name"})
    assert Slope.objects.get(code="9900000002").name == names[2]


def test_a_user_imports_only_into_their_own_districts(load, manager, north, south):
    make_slope("S-1", district=south)
    make_slope("N-1", district=north)
    report = load("code,district,height\nS-1,North,5\nN-1,South,5\nX,Elsewhere,5\nY,,5\n", user=manager, skip_bad=True)
    assert [problem.row for problem in report.errors] == [2, 3, 4]
    assert not report.changes and District.objects.count() == 2
    assert dict(Slope.objects.values_list("code", "district__name")) == {"S-1": "South", "N-1": "North", "Y": "North"}
    assert places(load("slope,date,D1\nS-1,2026-05-01,1\n", INSPECTIONS, manager)) == [(2, "slope", "S-1")]


def test_a_user_of_two_districts_says_which(load, manager, south):
    manager.districts.add(south)
    assert "North, South" in load("code\nA\n", user=manager).errors[0].message
    load("code\nA\n", user=manager, fill={"district": "south"})
    assert Slope.objects.get().district == south


def test_a_role_imports_only_what_it_may_add(load, viewer, inspector):
    for user in (viewer, inspector):
        with pytest.raises(PermissionDenied):
            load(LEDGER, user=user)


def visit(value, more=""):
    return f"slope,date,R4,grade\nN-1,{days_ago(0)},{value},{more}\n"


@pytest.mark.parametrize(
    ("role", "status"),
    [(None, "approved"), ("manager", "approved"), ("engineer", "approved"), ("inspector", "submitted")],
)
def test_an_import_counts_as_approved_unless_an_inspector_made_it(load, slope, request, role, status):
    load(visit(60), INSPECTIONS, role and request.getfixturevalue(role))
    assert Inspection.objects.get().status == status


@pytest.mark.parametrize("status", ["submitted", "approved", "returned"])
def test_importing_an_inspection_again_never_changes_its_status(load, slope, engineer, status):
    inspect(slope, status=status, R4=10, D1=3)
    assert counts(load(f"slope,date,R4,status\nN-1,{days_ago(0)},60,approved\n", INSPECTIONS, engineer)) == (0, 1, 0)
    assert list(Inspection.objects.values_list("status", "answers__R4", "answers__D1")) == [(status, 60, 3)]


def test_an_inspector_cannot_alter_an_approved_inspection(load, slope, inspector):
    inspect(slope, R4=10, inspector=inspector)
    assert counts(load(visit(10), INSPECTIONS, inspector)) == (0, 0, 1)
    assert counts(load(visit(60), INSPECTIONS, inspector)) == (1, 0, 0)
    assert list(Inspection.objects.order_by("pk").values_list("answers__R4", "status")) == [
        (10, "approved"),
        (60, "submitted"),
    ]


@pytest.mark.parametrize("better", [0, "", "n/a"])
def test_an_inspector_can_add_bad_news_but_not_withdraw_it_or_grade(load, slope, inspector, better):
    assert not load(visit(10, "A"), INSPECTIONS, inspector).stored
    assert load(visit(10), INSPECTIONS, inspector).stored and load(visit(60), INSPECTIONS, inspector).stored
    assert not load(visit(60, "A"), INSPECTIONS, inspector).stored
    load(visit(better), INSPECTIONS, inspector)
    original, revision = Inspection.objects.order_by("pk")
    assert (original.answers.get("R4"), revision.revises, revision.status) == (60, original, "submitted")


def test_a_row_copied_from_an_export_with_a_new_date_is_a_new_visit(load, slope):
    old = inspect(slope, ago=30, R4=10)
    assert counts(load(f"slope,date,R4,id\nN-1,{days_ago(0)},60,{old.uuid}\n", INSPECTIONS)) == (1, 0, 0)
    assert Inspection.objects.get(uuid=old.uuid).answers.get("R4") == 10


def test_an_agencys_own_status_and_id_are_other_columns(load, slope):
    load("id,slope,date,D1,status\n17,N-1,2026-05-01,1,closed\n", INSPECTIONS)
    assert Inspection.objects.get().extra == {"id": "17", "status": "closed"}


def test_failures_go_to_the_nearest_slope_and_the_rest_are_kept_or_listed(load):
    make_slope("point", longitude=113, latitude=23)
    line = {"type": "LineString", "coordinates": [[113.1, 23], [113.12, 23]]}
    make_slope("line", longitude=113.11, latitude=23, outline=line)
    day = date(2019, 6, 12)
    rows = [
        ["23.001", "113", day, "滑坡"],
        [23.001, 113.104, day, "崩塌"],
        [23.003, 113, day, "滑坡"],
        [None, None, day, "滑坡"],
    ]
    book = workbook(["纬度", "经度", "时间", "类型"], *rows, rows[0])
    report = load(book, FAILURES, repeats="drop")
    assert counts(report) == (3, 0, 0) and [one.row for one in report.left_out] == [5, 6]
    stored = set(Failure.objects.values_list("slope__code", "kind"))
    assert stored == {("point", "滑坡"), ("line", "崩塌"), (None, "滑坡")}
    assert counts(load(book, FAILURES, within=400, repeats="drop")) == (0, 1, 2)
    assert Failure.objects.filter(slope__code="point").count() == 2


def test_identical_rows_are_a_failure_each_and_go_in_once(load, slope):
    ledger = "slope,date\n" + "N-1,2008-06-07\n" * 3
    report = load(ledger, FAILURES)
    assert counts(report) == (3, 0, 0) and "--repeats drop" in report.warnings[0]
    assert counts(load(ledger, FAILURES)) == (0, 0, 3)


def test_a_neighbours_failure_is_not_given_to_ones_own_slope(load, manager, north, south):
    make_slope("N-1", district=north, longitude=113.001, latitude=23)
    make_slope("S-1", district=south, longitude=113, latitude=23)
    report = load("date,lon,lat\n2020-01-01,113,23\n", FAILURES, manager)
    assert report.left_out_count == 1 and not Failure.objects.exists()


def test_only_a_recent_failure_is_news_and_only_once(load, slope, engineer):
    failures = f"slope,date\nN-1,{days_ago(400)}\nN-1,{days_ago(3)}\n"
    load(failures, FAILURES)
    old, recent = Failure.objects.order_by("date")
    assert (old.is_history, recent.is_history) == (True, False)
    recent.resolve(engineer, "cleared")
    edit(recent, kind="slide")
    assert counts(load(failures, FAILURES)) == (0, 0, 2)
    assert counts(load(f"slope,date,volume\nN-1,{days_ago(3)},40\n", FAILURES)) == (0, 1, 0)
    assert Failure.objects.get(volume=40).resolved_on and Notice.objects.filter(kind="failure").count() == 1


def test_cases_need_all_six_parameters_and_an_outcome(load):
    header = "γ,c,φ,β,H,ru,status,FS\n"
    cases = header + "20,10,30,35,12,0.2,Failure,\n20,30,30,35,12,0.2,,1.6\n"
    assert counts(load(cases, CASES)) == (2, 0, 0) and counts(load(cases, CASES)) == (0, 0, 2)
    assert set(Case.objects.values_list("status", "reported_fos")) == {("failed", None), ("", 1.6)}
    report = load(header + "20,,30,35,12,0,stable,\n20,5,30,35,12,0,1,\n20,5,30,35,12,0,,\n", CASES)
    assert places(report) == [(2, "c", ""), (3, "status", "1"), (4, "status", "")]
