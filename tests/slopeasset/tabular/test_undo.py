"""Undoing a whole import."""

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from inspections.models import Inspection
from inspections.services.review import approve
from inspections.tables import INSPECTIONS
from monitoring.models import Instrument, Reading
from monitoring.tables import INSTRUMENTS, READINGS
from scoring.models import Case
from scoring.tables import CASES
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice
from slopeasset.tabular import undo
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopes.models import Failure, Slope
from slopes.tables import FAILURES, SLOPES
from tests.records import days_ago, edit, inspect, make_slope, open_causes, score_of
from tests.slopeasset.tabular.helpers import submit, upload

pytestmark = pytest.mark.usefixtures("jobs_run_at_commit")


@pytest.fixture
def store(db, file):
    def run(content, table=SLOPES, user=None):
        report = import_file(table, file(content), Options(), user)
        assert report.stored, report.errors
        return Import.objects.get(pk=report.import_id)

    return run


def outcome(record, user=None):
    """Undo it, and check that the preview had foretold just that."""
    foretold = undo.preview(record, user)
    assert undo.undo_import(record, user) == foretold
    return foretold.restored, foretold.removed, {one["record"]: one["reason"] for one in foretold.kept}


def test_changed_values_go_back_and_the_slope_is_scored_again(store, slope, manager):
    before, fos = Slope.objects.values().get(), score_of(slope).fos
    record = store("code,cohesion,height,route,owner\nN-1,约2,,G1,Ann\n", user=manager)
    assert score_of(slope).fos != fos
    assert outcome(record, manager) == (1, 0, {})
    assert Slope.objects.values().get() | {"revision": 0} == before | {"revision": 0}
    assert score_of(slope).fos == fos
    entry = AuditEntry.objects.get(source="undo of slopes: table.csv", kind="slopes.slope")
    assert (entry.user, entry.changes["cohesion"]) == (manager, [2, 25])


def test_what_somebody_has_changed_since_stays_and_is_listed(store, slope):
    record = store("code,cohesion,height,lon,lat\nN-1,20,30,110,30\n")
    edit(Slope.objects.get(), height=31, latitude=31)
    restored, _removed, kept = outcome(record)
    assert restored == 1 and "height (m) = 31" in kept["N-1"]
    assert Slope.objects.values_list("cohesion", "height", "longitude", "latitude").get() == (25, 31, 110, 31)


def test_new_slopes_are_retired_and_the_mended_file_starts_clean(store):
    assert outcome(store("code,height,cohesion\nA,40,9\n")) == (0, 1, {})
    assert store("code,height\nA,12\n").report["new"] == 1
    assert list(Slope.objects.filter(retired=False).values_list("code", "height", "cohesion")) == [("A", 12, None)]
    assert Slope.objects.get(retired=True).code.startswith("A (undone")


def test_a_new_slope_that_people_have_built_on_stays_in_use(store):
    record = store("code\nA\nB\nC\nD\nE\n")
    a, b, c, d, _e = Slope.objects.order_by("code")
    inspect(a, R4=60), Failure.objects.create(slope=b), edit(c, height=5)
    Instrument.objects.create(code="X", kind="crack", slope=d)
    _restored, removed, kept = outcome(record)
    assert (removed, sorted(kept)) == (1, ["A", "B", "C", "D"])


def test_imports_of_one_file_name_are_undone_one_by_one(store):
    first, second = store("code,height\nA,1\n"), store("code,height\nA,2\nB,2\n")
    assert (outcome(second), outcome(first)) == ((1, 1, {}), (0, 1, {}))


def test_only_the_importer_or_an_administrator_may_within_their_districts(
    store, manager, engineer, administrator, south
):
    record = store("code\nA\n", user=manager)
    with pytest.raises(PermissionDenied):
        undo.undo_import(record, engineer)
    edit(manager, role="viewer")
    with pytest.raises(PermissionDenied):
        undo.undo_import(record, manager)
    edit(manager, role="manager")
    manager.districts.set([south])
    with pytest.raises(ValidationError, match="outside your districts"):
        undo.undo_import(record, type(manager).objects.get(pk=manager.pk))
    assert outcome(record, administrator) == (0, 1, {})


