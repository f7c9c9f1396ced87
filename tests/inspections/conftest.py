import pytest

from tests.inspections.link import Link
from tests.inspections.phone import Phone


@pytest.fixture
def link(live_server):
    with Link(live_server.thread.port) as link:
        yield link
        link.shutdown()


@pytest.fixture
def phone(browser, link):
    phone = Phone(browser, link)
    yield phone
    phone.context.close()
    assert phone.errors == []
