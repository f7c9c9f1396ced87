"""Only an engineer undoes an engineer's review, and a file can say at what time a visit was made."""

from datetime import time

import pytest
from django.core.management import call_command

from inspections.models import Inspection
from inspections.tables import INSPECTIONS
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.options import Options
from slopes.services.withdrawal import withdraw
from tests.inspections.posts import review
from tests.records import days_ago, inspect, open_causes, score_of
from tests.slopeasset.tabular.helpers import counts, workbook


@pytest.fixture
def load(tmp_path):
    def run(user, *rows, dry_run=False, **options):
        rows = [{"slope": "N-1", "date": days_ago(3)} | row for row in rows]
        path = tmp_path / "visits.csv"
        path.write_text("\n".join(",".join(map(str, line)) for line in (rows[0], *(row.values() for row in rows))))
        return import_file(INSPECTIONS, path, Options(**options), user, dry_run=dry_run)

    return run


@pytest.fixture
def reviewed(slope, inspector, engineer):
    return inspect(slope, ago=3, R4=60, D1=3, grade="D", time=time(9), inspector=inspector, reviewed_by=engineer)


def stored(*fields):
    lookups = (f"answers__{name}" if name.isupper() else name for name in fields)
    return list(Inspection.objects.order_by("pk").values_list(*lookups))


@pytest.mark.parametrize("role", ["manager", "inspector"])
@pytest.mark.parametrize("better", [{"R4": 0}, {"R4": ""}, {"R4": "n/a"}, {"R4": 60, "grade": "A"}, {"C2": 1}])
def test_an_import_that_would_improve_approved_values_is_a_revision_for_review(load, reviewed, request, role, better):
    importer = request.getfixturevalue(role)
    preview = load(importer, better, dry_run=True)
    assert Inspection.objects.count() == 1
    for report in (preview, load(importer, better)):
        assert counts(report) == (1, 0, 0) and "as revisions in your name: 1 in all (row 2)" in report.notes[-1]
    original, revision = Inspection.objects.order_by("pk")
    assert (original.status, original.answers.get("R4"), original.grade, original.answers.get("C2")) == (
        "approved",
        60,
        "D",
        None,
    )
    assert (revision.status, revision.inspector, revision.revises) == ("submitted", importer, original)
    assert (revision.answers.get("D1"), revision.time, revision.reviewed_by) == (3, time(9), None)
    assert score_of(reviewed.slope).health_grade == "D"


@pytest.mark.parametrize("by_id", [False, True])
def test_the_same_file_again_makes_no_second_revision_whatever_became_of_the_first(
    load, reviewed, manager, engineer, by_id
):
    row = {"R4": 6, "grade": "B"} | ({"id": reviewed.uuid} if by_id else {})
    load(manager, row)
    revision = Inspection.objects.get(revises=reviewed)
    for verdict, fields in ((None, {}), ("return", {"note": "No"}), ("withdraw", {"reason": "No"})):
        assert not verdict or review(engineer, revision.uuid, verdict, **fields).status_code == 200
        report = load(manager, row)
        assert (report.new, report.changed, Inspection.objects.count()) == (0, 0, 2)


def test_a_files_better_grade_counts_only_if_the_engineer_chooses_it(load, reviewed, manager, engineer):
    load(manager, {"R4": 0, "grade": "A"})
    revision = Inspection.objects.get(revises=reviewed).uuid
    assert review(engineer, revision, "approve").data["grade"] == "D"
    review(engineer, revision, "approve", grade="A")
    assert score_of(reviewed.slope).health_grade == "A"


def test_worse_values_count_at_once_but_not_in_the_engineers_name(load, slope, engineer, manager):
    inspect(slope, ago=3, reviewed_by=engineer)
    load(manager, {"R4": 60})
    assert stored("R4", "status", "inspector") == [(0, "approved", None), (60, "submitted", manager.pk)]
    assert score_of(slope).health_grade == "D"


def test_a_manager_may_add_notes_and_a_lone_visits_time_in_place(load, reviewed, manager):
    assert counts(load(manager, {"R4": 60, "notes": "From the ledger", "time": "10:00", "id": reviewed.uuid})) == (
        0,
        1,
        0,
    )


def test_a_manager_cannot_move_a_sound_visit_after_a_bad_one(load, reviewed, manager):
    sound = inspect(reviewed.slope, ago=3, time=time(8))
    load(manager, {"R4": 0, "time": "10:00", "id": sound.uuid})
    assert score_of(reviewed.slope).health_grade == "D"


