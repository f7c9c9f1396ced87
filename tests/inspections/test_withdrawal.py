from importlib import import_module
from uuid import uuid4

import pytest
from django.apps import apps
from django.urls import reverse

from inspections.models import Inspection, Photo, UrgentReport
from inspections.services.review import confirmed_inspections
from maintenance.models import Visit
from maintenance.services.visits import call_round
from scoring.models import Case
from scoring.services.training.register_cases import cases_from_register
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopeasset.tabular.importer import import_file
from slopes.models import Assessment, Failure, Slope
from slopes.services.withdrawal import reinstate, withdraw
from slopes.tables import FAILURES
from tests.inspections.posts import as_user, image, post_photo, review, submit
from tests.records import days_ago, inspect, make_slope, open_causes, score_of

BAD_NEWS = {
    "inspections": lambda slope: inspect(slope, R4=60, grade="D"),
    "assessments": lambda slope: Assessment.objects.create(slope=slope, state="unstable"),
    "failures": lambda slope: Failure.objects.create(slope=slope),
    "urgent-reports": lambda slope: UrgentReport.objects.create(slope=slope),
}


def standing(slope):
    score = score_of(slope)
    return score.risk, score.health_grade, score.stability_state, score.reasons, open_causes(slope)


def statuses():
    return list(Inspection.objects.order_by("pk").values_list("status", flat=True))


@pytest.mark.parametrize("path", BAD_NEWS)
def test_a_withdrawn_record_counts_for_nothing_until_it_is_reinstated(slope, engineer, manager, path):
    inspect(slope, ago=30)
    without = standing(slope)
    record = BAD_NEWS[path](slope)
    url, with_it = f"/api/v1/{path}/{getattr(record, 'uuid', record.pk)}/", standing(slope)
    assert with_it != without
    assert as_user(manager).post(f"{url}withdraw/", {"reason": "Wrong slope"}).status_code == 403
    assert as_user(engineer).post(f"{url}withdraw/", {"reason": " "}).status_code == 400

    reply = as_user(engineer).post(f"{url}withdraw/", {"reason": "Wrong slope"}).data
    assert (reply["withdrawn_by"], reply["withdrawal_reason"], standing(slope)) == ("engineer", "Wrong slope", without)
    assert "engineer has already withdrawn" in as_user(engineer).post(f"{url}withdraw/", {"reason": "x"}).text
    assert not confirmed_inspections()

    assert as_user(manager).post(f"{url}reinstate/").status_code == 403
    assert as_user(engineer).post(f"{url}reinstate/").data["withdrawn_at"] is None
    assert standing(slope) == with_it
    assert as_user(engineer).post(f"{url}reinstate/").status_code == 400


@pytest.mark.parametrize("path", BAD_NEWS)
def test_the_admin_withdraws_and_reinstates(client, slope, engineer, manager, path):
    record = BAD_NEWS[path](slope)
    page, withdrawing, reinstating = (
        reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_{name}", args=[record.pk])
        for name in ("change", "withdraw", "reinstate")
    )
    client.force_login(manager)
    assert withdrawing not in client.get(page).text
    assert client.post(withdrawing, {"confirmed": "", "reason": "x"}).status_code == 403
    client.force_login(engineer)
    assert withdrawing in client.get(page).text
    text = client.post(withdrawing, {"confirmed": "", "reason": "<Wrong slope>"}, follow=True).text
    assert "counts for nothing: &lt;Wrong slope&gt;" in text and reinstating in text and withdrawing not in text
    assert not open_causes(slope)
    client.post(reinstating, {"confirmed": ""})
    assert open_causes(slope)


def test_an_inspection_goes_and_returns_with_its_revisions(slope, inspector, engineer):
    original = submit(inspector, R4=60)
    review(engineer, original, "return", note="Again")
    review(engineer, second := submit(inspector, R4=55, revises=original), "approve")
    review(engineer, submit(inspector, revises=second), "withdraw", reason="Made up")
    submit(inspector, R4=56, revises=second)
    review(engineer, original, "withdraw", reason="Another slope")
    assert (statuses(), open_causes(slope)) == (["withdrawn"] * 4, set())
    assert review(engineer, second, "approve").status_code == 400
    review(engineer, original, "reinstate")
    assert statuses() == ["superseded", "approved", "withdrawn", "submitted"]


