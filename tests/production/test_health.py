import pytest
from django.db import OperationalError, connection


def test_health_follows_the_database(client, db):
    def refuse(*arguments):
        raise OperationalError

    assert client.get("/healthz").status_code == 200
    with connection.execute_wrapper(refuse):
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(("token", "offered"), [("", "Bearer "), ("", ""), ("secret", "Bearer guess")])
def test_metrics_need_their_token(client, settings, token, offered):
    settings.METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": offered}).status_code == 403


def test_with_no_good_run_its_age_is_infinite(client, settings, db):
    settings.METRICS_TOKEN = "secret"
    page = client.get("/metrics", headers={"Authorization": "Bearer secret"})
    assert "slopeasset_last_good_run_age_seconds +Inf" in page.text
