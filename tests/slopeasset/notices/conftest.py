import pytest

from tests.slopeasset.notices import stand_ins


@pytest.fixture
def outbox(db, settings, mailoutbox):
    settings.EMAIL_URL, settings.SITE_URL = "memorymail://", "https://slopes.example.org"
    return mailoutbox


@pytest.fixture
def server(settings, monkeypatch):
    settings.SITE_URL = "https://slopes.example.org"
    monkeypatch.setenv("no_proxy", "*")
    with stand_ins.running(stand_ins.web_server()) as running:
        yield running
