"""A logger's own identity, and the warnings that keep its readings coming."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from monitoring.models import Gauge, Instrument
from slopeasset.accounts.models import Logger, Token
from slopeasset.common.models import AuditEntry
from slopeasset.notices.models import Notice
from slopeasset.notices.tokens import warn_of_tokens
from tests.api.test_sign_in import try_password
from tests.api.test_tokens import me
from tests.conftest import PASSWORD
from tests.pages import form_of, signed_in
from tests.records import edit


@pytest.fixture
def meter(slope):
    return Instrument.objects.create(code="C-1", kind="crack", slope=slope)


@pytest.fixture
def logger(meter):
    logger = Logger.objects.create(username="cut-7")
    logger.instruments.add(meter)
    return logger


def post(secret, resource, body):
    return Client().post(f"/api/v1/{resource}/", body, "application/json", headers={"Authorization": f"Token {secret}"})


def send(secret, code="C-1", value=1):
    return post(secret, "readings", [{"instrument": code, "time": "2020-01-01T00:00", "value": value}]).status_code


def forecast(secret, code):
    periods = [{"time": (timezone.now() + timedelta(hours=hours)).isoformat(), "value": 1} for hours in (1, 2)]
    return post(secret, "rain-forecasts", {"gauge": code, "periods": periods}).status_code


def test_a_logger_is_added_by_page_and_sends_only_for_what_it_was_given(administrator, meter, south):
    Instrument.objects.create(code="C-2", kind="crack", slope=meter.slope)
    for code, district in (("own", south), ("other", meter.slope.district)):
        Gauge.objects.create(code=code, district=district, longitude=108, latitude=22)
    client, form = signed_in(administrator), {"username": "cut-7", "is_active": "on"}
    assert "Choose the instruments" in client.post("/admin/slopeasset/logger/add/", form).text
    added = client.post("/admin/slopeasset/logger/add/", form | {"instruments": meter.pk, "districts": south.pk})
    secret = re.search(r">([0-9a-f]{64})<", client.post(added.url, {"confirmed": "", "days": 365}).text)[1]
    assert [send(secret, code) for code in ("C-1", "own", "C-2", "other")] == [201, 201, 400, 400]
    assert [forecast(secret, code) for code in ("own", "other")] == [201, 400]
    assert me(secret).status_code == 403
    send(secret, value=2)
    logged = AuditEntry.objects.filter(user__username="cut-7").values_list("kind", flat=True)
    assert sorted(logged) == ["monitoring.instrument", "monitoring.rainforecast"]
    edit(administrator, is_active=False)
    assert send(secret) == 201


def test_a_logger_cannot_sign_in_or_have_a_full_token(logger):
    logger.set_password(PASSWORD)
    logger.save()
    assert try_password("cut-7", PASSWORD).status_code == 200
    with pytest.raises(CommandError, match="can only post readings"):
        call_command("create_token", "cut-7", "--scope", "full")


def test_renewal_leaves_time_to_change_over_and_ends_the_warnings(logger, capsys):
    _, old = Token.issue(logger, days=1)
    send(old)
    call_command("create_token", "cut-7")
    new = capsys.readouterr().out.strip()
    with time_machine.travel(timezone.now() + timedelta(days=10)) as clock:
        assert (send(old), send(new)) == (201, 201)
        clock.shift(timedelta(days=3))
        send(new)
        warn_of_tokens()
        assert not Notice.objects.exists()
        clock.shift(timedelta(days=2))
        assert (send(old), send(new)) == (401, 201)


def test_the_district_is_warned_ahead_and_told_when_readings_are_refused(outbox, logger, engineer, outsider, settings):
    settings.METRICS_TOKEN = "metrics"

    def metrics():
        return Client().get("/metrics", headers={"Authorization": "Bearer metrics"}).text

    with time_machine.travel(timezone.now(), tick=False) as clock:
        token, secret = Token.issue(logger, days=40)
        Token.issue(logger, "never used", days=5)
        told = []
        for days in (0, 11, 1, 22, 5):
            clock.shift(timedelta(days=days))
            send(secret)
            warn_of_tokens()
            told.append(len(outbox))
        assert told == [0, 1, 1, 2, 3]
        assert f"expires on {timezone.localdate(token.expires_at)}" in outbox[0].body
        assert f'token_seconds_left{{holder="cut-7",id="{token.pk}"}} 86400.0' in metrics()
        clock.shift(timedelta(days=1))
        assert send(secret) == 401
        warn_of_tokens()
        assert "is no longer accepted" in outbox[-1].body
        assert "tokens_refused 1.0" in metrics()
    assert [mail.to for mail in outbox if "token" in mail.subject] == [[engineer.email]] * 4


def test_another_token_concerns_its_user_and_the_administrators(outbox, viewer, engineer, administrator):
    token, secret = Token.issue(viewer, days=5)
    me(secret)
    warn_of_tokens()
    assert sorted(mail.to for mail in outbox) == [[administrator.email], [viewer.email]]
    token.revoke()
    for notices in (0, 0, 1, 1):
        me(secret)
        warn_of_tokens()
        assert Notice.objects.filter(kind="token_refused").count() == notices


@pytest.mark.parametrize(("change", "status"), [({"is_active": []}, 401), ({"role": "viewer"}, 403)])
def test_whoever_stops_a_persons_readings_is_warned(administrator, engineer, meter, change, status):
    client, url = signed_in(administrator), f"/admin/slopeasset/user/{engineer.pk}/change/"
    _, secret = Token.issue(engineer, "hillside")
    assert "hillside" not in client.get(url).text
    assert send(secret) == 201
    page = client.get(url)
    assert "hillside. They will be refused" in page.text
    assert "tokens are now refused" in client.post(url, form_of(page) | change, follow=True).text
    assert send(secret) == status
    warn_of_tokens()
    assert Notice.objects.filter(kind="token_refused").exists()
