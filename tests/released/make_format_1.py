"""How the fixtures in format_1/ were made, as a pattern for the next format. Never make format 1 again.

It imports the release's own modules and test helpers, so it runs only against a checkout of commit 82f3c15:

    PYTHONPATH=CHECKOUT python make_format_1.py FOLDER

Every record is simulated, and the secrets guard nothing.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from threading import Thread
from unittest.mock import patch

import django
import numpy as np

HOME = Path(tempfile.mkdtemp())
DATA = HOME / "data"
DATA.mkdir()
(DATA / "secret_key").write_text("the key of a test fixture, which guards nothing and is known to all")
os.environ.update(
    DJANGO_SETTINGS_MODULE="slopeasset.settings",
    DJANGO_ALLOW_ASYNC_UNSAFE="1",
    SLOPEASSET_DATA_DIR=str(DATA),
    SLOPEASSET_TIME_ZONE="Asia/Shanghai",
    DATABASE_URL="",
    REDIS_URL="",
)
django.setup()

# The models cannot be imported until Django is set up.
# ruff: noqa: E402
from axes.models import AccessAttempt, AccessAttemptExpiration, AccessFailureLog
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test import Client, override_settings
from django.urls import reverse
from django.utils import timezone
from maintenance.desk.tasks import recount
from monitoring.readings import receive
from monitoring.series import seconds
from playwright.sync_api import sync_playwright
from scoring.rules import grading_of, rule_set_in_use
from scoring.training import fitting, in_use, registry
from slopeasset.celery import app
from slopeasset.models.notices import Webhook
from slopeasset.models.tokens import Token
from slopeasset.tables import uploads
from slopeasset.tables.options import Options
from slopeasset.tables.table import all_tables
from waitress import create_server

from inspections.models import Inspection
from maintenance import digest, programme
from monitoring.models.instruments import Gauge, Instrument, Kind, OwnGauge
from scoring import runs
from scoring.engine.learning.catalogue import HEALTH
from scoring.engine.learning.simulated import graded_inspections, soil_slopes
from scoring.engine.learning.stability_model import PARAMETERS, bishop_fos
from scoring.models import Run, RunChunk, RunError
from scoring.models.learning import Case, TrainedModel
from slopeasset.models import Job, Notice, User
from slopeasset.notices import notify, sending
from slopes.models import CrossSection, District, Slope
from tests.conftest import PASSWORD, member
from tests.field.link import Link
from tests.field.phone import Phone
from tests.field.posts import camera_exif, image
from tests.records import WEAK, make_slope
from tests.servers import Installation, Postgres, find_program, wait_until
from tests.stability.examples import EVERYTHING

# With the demo's GS-SVM, these store both kinds of JSON model, and every class of ours that an archive can name.
METHODS = "default forest_fos gs_svm_minmax weighted_grade xgboost c45 lvq bp bp_fos bishop bishop_fos"

READ_PHONE = """async () => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const [{ name, version }] = await indexedDB.databases();
    const database = await done(indexedDB.open(name));
    const stores = {};
    for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        stores[storeName] = { keyPath: store.keyPath, records: await done(store.getAll()) };
    }
    const encode = (key, value) =>
        value instanceof ArrayBuffer ? { base64: btoa(String.fromCharCode(...new Uint8Array(value))) } : value;
    return JSON.parse(JSON.stringify({ name, version, stores, localStorage: { ...localStorage } }, encode));
}"""


def add_records(admin):
    """What the demo leaves out."""
    north = District.objects.create(name="North")
    member("walker", "inspector", north)
    member("chief", "manager", north)
    for number in (1, 2, 3, 4):
        make_slope(f"N-{number}", district=north, wall=False)
    awkward = make_slope("边坡\t'1'\\N", name="a\nb", extra={"岩性": [1.5, None]}, district=north, **WEAK)
    CrossSection.objects.create(slope=Slope.objects.get(code="N-4"), geometry=EVERYTHING)
    OwnGauge.objects.create(slope=awkward, gauge=Gauge.objects.get(code="RG-2"))
    meter = Instrument.objects.create(code="CM-2", kind=Kind.CRACK, slope=awkward, warning=5, alarm=15)
    receive(np.full(24, meter.pk), seconds(timezone.now()) - 3600 * np.arange(24)[::-1], np.arange(24.0))
    plan = programme.plan(Slope.objects.all(), Decimal(1_000_000))
    programme.accept(plan, plan.fingerprint, admin, admin)
    Webhook.objects.create(name="Chat", url="https://chat.invalid/hook", secret="guards nothing", is_active=False)
    RunError.objects.create(run=Run.objects.first(), slope=awkward, message="Simulated error.")

    # Tables of Django's and of django-axes, some of which no page of ours fills.
    group, permission = Group.objects.create(name="Unused"), Permission.objects.get(codename="view_slope")
    group.permissions.add(permission)
    admin.groups.add(group)
    admin.user_permissions.add(permission)
    LogEntry.objects.log_actions(admin.pk, [awkward], CHANGE, [{"changed": {"fields": ["Name"]}}])
    Client(SERVER_NAME="localhost").post(reverse("login"), {"username": "viewer", "password": "wrong"})
    AccessAttemptExpiration.objects.create(access_attempt=AccessAttempt.objects.get(), expires_at=timezone.now())
    AccessFailureLog.objects.create(username="viewer", ip_address="127.0.0.1")


def train_models(admin):
    slopes = soil_slopes(36, seed=5).round(2)
    for number, (row, fos) in enumerate(zip(slopes.tolist(), bishop_fos(slopes).tolist(), strict=True)):
        parameters = dict(zip(PARAMETERS, row, strict=True))
        status = "failed" if fos < 1.2 else "stable"
        Case.objects.create(code=f"C-{number}", status=status, reported_fos=round(fos, 2), **parameters)
    for method in METHODS.split():
        fitting.train(method, admin)
    # With so few grades to learn from, it would not earn its place.
    registry._put_in_use(TrainedModel.objects.get(method="gs_svm"))
    registry.start_preview(TrainedModel.objects.get(method="default"), admin)


def predictions():
    """For each model, the call that uses it, its arguments and its answer."""
    grading = grading_of(rule_set_in_use())
    slopes, values = soil_slopes(8, seed=6).round(2), graded_inspections(grading, 16, 1, seed=6).X.round(1)
    for stored in TrainedModel.objects.order_by("pk"):
        model = in_use.load(stored)
        if stored.method == "default":
            call, arguments = "likelihood", [slopes, bishop_fos(slopes)]
        elif stored.task == HEALTH:
            call, arguments = "predict", [grading.indicator_grades(values) if stored.method == "gs_svm" else values]
        else:
            call, arguments = "predict_proba" if hasattr(model, "predict_proba") else "predict", [slopes]
        answer = np.ravel(getattr(model, call)(*arguments)).tolist()
        arguments = [argument.tolist() for argument in arguments]
        yield {"id": stored.pk, "method": stored.method, "call": call, "arguments": arguments, "answer": answer}


def work_in_the_field():
    """Leave on a phone one item sent, one whose reply was lost, two never sent, and a draft."""
    server = create_server(get_wsgi_application(), host="127.0.0.1", port=0)
    Thread(target=server.run, daemon=True).start()
    with sync_playwright() as playwright, Link(int(server.effective_port)) as link:
        phone = Phone(playwright.chromium.launch(executable_path=shutil.which("chromium")), link)
        phone.start(User.objects.get(username="walker"))

        def inspect(code, blocked_metres, send=True):
            phone.begin(code)
            phone.page.get_by_label("D1 blocked drain length").fill(blocked_metres)
            phone.photograph("D1", image(exif=camera_exif()))
            if send:
                phone.no_defects("drains", "surface")
                phone.tap("Send the inspection")

        inspect("N-1", "1.5")
        phone.outbox_holds("sent")
        link.replies_to_drop = 1000
        inspect("N-2", "2.5")
        phone.outbox_holds("queued")
        wait_until(Inspection.objects.filter(slope__code="N-2").exists, "the post")
        phone.signal(False)
        inspect("N-3", "3.5")
        phone.outbox_holds("queued", 2)
        phone.begin("N-3", "Urgent report")
        phone.tap("Fresh cracks")
        phone.tap("Send the report")
        phone.outbox_holds("queued", 3)
        inspect("N-4", "4.5", send=False)
        cookies = {cookie["name"]: cookie["value"] for cookie in phone.context.cookies()}
        return phone.page.evaluate(READ_PHONE) | {"cookies": cookies}


def upload(admin, code, **how):
    file = SimpleUploadedFile(f"{code}.csv", f"code,district,height,地质\n{code},North,12.5,泥岩\n".encode())
    uploads.start(uploads.receive(admin, all_tables()["slopes"], file), Options(), **how)


def leave_work_unfinished(admin):
    """As if the server had been killed: from here on, every task's message is lost."""
    app.conf.task_always_eager = False
    upload(admin, "UPLOADED", store=True, as_job=True)
    stability = TrainedModel.objects.get(method="default")
    registry.start_preview(stability, admin)
    registry.promote(stability)
    training = registry.start_training("c45_unpruned", admin)
    Job.objects.filter(pk=training.pk).update(status="running", attempts=1, percent=40)
    runs.plan(Run.objects.get(active=True).pk)
    RunChunk.objects.update(status="running", attempts=1, alive_at=timezone.now())

    with patch.object(digest, "SETTLING", -timedelta(days=1)):
        digest.store_digest()
    notify(Notice.Kind.RUN_FAILED, "simulated", run=1, error="Simulated error.")
    notify(Notice.Kind.UNDELIVERED, timezone.localdate())
    Notice.objects.update(addressed=False)
    with override_settings(EMAIL_URL="dummymail://"):
        sending._address_some()


