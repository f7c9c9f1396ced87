"""What users stored with the first release opens whole in this one, and still works.

The files in format_1/ were written by commit 82f3c15, as make_format_1.py shows. They stand for users' data, so
never edit them or make them again: when a test here fails, mend the product or add a migration.

    data_folder.zip    a SQLite data folder with a row in every table, as a killed server left it
    backup.zip         a backup of that folder
    postgresql.sql     a dump of the PostgreSQL database into which the release restored that backup
    phone.json         an inspector's browser: the field app's store, and the cookies
    predictions.json   what each stored model answered
    facts.json         when they were made, and the password and token that they accept
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.request import Request, urlopen
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.conftest import require
from tests.inspections.link import Link
from tests.inspections.phone import Phone
from tests.released.stored import MISSING, Including, differences, read_files, read_tables
from tests.servers import ROOT, Installation, wait_until

pytestmark = pytest.mark.servers

BACKEND = "slopeasset.accounts.backends.RoleBackend"
# What migrations change on purpose: (table, column) → a function from the released value to the present one.
CHANGED_VALUES = {
    ("slopeasset_job", "work"): {
        "slopeasset.tables.uploads.work": "import_file",
        "scoring.training.fitting.train_in_job": "train_model",
        "scoring.training.registry.preview_in_job": "preview_model",
    }.get,
    # These became rain triggers. tests/monitoring/test_triggers.py follows edited values there.
    **{
        ("slopes_ruleset", f"rain_{name}"): lambda millimetres: MISSING
        for name in ("12h", "6h", "3h", "3h_extreme", "day", "day_extreme")
    },
    # These are now rows of required factors.
    **{
        ("slopes_ruleset", f"{kind}_{safety_class}"): lambda factor: MISSING
        for kind in ("permanent", "temporary", "seismic")
        for safety_class in (1, 2, 3)
    },
    ("slopes_assessment", "conditions"): Including,
    ("slopeasset_auditentry", "kind"): lambda kind: kind.replace("indicatorrule", "checklistitem"),
    ("django_content_type", "model"): lambda name: name.replace("indicatorrule", "checklistitem"),
    ("django_session", "session_data"): lambda session: session | {"_auth_user_backend": BACKEND},
}
RENAMED_TABLES = {f"maintenance_{name}": f"desk_{name}" for name in ("districttally", "mapcell", "recount")}
RENAMED_TABLES["inspections_indicatorrule"] = "inspections_checklistitem"
# Django adds rows to the first two for each new model. The others gain the ground's items, and their measures.
TABLES_THAT_GROW = {"django_content_type", "auth_permission", "inspections_checklistitem", "maintenance_measure"}

FIXTURES = Path(__file__).with_name("format_1")
FACTS, PHONE, PREDICTIONS = (
    json.loads((FIXTURES / f"{name}.json").read_text()) for name in ("facts", "phone", "predictions")
)

# The product runs with its clock set to an hour after the fixtures were made. Whatever today's date, the unfinished
# work is then overdue, and the token and the session have not expired.
AN_HOUR_LATER = datetime.fromisoformat(FACTS["made_at"]) + timedelta(hours=1)
MANAGE_AN_HOUR_LATER = f"""
import runpy, time_machine
time_machine.travel({AN_HOUR_LATER.timestamp()}).start()
runpy.run_path({str(ROOT / "manage.py")!r}, run_name="__main__")
"""

# These two are the only places where these tests name a module of the product.
JUDGE = """
import json
from django.utils import timezone
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import models_in_use
from scoring.verdicts.judge import judge

for one in judge(load_state(range(1000), timezone.localdate()), load_rules(rule_set_in_use(), models_in_use())):
    is_newly_flagged = "ground" in one.findings or ("health" in one.findings and "health" not in one.state.flags)
    print(json.dumps([one.state.slope.id, " ABCD"[one.health.grade].strip(), one.health.partial, is_newly_flagged]))
"""
PREDICT = f"""
from scoring.services.training.in_use import load

import json, pathlib
import numpy as np
from django.apps import apps

for asked in json.loads(pathlib.Path({str(FIXTURES / "predictions.json")!r}).read_text()):
    model = load(apps.get_model("scoring.TrainedModel").objects.get(pk=asked["id"]))
    answer = getattr(model, asked["call"])(*map(np.array, asked["arguments"]))
    print(json.dumps(np.ravel(answer).tolist()))
