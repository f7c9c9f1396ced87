"""Single sign-on, against the OpenID-certified `oidc-provider` from npm."""

import json
import re
import signal
import subprocess
from datetime import timedelta
from pathlib import Path
from threading import Semaphore
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
import requests
import time_machine
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.utils import timezone

from slopeasset.accounts.models import Token, User
from slopeasset.accounts.sign_on.models import SignOnGroup
from slopeasset.accounts.sign_on.provider import Fault
from slopeasset.notices.models import Notice
from slopeasset.notices.tokens import warn_of_tokens
from slopeasset.operations.status import SystemStatus
from slopeasset.project import environment
from tests.api.test_sign_in import try_password
from tests.api.test_tokens import me
from tests.conftest import PASSWORD, require
from tests.pages import form_of, signed_in
from tests.records import edit
from tests.servers import free_port, is_listening, wait_until

CALLBACK = "http://testserver/login/sso/callback/"


class Provider:
    def __init__(self, folder, callback):
        self.port, self.people = free_port(), folder / "people.json"
        self.issuer = f"http://127.0.0.1:{self.port}"
        command = [require("node"), Path(__file__).with_name("provider.mjs"), str(self.port), callback, self.people]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port) or self.process.poll() is not None, "the provider")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def serve(self, settings):
        settings.OIDC_ISSUER = self.issuer
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "slopeasset", "a test secret"

    def knows(self, subject, **claims):
        self.people.write_text(json.dumps({subject: claims}))

    def answer(self, url, subject):
        """Sign in on its page, and return the address to which it sends the browser back."""
        with requests.Session() as browser:
            browser.trust_env = False
            page = browser.get(url)
            form = re.search(r'<form[^>]* action="([^"]+)"', page.text)[1]
            typed = {"prompt": "login", "login": subject, "password": "any"}
            resume = browser.post(urljoin(page.url, form), typed, allow_redirects=False).headers["Location"]
            return browser.get(urljoin(page.url, resume), allow_redirects=False).headers["Location"]

    def sign_on(self, subject="s-1", client=None, wanted="/", **claims):
        self.knows(subject, **claims)
        client = client or Client()
        return client.get(self.answer(client.get("/login/sso/", {"next": wanted}).url, subject))


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Provider(tmp_path_factory.mktemp("provider"), CALLBACK) as provider:
        yield provider


