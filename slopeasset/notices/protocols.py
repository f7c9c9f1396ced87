"""What each service must be sent, and how it says no. Nothing here touches the network or the database."""

import base64
import hashlib
import hmac
import re
import time
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import quote, urlencode

import orjson
from django.utils.translation import gettext as _

from slopeasset.common.bulk import as_json
from slopeasset.common.types import Json
from slopeasset.notices.models import Webhook

Service = Webhook.Service
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# Within Slack's 3,000 characters, and within the others' 20 kB even if JSON escapes every byte.
CHAT_BYTES = 3000
WECOM_BYTES = 2048
SMS_BYTES = 400  # Twilio takes 1,600 characters, but charges for each 67 to 153
ALIBABA_CHARACTERS = 35
# Chat services read <@name>, <!channel>, <at …> and @all as mentions. The full-width signs only look the same.
NO_MARKUP = str.maketrans("<>@", "＜＞＠")


class Letter(NamedTuple):
    """A notice, worded for one receiver."""

    id: str
    kind: str
    time: datetime
    slope: str | None
    subject: str
    lines: list[str]
    link: str | None  # to what it is about
    acknowledge_link: str | None = None
    mobile: str = ""

    @property
    def text(self) -> str:
        return "\n".join([self.subject, *self.lines])

    @property
    def main_link(self) -> str | None:
        return self.acknowledge_link or self.link

    @property
    def link_label(self) -> str:
        return _("Acknowledge") if self.acknowledge_link else _("Details")

    def short(self, most_bytes: int, with_link: bool = True) -> str:
        """Its text with no markup, cut to fit. The link is never cut."""
        ending = f"\n{self.link_label}: {self.main_link}" if with_link and self.main_link else ""
        text, room = self.text.translate(NO_MARKUP).encode(), most_bytes - len(ending.encode())
        if len(text) > room:
            text = text[: room - len("…".encode())] + "…".encode()
        return text.decode(errors="ignore") + ending


class Post(NamedTuple):
    body: str
    headers: Mapping[str, str] = JSON
    query: str = ""  # added to that of the address


class Reply(NamedTuple):
    status: int
    text: str

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def field(self, name: str) -> str:
        """A value of its JSON, or "" if it has none."""
        with suppress(orjson.JSONDecodeError):
            if isinstance(values := orjson.loads(self.text), dict) and values.get(name) is not None:
                return str(values[name])
        return ""


class Protocol(NamedTuple):
    write: Callable[[Webhook, Letter], Post]
    is_accepted: Callable[[Reply], bool]  # asked only of a 2xx reply
    seconds_apart: float = 0  # keeps within the service's rate limit
    code_field: str = ""  # where a refusal has its code; without one, the HTTP status is the code
    lasting: Collection[str] = ()  # codes that only a change of settings can cure. Any other is tried again.
    pauses: Mapping[str, int] = {}  # codes that mean "too fast", with the seconds to wait

    def code_of(self, reply: Reply) -> str:
        return reply.field(self.code_field) or str(reply.status)


def _sign(key: str, text: str, algorithm: str = "sha256") -> str:
    return base64.b64encode(hmac.digest(key.encode(), text.encode(), algorithm)).decode()


def _plain(webhook: Webhook, letter: Letter) -> Post:
    sent_at = str(int(time.time()))
    body = as_json(
        {
            "id": letter.id,
            "kind": letter.kind,
            "time": letter.time,
            "slope": letter.slope,
            "subject": letter.subject,
            "text": letter.text,
            "url": letter.link,
        }
    )
    signature = hmac.new(webhook.secret.encode(), f"{sent_at}.{body}".encode(), hashlib.sha256).hexdigest()
    return Post(body, JSON | {"X-Slopeasset-Timestamp": sent_at, "X-Slopeasset-Signature": f"sha256={signature}"})


def _plain_is_accepted(reply: Reply) -> bool:
    """The address may really be a chat robot's. But an agency's own receiver may mean success by a code of 1 or 200."""
    code = reply.field("code")
    is_error_code = bool(re.fullmatch(r"-\d+|[4-9]\d\d|[1-9]\d{3,}", code))
    says_success = (reply.field("msg") or reply.field("message")).lower() in ("ok", "success", "成功")
    return reply.field("errcode") in ("", "0", "200") and (says_success or not is_error_code)


def _wecom(webhook: Webhook, letter: Letter) -> Post:
    return Post(as_json({"msgtype": "text", "text": {"content": letter.short(WECOM_BYTES)}}))


def _dingtalk(webhook: Webhook, letter: Letter) -> Post:
    sent_at = int(time.time() * 1000)
    signed = {"timestamp": sent_at, "sign": _sign(webhook.secret, f"{sent_at}\n{webhook.secret}")}
    # A robot may demand a keyword instead of a signature, so every message holds the same one.
    body = {"msgtype": "text", "text": {"content": f"[slopeasset] {letter.short(CHAT_BYTES)}"}}
    return Post(as_json(body), query=urlencode(signed) if webhook.secret else "")


def _feishu(webhook: Webhook, letter: Letter) -> Post:
    # In a "post", unlike a "text" message, brackets and stars are not markup.
    paragraphs = [[{"tag": "text", "text": f"[slopeasset] {letter.short(CHAT_BYTES, with_link=False)}"}]]
    if letter.main_link:
        paragraphs.append([{"tag": "a", "text": letter.link_label, "href": letter.main_link}])
    sent_at = str(int(time.time()))
    signed = {"timestamp": sent_at, "sign": _sign(f"{sent_at}\n{webhook.secret}", "")} if webhook.secret else {}
    return Post(as_json({"msg_type": "post", "content": {"post": {"zh_cn": {"content": paragraphs}}}, **signed}))