"""

FILL_PHONE = """async (phone) => {
    const decode = (key, value) =>
        value?.base64 ? Uint8Array.from(atob(value.base64), (letter) => letter.charCodeAt(0)).buffer : value;
    const { name, version, stores, localStorage: kept } = JSON.parse(phone, decode);
    Object.assign(localStorage, kept);
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = () => {
        for (const [storeName, { keyPath, records }] of Object.entries(stores)) {
            const store = request.result.createObjectStore(storeName, { keyPath });
            for (const record of records) store.put(record);
        }
    };
    await new Promise((resolve, reject) => Object.assign(request, { onsuccess: resolve, onerror: reject }));
    request.result.close();
}"""


class Upgrade(NamedTuple):
    installation: Installation
    tables: dict
    files: dict


def install(folder, database, request):
    """An empty installation, with the released secret key, which a backup leaves out."""
    installation = Installation(
        folder,
        program=(sys.executable, "-c", MANAGE_AN_HOUR_LATER),
        DATABASE_URL=request.getfixturevalue("postgres").new_database() if database == "postgresql" else "",
        SLOPEASSET_EMAIL_URL="consolemail://",
    )
    with ZipFile(FIXTURES / "data_folder.zip") as archive:
        archive.extract("secret_key", folder / "data")
    return installation


def as_released(folder, database, request):
    """An installation that holds what the release stored, and has not been upgraded."""
    installation = install(folder, database, request)
    with ZipFile(FIXTURES / "data_folder.zip") as archive:
        wanted = [name for name in archive.namelist() if database == "sqlite" or name.startswith("files/")]
        archive.extractall(folder / "data", wanted)
    if database == "postgresql":
        psql = [require("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", FIXTURES / "postgresql.sql"]
        subprocess.run([*psql, installation.env["DATABASE_URL"]], check=True, stdout=subprocess.DEVNULL)
    return installation


def migrated(folder, database, request):
    installation = as_released(folder, database, request)
    installation.run("migrate")
    return installation


def restored(folder, database, request):
    installation = install(folder, database, request)
    assert "names no time zone" in installation.run("restore", FIXTURES / "backup.zip").stderr
    return installation


@pytest.fixture(scope="module")
def upgrade_once(request, tmp_path_factory):
    """Migrating takes seconds, so each way of upgrading is done once. Its rows and files are read before any use."""

    @cache
    def upgrade_by(upgrade, database):
        installation = upgrade(tmp_path_factory.mktemp("upgraded"), database, request)
        return Upgrade(installation, read_tables(installation), read_files(installation))

    return upgrade_by


# All four ways are shown to give the same values, so two are enough to show that those values work.
@pytest.fixture(
    scope="module",
    params=[(migrated, "sqlite"), (restored, "postgresql")],
    ids=["migrated-sqlite", "restored-postgresql"],
)
def upgraded(request, upgrade_once):
    with upgrade_once(*request.param).installation as installation:
        yield installation


@pytest.fixture(scope="module")
def site(upgraded):
    """The address of the upgraded server, which at once takes up the unfinished work."""
    return upgraded.serve()


@pytest.fixture(scope="module")
def released(request, tmp_path_factory):
    """Each table's rows, as the release stored them."""
    tables = read_tables(as_released(tmp_path_factory.mktemp("released"), "sqlite", request))
    return {table: list(rows.values()) for table, rows in tables.items()}


def ask(url, body=None, **headers):
    """With the released token, unless other headers are given."""
    headers = headers or {"Authorization": f"Token {FACTS['token']}", "Content-Type": "application/json"}
    with urlopen(Request(url, body, headers), timeout=60) as response:
        # A page that refuses the visitor redirects to the sign-in.
        assert response.url == url
        return response.read()


def settled(installation, query, unfinished):
    """The statuses that a query finds, once none is unfinished."""

    def statuses():
        found = {status for (status,) in installation.rows(query)}
        return found.isdisjoint(unfinished) and found

    return wait_until(statuses, query)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("upgrade", [migrated, restored])
