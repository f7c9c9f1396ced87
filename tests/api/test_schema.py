"""What holds for every resource, found from the schema and the URLconf."""

import json
import os
import re
from contextlib import suppress

import hypothesis
import pytest
import schemathesis
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, Phase
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.control import SkipTest
from schemathesis.errors import FailureGroup
from schemathesis.specs.openapi import checks

from maintenance.models import LossRules, Visit, WorkOrder
from monitoring.models import Instrument, Reading
from slopeasset.accounts.models import Token
from tests.api import world
from tests.api.addresses import PLACE, addresses
from tests.api.conftest import api

EXAMPLES = int(os.environ.get("API_EXAMPLES", 2))  # valid and invalid requests of each operation
STORED = {"slope": "North/1", "district": "North", "route": "agency road", "instrument": "North meter"}
REQUIRED = {"/api/v1/readings/": {"instrument": "North meter"}}
EDGES = {
    "date-time": ["0001-01-01T00:00", "9999-12-31T23:59-10:00", "2026-01-01T00:00+23:00"],
    "date": ["0001-01-01", "9999-12-31"],
    "integer": ["9" * 30],
    "number": ["9" * 30, "1e-400", "nan", "1.5"],
}
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]

pytestmark = pytest.mark.usefixtures("db")  # the schema lists the checklist's items


@pytest.mark.any_database
def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/slopes/{code}/" in (tmp_path / "schema.yml").read_text()


def test_no_list_makes_more_queries_for_more_rows(administrator):
    client = api(administrator)

    def grow_and_ask(name):
        world.add_agency_records(f"{name} agency")
        world.add_district(name)
        Visit.objects.update(assignee=administrator)
        WorkOrder.objects.update(owner=administrator)
        Reading.objects.create(instrument=Instrument.objects.get(code="North meter"), time=ord(name[0]), value=1)
        return {
            address.url: ask(address.url)
            for address in addresses(world.newest_since(world.records()))
            if getattr(address.view, "actions", {}).get("get") == "list" and address.model
            if address.model is not LossRules  # there is only ever one row
        }

    def ask(url):
        query = {"page_size": 1000} | REQUIRED.get(url, {})
        client.get(url, query)  # some work is done once, and kept
        with CaptureQueriesContext(connection) as queries:
            rows = client.get(url, query).json()["results"]
        return len(rows), len(queries)

    few, more = grow_and_ask("North"), grow_and_ask("South")
    assert [url for url in few if not 0 < few[url][0] < more[url][0]] == [], "world.py must add rows to each list"
    assert {url: (few[url], more[url]) for url in few if more[url][1] > few[url][1]} == {}


def test_no_filter_fails_on_a_value_at_the_edge(administrator, settings):
    settings.API_REQUESTS_PER_MINUTE = 10**6
    world.add_agency_records()
    world.add_district("North")
    client, faults = api(administrator), []
    client.raise_request_exception = False
    for path, operations in client.get("/api/v1/schema/?format=json").data["paths"].items():
        for parameter in () if "{" in path else operations.get("get", {}).get("parameters", ()):
            shape = parameter["schema"]
            for value in ["\0", *EDGES.get(shape.get("format", shape["type"]), ())]:
                with transaction.atomic():
                    if client.get(path, REQUIRED.get(path, {}) | {parameter["name"]: value}).status_code >= 500:
                        faults.append(f"{path}?{parameter['name']}={value!r}")
                    transaction.set_rollback(True)
    assert not faults, "\n".join(faults)


@pytest.mark.servers  # so it runs once, on PostgreSQL, which refuses more than SQLite does
def test_generated_requests_find_no_server_error_or_mismatch(administrator, monkeypatch, settings):
    # A real request closes the connection, and with it the test's transaction.
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    settings.API_REQUESTS_PER_MINUTE = 10**6
    world.add_agency_records()
    world.add_district("North")
    WorkOrder.objects.update(owner=administrator)  # `my-orders` answers only their owner
    headers = {"Authorization": f"Token {Token.issue(administrator)[1]}", "Accept-Encoding": "identity"}
    schema = schemathesis.openapi.from_dict(json.loads(api(administrator).get("/api/v1/schema/?format=json").content))
    schema.app = get_wsgi_application()
    stored = {PLACE.sub("*", it.pattern): it.keys for it in addresses(world.newest_since(world.records()))}
    faults, answered = {}, set()

    def check(case):
        before = transaction.savepoint()
        try:
            response = case.call(headers=headers)
            assert response.status_code not in (401, 429)
            case.validate_response(response, checks=CHECKS)
            if response.status_code < 300:
                answered.add(case.operation.label)
        except (Exception, FailureGroup) as error:
            details = "\n".join(map(str, getattr(error, "exceptions", [repr(error)])))
            sent = f"{case.path_parameters} {case.query} {case.body}"
            faults.setdefault(case.operation.label, f"{details[:700]}\n{sent[:700]}")
        transaction.savepoint_rollback(before)

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        names = re.findall(r"{(\w+)}", operation.path)
        keys = dict(zip(names, stored[re.sub(r"{\w+}", "*", operation.path)], strict=True))
        if operation.method == "get":
            check(operation.Case(path_parameters=keys, query=REQUIRED.get(operation.path)))
        for mode in GenerationMode:
            for case in generate(operation, mode):
                # Made-up keys would only ever reach the refusal of an unknown record.
                if operation.method != "get":
                    case.path_parameters, case.body = keys, naming_stored_records(case.body)
                check(case)
    assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
    assert {operation.label for operation in operations if operation.method == "get"} <= answered


def generate(operation, mode):
    cases = []

    @hypothesis.settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def collect(case):
        cases.append(case)

    # An operation that takes nothing cannot be given anything wrong.
    with suppress(SkipTest, Unsatisfiable):
        collect()
    return cases


def naming_stored_records(body):
    if isinstance(body, list):
        return [naming_stored_records(row) for row in body]
    if isinstance(body, dict):
        return body | {name: STORED[name] for name in STORED if isinstance(body.get(name), str)}
    return body
