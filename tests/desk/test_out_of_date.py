"""The desk, the API and the run mean the same by "out of date"."""

from datetime import timedelta
from hashlib import sha256

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.db.models import F
from django.utils import timezone

from scoring.engine.learning.catalogue import STARTER_FILE
from scoring.models import Run, RunChunk, Score, TrainedModel
from scoring.services import basis, runs
from scoring.services.rules import copy_as_draft, rule_set_in_use
from slopeasset.accounts.models import User
from slopes.models import NewRevision, OwedRevision, RuleSet, Slope, register
from slopes.models.register import new_revision, touch
from slopes.services.register import save_slopes_by_code
from tests.api.conftest import api
from tests.desk.conftest import LIST, codes
from tests.records import FIRM, make_slope

# Each change is made without its signal, as if the re-score that follows it had been lost.


def change_a_record():
    Slope.objects.filter(code="N-1").update(revision=new_revision())


def change_the_rules():
    draft = copy_as_draft(rule_set_in_use(), "Second")
    RuleSet.objects.filter(pk=draft.pk).update(put_in_use_at=timezone.now())


def change_the_model():
    data = STARTER_FILE.read_bytes()
    return TrainedModel.objects.create(
        method="default",
        task="stability",
        file=ContentFile(data, "model.json"),
        checksum=sha256(data).hexdigest(),
        libraries={},
        card={},
        promoted_at=timezone.now(),
    )


def reach_the_day_of_a_recheck():
    Score.objects.filter(code="N-2").update(recheck_on=timezone.localdate())


@pytest.fixture
def out_of_date(client, manager, north):
    """Call it for the codes that every page and the API agree are out of date."""
    slopes = [make_slope(code, district=north, **FIRM) for code in ("N-1", "N-2")]
    client.force_login(manager)

    def agreed():
        listed = set(codes(client.get(LIST + "?list=out_of_date")))
        assert {row.slope.code for row in client.get(LIST).context["page"].rows if row.is_out_of_date} == listed
        assert {
            row["code"] for row in api(manager).get("/api/v1/scores/").data["results"] if row["out_of_date"]
        } == listed
        for slope in slopes:
            assert api(manager).get(f"/api/v1/scores/{slope.code}/").data["out_of_date"] == (slope.code in listed)
            assert client.get(slope.get_absolute_url()).context["is_current"] == (slope.code not in listed)
        return listed

    return agreed


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (change_a_record, {"N-1"}),
        (change_the_rules, {"N-1", "N-2"}),
        (change_the_model, {"N-1", "N-2"}),
        (reach_the_day_of_a_recheck, {"N-2"}),
    ],
)
def test_the_desk_and_the_api_mark_what_the_run_then_scores(out_of_date, change, expected):
    assert out_of_date() == set()
    change()
    assert out_of_date() == expected

    runs.plan(runs.create_run(Run.Trigger.ON_DEMAND).pk)
    chunk = RunChunk.objects.get()
    assert {slope.code for slope in Slope.objects.filter(pk__in=chunk.slope_ids)} == expected
    runs.work_on(chunk.pk)
    assert out_of_date() == set()
    assert not NewRevision.objects.exists()


def score_while_the_clock_is_ahead():
    Score.objects.filter(code="N-1").update(scored_at=timezone.now() + timedelta(days=400))


def edit_a_slope():
    Slope.objects.get(code="N-1").save()


def inspect_a_slope():
    touch(Slope.objects.filter(code="N-1").values_list("pk", flat=True))


def edit_in_bulk():
    save_slopes_by_code([{"code": "N-1", "height": 9}], User.command_line())


def bring_news_during_an_import():
    OwedRevision.add([Slope.objects.get(code="N-1").pk])


def go_back_to_other_rules():
    Score.objects.filter(code="N-1").update(basis=F("basis") + 1)


@pytest.mark.parametrize(
    "change",
    [
        edit_a_slope,
        inspect_a_slope,
        edit_in_bulk,
        bring_news_during_an_import,
        change_the_rules,
        go_back_to_other_rules,
        reach_the_day_of_a_recheck,
        score_while_the_clock_is_ahead,
    ],
)
def test_the_list_of_a_large_register_misses_no_way_to_be_out_of_date(db, monkeypatch, change):
    monkeypatch.setattr(basis, "MOST_SUSPECTS", 2)
    for code in ("N-1", "N-2", "N-3"):
        make_slope(code, **FIRM)
    basis.forget_scored_revisions()
    assert not NewRevision.objects.exists()
    assert not basis.out_of_date_list().exists()

    monkeypatch.setattr(register, "announce", lambda slope_ids: None)
    change()
    basis.forget_scored_revisions()
    assert set(basis.out_of_date_list()) == set(basis.out_of_date_slopes()) != set()


def test_forgetting_revisions_reads_each_once_or_twice_though_postgresql_expects_a_single_one(db):
    if connection.vendor != "postgresql":
        pytest.skip("It is about PostgreSQL's planner.")
    NewRevision.add([make_slope("N-1", **FIRM).pk] * 300)
    rows_read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relid = %s::regclass"
    table = [NewRevision._meta.db_table]
    with connection.cursor() as cursor:
        # As a vacuum leaves it, when all but the last of an import's notes have been deleted.
        cursor.execute("UPDATE pg_class SET reltuples = 1, relpages = 100 WHERE oid = %s::regclass", table)
        (before,) = cursor.execute(rows_read, table).fetchone()
        basis.forget_scored_revisions()
        (after,) = cursor.execute(rows_read, table).fetchone()
    assert not NewRevision.objects.exists()
    assert 300 <= after - before < 3 * 300


def test_with_a_damaged_model_the_pages_open_and_confirm_no_score(out_of_date):
    model = change_the_model()
    runs.plan(runs.create_run(Run.Trigger.ON_DEMAND).pk)
    runs.work_on(RunChunk.objects.get().pk)
    assert out_of_date() == set()
    model.file.storage.delete(model.file.name)
    assert out_of_date() == {"N-1", "N-2"}
