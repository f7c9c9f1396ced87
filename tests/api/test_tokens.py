import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from slopeasset.accounts.models import Token
from slopeasset.common.models import AuditEntry
from tests.api.conftest import api
from tests.records import edit

ADMIN = "/admin/slopeasset/token/"


def me(secret):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Token {secret}"})


def test_the_command_prints_a_token_that_is_stored_only_as_a_hash(inspector, capsys):
    call_command("create_token", "inspector")
    secret = capsys.readouterr().out.strip()
    assert me(secret).json() | {"role": "inspector", "districts": ["North"]} == me(secret).json()
    assert secret not in f"{list(Token.objects.values())} {list(AuditEntry.objects.values())}"
    assert me(secret[:-1]).status_code == 401


@pytest.mark.parametrize("arguments", [["nobody"], ["viewer", "--days", "0"], ["viewer", "--days", "9" * 12]])
def test_the_command_refuses_an_unknown_user_or_an_endless_life(viewer, arguments):
    with pytest.raises(CommandError):
        call_command("create_token", *arguments)


def test_a_loggers_token_needs_a_user_who_may_post_readings(viewer, engineer):
    with pytest.raises(CommandError, match="may not post readings"):
        call_command("create_token", "viewer", "--scope", "readings")
    assert api(engineer, "readings").get("/api/v1/me/").json() == {"detail": "This token can only post readings."}


def test_a_token_lasts_ninety_days(viewer):
    _, secret = Token.issue(viewer)
    with time_machine.travel(timezone.now() + timedelta(days=89)) as clock:
        assert me(secret).status_code == 200
        clock.shift(timedelta(days=1))
        assert me(secret).json() == {"detail": "This token has expired."}


def test_a_token_stops_with_its_user(viewer):
    _, secret = Token.issue(viewer)
    edit(viewer, is_active=False)
    assert me(secret).status_code == 401


def test_a_token_is_revoked_by_its_user_and_not_by_a_colleague(viewer, manager):
    token, secret = Token.issue(viewer)
    assert api(manager).post(f"/api/v1/tokens/{token.pk}/revoke/").status_code == 404
    assert api(viewer).post(f"/api/v1/tokens/{token.pk}/revoke/").status_code == 200
    assert me(secret).json() == {"detail": "This token was revoked."}
    assert AuditEntry.objects.get(kind="slopeasset.token", action="changed").user == viewer


def test_a_password_makes_tokens_and_a_token_does_not(inspector, client):
    assert api(inspector).post("/api/v1/tokens/", {}).status_code == 403
    client.force_login(inspector)
    made = client.post("/api/v1/tokens/", {"name": "tablet", "days": 7}, content_type="application/json").json()
    assert me(made["secret"]).json()["username"] == "inspector"
    assert made["secret"] not in client.get("/api/v1/tokens/").text


def test_an_administrator_makes_and_revokes_anybodys_token_in_the_admin(administrator, inspector, client):
    client.force_login(administrator)
    page = client.post(f"{ADMIN}new_token/", {"confirmed": "", "name": "x", "scope": "full", "user": inspector.pk})
    secret = re.search(r">([0-9a-f]{64})<", page.text)[1]
    assert me(secret).json()["username"] == "inspector"
    client.post(ADMIN, {"action": "revoke", "_selected_action": Token.objects.get().pk, "confirmed": ""})
    assert me(secret).status_code == 401


def test_others_make_tokens_only_for_themselves(viewer, administrator, client):
    client.force_login(viewer)
    client.post(f"{ADMIN}new_token/", {"confirmed": "", "name": "x", "scope": "full", "user": administrator.pk})
    client.post("/api/v1/tokens/", {"user": administrator.pk}, content_type="application/json")
    assert [token.user for token in Token.objects.all()] == [viewer, viewer]
