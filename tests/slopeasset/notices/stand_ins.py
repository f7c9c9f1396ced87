"""The other end of each channel, on loopback. Each checks a request as its service's documentation says it does."""

import base64
import hashlib
import hmac
import json
import socketserver
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

KEY, SECRET, ACCOUNT = "key-in-the-address", "SEC-signing-secret", "the-account-id"


class Heard(NamedTuple):
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.path).query))

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


def mac(key, text, algorithm=hashlib.sha256):
    return base64.b64encode(hmac.new(key.encode(), text.encode(), algorithm).digest()).decode()


def wecom(heard):
    if heard.query.get("key") != KEY:
        return 200, {"errcode": 93000, "errmsg": "invalid webhook url"}
    if heard.json.get("msgtype") != "text":
        return 200, {"errcode": 40008, "errmsg": "invalid message type"}
    if len(heard.json["text"]["content"].encode()) > 2048:
        return 200, {"errcode": 40058, "errmsg": "text.content exceed max length 2048"}
    return 200, {"errcode": 0, "errmsg": "ok"}


def dingtalk(heard):
    stamp = heard.query.get("timestamp", "0")
    if heard.query.get("access_token") != KEY:
        return 200, {"errcode": 300001, "errmsg": "token is not exist"}
    if heard.query.get("sign") != mac(SECRET, f"{stamp}\n{SECRET}") or abs(int(stamp) / 1000 - time.time()) > 3600:
        return 200, {"errcode": 310000, "errmsg": "sign not match"}
    assert heard.json["msgtype"] == "text" and heard.json["text"]["content"] and len(heard.body) <= 20_000
    return 200, {"errcode": 0, "errmsg": "ok"}


def feishu(heard):
    stamp = heard.json.get("timestamp", "0")
    if heard.json.get("sign") != mac(f"{stamp}\n{SECRET}", "") or abs(int(stamp) - time.time()) > 3600:
        return 200, {"code": 19021, "msg": "sign match fail or timestamp is not within one hour from current time"}
    if len(heard.body) > 20_000 or not heard.json["content"][heard.json["msg_type"]]["zh_cn"]["content"][0][0]["text"]:
        return 200, {"code": 9499, "msg": "Bad Request"}
    return 200, {"code": 0, "msg": "success", "data": {}}


def teams(heard):
    if heard.query.get("sig") != KEY:
        return 401, {"error": {"code": "AuthorizationFailed"}}
    (card,) = heard.json["attachments"]
    assert (heard.json["type"], card["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    assert card["content"]["type"] == "AdaptiveCard" and len(heard.body) <= 28_000
    return 202, ""


def slack(heard):
    if not heard.path.endswith(KEY):
        return 404, "no_service"
    if any(not 1 <= len(block["text"]["text"]) <= 3000 for block in heard.json["blocks"]):
        return 400, "invalid_blocks"
    return 200, "ok"


def alibaba_sms(heard):
    form = heard.form
    signature = form.pop("Signature")
    query = "&".join(f"{name}={quote(form[name], safe='~')}" for name in sorted(form))
    signed = f"POST&%2F&{quote(query, safe='~')}"
    if signature != mac(f"{SECRET}&", signed, hashlib.sha1):
        return 400, {"Code": "SignatureDoesNotMatch", "Message": f"server string to sign is:{signed}"}
    if form["PhoneNumbers"] != "13800138000":
        return 200, {"Code": "isv.MOBILE_NUMBER_ILLEGAL", "Message": "非法手机号"}
    if len(json.loads(form["TemplateParam"])["subject"]) > 35:
        return 200, {"Code": "isv.PARAM_LENGTH_LIMIT", "Message": "参数超出长度限制"}
    return 200, {"Code": "OK", "Message": "OK", "BizId": "1"}


def twilio(heard):
    if heard.headers["Authorization"] != "Basic " + base64.b64encode(f"{ACCOUNT}:{SECRET}".encode()).decode():
        return 401, {"code": 20003, "message": "Authenticate", "status": 401}
    assert heard.form["To"].startswith("+") and heard.form["From"] and len(heard.form["Body"]) <= 1600
    return 201, {"sid": "SM1", "status": "queued", "error_code": None}


SERVICES = {
    "wecom": (wecom, f"/cgi-bin/webhook/send?key={KEY}"),
    "dingtalk": (dingtalk, f"/robot/send?access_token={KEY}"),
    "feishu": (feishu, f"/open-apis/bot/v2/hook/{KEY}"),
    "teams": (teams, f"/workflows/1/triggers/manual/paths/invoke?sp=%2Ftriggers%2Fmanual%2Frun&sig={KEY}"),
    "slack": (slack, f"/services/T0/B0/{KEY}"),
    "alibaba_sms": (alibaba_sms, "/"),
    "twilio": (twilio, f"/2010-04-01/Accounts/{ACCOUNT}/Messages.json"),
}


@contextmanager
def running(server):
    server.daemon_threads = True
    server.port = server.server_address[1]
    server.url = f"http://127.0.0.1:{server.port}"
    Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def web_server():
    """Set its `answer` to a function from what it heard to a status, a body and perhaps headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard = Heard(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"])), time.time())
            server.heard.append(heard)
            status, body, *headers = server.answer(heard)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)).encode())

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.heard, server.answer = [], lambda heard: (200, "")
    return server


def dripping_server(opening, seconds_a_byte):
    """Says `opening`, and then a byte at a time until the caller hangs up."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.called.set()
            with suppress(OSError):
                self.request.sendall(opening)
                while True:
                    time.sleep(seconds_a_byte)
                    self.request.sendall(b"x")
            server.hung_up.set()

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.called, server.hung_up = Event(), Event()
    return server