def test_every_value_and_file_is_kept(upgrade, database, upgrade_once, tmp_path, request):
    before, after = as_released(tmp_path, database, request), upgrade_once(upgrade, database)
    tables, files = read_tables(before), read_files(before)
    filled = [table for table, rows in tables.items() if rows]
    assert (len(tables), len(filled), len(files)) == (60, 60, 16)
    tables = {RENAMED_TABLES.get(table, table): rows for table, rows in tables.items()}
    for row in tables["inspections_inspection"].values():
        columns = {name: row.pop(name) for name in list(row) if name.isupper()}
        row["answers"] = {code: value for code, value in columns.items() if value is not None}
    assert list(differences(tables, after.tables, CHANGED_VALUES, TABLES_THAT_GROW)) == []
    assert after.files == files


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("upgrade", [migrated, restored])
def test_every_slope_is_noted_so_that_none_is_missing_from_the_out_of_date_list(upgrade, database, upgrade_once):
    tables = upgrade_once(upgrade, database).tables
    assert {note["slope_id"] for note in tables["slopes_newrevision"].values()} == tables["slopes_slope"].keys()


def test_the_comparison_notices_each_kind_of_loss(tmp_path, request):
    installation = as_released(tmp_path, "sqlite", request)
    before = read_tables(installation)
    with closing(sqlite3.connect(tmp_path / "data" / "slopeasset.sqlite3")) as database:
        database.executescript("""
            INSERT INTO auth_group VALUES (2, 'Added');
            DROP TABLE axes_accesslog;
            DELETE FROM scoring_case WHERE id = 3;
            UPDATE slopeasset_job SET arguments = '{"model_id": 9}' WHERE id = 1;
            ALTER TABLE slopeasset_webhook RENAME COLUMN language TO tongue;
        """)
    after = read_tables(installation)
    losses = {
        "axes_accesslog is missing",
        "scoring_case 3 is missing",
        "slopeasset_webhook 1: language is '(missing)', not ''",
    }
    assert set(differences(before, after, {}, ())) == losses | {
        "auth_group 2 was added",
        "slopeasset_job 1: arguments is {'model_id': 9}, not {'model_id': 2}",
    }
    intended = {("slopeasset_job", "arguments"): lambda old: {"model_id": 9} if old == {"model_id": 2} else old}
    unmade = "slopeasset_job 4: arguments is {'model_id': 2}, not {'model_id': 9}"
    assert set(differences(before, after, intended, {"auth_group"})) == losses | {unmade}


def test_every_model_answers_as_it_did(upgraded):
    answers = upgraded.python(PREDICT).splitlines()
    for asked, answer in zip(PREDICTIONS, answers, strict=True):
        # These two ask the solver, which may be improved.
        tolerance = 0.02 if asked["method"] in ("bishop", "bishop_fos") else 1e-6
        assert json.loads(answer) == pytest.approx(asked["answer"], rel=tolerance, abs=tolerance), asked["method"]


def test_every_grade_is_kept_and_unseen_items_raise_no_flag(released, upgraded):
    # The release also graded a first inspection before it was approved, which is good news that must wait.
    reviewed = {row["slope_id"] for row in released["inspections_inspection"] if row["status"] == "approved"}
    was = {
        row["slope_id"]: [row["health_grade"], bool(row["partial"]), False]
        for row in released["scoring_score"]
        if row["slope_revision"] in {slope["revision"] for slope in released["slopes_slope"]}
        if row["slope_id"] in reviewed or row["health_grade"] not in ("A", "B")
    }
    now = {slope_id: rest for slope_id, *rest in map(json.loads, upgraded.python(JUDGE).splitlines())}
    assert len({grade for grade, *_rest in was.values()}) > 2
    assert {slope_id: now[slope_id] for slope_id in was} == was


def test_unfinished_jobs_finish(upgraded, site):
    settled(upgraded, "SELECT status FROM slopeasset_job", {"queued", "running"})
    assert upgraded.rows("SELECT work, error FROM slopeasset_job WHERE status != 'done'") == []
    assert upgraded.rows("SELECT height FROM slopes_slope WHERE code = 'UPLOADED'") == [(12.5,)]
    assert upgraded.rows("SELECT count(*) FROM scoring_trainedmodel WHERE method = 'c45_unpruned'") == [(1,)]


