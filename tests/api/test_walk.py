"""Every URL, as nobody, as each role, as a logger, and as a manager of another district.

The outsider asks twice: once with the North's records stored, and once after they are rolled back. Any difference
between the two answers is something given away, be it a name, a count, a total or a status code.
"""

import difflib
from functools import partial

import pytest
import time_machine
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.utils import timezone

from maintenance.models import OwnOrder
from slopeasset.accounts.access import may
from slopeasset.accounts.models import Logger, Token, User
from tests.api import world
from tests.api.addresses import addresses
from tests.api.asking import NORTH, QUERIES, Ask, plain_asks, probing_asks, send, signed_in, writes_naming_the_north

pytestmark = pytest.mark.slow
PUBLIC = {"/login/", "/admin/login/", "/logout/", "/language/", "/healthz", "/api/v1/<unknown>"}
PUBLIC |= {"/login/sso/", "/login/sso/callback/", "/password/reset/", "/password/reset/<uidb64>/<token>/"}
# All that answers a contractor, but for their own orders. None of it holds a record.
OPEN_TO_CONTRACTORS = PUBLIC | {"/password/", "/api/v1/me/"}
OPEN_TO_CONTRACTORS |= {f"/field/{name}" for name in ("worker.js", "manifest.json", "catalog.js")}
OWN_ACCOUNT = {"slopeasset_token", "slopeasset_auditentry"}


def faults_for_anybody(ask, answer):
    if answer.status >= 500 and ask.address.pattern != "/healthz":
        yield f"fails with {answer.text[:300]}"
    if ask.method == "GET" and answer.written:
        yield f"writes to {answer.written}"


def faults_for_nobody(ask, answer):
    turned_away = answer.status in (401, 403) or "login/" in answer.location
    if not turned_away and ask.address.pattern not in PUBLIC:
        yield f"answers {answer.status}"
    if answer.written or NORTH in answer.text.replace(ask.address.url, ""):
        yield "reaches the records"


def faults_for_role(user, ask, answer):
    model = ask.address.model
    if answer.status == 200 and model and not may(user, "view", model):
        yield "shows what the role may not see"
    in_admin = ask.address.url.startswith("/admin/") and ask.address.pattern not in PUBLIC
    if answer.status == 200 and in_admin and not user.is_staff:
        yield "opens the admin"
    if user.role in ("viewer", "inspector") and answer.written - OWN_ACCOUNT:
        yield f"writes to {answer.written}"


def faults_for_contractor(ask, answer):
    """Of one who works in every district, and has no order."""
    is_own_list = ask.address.model is OwnOrder and not ask.address.keys
    if answer.status < 300 and not is_own_list and ask.address.pattern not in OPEN_TO_CONTRACTORS:
        yield f"answers {answer.status}"
    if answer.written or NORTH in answer.text.replace(ask.address.url, ""):
        yield "reaches the records"


def faults_for_outsider(ask, answer, without_north):
    if answer.status != without_north.status or answer.written != without_north.written:
        yield f"gives {answer.status} {answer.written}, but otherwise {without_north.status} {without_north.written}"
    elif answer.text.count(NORTH) > without_north.text.count(NORTH):
        yield "names the North"
    # What a write answers holds new ids, which differ from one try to the next.
    elif not answer.written and answer.text != without_north.text:
        lines = difflib.unified_diff(without_north.text.splitlines(), answer.text.splitlines(), n=0)
        yield "tells of the North: " + " ".join(" ".join(line.split())[:200] for line in list(lines)[2:8])