def dump_postgresql(backup):
    with Postgres() as server:
        url = server.new_database()
        Installation(HOME / "postgresql", DATABASE_URL=url).run("restore", backup)
        dump = subprocess.check_output([find_program("pg_dump"), "--no-owner", url], text=True)
    # Older versions of psql do not know these two commands.
    return "".join(line for line in dump.splitlines(True) if not line.startswith(("\\restrict", "\\unrestrict")))


def main(folder):
    with patch("monitoring.demo.DAYS", 5):
        call_command("demo", slopes=30, no_serve=True)
    admin = User.objects.get(username="admin")
    admin.email = "admin@example.org"
    admin.set_password(PASSWORD)
    admin.save()
    add_records(admin)
    train_models(admin)
    upload(admin, "STORED", store=True, as_job=True)
    upload(admin, "CHECKED", store=False)
    phone = work_in_the_field()
    recount()
    _, token = Token.issue(admin, "A test")
    leave_work_unfinished(admin)

    call_command("backup", folder / "backup.zip")
    connection.cursor().execute("VACUUM")
    connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.make_archive(folder / "data_folder", "zip", DATA)
    (folder / "postgresql.sql").write_text(dump_postgresql(folder / "backup.zip"), "utf-8")
    facts = {"made_at": timezone.now().isoformat(), "password": PASSWORD, "token": token}
    for name, content in (("facts", facts), ("phone", phone), ("predictions", list(predictions()))):
        (folder / f"{name}.json").write_text(json.dumps(content, indent=None if name == "predictions" else 1) + "\n")
    shutil.rmtree(HOME)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