@pytest.fixture
def groups(north, south, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    SignOnGroup.objects.create(name="engineers", role="engineer").districts.add(north)
    SignOnGroup.objects.create(name="crews", role="inspector").districts.add(north)
    SignOnGroup.objects.create(name="south").districts.add(south)
    SignOnGroup.objects.create(name="staff", role="viewer", all_districts=True)
    SignOnGroup.objects.create(name="former", role="manager", is_active=False)


@pytest.fixture
def provider(running, groups, settings, monkeypatch):
    monkeypatch.setattr(Fault, "at", None)
    running.serve(settings)
    return running


def is_reported():
    return next(one.is_wrong for one in SystemStatus().findings if one.part == "sign_on")


def who(answer):
    return answer.client.get("/api/v1/me/").json()


def test_groups_set_the_role_and_districts_at_each_sign_in(provider):
    first = provider.sign_on(groups=["staff", "engineers", "south"], preferred_username="wei", given_name="Wei")
    seen = {"username": "wei", "name": "Wei", "role": "engineer", "districts": ["North", "South"]}
    assert who(first).items() >= (seen | {"all_districts": False, "administrator": False}).items()
    again = provider.sign_on(groups="staff", preferred_username="renamed", wanted="https://example.org/")
    assert who(again).items() >= {"username": "wei", "role": "viewer", "districts": [], "all_districts": True}.items()
    assert again.url == "/"


def test_no_mapped_group_means_no_access_and_takes_away_what_was_held(provider):
    refused = provider.sign_on(groups=["south", "former", "cooks"])
    assert (refused.status_code, User.objects.count()) == (403, 0)
    assert "in no group that has access" in refused.text
    assert "prompt=login" in refused.client.get("/login/sso/").url  # so that another account can be tried
    earlier = provider.sign_on(groups=["engineers"])
    _, secret = Token.issue(User.objects.get())
    assert provider.sign_on().status_code == 403
    assert not User.objects.get().districts.exists()
    assert provider.sign_on(groups=["engineers"]).status_code == 302
    assert (earlier.client.get("/api/v1/me/").status_code, me(secret).status_code) == (401, 401)


def test_somebody_who_never_comes_back_loses_their_session_and_then_their_tokens(provider):
    client = provider.sign_on(groups=["engineers"]).client
    _, secret = Token.issue(User.objects.get())
    with time_machine.travel(timezone.now() + timedelta(hours=25)) as clock:
        assert (client.get("/api/v1/me/").status_code, me(secret).status_code) == (401, 200)
        warn_of_tokens()
        clock.shift(timedelta(days=23))
        warn_of_tokens()
        assert "paused_on" in Notice.objects.get().values
        clock.shift(timedelta(days=6))
        assert me(secret).json() == {"detail": "This token is paused until its user signs in again."}


def test_only_a_verified_email_leads_to_a_local_account_and_never_to_an_administrators(
    provider, manager, administrator
):
    like = {"groups": ["staff"], "preferred_username": "Manager", "email": manager.email}
    assert who(provider.sign_on("a", **like, email_verified=False))["username"] == "Manager-2"
    chief = provider.sign_on("b", groups=["staff"], email=administrator.email, email_verified=True)
    assert not who(chief)["administrator"]
    assert try_password("manager", PASSWORD).status_code == 302
    assert who(provider.sign_on("c", **like, email_verified=True))["username"] == "manager"
    assert try_password("manager", PASSWORD).status_code == 200
    assert who(provider.sign_on("d", **like, email_verified=True))["username"] == "Manager-3"


def test_an_administrator_links_an_account_and_its_id_counts_only_at_that_provider(provider, manager, administrator):
    client, url = signed_in(administrator), f"/admin/slopeasset/user/{manager.pk}/change/"
    client.post(url, form_of(client.get(url)) | {"sso_subject": "s-1"})
    assert who(provider.sign_on(groups=["staff"]))["username"] == "manager"
    User.objects.filter(pk=manager.pk).update(sso_issuer="https://another.example")
    assert who(provider.sign_on(groups=["staff"]))["username"] == "s-1"


def test_a_disabled_user_stays_out(provider, manager):
    edit(manager, is_active=False)
    assert "is disabled" in provider.sign_on("a", groups=["staff"], email=manager.email).text
    provider.sign_on(groups=["staff"])
    User.objects.update(is_active=False)
    assert "is disabled" in provider.sign_on(groups=["staff"]).text


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(provider, client):
    provider.knows("s-1", groups=["staff"])
    back = provider.answer(client.get("/login/sso/").url, "s-1")
    assert [one.get(back).status_code for one in (Client(), client, client)] == [400, 302, 400]


@pytest.mark.parametrize(("check", "status"), [("nonce", 503), ("code_verifier", 400)])
def test_an_answer_to_another_request_is_refused(provider, client, check, status):
    provider.knows("s-1", groups=["staff"])
    back, session = provider.answer(client.get("/login/sso/").url, "s-1"), client.session
    session[f"_state_provider_{parse_qs(urlsplit(back).query)['state'][0]}"]["data"][check] = "x" * 48
    session.save()
    assert (client.get(back).status_code, User.objects.count()) == (status, 0)


def test_an_id_token_counts_only_if_the_provider_signed_it_for_this_site(provider):
    faults = {
        "for another site": {"claims": {"aud": "payroll"}},
        "for another site, at our request": {"claims": {"aud": "payroll", "azp": "slopeasset"}},
        "from another issuer": {"claims": {"iss": "https://another.example"}},
        "expired": {"claims": {"exp": 1}},
        "changed after signing": {"claims": {"groups": ["engineers"]}, "signature": "old"},
        "by an unknown key": {"header": {"kid": "unknown"}},
        "unsigned": {"header": {"alg": "none"}, "signature": "none"},
    }
    answers = {name: provider.sign_on(groups=["staff"], spoil=fault).status_code for name, fault in faults.items()}
    assert (answers, User.objects.count()) == (dict.fromkeys(faults, 503), 0)
    signed_again = provider.sign_on(groups=["staff"], spoil={"claims": {"groups": ["engineers"]}})
    assert who(signed_again)["role"] == "engineer"


def test_a_provider_that_names_another_issuer_is_not_used(provider, settings, client):
    settings.OIDC_ISSUER += "/"
    assert client.get("/login/sso/").status_code == 503


def test_an_expired_secret_is_reported_until_somebody_signs_in(provider, settings, client):
    settings.OIDC_CLIENT_SECRET = "last year's"
    assert provider.sign_on(groups=["staff"]).status_code == 503
    provider.serve(settings)
    client.get("/login/sso/")
    assert is_reported()
    assert provider.sign_on(groups=["staff"]).status_code == 302
    assert not is_reported()


def test_a_refusal_of_the_site_is_reported_but_not_a_cancelled_or_stale_sign_in(provider, client):
    def come_back(query):
        (state,) = parse_qs(urlsplit(client.get("/login/sso/").url).query)["state"]
        return client.get(CALLBACK, {"state": state} | query).status_code, is_reported()

    codes = [{"code": code} for code in ("", " ", "made up", "\0", "码" * 3000)]
    unasked = [{"state": "another", "code": "any"}, {"state": "another", "error": "invalid_client"}]
    for query in [{}, {"error": "access_denied"}, {"error": "access_denied", "code": "any"}, *unasked, *codes]:
        assert come_back(query) == (400, False), query
    assert come_back({"error": "invalid_scope"}) == (503, True)


def test_a_rush_of_sign_ins_is_no_fault(provider, client, monkeypatch):
    monkeypatch.setattr("slopeasset.accounts.sign_on.provider._turns", Semaphore(0))
    assert (client.get("/login/sso/").status_code, is_reported()) == (503, False)


def test_an_administrator_gets_in_while_the_provider_hangs(provider, administrator, client, monkeypatch):
    monkeypatch.setattr("slopeasset.common.deadline.SECONDS", 0.2)
    provider.process.send_signal(signal.SIGSTOP)
    try:
        assert "cannot be used now" in client.get("/login/sso/").text
        assert is_reported()
        assert client.get("/login/").status_code == 200
        assert try_password("administrator", PASSWORD).status_code == 302
    finally:
        provider.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("values", [("https://login.example", "id", ""), ("http://login.example", "id", "secret")])
def test_half_the_settings_or_plain_http_are_refused(values, monkeypatch):
    for name, value in zip(("ISSUER", "CLIENT_ID", "CLIENT_SECRET"), values, strict=True):
        monkeypatch.setenv(f"SLOPEASSET_OIDC_{name}", value)
    with pytest.raises(ImproperlyConfigured):
        environment.single_sign_on()


@pytest.mark.browser
def test_an_inspector_signs_on_to_the_field_app_and_is_asked_again_after_signing_out(
    browser, live_server, groups, settings, tmp_path
):
    with Provider(tmp_path, f"{live_server.url}/login/sso/callback/") as provider:
        provider.serve(settings)
        provider.knows("s-1", groups=["crews"])
        page = browser.new_page()
        page.goto(f"{live_server.url}/field/")
        page.click("#sign-on")
        page.fill("[name=login]", "s-1")
        page.fill("[name=password]", "any")
        page.click("[type=submit]")
        page.wait_for_url(f"{live_server.url}/field/**")
        assert page.request.get(f"{live_server.url}/field/session/").json()["mayInspect"]

        page.context.clear_cookies(name="sessionid")
        page.goto(f"{live_server.url}/login/")
        page.click("#sign-on")
        page.wait_for_url(f"{live_server.url}/field/**")

        page.evaluate("document.cookie = 'field_sign_out=1; path=/'")
        page.goto(f"{live_server.url}/login/")
        page.click("#sign-on")
        page.wait_for_selector("[name=login]")
