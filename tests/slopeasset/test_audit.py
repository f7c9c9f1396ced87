from django.urls import reverse

from slopeasset.accounts.access import visible
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from tests.records import edit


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