def test_withdrawing_a_revision_brings_back_what_it_superseded(slope, inspector, engineer):
    review(engineer, original := submit(inspector, D1=2), "approve", grade="D")
    review(engineer, revision := submit(inspector, revises=original), "approve", grade="")
    review(engineer, revision, "withdraw", reason="Never measured")
    assert (statuses(), score_of(slope).health_grade) == (["approved", "withdrawn"], "D")


def test_photos_and_flags_follow_a_visit_to_another_slope_and_back(slope, north, inspector, engineer):
    right, original = make_slope("N-2", district=north), submit(inspector, R4=60)
    post_photo(inspector, image(), inspection=original)
    review(engineer, revision := submit(inspector, slope="N-2", R4=60, revises=original), "approve")
    post_photo(inspector, image(colour="red"), inspection=original)
    assert (right.photos.count(), open_causes(slope), open_causes(right)) == (2, set(), {"health"})
    review(engineer, revision, "withdraw", reason="It was N-1")
    assert (slope.photos.count(), open_causes(slope), open_causes(right)) == (2, {"health"}, set())


def test_a_withdrawn_inspection_leaves_no_last_value_photo_or_closed_visit(client, slope, inspector, engineer):
    inspect(slope, ago=30, R4=2)
    call_round(Slope.objects.all(), "Round", days_ago(-3), engineer)
    wrong = submit(inspector, R4=60)
    photo = post_photo(inspector, image(), inspection=wrong).data["id"]
    assert Visit.objects.get().status == "done"
    review(engineer, wrong, "withdraw", reason="Another slope")
    assert as_user(inspector).get("/api/v1/field-slopes/").data["results"][0]["last"]["R4"]["value"] == 2
    client.force_login(engineer)
    assert not Photo.objects.standing() and photo not in client.get(slope.get_absolute_url()).text
    assert Visit.objects.get().status == "open"


@pytest.mark.parametrize("path", ["failures", "urgent-reports"])
def test_those_told_of_a_report_are_told_of_its_withdrawal_and_its_return(slope, inspector, engineer, path):
    post = {"id": uuid4(), "slope": "N-1"}
    url = f"/api/v1/{path}/{as_user(inspector).post(f'/api/v1/{path}/', post).data['id']}/"
    as_user(engineer).post(f"{url}withdraw/", {"reason": "Wrong slope"})
    assert as_user(engineer).post(f"{url}resolve/", {"resolution": "x"}).status_code == 400
    assert as_user(inspector).post(f"/api/v1/{path}/", post).status_code == 200
    assert as_user(engineer).get(f"/api/v1/{path}/?unresolved=true").data["results"] == []
    as_user(engineer).post(f"{url}reinstate/")
    first, withdrawn, again = (word(notice, engineer) for notice in Notice.objects.order_by("pk"))
    assert (withdrawn.subject, withdrawn.lines[1:]) == ("Report withdrawn: N-1", ["Wrong slope"])
    assert again.subject == first.subject and "counts again" in again.lines[-1]


def test_withdrawn_history_tells_nobody_and_does_not_return_with_its_file(slope, engineer, tmp_path):
    (path := tmp_path / "failures.csv").write_text(f"slope,date\nN-1,{days_ago(900)}\n")
    import_file(FAILURES, path)
    withdraw(Failure.objects.get(), engineer, "Another slope")
    assert "has withdrawn this" in import_file(FAILURES, path).left_out[0].message
    assert not Notice.objects.exists() and not Failure.objects.standing()


def test_no_model_learns_from_withdrawn_evidence(slope, engineer):
    assessment, failure = Assessment.objects.create(slope=slope, fos=1.6), Failure.objects.create(slope=slope)
    cases_from_register()
    for act, record, expected in [
        (withdraw, failure, ["stable"]),
        (withdraw, assessment, []),
        (reinstate, failure, ["failed"]),
    ]:
        act(record, engineer, *["Wrong"] * (act is withdraw))
        for _again in range(2):
            assert list(Case.objects.filter(retired=False).values_list("status", flat=True)) == expected
            cases_from_register()


def test_an_upgrade_finds_what_superseded_visits_were_and_moves_their_photos(slope, north, inspector, engineer):
    right, original = make_slope("N-2", district=north), submit(inspector, R4=60)
    post_photo(inspector, image(), inspection=original)
    review(engineer, original, "approve")
    review(engineer, submit(inspector, slope="N-2", revises=original), "approve")
    Inspection.objects.update(status_set_aside="")
    Photo.objects.update(slope=slope)
    import_module("inspections.migrations.0003_status_set_aside").settle_superseded(apps, None)
    assert (Inspection.objects.get(uuid=original).own_status, Photo.objects.get().slope) == ("approved", right)