@pytest.mark.parametrize(
    ("standing", "row"),
    [
        ({"R4": 60}, {"R4": 0}),
        ({"R4": 60}, {"R4": "n/a", "status": "approved"}),
        ({"R4": 60, "status": "returned"}, {"R4": 0}),
        ({"R4": 60}, {"R4": 0, "date": days_ago(9), "time": "15:00"}),
        ({"grade": "C"}, {"D1": 0}),
        ({"D1": 20}, {"D2": 0, "grade": "A"}),
    ],
)
def test_a_managers_new_visit_that_would_clear_a_reviewed_defect_awaits_review(
    load, slope, engineer, manager, standing, row
):
    inspect(slope, ago=9, time=time(9), reviewed_by=engineer, **standing)
    before = score_of(slope).health_grade
    assert "go to the review queue" in load(manager, row).notes[-1]
    assert stored("status", "inspector", "reviewed_by")[-1] == ("submitted", manager.pk, None)
    assert score_of(slope).health_grade == before


def test_a_managers_history_is_approved_with_its_grades(load, slope, manager, engineer):
    inspect(slope, R4=None, reviewed_by=engineer)
    load(manager, {"date": days_ago(800), "R4": 60, "grade": "D"}, {"date": days_ago(400), "R4": 30, "grade": "C"})
    load(manager, {"date": days_ago(30), "R4": 0, "grade": "A"})
    assert stored("status", "grade")[1:] == [("approved", "D"), ("approved", "C"), ("approved", "A")]


def test_a_managers_new_visit_with_no_good_news_is_approved(load, slope, engineer, manager):
    inspect(slope, ago=9, R4=60, D1=0.5, reviewed_by=engineer)
    load(manager, {"R4": 65, "D1": 0.3})
    assert stored("status") == [("approved",)] * 2


@pytest.mark.parametrize("role", [None, "engineer"])
def test_an_engineer_and_the_command_line_correct_in_place(load, slope, request, role):
    inspect(slope, ago=3, R4=60)
    assert counts(load(role and request.getfixturevalue(role), {"R4": 0})) == (0, 1, 0)
    assert not open_causes(slope)


def test_a_withdrawn_visit_does_not_return_with_its_file_and_does_not_swallow_the_real_one(load, slope, engineer):
    load(None, {"R4": 60})
    withdraw(Inspection.objects.get(), engineer, "Another slope")
    assert "has withdrawn this" in load(None, {"R4": 60}).left_out[0].message
    assert counts(load(None, {"R4": 25})) == (1, 0, 0)
    assert stored("R4", "status") == [(60, "withdrawn"), (25, "approved")]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ({"time": "14:30"}, {}, time(14, 30)),
        ({"time": "2:30 pm"}, {}, time(14, 30)),
        ({"time": ""}, {}, None),
        ({"date": "2026-05-01 14:30:15"}, {}, time(14, 30, 15)),
        ({"date": "2026-05-01 00:00:00"}, {}, None),
        ({"arrived": "9:05"}, {"mapping": {"arrived": "time"}}, time(9, 5)),
    ],
)
def test_a_time_is_read_from_its_own_column_or_the_dates(load, slope, cells, options, expected):
    assert load(None, cells | {"R4": 1}, **options).stored
    assert stored("time", "extra") == [(expected, {})]


def test_a_workbooks_time_is_read(slope, tmp_path):
    path = tmp_path / "visits.xlsx"
    path.write_bytes(workbook(["边坡", "日期", "时间", "R4"], ["N-1", days_ago(1), time(14, 30), 1]))
    import_file(INSPECTIONS, path)
    assert stored("time") == [(time(14, 30),)]


def test_two_visits_of_a_day_are_told_apart_and_ordered_by_their_times(load, slope, tmp_path):
    rows = {"time": "15:00", "R4": 60}, {"time": "09:00", "R4": 0}
    assert [counts(load(None, row)) for row in rows] == [(1, 0, 0)] * 2
    assert counts(load(None, *rows)) == (0, 0, 2)
    assert score_of(slope).health_grade == "D"
    call_command("export_inspections", path := tmp_path / "out.csv")
    assert f"{days_ago(3)},15:00:00," in path.read_text()
    assert counts(import_file(INSPECTIONS, path)) == (0, 0, 2)


def test_a_command_does_not_undo_an_engineers_review(load, reviewed):
    for report in (load(None, {"R4": 0, "grade": "A"}, dry_run=True), load(None, {"R4": 0, "grade": "A"})):
        assert counts(report) == (1, 0, 0) and "review queue" in report.notes[-1]
    assert stored("status", "R4") == [("approved", 60), ("submitted", 0)]
    assert score_of(reviewed.slope).health_grade == "D"


def test_a_command_corrects_what_a_command_imported(load, slope):
    load(None, {"R4": 60})
    load(None, {"R4": 6})
    assert stored("status", "R4") == [("approved", 6)]
