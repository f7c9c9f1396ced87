import hashlib
import hmac
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils import timezone, translation

from desk.services.digest import store_digest
from inspections.models import UrgentReport
from scoring.models import ScoreChange
from slopeasset.accounts.access import visible
from slopeasset.common import deadline
from slopeasset.common.models import AuditEntry
from slopeasset.notices import delivery
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Delivery, Notice, Webhook
from slopeasset.notices.wording import word
from slopes.models import Slope
from tests.records import edit, inspect, make_slope


@pytest.fixture
def outbox(db, settings, mailoutbox):
    settings.EMAIL_URL, settings.SITE_URL = "memorymail://", "https://slopes.example.org"
    return mailoutbox


@pytest.fixture
def receiver():
    """A webhook's other end, on loopback. Set `status` and `delay` to make it misbehave."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.heard.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0))))
            time.sleep(server.delay)
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.heard, server.status, server.delay = [], 204, 0
    server.url = f"http://127.0.0.1:{server.server_port}/hook"
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def later():
    Delivery.objects.update(next_try_at=timezone.now())
    delivery.send_notices()


def addresses(outbox):
    return sorted(mail.to[0].partition("@")[0] for mail in outbox)


def test_an_urgent_report_is_mailed_at_once_and_once_to_its_districts_staff(
    outbox, slope, manager, engineer, viewer, inspector, outsider
):
    report = UrgentReport.objects.create(slope=slope, description="100% of the <toe> is wet")
    report.save()
    later()
    assert addresses(outbox) == ["engineer", "inspector", "manager"]
    assert outbox[0].subject == "[slopeasset] Urgent report: N-1"
    assert "100% of the <toe> is wet" in outbox[0].body
    assert f"https://slopes.example.org{slope.get_absolute_url()}" in outbox[0].body


def test_nothing_is_told_of_what_was_rolled_back(outbox, slope, manager):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        UrgentReport.objects.create(slope=slope)
        raise ZeroDivisionError
    later()
    assert not outbox


def test_each_reader_gets_their_own_language(outbox, slope, manager, engineer, monkeypatch):
    edit(manager, language="zh-hans")
    monkeypatch.setattr(delivery, "word", lambda *args: word(*args)._replace(subject=translation.get_language()))
    UrgentReport.objects.create(slope=slope)
    assert {mail.to[0][0]: mail.subject.split()[1] for mail in outbox} == {"m": "zh-hans", "e": "en"}


def test_a_failed_run_reaches_every_manager_and_administrator(outbox, manager, outsider, engineer, administrator):
    notify(Notice.Kind.RUN_FAILED, "tonight", run=1, error="The model is damaged.")
    assert addresses(outbox) == ["administrator", "manager", "outsider"]
    assert "The model is damaged." in outbox[0].body


def test_with_no_mail_server_a_notice_is_shown_in_the_app(slope, client, api, manager, outsider, mailoutbox):
    UrgentReport.objects.create(slope=slope, description="<b>Crack</b>")
    for user, count in ((manager, 1), (outsider, 0)):
        client.force_login(user)
        assert client.get("/admin/slopeasset/notice/").text.count("&lt;b&gt;Crack") == count
        assert len(api(user).get("/api/v1/notices/").json()["results"]) == count
    assert not mailoutbox


def test_a_line_break_in_a_code_cannot_add_a_header(outbox, north, manager):
    UrgentReport.objects.create(slope=make_slope("A\nBcc: other@example.org", district=north))
    assert outbox[0].message()["Bcc"] is None


def test_mail_waits_for_the_server_and_is_withdrawn_from_somebody_who_has_left(
    outbox, slope, manager, engineer, monkeypatch
):
    def refuse(*args):
        raise ConnectionRefusedError

    with monkeypatch.context() as patched:
        patched.setattr("django.core.mail.EmailMessage.send", refuse)
        UrgentReport.objects.create(slope=slope)
    assert sorted(Delivery.objects.values_list("attempts", flat=True)) == [0, 1]
    engineer.districts.clear()
    later()
    assert addresses(outbox) == ["manager"]


def test_a_webhook_is_signed_and_kept_to_its_district(receiver, slope, north, south):
    hook = Webhook.objects.create(name="North", url=receiver.url, district=north)
    Webhook.objects.create(name="South", url=receiver.url, district=south)
    UrgentReport.objects.create(slope=slope)
    [(_path, headers, body)] = receiver.heard
    signed = headers["X-Slopeasset-Timestamp"].encode() + b"." + body
    assert (
        headers["X-Slopeasset-Signature"]
        == "sha256=" + hmac.new(hook.secret.encode(), signed, hashlib.sha256).hexdigest()
    )
    assert json.loads(body)["slope"] == "N-1"
    assert hook.secret not in str(list(AuditEntry.objects.values_list("changes")))


@pytest.mark.parametrize(("status", "delay"), [(500, 0), (302, 0), (307, 0), (204, 0.3)])
def test_an_error_a_redirect_or_silence_is_tried_again_under_the_same_id(receiver, slope, monkeypatch, status, delay):
    Webhook.objects.create(name="All", url=receiver.url)
    receiver.status, receiver.delay = status, delay
    with monkeypatch.context() as patched:
        patched.setattr(deadline, "SECONDS", 0.1 if delay else 10)
        UrgentReport.objects.create(slope=slope)
    delivery.send_notices()
    assert Delivery.objects.values_list("status", "attempts").get() == ("waiting", 1)
    receiver.status, receiver.delay = 200, 0
    later()
    later()
    assert [path for path, _headers, _body in receiver.heard] == ["/hook", "/hook"]
    assert len({json.loads(body)["id"] for _path, _headers, body in receiver.heard}) == 1


def test_a_channel_that_keeps_failing_is_reported_and_can_be_tried_again(receiver, slope, manager, monkeypatch):
    monkeypatch.setattr(delivery, "MOST_ATTEMPTS", 3)
    Webhook.objects.create(name="North", url=receiver.url, district=slope.district)
    receiver.status = 500
    UrgentReport.objects.create(slope=slope)
    for _ in range(4):
        later()
    assert Delivery.objects.values_list("status", "attempts").get() == ("failed", 3)
    assert visible(Notice.objects.all(), manager).filter(kind="undelivered").count() == 1
    receiver.status = 200
    delivery.try_again(Delivery.objects.all())
    assert Delivery.objects.get().status == "sent"


def test_senders_at_the_same_moment_send_each_stored_notice_once(transactional_db, receiver, monkeypatch):
    Webhook.objects.create(name="All", url=receiver.url)
    monkeypatch.setattr(delivery, "enqueue", lambda task: None)  # as if the process died after its commit
    for number in range(10):
        notify(Notice.Kind.RUN_FAILED, number, error=str(number))

    def send(_):
        delivery.send_notices()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, range(4)))
    assert sorted(json.loads(body)["text"][-1] for _path, _headers, body in receiver.heard) == list("0123456789")


def test_only_an_administrator_sets_a_webhook(client, manager, administrator):
    for user, status in ((manager, 403), (administrator, 200)):
        edit(user, all_districts=True)
        client.force_login(user)
        for page in ("webhook/add/", "webhook/", "delivery/"):
            assert client.get(f"/admin/slopeasset/{page}").status_code == status


@pytest.mark.parametrize("url", ["ftp://example.org/hook", "https://name:word@example.org/hook", "hook"])
def test_a_webhooks_address_must_be_plain_http(db, url):
    with pytest.raises(ValidationError):
        Webhook(name="Bad", url=url).full_clean()


def test_the_digest_tells_each_reader_of_their_own_slopes_once_and_covers_a_missed_morning(
    outbox, slope, south, manager, outsider, monkeypatch
):
    def on_day(days):
        moment = timezone.now() + timedelta(days=days)
        with monkeypatch.context() as patched:
            patched.setattr("django.utils.timezone.now", lambda: moment)
            store_digest()
            store_digest()
        later()

    for earlier in (slope, make_slope("S-1", district=south)):
        inspect(earlier, ago=30)
    inspect(slope, D1=20)
    inspect(Slope.objects.get(code="S-1"), R2=20)
    inspect(make_slope("S-2", district=south, consequence=1), grade="B")
    edit(Slope.objects.get(code="S-2"), consequence=5)
    on_day(2)
    bodies = {mail.to[0][0]: mail.body for mail in outbox}
    assert len(outbox) == 2
    assert "N-1, risk 15 of 25: New: D1 blocked drain length 20 m" in bodies["m"]
    assert "S-2, risk 10 of 25: Consequence: 1 → 5 · Risk: 2 → 10" in bodies["o"]
    assert ("S-1" in bodies["m"], "S-1" in bodies["o"], "N-1" in bodies["o"]) == (False, True, False)

    on_day(3)
    assert len(outbox) == 2
    began = timezone.now()
    inspect(slope, R2=20)
    ScoreChange.objects.filter(scored_at__gte=began).update(scored_at=began + timedelta(days=4))
    on_day(20)
    assert addresses(outbox[2:]) == ["manager"]


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("rain", {"instrument": "G1", "total": 61.0, "hours": 12}, "Gauge G1 measured 61.0 mm in 12 hours."),
        ("alarm", {"instrument": "X", "cause": "value", "value": 9, "level": 5, "unit": "mm"}, "X read 9 mm"),
        ("silent_instrument", {"instrument": "X", "since": None}, "Instrument X has stopped reporting."),
    ],
)
def test_monitorings_notices_are_worded(outbox, slope, manager, kind, values, expected):
    notify(kind, 1, slope.pk, **values)
    assert expected in outbox[0].body
