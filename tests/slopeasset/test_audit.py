from django.contrib.auth.hashers import make_password
from django.urls import reverse

from scoring.services.rules import copy_as_draft, rule_set_in_use
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Webhook
from slopes.models import Route
from tests.conftest import PASSWORD
from tests.pages import signed_in
from tests.records import edit, make_slope


def test_a_change_is_logged_with_before_after_user_and_source(slope, engineer):
    with audit.acting(engineer, "ledger.xlsx"):
        edit(slope, height=15)
    entry = AuditEntry.objects.latest("pk")
    assert (entry.changes, entry.user, entry.source, entry.slope) == (
        {"height": [12, 15]},
        engineer,
        "ledger.xlsx",
        slope,
    )


def test_saving_with_no_change_logs_nothing(slope):
    before = AuditEntry.objects.count()
    slope.save()
    assert AuditEntry.objects.count() == before


def test_a_page_logs_its_user(client, slope, engineer):
    client.force_login(engineer)
    client.post(reverse("admin:slopes_assessment_add"), {"slope": slope.pk, "date": "2026-01-05", "fos": 1.1})
    assert AuditEntry.objects.get(kind="slopes.assessment").user == engineer


def test_districts_given_to_a_user_are_logged_but_never_a_password(manager):
    logged = list(AuditEntry.objects.filter(kind="slopeasset.user").order_by("pk").values_list("changes", flat=True))
    assert logged[-1] == {"district": [None, ["North"]]}
    assert manager.password not in str(logged)


def test_another_district_cannot_read_a_slopes_log(slope, manager, outsider):
    assert visible(AuditEntry.objects.filter(slope=slope), manager).exists()
    assert not visible(AuditEntry.objects.all(), outsider).exists()


def history(client, record):
    address = reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_history", args=[record.pk])
    return client.get(address, follow=True)


def newest_change(client, record):
    return dict(history(client, record).context["cl"].result_list[0].worded_changes)


def test_the_log_shows_names_and_labels(slope, south, administrator):
    edit(slope, district=south, material="rock", retired=True)
    assert newest_change(signed_in(administrator), slope) == {
        "district": "North → South",
        "material": "Soil → Rock",
        "retired": "No → Yes",
    }


def test_the_log_does_not_name_another_district(slope, south, outsider):
    edit(slope, district=south)
    assert newest_change(signed_in(outsider), slope) == {"district": "one that you cannot see → South"}


def test_naming_records_costs_no_query_a_row(north, administrator, django_assert_max_num_queries):
    for number in range(20):
        make_slope(f"N-{number}", district=north, route=Route.objects.create(name=f"G{number}"))
    client = signed_in(administrator)
    with django_assert_max_num_queries(12):
        assert client.get(reverse("admin:slopeasset_auditentry_changelist")).status_code == 200


def test_a_password_reset_and_a_change_are_logged_without_the_password(administrator, engineer):
    new = "quite another phrase"
    client = signed_in(administrator)
    client.post(f"/admin/slopeasset/user/{engineer.pk}/password/", {"password1": new, "password2": new})
    engineer.refresh_from_db()
    back = {"old_password": new, "new_password1": new + "!", "new_password2": new + "!"}
    signed_in(engineer).post(reverse("password_change"), back)
    entries = AuditEntry.objects.filter(action="changed", changes__has_key="password").order_by("pk")
    assert [(entry.user, entry.changes) for entry in entries] == [
        (user, {"password": [audit.HIDDEN] * 2}) for user in (administrator, engineer)
    ]
    assert newest_change(client, engineer) == {"password": "changed (not shown)"}


def test_a_sign_in_that_strengthens_the_hash_is_no_change(client, engineer):
    User.objects.update(password=make_password(PASSWORD, salt="short"))
    before = AuditEntry.objects.count()
    assert client.post("/login/", {"username": "engineer", "password": PASSWORD}).status_code == 302
    assert "short" not in User.objects.get().password
    assert AuditEntry.objects.count() == before


def test_a_webhooks_address_and_secret_are_logged_without_their_values(administrator):
    hook = Webhook.objects.create(name="Chat", url="https://example.invalid/key-1", secret="key-2", is_active=False)
    edit(hook, url="https://example.invalid/key-3", secret="key-4")
    assert set(newest_change(signed_in(administrator), hook)) == {"address", "signing secret"}
    assert "key-" not in str(list(AuditEntry.objects.values()))


def test_a_rule_sets_history_holds_its_limits_and_no_others(administrator):
    ours, other = (copy_as_draft(rule_set_in_use(), name) for name in ("Ours", "Other"))
    edit(ours.checklist_items.get(code="R4"), d_from=77)
    edit(other.checklist_items.get(code="R4"), d_from=88)
    page = history(signed_in(administrator), ours).text
    assert "Ours: R4" in page and "→ 77" in page and "→ 88" not in page


def test_a_history_of_nothing_is_empty(administrator):
    client = signed_in(administrator)
    for asked in ("x", "slopes.slope:x", "slopes.slope:" + "9" * 30, "slopes.failure:1", "slopeasset.job:1"):
        assert not client.get("/admin/slopeasset/auditentry/", {"of": asked}).context["cl"].result_list
