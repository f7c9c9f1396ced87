import re
import time
from types import SimpleNamespace

import pytest
import time_machine
from django.test import Client

from slopeasset.common.models import AuditEntry
from tests.api.test_sign_in import try_password
from tests.records import edit

NEW = "loess over mudstone"


@pytest.fixture(autouse=True)
def mail_is_sent_at_once(monkeypatch):
    def thread(target, args, daemon):
        return SimpleNamespace(start=lambda: target(*args))

    monkeypatch.setattr("slopeasset.notices.password_reset.Thread", thread)


def ask(name, **options):
    return Client().post("/password/reset/", {"name": name}, follow=True, **options)


def link_in(mail):
    return re.search(r"https://slopes\.example\.org(/\S+)", mail.body)[1]


def test_a_mailed_link_sets_a_good_password_once_and_lifts_the_lock(outbox, inspector, client):
    for _ in range(5):
        try_password("inspector", "guess")
    edit(inspector, language="zh-hans")
    ask("Inspector@example.org", headers={"Host": "localhost"})
    (mail,) = outbox
    assert (mail.to, mail.subject) == ([inspector.email], "[slopeasset] 重置密码")
    form = client.get(link_in(mail)).url
    assert "too easy" in client.post(form, {"new_password1": "aaaaaaab", "new_password2": "aaaaaaab"}).text
    assert client.post(form, {"new_password1": NEW, "new_password2": NEW}).url == "/login/"
    assert "has been used" in client.get(link_in(mail)).text
    assert try_password("inspector", NEW).status_code == 302
    assert AuditEntry.objects.get(source="/password/reset/").user == inspector


def test_a_link_ends_in_an_hour_or_with_its_user(outbox, inspector, client):
    ask("inspector")
    with time_machine.travel(time.time() + 3660):
        assert "over an hour old" in client.get(link_in(outbox[0])).text
    edit(inspector, is_active=False)
    assert "over an hour old" in client.get(link_in(outbox[0])).text


def test_the_answers_and_limits_are_the_same_whoever_exists(outbox, inspector, viewer):
    edit(viewer, is_active=False)
    for name in ("inspector", "viewer", "nobody"):
        answers = [ask(name) for _ in range(4)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert "a link is on its way" in answers[0].text
    assert [mail.to for mail in outbox] == [[inspector.email]] * 3
    assert [ask(f"name{number}").status_code for number in range(12)] == [200] * 11 + [429]


@pytest.mark.parametrize("missing", ["EMAIL_URL", "SITE_URL"])
def test_with_no_mail_server_or_site_address_the_page_says_so(outbox, inspector, settings, missing):
    setattr(settings, missing, "")
    assert "cannot mail you a link" in ask("inspector").text
    assert not outbox
