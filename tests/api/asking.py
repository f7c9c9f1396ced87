"""The requests that the walk makes, and how it makes each one without leaving a trace."""

import io
import json
import re
import zipfile
from typing import NamedTuple

from django.contrib import admin
from django.db import connection, transaction
from django.test import Client, RequestFactory
from django.utils import timezone
from django.utils.http import urlencode

from inspections.models import Inspection
from slopes.models import District, Slope

NORTH = "Nordmark"  # a word that no page has of its own
# Writes that are the user's own business, or that only keep a result.
HARMLESS = {"django_session", "axes_accesslog", "maintenance_sizing"}
# What pages of our own read from the query.
QUERIES = {
    "/admin/scoring/score/": ["list=urgent", "list=out_of_date", "only=overdue"],
    "/admin/scoring/score/map/": ["route=agency road", "district={north.pk}"],
    "/admin/scoring/score/map/marks/": [f"west=108&south=22&east=109&north=23&zoom={zoom}" for zoom in (4, 10)],
    "/admin/scoring/score/reports/": ["year={year}", "year={year}&district={north.pk}", "code={code}"],
    **{f"/admin/maintenance/programme/{page}/": ["budget=1000000"] for page in ("plan", "accept", "csv")},
    **{
        f"/admin/monitoring/{kind}/<int:pk>/{action}_reading/": ["time=0&value=1"]
        for kind in ("instrument", "gauge")
        for action in ("correct", "withdraw", "restore")
    },
    "/admin/maintenance/multiyearprogramme/<int:pk>/accept/": ["year={year}&version=1"],
    "/admin/slopes/document/attach/": ["slope={slope.pk}"],
    "/api/v1/field-slopes/": ["code={code}"],
    "/api/v1/readings/": ["instrument={north} meter"],
}
WRITE = re.compile(r'(?:INSERT (?:OR IGNORE )?INTO|UPDATE|DELETE FROM) "(\w+)"')
RANDOM = re.compile(
    r'\b[a-zA-Z0-9]{64}\b|"signInMark": "\w+"|name="_opened" value="[^"]+"'
)  # made afresh for each page
LIST_PAGE = re.compile(r"/admin/(?!password_change)\w+/\w+/")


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
            response = client.generic(ask.method, url, ask.values, "application/json")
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
        # With no action, a post to an admin list only shows the list again.
        if not LIST_PAGE.fullmatch(address.pattern):
            yield Ask(address, "POST", "{}" if address.is_api else "confirmed=")
        if "patch" in getattr(address.view, "actions", ()):
            yield Ask(address, "PATCH", "{}")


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
        elif LIST_PAGE.fullmatch(address.pattern) and address.model.access.view:
            yield from (Ask(address, "GET", query) for query in (f"q={NORTH[:4]}", f"district={district.pk}"))
            for action in admin.site._registry[address.model].get_actions(request):
                chosen = {"action": action, "_selected_action": records[address.model][0].pk, "confirmed": ""}
                yield from (Ask(address, "POST", urlencode(chosen | {"select_across": it})) for it in (0, 1))
        elif address.pattern.endswith("/add/") and hasattr(address.model, "slope"):
            yield Ask(address, "GET", f"slope={slope.pk}")
        for query in QUERIES.get(address.pattern, ()):
            yield Ask(
                address,
                "GET",
                query.format(north=district, slope=slope, code=slope.code, year=timezone.localdate().year),
            )


def writes_naming_the_north(found, records):
    """Each is refused as incomplete. Whether it is also refused for the North's record must not depend on that."""
    slope, inspection = records[Slope][0], str(records[Inspection][0].uuid)
    names = {"slope": slope.code, "slopes": [slope.code], "district": NORTH, "revises": inspection}
    names |= {"owner": f"{NORTH}-manager", "assignee": f"{NORTH}-inspector"}
    for address in found:
        if "post" in getattr(address.view, "actions", ()) and not address.keys:
            yield from (Ask(address, "POST", json.dumps({name: value})) for name, value in names.items())
        if address.pattern.endswith("/add/") and hasattr(address.model, "slope"):
            yield Ask(address, "POST", f"slope={slope.pk}")
        if address.url == "/api/v1/readings/":
            yield Ask(address, "POST", json.dumps([{"instrument": f"{NORTH} meter", "time": "2020-01-01", "value": 1}]))


def signed_in(user):
    client = Client(raise_request_exception=False)
    client.force_login(user)
    return client
