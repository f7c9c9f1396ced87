from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from tests.conftest import PASSWORD


def try_password(username, password, address="127.0.0.1", url="/login/"):
    return Client(REMOTE_ADDR=address).post(url, {"username": username, "password": password})


@pytest.mark.parametrize("url", ["/login/", "/admin/login/"])
def test_wrong_passwords_lock_one_account_at_one_address(manager, engineer, url):
    assert [try_password("manager", "guess", url=url).status_code for _ in range(5)] == [200] * 4 + [429]
    locked = try_password("manager", PASSWORD)
    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "15 minutes" in locked.text
    assert try_password("engineer", PASSWORD).status_code == 302
    assert try_password("manager", PASSWORD, address="127.0.0.2").status_code == 302


def test_the_lock_ends_on_time_however_often_it_is_tried(manager):
    with time_machine.travel(timezone.now()) as clock:
        for _ in range(5):
            try_password("manager", "guess")
        clock.shift(timedelta(minutes=14))
        assert try_password("manager", "guess").status_code == 429
        clock.shift(timedelta(minutes=2))
        assert try_password("manager", PASSWORD).status_code == 302


def test_an_inspector_who_opens_the_admin_reaches_the_field_app(inspector):
    assert try_password("inspector", PASSWORD, url="/admin/login/?next=/admin/").url == "/"


def test_sign_in_never_leads_to_another_site(manager):
    assert try_password("manager", PASSWORD, url="/login/?next=https://example.org/").url == "/"


@pytest.mark.parametrize("role", ["inspector", "engineer", "manager", "viewer"])
def test_every_role_changes_its_password_which_signs_other_devices_out(role, request):
    here, elsewhere, new = Client(), Client(), "loess over mudstone"
    for client in (here, elsewhere):
        client.force_login(request.getfixturevalue(role))
    form = {"old_password": PASSWORD, "new_password1": new, "new_password2": new}
    assert "Your password was changed" in here.post("/password/", form, follow=True).text
    assert [client.get("/api/v1/me/").status_code for client in (here, elsewhere)] == [200, 401]
    assert try_password(role, new).status_code == 302


def test_a_browsers_write_to_the_api_needs_its_csrf_token(manager):
    client = Client(enforce_csrf_checks=True)
    client.force_login(manager)
    assert client.post("/api/v1/runs/").status_code == 403


def test_refusals_and_faults_have_plain_pages(viewer, monkeypatch):
    client = Client(raise_request_exception=False, enforce_csrf_checks=True)
    client.force_login(viewer)
    assert "Your role does not allow this" in client.get("/admin/slopes/slope/add/").text
    assert "There is no such page" in client.get("/nothing/").text
    assert "This form has expired" in client.post("/password/").text
    assert "SLOPEASSET_ALLOWED_HOSTS" in client.get("/", headers={"Host": "slopes.example"}).text
    monkeypatch.setattr("slopeasset.project.views.redirect", lambda url: 1 / 0)
    fault = client.get("/")
    assert fault.status_code == 500
    assert "Something went wrong" in fault.text
    assert "ZeroDivisionError" not in fault.text
