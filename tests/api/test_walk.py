"""Every URL, as nobody, as each role, as a logger, and as a manager of another district.

The outsider asks twice: once with the North's records stored, and once after they are rolled back. Any difference
between the two answers is something given away, be it a name, a count, a total or a status code.
"""

import difflib
import io
import re
import zipfile
from typing import NamedTuple

import pytest
import time_machine
from django.contrib import admin
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client, RequestFactory
from django.utils import timezone
from django.utils.http import urlencode

from slopeasset.access import may
from slopeasset.models.tokens import Token
from slopes.models import District, Slope
from tests.api import world
from tests.api.addresses import addresses

NORTH = "Nordmark"  # a word that no page has of its own
PUBLIC = {"/login/", "/admin/login/", "/logout/", "/language/", "/healthz", "/api/v1/<unknown>"}
# Writes that are the user's own business, or that only keep a result.
HARMLESS = {"django_session", "axes_accesslog", "maintenance_sizing"}
OWN_ACCOUNT = {"slopeasset_token", "slopeasset_auditentry"}
# What pages of our own read from the query.
QUERIES = {
    "/admin/scoring/score/": ["list=urgent", "list=out_of_date", "only=overdue"],
    "/admin/scoring/score/map/": ["route=agency road", "district={north.pk}"],
    "/admin/scoring/score/map/marks/": [f"west=108&south=22&east=109&north=23&zoom={zoom}" for zoom in (4, 10)],
    "/admin/scoring/score/reports/": ["year={year}", "year={year}&district={north.pk}", "code={code}"],
    **{f"/admin/maintenance/programme/{page}/": ["budget=1000000"] for page in ("plan", "accept", "csv")},
    "/api/v1/field-slopes/": ["code={code}"],
    "/api/v1/readings/": ["instrument={north} meter"],
}
WRITE = re.compile(r'(?:INSERT (?:OR IGNORE )?INTO|UPDATE|DELETE FROM) "(\w+)"')
RANDOM = re.compile(r'\b[a-zA-Z0-9]{64}\b|"signInMark": "\w+"')  # made afresh for each page


class Ask(NamedTuple):
    address: object
    method: str = "GET"
    values: str = ""  # the query or the form

    def __str__(self):
        return f"{self.method} {self.address.url} {self.values}"


class Answer(NamedTuple):
    status: int
    location: str
    text: str
    written: set


def send(client, ask):
    """Ask, note which tables were written to, and undo it."""
    written = set()

    def watch(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if (table := WRITE.match(sql)) and (context["cursor"].rowcount or sql.startswith("INSERT")):
            written.add(table[1])
        return result

    url, cookies, before = ask.address.url, client.cookies.output(header="", sep=";"), transaction.savepoint()
    with connection.execute_wrapper(watch):
        if ask.method == "GET":
            response = client.get(f"{url}?{ask.values}")
        elif ask.address.is_api:
            response = client.generic(ask.method, url, "{}", "application/json")
        else:
            response = client.post(url, ask.values, "application/x-www-form-urlencoded")
        text = f"{response.exc_info[1]!r}" if response.exc_info else readable(response.getvalue())
    transaction.savepoint_rollback(before)
    client.cookies.clear()
    client.cookies.load(cookies)
    return Answer(response.status_code, response.get("Location", ""), RANDOM.sub("", text), written - HARMLESS)


def readable(content):
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as workbook:
            content = b"".join(workbook.read(name) for name in workbook.namelist() if name.startswith("xl/"))
    return content.decode(errors="replace")


def plain_asks(found):
    for address in found:
        yield Ask(address)
        yield Ask(address, "POST", "confirmed=")
        if "patch" in getattr(address.view, "actions", ()):
            yield Ask(address, "PATCH")


def probing_asks(found, records, administrator):
    """Searches, filters, autocompletion and list actions, each aimed at the North's records."""
    slope, district = records[Slope][0], records[District][0]
    request = RequestFactory().get("/")
    request.user = administrator
    for address in found:
        if getattr(address.view, "actions", {}).get("get") == "list":
            aims = {"slope": slope.code, "district": district.name, "search": NORTH, "near": "108.3,22.8"}
            known = getattr(getattr(address.view.cls, "filterset_class", None), "base_filters", ())
            yield from (Ask(address, "GET", urlencode({name: aims[name]})) for name in aims if name in known)
        elif address.pattern == "/admin/search/":
            yield Ask(address, "GET", f"s={NORTH[:4]}&extended=1")
        elif address.pattern == "/admin/autocomplete/":
            for model, pages in admin.site._registry.items():
                source = {"app_label": model._meta.app_label, "model_name": model._meta.model_name}
                for name in pages.autocomplete_fields:
                    yield Ask(address, "GET", urlencode(source | {"field_name": name}))
        elif re.fullmatch(r"/admin/\w+/\w+/", address.pattern) and address.model:
            yield from (Ask(address, "GET", query) for query in (f"q={NORTH[:4]}", f"district={district.pk}"))
            for action in admin.site._registry[address.model].get_actions(request):
                chosen = {"action": action, "_selected_action": records[address.model][0].pk, "confirmed": ""}
                yield from (Ask(address, "POST", urlencode(chosen | {"select_across": it})) for it in (0, 1))
        elif address.pattern.endswith("/add/") and hasattr(address.model, "slope"):
            yield Ask(address, "GET", f"slope={slope.pk}")
        for query in QUERIES.get(address.pattern, ()):
            yield Ask(address, "GET", query.format(north=district, code=slope.code, year=timezone.localdate().year))


def signed_in(user):
    client = Client(raise_request_exception=False)
    client.force_login(user)
    return client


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

    answers = walk("outsider", outsider, plain + probing)
    transaction.savepoint_rollback(before_north)
    walk("outsider", outsider, plain + probing, lambda ask, answer: faults_for_outsider(ask, answers[ask], answer))
    assert not faults, "\n".join(faults)