def test_an_undo_does_not_move_a_slope_out_of_the_users_districts(store, manager, north, south):
    make_slope("S-1", district=south)
    manager.districts.add(south)
    record = store("code,district\nS-1,North\n", user=manager)
    manager.districts.set([north])
    with pytest.raises(ValidationError, match="outside your districts"):
        undo.undo_import(record, type(manager).objects.get(pk=manager.pk))


def test_inspections_are_withdrawn_and_can_be_imported_again(store, slope, engineer):
    visits = f"slope,date,R4\nN-1,{days_ago(1)},60\n"
    record = store(visits, INSPECTIONS, engineer)
    assert "health" in open_causes(slope)
    assert outcome(record, engineer) == (0, 1, {})
    assert not Inspection.objects.standing() and "health" not in open_causes(slope)
    assert Inspection.objects.values_list("withdrawn_by", "status_set_aside").get() == (engineer.pk, "approved")
    assert store(visits, INSPECTIONS, engineer).report["new"] == 1


def test_an_undo_leaves_what_an_engineer_has_since_reviewed(store, slope, inspector, engineer):
    older = inspect(slope, ago=2, status="submitted", inspector=inspector, R4=10)
    record = store(f"slope,date,R4\nN-1,{days_ago(1)},60\nN-1,{days_ago(2)},60\n", INSPECTIONS, inspector)
    for inspection in Inspection.objects.all():
        approve(inspection, engineer)
    restored, removed, kept = outcome(record, inspector)
    assert (restored, removed, set(kept.values())) == (0, 0, {"An engineer has reviewed it since."})
    assert Inspection.objects.get(pk=older.pk).answers.get("R4") == 60


def test_a_changed_inspection_gets_its_values_back(store, slope, engineer):
    inspect(slope, R4=60)
    assert outcome(store(f"slope,date,R4\nN-1,{days_ago(0)},0\n", INSPECTIONS, engineer), engineer) == (1, 0, {})
    assert Inspection.objects.get().answers.get("R4") == 60 and "health" in open_causes(slope)


def test_failures_are_withdrawn_unless_resolved_and_people_are_told(store, slope, manager, engineer):
    failures = f"slope,date\nN-1,{days_ago(1)}\nN-1,{days_ago(2)}\n"
    record = store(failures, FAILURES, manager)
    Failure.objects.get(date=days_ago(2)).resolve(engineer, "cleared")
    assert outcome(record, manager) == (0, 1, {f"N-1 {days_ago(2)}": "An engineer has resolved it since."})
    assert Notice.objects.filter(kind=Notice.Kind.REPORT_WITHDRAWN).count() == 1
    assert store(failures, FAILURES, manager).report["new"] == 1


def test_cases_are_retired_or_put_back(store):
    header = "code,γ,c,φ,β,H,ru,status\n"
    store(header + "A,20,10,30,35,12,0.2,stable\n", CASES)
    assert outcome(store(header + "A,20,99,30,35,12,0.2,stable\nB,20,1,30,35,12,0,failed\n", CASES)) == (1, 1, {})
    assert list(Case.objects.filter(retired=False).values_list("code", "cohesion")) == [("A", 10)]


def test_instruments_are_retired_unless_they_have_readings(store, slope):
    Instrument.objects.create(code="A", kind="crack", slope=slope, warning=5, alarm=10)
    record = store("code,kind,slope,warning,alarm\nA,crack,N-1,1,10\nB,crack,N-1,1,2\nC,crack,N-1,1,2\n", INSTRUMENTS)
    store(f"instrument,time,value\nC,{days_ago(1)} 08:00,0\n", READINGS)
    assert outcome(record) == (1, 1, {"C": "It stays in use, as it has readings."})
    assert dict(Instrument.objects.filter(retired=False).values_list("code", "warning")) == {"A": 5, "C": 1}


