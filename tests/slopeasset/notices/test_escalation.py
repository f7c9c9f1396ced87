from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from inspections.models import UrgentReport
from maintenance.models import Visit
from maintenance.services.visits import hand_over
from monitoring.models import Alarm
from scoring.models import Flag
from scoring.services import flags
from slopeasset.common import audit
from slopeasset.notices.delivery import notify
from slopeasset.notices.escalation import escalate_notices
from slopeasset.notices.models import Escalation, Notice
from slopes.models import Failure
from tests.conftest import sign_in
from tests.monitoring.records import make_instrument, send
from tests.records import inspect


def told(outbox):
    names = sorted(mail.to[0].partition("@")[0] for mail in outbox)
    outbox.clear()
    return names


def escalations_after(minutes):
    with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
        escalate_notices()
        escalate_notices()
    return Notice.objects.filter(kind="escalation").count()


def test_an_unacknowledged_notice_goes_to_the_managers_then_to_all_and_three_times_at_most(
    outbox, slope, manager, engineer, inspector, outsider, administrator
):
    UrgentReport.objects.create(slope=slope, description="Crack")
    outbox.clear()
    assert escalations_after(14) == 0
    assert escalations_after(16) == 1
    assert outbox[0].subject == "[slopeasset] Not acknowledged: Urgent report: N-1"
    assert "in 16 minutes" in outbox[0].body and "Crack" in outbox[0].body
    assert told(outbox) == ["administrator", "manager"]
    assert escalations_after(32) == 2 and told(outbox) == ["administrator", "engineer", "manager"]
    assert [escalations_after(minutes) for minutes in (48, 64, 600)] == [3, 3, 3]


def test_the_agency_says_who_hears_first_and_when(
    outbox, slope, south, manager, engineer, outsider, client, administrator
):
    client.force_login(administrator)
    form = client.get("/admin/slopeasset/escalation/").url
    client.post(form, {"minutes": 5, "people": [engineer.pk]})
    assert Escalation.in_force().minutes == 5
    UrgentReport.objects.create(slope=slope)
    Failure.objects.create(district=south, longitude=110, latitude=30)
    outbox.clear()
    assert escalations_after(6) == 2
    # The engineer cannot see the South.
    assert told(outbox) == ["administrator", "engineer", "outsider"]


def test_following_the_link_acknowledges_nothing_and_only_the_office_may(
    outbox, slope, client, manager, engineer, viewer, inspector, outsider
):
    UrgentReport.objects.create(slope=slope)
    notice = Notice.objects.get()
    assert f"Acknowledge: https://slopes.example.org{notice.acknowledge_path}" in outbox[0].body
    assert "login" in client.post(notice.acknowledge_path).url
    client.force_login(manager)
    assert client.get(notice.acknowledge_path).status_code == client.head(notice.acknowledge_path).status_code == 200
    assert "N-1" in client.get("/admin/slopeasset/notice/?waiting").text
    for user, status in ((viewer, 403), (inspector, 403), (outsider, 404)):
        client.force_login(user)
        client.post(notice.acknowledge_path)
        assert client.post(f"/api/v1/notices/{notice.pk}/acknowledge/").status_code == status
    assert escalations_after(16) == 1
    for user in (engineer, manager):
        client.force_login(user)
        answer = client.post(f"/api/v1/notices/{Notice.objects.get(kind='escalation').pk}/acknowledge/").json()
        assert (answer["id"], answer["acknowledged_by"]) == (notice.pk, "engineer")
    assert escalations_after(60) == 1


@pytest.mark.parametrize("action", ["resolve", "flag", "assign"])
def test_dealing_with_a_report_acknowledges_it_but_not_a_later_one(slope, engineer, inspector, action):
    report = UrgentReport.objects.create(slope=slope)
    with audit.acting(engineer, "test"):
        if action == "resolve":
            report.resolve(engineer, "Only a shadow.")
        elif action == "flag":
            flags.acknowledge(Flag.objects.get(cause="urgent_report"))
        else:
            hand_over(Visit.objects.all(), inspector)
    later = UrgentReport.objects.create(slope=slope)
    with audit.acting(inspector, "test"):
        inspect(slope)
    assert escalations_after(16) == 1
    assert Notice.objects.get(kind="escalation").original.record_id == str(later.pk)


def test_an_alarm_escalates_until_it_is_cleared(slope, engineer):
    send(make_instrument("X", "displacement", slope=slope, alarm=20), [25])
    assert escalations_after(16) == 1
    Alarm.objects.get().clear(engineer, "Knocked by a mower.")
    assert escalations_after(32) == 1


def test_a_minor_fall_and_a_notice_from_before_the_upgrade_do_not_escalate(slope):
    Failure.objects.create(slope=slope, volume=0.1)
    Notice.objects.create(kind="urgent_report", key="urgent_report:old", slope=slope)
    assert escalations_after(600) == 0 and not Notice.objects.filter(is_urgent=True).exists()


def test_inspectors_hear_of_urgent_visits_and_of_being_given_one(outbox, slope, north, inspector, manager):
    notify(Notice.Kind.SILENT_INSTRUMENT, 1, slope.pk, instrument="X")
    notify(Notice.Kind.RAIN, 1, None, [north.pk], storm=1, calls_visits=False)
    assert told(outbox) == ["manager", "manager"]
    notify(Notice.Kind.RAIN, 2, None, [north.pk], storm=1, instrument="G", total=60, hours=12)
    assert told(outbox) == ["inspector", "manager"]
    UrgentReport.objects.create(slope=slope)
    assert "Visit the slope at once" in outbox[0].body and "/admin/" not in outbox[0].body
    assert told(outbox) == ["inspector", "manager"]
    for _twice in range(2):
        hand_over(Visit.objects.all(), inspector)
    assert outbox[0].subject == "[slopeasset] Urgent visit assigned: N-1" and told(outbox) == ["inspector"]


@pytest.mark.browser
def test_an_engineer_acknowledges_from_the_mail(browser, live_server, outbox, settings, slope, engineer):
    settings.SITE_URL = live_server.url
    UrgentReport.objects.create(slope=slope, description="A crack has opened behind the crest.")
    page = browser.new_page(viewport={"width": 390, "height": 700})
    sign_in(page, outbox[0].body.split()[-1], engineer)
    expect(page.get_by_text("A crack has opened")).to_be_visible()
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_text("Acknowledged by engineer.")).to_be_visible()
    assert escalations_after(16) == 0