def test_the_unfinished_run_scores_every_slope(released, upgraded, site):
    (run,) = (row["id"] for row in released["scoring_run"] if row["active"])
    assert settled(upgraded, f"SELECT status FROM scoring_run WHERE id = {run}", {"running"}) == {"done"}
    assert upgraded.rows(f"SELECT scored, failed FROM scoring_run WHERE id = {run}") == [(36, 0)]


def test_waiting_notices_of_every_kind_are_mailed(released, upgraded, site):
    last = max(row["id"] for row in released["slopeasset_delivery"])
    query = f"SELECT status FROM slopeasset_delivery WHERE id <= {last}"
    assert settled(upgraded, query, {"waiting"}) == {"sent"}
    assert "To: chief@example.org" in upgraded.log


def test_an_upload_that_was_only_checked_can_be_confirmed(released, site):
    (checked,) = (row for row in released["slopeasset_import"] if row["file_name"] == "CHECKED.csv")
    ask(f"{site}/api/v1/imports/{checked['id']}/confirm/", b"{}")
    assert json.loads(ask(f"{site}/api/v1/slopes/CHECKED/"))["extra"] == {"地质": "泥岩"}


def test_the_token_fetches_the_photo(released, upgraded, site):
    (photo,) = released["inspections_photo"]
    (listed,) = json.loads(ask(f"{site}/api/v1/photos/?slope=N-1"))["results"]
    assert sha256(ask(listed["url"])).hexdigest() == read_files(upgraded)[photo["file"]]


def test_the_session_is_still_signed_in(site):
    me = ask(f"{site}/api/v1/me/", Cookie=f"sessionid={PHONE['cookies']['sessionid']}")
    assert json.loads(me)["username"] == "walker"


@pytest.mark.browser
def test_the_password_signs_in_and_stored_names_and_links_still_lead_to_pages(released, upgraded, site, browser):
    page = browser.new_page()
    page.goto(f"{site}/admin/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", FACTS["password"])
    with page.expect_navigation():
        page.click("[type=submit]")

    # An audit entry names its record's model and fields.
    entries = {row["kind"]: row["id"] for row in released["slopeasset_auditentry"]}
    paths = [f"/admin/slopeasset/auditentry/{entry}/change/" for entry in entries.values()]
    # The first two jobs had finished, and each stored the address of its result.
    paths += [url for (url,) in upgraded.rows("SELECT result_url FROM slopeasset_job WHERE id <= 2")]
    for path in paths:
        assert page.request.get(site + path, max_redirects=0).status == 200, path


@pytest.mark.browser
def test_the_phones_outbox_is_delivered_once_and_its_draft_opens(site, browser):
    with Link(int(site.rpartition(":")[2])) as link:
        phone = Phone(browser, link)
        cookies = [{"name": name, "value": value, "url": link.url} for name, value in PHONE["cookies"].items()]
        phone.context.add_cookies(cookies)
        # Any page of the site will do to reach its storage, as long as it is not the app.
        phone.page.goto(f"{link.url}/healthz")
        phone.page.evaluate(FILL_PHONE, json.dumps(PHONE))

        phone.page.goto(f"{link.url}/field/#/outbox")
        phone.outbox_holds("sent", 4)
        phone.tap("Continue")
        expect(phone.page.get_by_label("D1 blocked drain length")).to_have_value("4.5")
        # Not `to_have_js_property`: while it waits, it calls a browser API that the old phone lacks.
        photo = phone.page.locator("[data-indicator=D1] img")
        assert photo.evaluate("img => img.decode().then(() => img.naturalWidth)") == 48
        phone.no_defects()
        phone.tap("Send the inspection")
        phone.outbox_holds("sent", 5)
        phone.context.close()
        link.shutdown()
    assert phone.errors == []

    # The release had stored N-2, but its reply was lost, so the phone sent it again.
    for code, blocked_metres in {"N-1": 1.5, "N-2": 2.5, "N-3": 3.5, "N-4": 4.5}.items():
        (inspection,) = json.loads(ask(f"{site}/api/v1/inspections/?slope={code}"))["results"]
        assert (inspection["indicators"]["D1"], len(inspection["photos"])) == (blocked_metres, 1)
    (report,) = json.loads(ask(f"{site}/api/v1/urgent-reports/?slope=N-3"))["results"]
    assert "Fresh cracks" in report["description"]
