import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from slopeasset.accounts.models import Token


@pytest.fixture(autouse=True)
def fresh_request_counts():
    cache.clear()


@pytest.fixture(autouse=True)
def no_network(monkeypatch, request):
    """Generated input must never be able to make the product call out, as a webhook would."""
    if not {"installation", "live_server"} & set(request.fixturenames):
        monkeypatch.setattr("socket.socket.connect", lambda *args: pytest.fail("The product opened a connection"))
        monkeypatch.setattr("socket.getaddrinfo", lambda *args, **kwargs: pytest.fail("The product looked up a host"))


def api(user, scope="full"):
    """A client that signs in as a program does."""
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {Token.issue(user, scope=scope)[1]}")
    return client


def codes(response):
    assert response.status_code == 200, response.content
    return [row["code"] for row in response.json()["results"]]
