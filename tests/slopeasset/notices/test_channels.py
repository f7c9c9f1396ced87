import socket
import time
from datetime import timedelta
from urllib.parse import unquote, unquote_plus

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.models import UrgentReport
from slopeasset.common import deadline
from slopeasset.common.models import AuditEntry
from slopeasset.common.task_queue import app
from slopeasset.notices import delivery
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Delivery, Notice, Webhook
from slopeasset.notices.protocols import PROTOCOLS, alibaba_signature
from tests.records import edit
from tests.servers import wait_until
from tests.slopeasset.notices.stand_ins import ACCOUNT, KEY, SECRET, SERVICES, dripping_server, running

pytestmark = pytest.mark.any_database
MOBILE = "+8613800138000"
REFUSALS = {
    "wecom": "invalid webhook url",
    "dingtalk": "token is not exist",
    "feishu": "sign match fail",
    "teams": "AuthorizationFailed",
    "slack": "no_service",
    "alibaba_sms": "SignatureDoesNotMatch",
    "twilio": "Authenticate",
}


def channel(server, service):
    server.answer, path = SERVICES[service]
    sms = {"account": ACCOUNT, "sender": "公路局 1", "template": "SMS_1"}
    return Webhook.objects.create(name=service, service=service, url=server.url + path, secret=SECRET, **sms)


def press_test(client, webhook):
    return client.post(f"/admin/slopeasset/webhook/{webhook.pk}/test/", {"confirmed": ""}, follow=True).text


@pytest.mark.parametrize("service", SERVICES)
def test_each_service_takes_a_long_notice_as_plain_text_and_its_test_button_tells_the_truth(
    server, service, slope, client, administrator
):
    edit(administrator, mobile=MOBILE)
    webhook = channel(server, service)
    edit(slope, code="N-1 " + "很长" * 20)
    UrgentReport.objects.create(
        slope=slope, description='<@all> <!channel> <at user_id="all"> @all ' + "裂缝\x01" * 3000
    )
    assert list(Delivery.objects.values_list("status", "error")) == [("sent", "")]
    sent = unquote_plus(server.heard[0].body.decode())
    assert "Urgent report: N-1" in sent and not any(markup in sent for markup in ("<@", "<!", "<at", "@all"))
    assert service == "alibaba_sms" or "https://slopes.example.org" + Notice.objects.get().acknowledge_path in sent

    client.force_login(administrator)
    assert "The test was accepted" in press_test(client, webhook)
    edit(webhook, url=webhook.url.replace(KEY, "a-mistaken-key"), secret="a-mistaken-secret")
    page = press_test(client, webhook)
    assert "It was not accepted" in page and REFUSALS[service] in page
    assert ACCOUNT not in page and "a-mistaken" not in page


def test_the_sms_signature_is_that_of_alibabas_worked_example():
    example = {
        "AccessKeyId": "testId",
        "Action": "SendSms",
        "Format": "XML",
        "OutId": "123",
        "PhoneNumbers": "15300000001",
        "RegionId": "cn-hangzhou",
        "SignName": "阿里云短信测试专用",
        "SignatureMethod": "HMAC-SHA1",
        "SignatureNonce": "45e25e9b-0a6f-4070-8c85-2956eda1b466",
        "SignatureVersion": "1.0",
        "TemplateCode": "SMS_71390007",
        "TemplateParam": '{"customer":"test"}',
        "Timestamp": "2017-07-12T02:42:19Z",
        "Version": "2017-05-25",
    }
    assert alibaba_signature("GET", example, "testSecret") == "zJDF+Lrzhj/ThnlvIToysFRq6t4="


@pytest.mark.parametrize(
    ("service", "answer", "status", "pause"),
    [
        ("webhook", (200, {"errcode": 40008, "errmsg": "invalid message type"}), "failed", 0),
        ("webhook", (200, {"code": 19002, "msg": "params error, msg_type need"}), "waiting", 0),
        ("webhook", (200, {"code": 200}), "sent", 0),
        ("webhook", (200, {"code": 20000, "message": "success"}), "sent", 0),
        ("webhook", (404, "moved away"), "waiting", 0),
        ("wecom", (200, "<html>Sign in to the proxy</html>"), "waiting", 3),
        ("dingtalk", (200, {"errcode": 130101, "errmsg": "send too fast"}), "waiting", 600),
        ("teams", (200, "Microsoft Teams endpoint returned HTTP error 429"), "waiting", 1),
        ("slack", (429, "rate_limited", ("Retry-After", "90")), "waiting", 90),
    ],
)
def test_the_body_of_a_reply_decides_and_a_rate_limit_is_waited_out(db, server, service, answer, status, pause):
    webhook = Webhook.objects.create(name="Chat", service=service, url=server.url)
    server.answer = lambda heard: answer
    notify(Notice.Kind.UNDELIVERED, 1)
    webhook.refresh_from_db()
    assert Delivery.objects.get().status == status
    assert (webhook.next_send_at - timezone.now()).total_seconds() == pytest.approx(pause, abs=2)


