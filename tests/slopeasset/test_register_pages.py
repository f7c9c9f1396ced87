import pytest
from django.urls import reverse

from scoring.models import Run
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.models import AuditEntry, DemoMark
from slopes.models import Failure, RuleSet, Slope
from tests.records import WEAK, open_causes, score_of


def test_scoping_yields_nothing_by_default(slope, administrator):
    DemoMark.objects.create()
    assert not visible(DemoMark.objects.all(), administrator)
    assert not visible(Slope.objects.all(), User.objects.create_user("newcomer", role="manager"))


def test_editing_a_slope_re_scores_it_at_once(client, engineer, slope):
    client.force_login(engineer)
    form = {"code": slope.code, "district": slope.district_id} | WEAK
    response = client.post(reverse("admin:slopes_slope_change", args=[slope.pk]), form)
    assert response.url == slope.get_absolute_url()
    assert score_of(slope).stability_state == "unstable"


def test_an_edit_drops_the_text_that_the_old_value_was_read_from(client, engineer, slope):
    Slope.objects.update(height=12, ru=0.1, original_text={"height": "10-12", "ru": "0-0.1"}, extra={"owner": "Ann"})
    client.force_login(engineer)
    form = {"code": slope.code, "district": slope.district_id, "height": 14, "ru": 0.1}
    client.post(reverse("admin:slopes_slope_change", args=[slope.pk]), form)
    stored = Slope.objects.get()
    assert (stored.height, stored.original_text, stored.extra) == (14, {"ru": "0-0.1"}, {"owner": "Ann"})
    assert stored.revision != slope.revision
    entry = AuditEntry.objects.get(kind="slopes.slope", action="changed")
    assert (entry.user, entry.slope_id, entry.changes["height"]) == (engineer, slope.pk, [12, 14])


def test_a_new_slope_is_audited_and_scored(client, engineer):
    client.force_login(engineer)
    response = client.post(
        reverse("admin:slopes_slope_add"), {"code": "X", "district": engineer.district_ids[0]} | WEAK
    )
    slope = Slope.objects.get()
    assert (response.url, score_of(slope).stability_state) == (slope.get_absolute_url(), "unstable")
    assert AuditEntry.objects.get(kind="slopes.slope", action="created", slope_id=slope.pk).user == engineer


@pytest.mark.parametrize(("field", "value"), [("ru", 45), ("unit_weight", 0.66), ("height", "nan"), ("district", "")])
def test_an_impossible_value_is_refused(client, engineer, field, value):
    client.force_login(engineer)
    form = {"code": "X", "district": engineer.district_ids[0], field: value}
    assert list(client.post(reverse("admin:slopes_slope_add"), form).context["adminform"].form.errors) == [field]


def test_a_slope_cannot_be_put_in_another_district(client, engineer, south):
    client.force_login(engineer)
    client.post(reverse("admin:slopes_slope_add"), {"code": "X", "district": south.pk})
    assert not Slope.objects.exists()


def test_only_an_engineer_resolves_a_failure(client, engineer, manager, slope):
    address = reverse("admin:slopes_failure_resolve", args=[Failure.objects.create(slope=slope).pk])
    for user, status, causes in ((manager, 403, {"failure"}), (engineer, 302, set())):
        client.force_login(user)
        assert client.post(address, {"resolution": "Rebuilt", "confirmed": ""}).status_code == status
        assert open_causes(slope) == causes


def test_a_manager_starts_a_run_but_following_the_link_does_not(client, manager):
    client.force_login(manager)
    client.get(reverse("admin:scoring_run_score_now"))
    assert not Run.objects.exists()
    assert "Done" in client.post(reverse("admin:scoring_run_score_now"), {"confirmed": ""}, follow=True).text


def test_a_rule_set_in_use_is_frozen(client, administrator, slope):
    client.force_login(administrator)
    address = reverse("admin:slopes_ruleset_change", args=[RuleSet.in_use().pk])
    assert (client.get(address).status_code, client.post(address, {"permanent_1": 1}).status_code) == (200, 403)


def test_nobody_deletes(client, administrator, slope):
    client.force_login(administrator)
    assert client.post(reverse("admin:slopes_slope_delete", args=[slope.pk]), {"post": "yes"}).status_code == 403
