from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client
from django.utils import timezone

from slopeasset.accounts.models import User
from tests.api.conftest import api
from tests.conftest import PASSWORD
from tests.pages import signed_in
from tests.records import edit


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


@pytest.mark.parametrize("role", ["inspector", "engineer", "manager", "viewer", "contractor"])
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


def guess_at_many(address="127.0.0.1"):
    return [try_password(f"name{number}", "guess", address.format(number)).status_code for number in range(10)]


@pytest.mark.parametrize("address", ["127.0.0.1", "2001:db8::{}"])
def test_guessing_across_usernames_stops_an_address_but_not_its_regulars(manager, engineer, address):
    here = address.format(99)
    assert try_password("engineer", PASSWORD, here).status_code == 302
    assert guess_at_many(address) == [200] * 9 + [429]
    assert "many usernames" in try_password("manager", PASSWORD, here).text
    assert try_password("manager", PASSWORD, "127.0.0.2").status_code == 302
    tries = ["slip", PASSWORD, "guess", "guess", PASSWORD]
    assert [try_password("engineer", one, here).status_code for one in tries] == [429, 302, 429, 429, 429]
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert try_password("manager", PASSWORD, here).status_code == 302


def test_one_persons_mistakes_never_stop_their_office(manager, engineer):
    for name in ("manager", "Manager", "manger") * 7:
        try_password(name, "slip")
    assert try_password("engineer", PASSWORD).status_code == 302


def test_an_administrators_reset_lifts_both_locks(manager, administrator):
    for _ in range(5):
        try_password("manager", "guess")
    guess_at_many()
    for new, status in (("slopeasset", 200), ("loess over mudstone", 302)):
        form = {"password1": new, "password2": new, "usable_password": "true"}
        answer = signed_in(administrator).post(f"/admin/slopeasset/user/{manager.pk}/password/", form)
        assert answer.status_code == status
    assert try_password("manager", new).status_code == 302


def test_guessable_passwords_are_refused():
    weak = "slopeasset aaaaaaab Sl0peAsset2027! abcabcabc 1234abcd5678 Password2027! qwertyuiop12 abbabaab password"
    for password in weak.split():
        with pytest.raises(ValidationError):
            validate_password(password)
    for password in ("loess over mudstone", "k7#Qm2vv", "边坡雨后巡查记录本", "my slopeasset is by the river"):
        validate_password(password)


def test_the_first_administrator_cannot_have_a_guessable_password(db, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "aaaaaaab")
    with pytest.raises(CommandError, match="too easy to guess"):
        call_command("createsuperuser", "--noinput", username="chief", email="")


def in_sql(user, is_active):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE slopeasset_user SET is_active = %s WHERE id = %s", [is_active, user.pk])


def in_bulk(user, is_active):
    User.objects.filter(pk=user.pk).update(is_active=is_active)


def before_the_upgrade(user, is_active):
    in_sql(user, is_active)
    (migration,) = (one for one in MigrationLoader(None).disk_migrations.values() if "tokens_at_upgrade" in one.name)
    for operation in migration.operations:
        operation.code(apps, None)


@pytest.mark.parametrize(
    ("disable", "enable"), [(edit, in_sql), (in_sql, edit), (in_bulk, in_bulk), (before_the_upgrade, in_sql)]
)
def test_enabling_a_user_again_revives_no_session_or_token(manager, engineer, disable, enable):
    clients = [signed_in(manager), api(manager), signed_in(engineer), api(engineer)]
    disable(manager, is_active=False)
    enable(manager, is_active=True)
    manager.refresh_from_db()
    clients += [signed_in(manager), api(manager)]
    assert [client.get("/api/v1/me/").status_code for client in clients] == [401, 401, 200, 200, 200, 200]