def _teams(webhook: Webhook, letter: Letter) -> Post:
    # A TextRun, unlike a TextBlock, is not read as Markdown.
    text = {"type": "TextRun", "text": letter.short(CHAT_BYTES, with_link=False)}
    button = {"type": "Action.OpenUrl", "title": letter.link_label, "url": letter.main_link}
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [text]}],
        "actions": [button] if letter.main_link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return Post(as_json({"type": "message", "attachments": [attachment]}))


def _slack(webhook: Webhook, letter: Letter) -> Post:
    text = letter.short(CHAT_BYTES, with_link=False)
    blocks: list[Json] = [{"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}]
    if letter.main_link:
        link = f"<{letter.main_link}|{letter.link_label}>"
        blocks.append({"type": "section", "text": {"type": "mrkdwn", "text": link}})
    return Post(as_json({"text": text, "mrkdwn": False, "unfurl_links": False, "blocks": blocks}))


def alibaba_signature(method: str, parameters: Mapping[str, str], secret: str) -> str:
    query = urlencode(sorted(parameters.items()), quote_via=quote)
    return _sign(f"{secret}&", f"{method}&%2F&{quote(query, safe='')}", "sha1")


def _alibaba(webhook: Webhook, letter: Letter) -> Post:
    # Only an approved template can be sent, and its variables are short and may hold no link.
    subject = " ".join(letter.subject.split())
    if len(subject) > ALIBABA_CHARACTERS:
        subject = subject[: ALIBABA_CHARACTERS - 1] + "…"
    parameters = {
        "Action": "SendSms",
        "Version": "2017-05-25",
        "Format": "JSON",
        "AccessKeyId": webhook.account,
        "SignatureMethod": "HMAC-SHA1",
        "SignatureVersion": "1.0",
        "SignatureNonce": str(uuid.uuid4()),
        "Timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "PhoneNumbers": letter.mobile.removeprefix("+86").removeprefix("+"),
        "SignName": webhook.sender,
        "TemplateCode": webhook.template,
        "TemplateParam": as_json({"subject": subject}),
        "OutId": letter.id,
    }
    signature = alibaba_signature("POST", parameters, webhook.secret)
    return Post(urlencode(parameters | {"Signature": signature}, quote_via=quote), FORM)


def _twilio(webhook: Webhook, letter: Letter) -> Post:
    body = urlencode({"To": letter.mobile, "From": webhook.sender, "Body": letter.short(SMS_BYTES)})
    credentials = base64.b64encode(f"{webhook.account}:{webhook.secret}".encode()).decode()
    return Post(body, FORM | {"Authorization": f"Basic {credentials}"})


WECOM_LASTING = ("93000", "40008")  # no such robot; not its kind of message
# No such robot (two codes); a wrong signature, keyword or IP address; switched off; not its kind of message
DINGTALK_LASTING = ("300001", "300005", "310000", "400102", "40035")
HTTP_LASTING = ("400", "401", "403", "404", "410", "413")

PROTOCOLS: dict[str, Protocol] = {
    Service.WEBHOOK: Protocol(_plain, _plain_is_accepted, 0, "errcode", (*WECOM_LASTING, *DINGTALK_LASTING)),
    # WeCom and DingTalk take 20 a minute. DingTalk then bars the robot for ten minutes.
    Service.WECOM: Protocol(
        _wecom, lambda reply: reply.field("errcode") == "0", 3.2, "errcode", WECOM_LASTING, {"45009": 60}
    ),
    Service.DINGTALK: Protocol(
        _dingtalk,
        lambda reply: reply.field("errcode") == "0",
        3.2,
        "errcode",
        DINGTALK_LASTING,
        {"130101": 600, "410100": 600},
    ),
    # 100 a minute. The lasting codes: no such bot, and a wrong signature, IP address or keyword.
    Service.FEISHU: Protocol(
        _feishu,
        lambda reply: reply.field("code") == "0",
        0.7,
        "code",
        ("19001", "19021", "19022", "19024"),
        {"11232": 60},
    ),
    # A workflow answers 202 and nothing. An older connector answers "1", or else its error, with 200.
    Service.TEAMS: Protocol(_teams, lambda reply: reply.text.strip() in ("", "1"), 1, lasting=HTTP_LASTING),
    Service.SLACK: Protocol(_slack, lambda reply: reply.text.strip() == "ok", 1, lasting=HTTP_LASTING),
    # Its rate limits are for each number, so they pause nobody else's messages.
    Service.ALIBABA_SMS: Protocol(
        _alibaba,
        lambda reply: reply.field("Code") == "OK",
        code_field="Code",
        lasting=(
            "InvalidAccessKeyId.NotFound",
            "SignatureDoesNotMatch",
            "isv.MOBILE_NUMBER_ILLEGAL",
            "isv.SMS_SIGNATURE_ILLEGAL",
            "isv.SMS_TEMPLATE_ILLEGAL",
            "isv.TEMPLATE_MISSING_PARAMETERS",
            "isv.PARAM_LENGTH_LIMIT",
            "isv.PARAM_NOT_SUPPORT_URL",
        ),
    ),
    Service.TWILIO: Protocol(
        _twilio,
        lambda reply: bool(reply.field("sid")) and reply.field("status") not in ("failed", "undelivered"),
        lasting=HTTP_LASTING,
    ),
}