def test_readings_are_withdrawn_or_put_back_unless_corrected_since(store, slope):
    Instrument.objects.create(code="A", kind="crack", slope=slope, warning=5, alarm=100)

    def readings(**by_hour):
        rows = (f"A,{days_ago(1)} {hour[1:]}:00,{value}\n" for hour, value in by_hour.items())
        return store("instrument,time,value\n" + "".join(rows), READINGS)

    readings(h10=0, h11=1)
    record = readings(h10=0, h11=9, h12=9, h13=9, h14=9)
    readings(h12=2)
    assert Instrument.objects.get().state.is_warning
    restored, removed, kept = outcome(record)
    assert (restored, removed, len(kept)) == (1, 2, 1)
    assert list(Reading.objects.order_by("time").values_list("value", flat=True)) == [0, 1, 2]
    assert not Instrument.objects.get().state.is_warning
    assert readings(h13=9).report["new"] == 1


def test_an_undo_is_bulk_work(store, announced):
    def queries(count):
        store("code,height\n" + "".join(f"{count}-{number},1\n" for number in range(count)))
        record = store("code,height\n" + "".join(f"{count}-{number},2\n" for number in range(2 * count)))
        with CaptureQueriesContext(connection) as made:
            assert outcome(record) == (count, count, {})
        return len(made)

    assert queries(300) == queries(2)


@pytest.mark.parametrize("rows_at_once", [0, 100])
def test_the_page_shows_what_an_undo_will_do_and_a_second_one_says_it_is_done(office, monkeypatch, rows_at_once):
    monkeypatch.setattr(undo, "UNDONE_AT_ONCE_ROWS", rows_at_once)
    page = submit(office, upload(office, "code\nA\n"), store="all")
    url = reverse("admin:slopeasset_import_undo", args=[page.context["record"].pk])
    assert url in page.text and office.get(url).context["outcome"].removed == 1
    assert not Slope.objects.get().retired
    assert "This import was undone" in office.post(url, follow=True).text and Slope.objects.get().retired
    assert "already been undone" in office.post(url, follow=True).text


def test_the_api_previews_and_undoes(api, store, manager, outsider):
    record = store("code\nA\n", user=manager)
    url = f"/api/v1/imports/{record.pk}/undo/"
    assert api.get(url).data == {"restored": 0, "removed": 1, "kept_count": 0, "kept": []}
    answer = api.post(url)
    assert (answer.data["state"], answer.data["undo_report"]["removed"]) == ("undone", 1)
    assert api.post(url).status_code == 409
    api.force_authenticate(outsider)
    assert api.post(url).status_code == 404


def test_a_commands_import_is_undone_by_a_command(db, file, capsys, client, administrator):
    call_command("import_slopes", file("code\nA\n"))
    call_command("import_slopes", file("code\nA\n"))
    record = Import.objects.get()
    assert f"slopeasset undo_import {record.pk}" in capsys.readouterr().err
    client.force_login(administrator)
    assert "Undo this import" in client.get(record.get_absolute_url()).text
    call_command("undo_import")
    call_command("undo_import", record.pk)
    said = capsys.readouterr().out
    assert "command line\tslopes: table.csv" in said and "add --yes" in said and not Slope.objects.get().retired
    call_command("undo_import", record.pk, "--yes")
    assert Slope.objects.get().retired
    with pytest.raises(CommandError, match="already been undone"):
        call_command("undo_import", record.pk, "--yes")


def test_an_import_from_the_first_release_says_that_it_cannot_be_undone(office, store, manager):
    record = store("code\nA\n", user=manager)
    Import.objects.update(first_entry_id=None, last_entry_id=None)
    page = office.get(record.get_absolute_url())
    assert "earlier version" in page.text and "Undo this import" not in page.text
