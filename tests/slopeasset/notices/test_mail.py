"""Mail through a real SMTP server that demands TLS and a sign-in, set up from the addresses that the docs give."""

import ssl
import subprocess
from email import message_from_bytes, policy
from urllib.parse import quote

import environ
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from inspections.models import UrgentReport
from slopeasset.common import deadline
from slopeasset.notices.models import Delivery
from tests.conftest import require
from tests.records import edit
from tests.servers import free_port
from tests.slopeasset.notices.stand_ins import dripping_server, running

USER, PASSWORD = "slopes@example.org", "p@ss/w:rd#1"
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH while not requiring TLS")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run([require("openssl"), *request.split(), *names], check=True, capture_output=True)
    return path


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        assert session.authenticated and server.transport.get_extra_info("ssl_object")
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"


def check_sign_in(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login.decode(), given.password.decode()) == (USER, PASSWORD), handled=False)


def use(settings, scheme, port, password=PASSWORD):
    settings.EMAIL_URL = f"{scheme}://{quote(USER, safe='')}:{quote(password, safe='')}@127.0.0.1:{port}"
    for name, value in environ.Env.email_url_config(settings.EMAIL_URL).items():
        setattr(settings, name, value)


@pytest.mark.parametrize("scheme", ["smtp+ssl", "smtp+tls"], ids=["like 465", "like 587"])
def test_mail_is_sent_over_tls_after_signing_in(
    scheme, certificate, settings, monkeypatch, slope, client, administrator
):
    context, inbox, port = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), Inbox(), free_port()
    context.load_cert_chain(certificate)
    # The server counts only STARTTLS as TLS.
    at_once = {"ssl_context": context, "auth_require_tls": False}
    tls = at_once if scheme == "smtp+ssl" else {"tls_context": context, "require_starttls": True}
    server = Controller(inbox, "127.0.0.1", port, authenticator=check_sign_in, auth_required=True, **tls)
    client.force_login(administrator)

    def press_test():
        return client.post("/admin/slopeasset/webhook/test_mail/", {"confirmed": ""}, follow=True).text

    server.start()
    try:
        use(settings, scheme, port)
        assert "CERTIFICATE_VERIFY_FAILED" in press_test()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "The test was accepted" in press_test()
        edit(slope, code="边坡-1")
        UrgentReport.objects.create(slope=slope, description="坡脚渗水")
        use(settings, scheme, port, "a wrong password")
        page = press_test()
        assert "535" in page and "a wrong password" not in page
    finally:
        server.stop()
    assert [mail["Subject"] for mail in inbox] == ["[slopeasset] Test", "[slopeasset] Urgent report: 边坡-1"]
    assert "坡脚渗水" in inbox[1].get_content()


def test_a_mail_server_that_drips_is_cut_off_at_the_deadline(settings, monkeypatch, slope, manager):
    monkeypatch.setattr(deadline, "SECONDS", 0.5)
    with running(dripping_server(b"220 ", 0.05)) as slow:
        use(settings, "smtp+tls", slow.port)
        UrgentReport.objects.create(slope=slope)
        assert slow.hung_up.wait(5)
    assert "No whole answer" in Delivery.objects.get(status="waiting").error
