"""Every URL, as nobody, as each role, as a logger, and as a manager of another district.

The outsider asks twice: once with the North's records stored, and once after they are rolled back. Any difference
between the two answers is something given away, be it a name, a count, a total or a status code.
"""

import difflib

import pytest
import time_machine
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.utils import timezone

from slopeasset.accounts.access import may
from slopeasset.accounts.models import Token
from tests.api import world
from tests.api.addresses import addresses
from tests.api.asking import NORTH, QUERIES, Ask, plain_asks, probing_asks, send, signed_in, writes_naming_the_north

PUBLIC = {"/login/", "/admin/login/", "/logout/", "/language/", "/healthz", "/api/v1/<unknown>"}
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


def faults_for_outsider(ask, answer, without_north):
    if answer.status != without_north.status or answer.written != without_north.written:
        yield f"gives {answer.status} {answer.written}, but otherwise {without_north.status} {without_north.written}"
    elif answer.text.count(NORTH) > without_north.text.count(NORTH):
        yield "names the North"
    # What a write answers holds new ids, which differ from one try to the next.
    elif not answer.written and answer.text != without_north.text:
        lines = difflib.unified_diff(without_north.text.splitlines(), answer.text.splitlines(), n=0)
        yield "tells of the North: " + " ".join(" ".join(line.split())[:200] for line in list(lines)[2:8])


@pytest.fixture
def stopped_clock():
    with time_machine.travel(timezone.now(), tick=False):
        yield


def test_every_url_keeps_to_roles_and_districts(db, stopped_clock, settings, administrator):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    world.add_agency_records()
    outsider = signed_in(world.add_district("South")["manager"])
    without_north, before_north = world.records(), transaction.savepoint()
    cast = world.add_district(NORTH)
    records = world.newest_since(without_north)
    found = addresses(records)
    assert not {it.model for it in found if it.model and not records[it.model]}, "world.py must make one of each"
    plain, probing = list(plain_asks(found)), list(probing_asks(found, records, administrator))
    assert QUERIES.keys() <= {address.pattern for address in found}
    faults = []

    def walk(who, client, asks, judge=lambda ask, answer: ()):
        cache.clear()
        answers = {ask: send(client, ask) for ask in asks}
        for ask, answer in answers.items():
            faults.extend(f"{who}: {ask} {it}" for it in (*faults_for_anybody(ask, answer), *judge(ask, answer)))
        return answers

    walk("nobody", Client(raise_request_exception=False), plain, faults_for_nobody)
    token, secret = Token.issue(cast["manager"], scope="readings")
    token.note_use()
    logger = Client(raise_request_exception=False, headers={"Authorization": f"Token {secret}"})
    but_readings = [ask for ask in plain if (ask.method, ask.address.url) != ("POST", "/api/v1/readings/")]
    walk("a logger", logger, but_readings, faults_for_nobody)

    posts = [ask for ask in probing if ask.method == "POST"]
    shown = set()
    for user in cast.values():
        asks = plain + posts if user.role in ("viewer", "manager") else plain
        answers = walk(user.role, signed_in(user), asks, lambda *it, user=user: faults_for_role(user, *it))
        shown |= {ask.address.model for ask, answer in answers.items() if answer.status == 200}
    unseen = [ask for ask in plain + probing if ask.method == "GET" and ask.address.model not in shown]
    answers = walk("administrator", signed_in(administrator), unseen)
    shown |= {ask.address.model for ask, answer in answers.items() if answer.status == 200}
    faults += [f"nobody could open a page of {model}" for model in {address.model for address in found} - shown]

    # The outsider's own pages, and the agency's, could tell of the North as well.
    own = addresses({model: rows[:1] for model, rows in without_north.items()})
    asks = plain + probing + [Ask(address) for address in own if address not in found]
    asks += writes_naming_the_north(found, records)
    answers = walk("outsider", outsider, asks)
    transaction.savepoint_rollback(before_north)
    walk("outsider", outsider, asks, lambda ask, answer: faults_for_outsider(ask, answers[ask], answer))
    assert "South/1" in outsider.get("/api/v1/slopes/").text, "The outsider was signed out on the way"
    assert not faults, "\n".join(faults)