def test_a_robot_set_as_a_plain_webhook_is_reported_and_gets_its_notice_once_mended(
    server, slope, client, administrator
):
    webhook = channel(server, "wecom")
    edit(webhook, service="webhook")
    UrgentReport.objects.create(slope=slope)
    refused = Delivery.objects.get(notice__kind="urgent_report")
    assert refused.status == "failed" and "invalid message type" in refused.error
    assert "choose its service" in refused.error and Notice.objects.filter(kind="undelivered").exists()
    Delivery.objects.exclude(pk=refused.pk).update(status="withdrawn")
    client.force_login(administrator)
    form = {"name": "Duty", "service": "wecom", "url": webhook.url, "is_active": "on"}
    client.post(f"/admin/slopeasset/webhook/{webhook.pk}/change/", form)
    refused.refresh_from_db()
    assert refused.status == "sent"


def test_a_receiver_that_quotes_its_secrets_has_them_hidden(db, server, caplog):
    Webhook.objects.create(name="Chat", url=f"{server.url}/钩子的密钥/x?key={KEY}", secret=SECRET)
    server.answer = lambda heard: (500, f"no route {heard.path} {unquote(heard.path)} for {KEY} and {SECRET}")
    notify(Notice.Kind.UNDELIVERED, 1)
    written = f"{Delivery.objects.get().error} {caplog.text} {list(AuditEntry.objects.values())}"
    assert "no route" in written and not any(secret in written for secret in (KEY, SECRET, "钩子", "%E9"))


def test_a_chinese_host_and_path_are_sent(db, server, monkeypatch):
    asked, find = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: asked.append(host) or find("127.0.0.1", *rest))
    webhook = Webhook(name="Chat", url=f"http://通知.测试:{server.port}/边坡/a%20b?群=值班")
    webhook.full_clean()
    webhook.save()
    notify(Notice.Kind.UNDELIVERED, 1)
    assert [host.encode().decode("idna") for host in asked] == ["通知.测试"]
    assert server.heard[0].path.isascii() and unquote(server.heard[0].path) == "/边坡/a b?群=值班"


def test_messages_are_spaced_for_the_rate_limit_and_news_that_can_wait_goes_last(server, slope, monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "wecom", PROTOCOLS["wecom"]._replace(seconds_apart=0.4))
    monkeypatch.setattr(delivery, "enqueue", lambda task: None)
    channel(server, "wecom")
    notify(Notice.Kind.SILENT_INSTRUMENT, 1, slope.pk, instrument="X")
    UrgentReport.objects.create(slope=slope)
    began = time.time()
    delivery.send_notices()
    first, second = server.heard
    assert b"Urgent report" in first.body and second.at - began >= 0.4


def test_sms_carries_only_urgent_news_and_only_to_those_who_may_see_it(server, slope, inspector, manager, outsider):
    channel(server, "twilio")
    for number, user in enumerate((inspector, manager, outsider)):
        edit(user, mobile=f"+1500555000{number}")
    notify(Notice.Kind.SILENT_INSTRUMENT, 1, slope.pk, instrument="X")
    UrgentReport.objects.create(slope=slope)
    may_acknowledge = {heard.form["To"][-1]: "Acknowledge" in heard.form["Body"] for heard in server.heard}
    assert len(server.heard) == 2 and may_acknowledge == {"0": False, "1": True}


def test_a_gateway_needs_its_settings_and_a_webhook_is_given_a_secret(db):
    with pytest.raises(ValidationError) as refusal:
        Webhook(name="SMS", service="alibaba_sms", url="https://example.invalid/", secret="").full_clean()
    assert refusal.value.message_dict.keys() == {"secret", "account", "sender", "template"}
    plain = Webhook(name="Plain", url="https://example.invalid/", secret="")
    plain.full_clean()
    assert len(plain.secret) == 64


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_receiver_that_drips_is_cut_off_at_the_deadline(db, monkeypatch, opening):
    monkeypatch.setattr(deadline, "SECONDS", 0.3)
    with running(dripping_server(opening, 0.05)) as slow:
        Webhook.objects.create(name="Slow", url=slow.url)
        notify(Notice.Kind.UNDELIVERED, 1)
        assert slow.hung_up.wait(5)
    late = Delivery.objects.get()
    assert late.status == "waiting" and "No whole answer" in late.error
    assert late.next_try_at < timezone.now() + timedelta(minutes=2)


def test_in_a_worker_a_slow_receiver_holds_up_neither_the_queue_nor_later_notices(
    transactional_db, server, monkeypatch
):
    monkeypatch.setitem(app.conf, "task_always_eager", False)
    monkeypatch.setattr(delivery, "enqueue", lambda task: task())
    monkeypatch.setattr(deadline, "SECONDS", 3)
    monkeypatch.setattr(delivery, "SECONDS_BETWEEN_LOOKS", 0.05)
    with running(dripping_server(b"HTTP/1.1 200 OK\r\n", 0.05)) as slow:
        Webhook.objects.create(name="Slow", url=slow.url)
        Webhook.objects.create(name="Quick", url=server.url)
        notify(Notice.Kind.UNDELIVERED, 1)
        delivery.send_notices()
        assert slow.called.wait(10)
        notify(Notice.Kind.UNDELIVERED, 2)
        wait_until(lambda: len(server.heard) == 2, "both notices", seconds=10, pause=0.02)
        assert not slow.hung_up.is_set()
        wait_until(lambda: not delivery._next_in_line.locked() and not delivery._sending.locked(), "the sender")
    assert Delivery.objects.filter(status="sent").count() == 2
