"""Fixtures for every test. The cast works in the North district; the outsider works in the South."""

import os
import shutil
from pathlib import Path

import pytest
from _pytest import runner
from django.db import connection, transaction
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from inspections.models.checklist import forget_known_items
from slopeasset.accounts.models import User
from slopeasset.common.call_stack import call_with_room
from slopes.models import District
from tests.servers import Installation, Postgres, Redis, find_program, migrated_sqlite

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

PASSWORD = "a test password"
SLOW_MARKERS = {"servers", "browser", "slow"}


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db", "live_server"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
    yield  # to the choice by markers, and to pytest-django's own order
    # Workers take whole files in this order. With the slow ones first, they finish together.
    slow_files = {item.path for item in items if SLOW_MARKERS & {marker.name for marker in item.iter_markers()}}
    items.sort(key=lambda item: item.path not in slow_files)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return call_with_room(runner.pytest_runtest_protocol, item, nextitem)


def require(program):
    """A missing program skips the test, except in CI, which must run them all."""
    if not (path := find_program(program)):
        (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(f"{program} is not installed")
    return path


def chromium():
    """The headless shell opens a page in a fifth of the time that the whole browser takes."""
    return shutil.which("chromium-headless-shell") or shutil.which("chromium-browser") or require("chromium")


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """On SQLite the suite starts from a migrated copy, which Django is told to keep."""
    if connection.vendor != "sqlite":
        return False
    Path(connection.settings_dict["TEST"]["NAME"]).write_bytes(migrated_sqlite())
    return True


@pytest.fixture(autouse=True)
def own_media_folder(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


@pytest.fixture(autouse=True)
def default_language():
    """A request leaves its language active in the thread that the next test runs in."""
    translation.deactivate()


@pytest.fixture(autouse=True)
def own_checklist():
    forget_known_items()


@pytest.fixture
def db(db, request, monkeypatch):
    """A test's transaction never commits, so run what waits for a commit when the outermost block in it ends."""
    if {"transactional_db", "live_server"} & set(request.fixturenames) or not connection.in_atomic_block:
        return
    depth, leave, register = len(connection.atomic_blocks), transaction.Atomic.__exit__, connection.on_commit

    def run_waiting():
        while len(connection.atomic_blocks) == depth and connection.run_on_commit:
            connection.run_on_commit.pop(0)[1]()

    def leave_and_run(self, *error):
        leave(self, *error)
        run_waiting()

    def register_and_run(function, robust=False):
        register(function, robust)
        run_waiting()

    monkeypatch.setattr(transaction.Atomic, "__exit__", leave_and_run)
    monkeypatch.setattr(transaction, "on_commit", register_and_run)


@pytest.fixture
def north(db):
    return District.objects.create(name="North")


@pytest.fixture
def south(db):
    return District.objects.create(name="South")


def member(name, role, district):
    user = User.objects.create_user(name, f"{name}@example.org", PASSWORD, role=role)
    user.districts.add(district)
    return user


@pytest.fixture
def inspector(north):
    return member("inspector", "inspector", north)


@pytest.fixture
def engineer(north):
    return member("engineer", "engineer", north)


@pytest.fixture
def manager(north):
    return member("manager", "manager", north)


@pytest.fixture
def viewer(north):
    return member("viewer", "viewer", north)


@pytest.fixture
def contractor(north):
    return member("contractor", "contractor", north)


@pytest.fixture
def outsider(south):
    return member("outsider", "manager", south)


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("administrator", "administrator@example.org", PASSWORD)


@pytest.fixture
def slope(north):
    from tests.records import make_slope

    return make_slope("N-1", district=north)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data is not in ../shared/data")
    return folder


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path / "installation") as installed:
        yield installed


@pytest.fixture(scope="session")
def postgres():
    require("initdb")
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    require("redis-server")
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def launched_browser():
    from playwright.sync_api import sync_playwright

    path = chromium()
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def browser(launched_browser):
    yield launched_browser
    for context in launched_browser.contexts:
        context.close()


def sign_in(page, url, user):
    """Open a page that needs a sign-in, and get through it as a person does."""
    page.goto(url)
    page.fill("[name=username]", user.username)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.click("[type=submit]")
