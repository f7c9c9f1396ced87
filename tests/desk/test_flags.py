from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from scoring.models import Flag, Run
from scoring.services import flags
from scoring.tasks import start_run
from slopeasset.common.models import AuditEntry
from tests.records import days_ago, inspect, score_of


@pytest.fixture
def flag(slope):
    inspect(slope, ago=5, R4=25)
    return Flag.objects.get()


def status():
    return Flag.objects.get().status


def test_a_deferred_slope_stays_on_the_list_and_its_flag_opens_on_the_day(flag):
    flags.defer(flag, days_ago(-30), "No budget until spring")
    assert status() == "deferred" and score_of(flag.slope).needs_measures
    with time_machine.travel(timezone.now() + timedelta(days=30)):
        start_run(Run.Trigger.NIGHTLY)
    assert status() == "open"


def test_a_deferral_ends_when_the_slope_gets_worse(flag):
    flags.defer(flag, days_ago(-30), "No budget")
    inspect(flag.slope, R4=30)
    assert status() == "open"


@pytest.mark.parametrize(("days", "reason"), [(0, "why"), (-1, "why"), (4000, "why"), (30, " "), (30, "x" * 10_001)])
def test_a_deferral_needs_a_reason_and_a_coming_end(flag, days, reason):
    with pytest.raises(ValidationError):
        flags.defer(flag, days_ago(-days), reason)
    assert status() == "open"


def test_a_stale_copy_never_reopens_a_cleared_flag(flag):
    other_copy = Flag.objects.get()
    inspect(flag.slope)
    with pytest.raises(ValidationError):
        flags.acknowledge(flag)
    with pytest.raises(ValidationError):
        flags.defer(other_copy, days_ago(-30), "No budget")
    assert flags.mark_acted_on([flag.pk]) == flags.withdraw_action([flag.pk]) == 0
    assert status() == "cleared"


def test_acting_on_a_flag_is_logged_and_is_not_undone_by_acknowledging(flag):
    assert flags.mark_acted_on([flag.pk]) == 1
    flags.acknowledge(flag)
    assert status() == "acted_on"
    assert AuditEntry.objects.get(kind="scoring.flag").changes == {"status": ["open", "acted_on"]}


def test_a_manager_defers_through_the_form_and_the_timeline_tells_of_it(client, manager, flag):
    client.force_login(manager)
    url = reverse("admin:scoring_flag_defer", args=[flag.pk])
    assert "must end after today" in client.post(url, {"confirmed": "", "until": days_ago(1), "reason": "x"}).text
    assert status() == "open"
    text = client.post(url, {"confirmed": "", "until": days_ago(-9), "reason": "No budget"}, follow=True).text
    assert f"Deferred until {days_ago(-9)}" in text and "manager · No budget" in text


def test_only_the_districts_office_staff_decide_on_a_flag(client, viewer, outsider, manager, flag):
    url = reverse("admin:scoring_flag_acknowledge", args=[flag.pk])
    bulk = {"action": "acknowledge_chosen", "_selected_action": flag.pk}
    for user, code in ((viewer, 403), (outsider, 404)):
        client.force_login(user)
        assert client.post(url, {"confirmed": ""}).status_code == code
        client.post("/admin/scoring/flag/", bulk)
    client.force_login(manager)
    client.get(url)
    assert status() == "open"
    client.post("/admin/scoring/flag/", bulk)
    assert status() == "acknowledged"


def test_cleared_flags_are_listed_only_when_asked_for_and_keep_their_page(client, manager, flag):
    inspect(flag.slope)
    client.force_login(manager)
    assert client.get("/admin/scoring/flag/").context["cl"].result_count == 0
    assert client.get("/admin/scoring/flag/?status=cleared").context["cl"].result_count == 1
    assert "R4 wall sliding 25 mm" in client.get(f"/admin/scoring/flag/{flag.pk}/change/").text