class Walk:
    """The North and the South, what to ask of them, and the faults that have been found."""

    def __init__(self, administrator):
        world.add_agency_records()
        self.outsider = signed_in(world.add_district("South")["manager"])
        self.without_north, self.before_north = world.records(), transaction.savepoint()
        self.cast = world.add_district(NORTH)
        self.records = world.newest_since(self.without_north)
        self.found = addresses(self.records)
        unmade = {it.model for it in self.found if it.model and not self.records[it.model]}
        assert not unmade, "world.py must make one of each"
        assert QUERIES.keys() <= {address.pattern for address in self.found}
        self.plain = list(plain_asks(self.found))
        self.probing = list(probing_asks(self.found, self.records, administrator))
        self.posts = [ask for ask in self.probing if ask.method == "POST"]
        self.faults = []

    def ask(self, who, client, asks, judge=lambda ask, answer: ()):
        cache.clear()
        answers = {ask: send(client, ask) for ask in asks}
        for ask, answer in answers.items():
            self.faults += [f"{who}: {ask} {it}" for it in (*faults_for_anybody(ask, answer), *judge(ask, answer))]
        return answers

    def ask_as(self, role, asks):
        return self.ask(role, signed_in(self.cast[role]), asks, partial(faults_for_role, self.cast[role]))


@pytest.fixture
def walk(db, settings, administrator):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    with time_machine.travel(timezone.now(), tick=False):
        yield Walk(administrator)


def models_shown(answers):
    return {ask.address.model for ask, answer in answers.items() if answer.status == 200}


@pytest.mark.any_database
def test_strangers_and_loggers_are_turned_away_and_each_role_keeps_to_its_rights(walk):
    walk.ask("nobody", Client(raise_request_exception=False), walk.plain, faults_for_nobody)
    token, secret = Token.issue(walk.cast["manager"], scope="readings")
    token.note_use()
    logger = Client(raise_request_exception=False, headers={"Authorization": f"Token {secret}"})
    but_readings = [ask for ask in walk.plain if (ask.method, ask.address.url) != ("POST", "/api/v1/readings/")]
    walk.ask("a logger", logger, but_readings, faults_for_nobody)
    token, secret = Token.issue(Logger.objects.get())
    token.note_use()
    logger = Client(raise_request_exception=False, headers={"Authorization": f"Token {secret}"})
    in_api = [ask for ask in but_readings if ask.address.is_api]
    but_forecasts = [ask for ask in in_api if (ask.method, ask.address.url) != ("POST", "/api/v1/rain-forecasts/")]
    walk.ask("a logger of its own", logger, but_forecasts, faults_for_nobody)

    rival = User.objects.create_user("rival", role="contractor", all_districts=True)
    assert [model for model in walk.records if may(rival, "view", model)] == [OwnOrder]
    walk.ask("a contractor", signed_in(rival), walk.plain, faults_for_contractor)

    walk.ask_as("viewer", walk.plain + walk.posts)
    walk.ask_as("inspector", walk.plain)
    walk.ask_as("engineer", walk.plain)
    assert not walk.faults, "\n".join(walk.faults)


def test_every_kind_of_record_opens_for_a_manager_or_an_administrator(walk, administrator):
    shown = models_shown(walk.ask_as("manager", walk.plain + walk.posts))
    shown |= models_shown(walk.ask_as("contractor", [ask for ask in walk.plain if ask.address.model is OwnOrder]))
    unseen = [ask for ask in walk.plain + walk.probing if ask.method == "GET" and ask.address.model not in shown]
    shown |= models_shown(walk.ask("administrator", signed_in(administrator), unseen))
    assert not walk.faults, "\n".join(walk.faults)
    assert {address.model for address in walk.found} <= shown


@pytest.mark.any_database
def test_no_url_tells_an_outsider_of_another_district(walk):
    # The outsider's own pages, and the agency's, could tell of the North as well.
    own = addresses({model: rows[:1] for model, rows in walk.without_north.items()})
    asks = walk.plain + walk.probing + [Ask(address) for address in own if address not in walk.found]
    asks += writes_naming_the_north(walk.found, walk.records)
    answers = walk.ask("outsider", walk.outsider, asks)
    transaction.savepoint_rollback(walk.before_north)
    walk.ask("outsider", walk.outsider, asks, lambda ask, answer: faults_for_outsider(ask, answers[ask], answer))
    assert "South/1" in walk.outsider.get("/api/v1/slopes/").text, "The outsider was signed out on the way"
    assert not walk.faults, "\n".join(walk.faults)
