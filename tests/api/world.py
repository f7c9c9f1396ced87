"""One record of every kind, so that each page and resource has something to show, or to give away."""

import io
from datetime import timedelta
from hashlib import sha256

from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image

from inspections.models import NewSlope, Photo, UrgentReport
from maintenance.models import (
    Closure,
    Measure,
    MultiYearProgramme,
    Patrol,
    Programme,
    Round,
    UpkeepSchedule,
    Visit,
    WorkOrder,
    WorkPhoto,
    WorkReport,
)
from maintenance.services.forecasts import forecast_in_job
from maintenance.services.multi_year import saving
from monitoring.models import (
    Alarm,
    DiscardedReading,
    Downpour,
    Gauge,
    Instrument,
    OwnGauge,
    RainForecast,
    RainTrigger,
    Reading,
    Storm,
)
from scoring.engine.learning.catalogue import STARTER_FILE
from scoring.models import Case, Flag, LongAnswer, Run, RunError, TrainedModel
from scoring.services.backtests.jobs import backtest_in_job
from scoring.services.rules import copy_as_draft, rule_set_in_use
from scoring.services.sections import checked_joints
from scoring.services.sheets.signing import prepare
from scoring.services.training.registry import starter_card
from slopeasset.accounts.models import Logger, Token
from slopeasset.accounts.sign_on.models import SignOnGroup
from slopeasset.common import audit
from slopeasset.common.installation import Installation
from slopeasset.common.models import Job
from slopeasset.notices.models import Delivery, Escalation, Notice, Webhook
from slopeasset.tabular import uploads
from slopeasset.tabular.options import Options
from slopes.models import (
    Assessment,
    CrossSection,
    CustomField,
    District,
    Failure,
    JointSurvey,
    LibraryMaterial,
    Route,
    Stretch,
)
from slopes.services.documents import attach
from slopes.tables import SLOPES
from tests.conftest import member
from tests.records import FIRM, WEAK, days_ago, inspect, make_slope

ROLES = ("inspector", "engineer", "manager", "viewer", "contractor")
JOINT_SET = {"dip": 10, "dip_direction": 90, "cohesion": 50, "friction_angle": 35, "water": 0}
SECTION = {
    "ground": [[0, 0], [20, 0], [40, 10], [70, 10]],
    "layers": [{"unit_weight": 20, "cohesion": 10, "friction_angle": 20}],
}
HERE = {"longitude": 108.3, "latitude": 22.8}


def add_agency_records(name="agency"):
    """What belongs to no district."""
    now = timezone.now()
    route = Route.objects.create(name=f"{name} road")
    stretch = Stretch.objects.create(route=route, chainage_start=0, chainage_end=5000, road_class="expressway")
    CustomField.objects.create(label=f"{name} owner", name=f"{name}_owner", header=f"{name} owner", type="text")
    LibraryMaterial.objects.create(name=f"{name} clay", source=name, unit_weight=19, cohesion=12, friction_angle=24)
    copy_as_draft(rule_set_in_use(), f"{name} draft")
    Run.objects.create(trigger="nightly", status="done", active=None, finished_at=now)
    Case.objects.create(code=f"{name} case", status="stable", **FIRM)
    fitted = ContentFile(data := STARTER_FILE.read_bytes(), STARTER_FILE.name)
    about = {"checksum": sha256(data).hexdigest(), "libraries": {}, "card": starter_card() | {"exhibits": []}}
    TrainedModel.objects.create(method="default", task="stability", file=fitted, **about)
    Measure.objects.create(need="D1", name=f"{name} measure", unit_cost=10, fixed_cost=0)
    gauge = Gauge.objects.create(code=f"{name} gauge", **HERE)
    storm = Storm.objects.create(started_at=now)
    Downpour.objects.create(gauge=gauge, storm=storm, started_at=now, ended_at=now, level=1, hours=12, total=60)
    edges = [int(now.timestamp()) + 3600 * hour for hour in range(3)]
    RainForecast.objects.create(gauge=gauge, issued_at=now, edges=edges, rain=[30, 30])
    RainTrigger.objects.create(gauge=gauge, level="patrol", hours=24, millimetres=90, share=0.2, earlier_hours=48)
    Closure.objects.create(stretch=stretch, reason=name)
    Patrol.objects.create(stretch=stretch)
    Round.objects.create(name=f"{name} round", due_on=days_ago(-3))
    Webhook.objects.create(name=f"{name} hook", url="https://example.invalid/", is_active=False)
    Escalation.objects.get_or_create()
    Logger.objects.create(username=f"{name}-logger").instruments.add(gauge)
    SignOnGroup.objects.create(name=f"{name} staff", role="viewer")
    Installation.get()


def add_district(name):
    """A district whose records all carry its name. Returns its users by role."""
    district = District.objects.create(name=name)
    users = {role: member(f"{name}-{role}", role, district) for role in ROLES}
    with audit.acting(users["manager"], name):
        place = {"district": district, "route": Route.objects.last(), "chainage_start": 100, "chainage_end": 160}
        slope = make_slope(f"{name}/1", name=f"{name} cutting", **WEAK, **HERE, **place)
        _add_evidence(name, slope, users)
        _add_instruments(name, slope, users)
        _add_works(name, slope, users)
        RunError.objects.create(run=Run.objects.last(), slope=slope, message=name)
        Delivery.objects.create(notice=Notice.objects.last(), webhook=Webhook.objects.last(), status="sent")
        backtest_in_job(Job.objects.create(user=users["manager"], status="done"), "2020-01-01", "2020-12-31", None)
        forecast_in_job(Job.objects.create(user=users["manager"], status="done"), budgets=[], years=1)
        job = Job.objects.create(title=name, user=users["manager"], status="done")
        LongAnswer.objects.create(question="remedies", inputs=name, job=job)
        # Stored, so that it can be undone, though its one row is skipped.
        upload = SimpleUploadedFile(f"{name}.csv", f"code,height\n{name}/2,-1\n".encode())
        uploads.start(uploads.receive(users["manager"], SLOPES, upload), Options(skip_bad=True), store=True)
        Token.issue(users["manager"], name)
    return users


def _add_evidence(name, slope, users):
    CrossSection.objects.create(slope=slope, geometry=SECTION)
    JointSurvey.objects.create(slope=slope, face_direction=180, joints=checked_joints([JOINT_SET]))
    assessment = Assessment.objects.create(slope=slope, state="unstable", notes=name)
    prepare(assessment, users["engineer"])
    attach(assessment, SimpleUploadedFile(f"{name}.txt", name.encode()), users["engineer"])
    for kind in (Failure, UrgentReport):
        kind.objects.create(slope=slope, description=name, reported_by=users["inspector"])
    inspect(slope, ago=400, D1=20, notes=name, inspector=users["inspector"], reviewed_by=users["engineer"])
    waiting = inspect(slope, ago=200, status="submitted", D1=30, notes=name, inspector=users["inspector"])
    NewSlope.objects.create(
        code=f"NEW-{name.upper()}0001", slope=slope, description=name, reported_by=users["inspector"]
    )
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "JPEG")
    file = ContentFile(picture.getvalue(), "photo.jpg")
    Photo.objects.create(slope=slope, inspection=waiting, file=file, sent_by=users["inspector"])


def _add_instruments(name, slope, users):
    now = timezone.now()
    meter = Instrument.objects.create(code=f"{name} meter", kind="crack", slope=slope, warning=5, alarm=10)
    for hours in (1, 2):
        Reading.objects.create(instrument=meter, time=int((now - timedelta(hours=hours)).timestamp()), value=1)
    why = {"reason": name, "discarded_by": users["engineer"]}
    DiscardedReading.objects.create(instrument=meter, time=int(now.timestamp()), value=99, withdrawn=True, **why)
    Alarm.objects.create(instrument=meter, slope=slope, cause="value", value=12, level=10, read_at=now)
    OwnGauge.objects.create(slope=slope, gauge=Gauge.objects.last())


def _add_works(name, slope, users):
    manager = users["manager"]
    programme = Programme.objects.create(budget=900, cost=300, risk_reduction=5, accepted_by=manager)
    order = {"need": "D1", "measure": Measure.objects.last(), "estimated_cost": 300, "deadline": days_ago(1)}
    flag = Flag.objects.get(slope=slope, cause="health")
    contractor = users["contractor"]
    made = WorkOrder.objects.create(slope=slope, flag=flag, owner=contractor, programme=programme, notes=name, **order)
    report = WorkReport.objects.create(
        order=made, finished_on=days_ago(0), quantity=5, note=name, reported_by=contractor
    )
    WorkPhoto.objects.create(report=report, file=Photo.objects.filter(slope=slope).get().file.name)
    upkeep = {"measure": made.measure, "owner": contractor, "next_due_on": days_ago(-300)}
    schedule = UpkeepSchedule.objects.create(name=f"{name} upkeep", district=slope.district, **upkeep)
    schedule.slopes.add(slope)
    schedule.rounds.create(due_on=days_ago(1)).orders.add(made)
    asked = {"name": f"{name} years", "district": slope.district, "first_year": timezone.localdate().year}
    years = saving.save(MultiYearProgramme(), manager, budgets=[900, 900], must_do=[(slope.code, None)], **asked)
    saving.plan_in_job(years.job, years.pk, years.version)
    own_round = Round.objects.create(name=f"{name} round", due_on=days_ago(1), called_by=manager)
    for called in (own_round, Round.objects.filter(called_by=None).last()):
        Visit.objects.create(
            slope=slope, purpose="round", round=called, assignee=users["inspector"], due_on=days_ago(1)
        )


def records():
    """Every stored row of each model that somebody may see."""
    return {
        model: list(model._default_manager.order_by("pk")) for model in apps.get_models() if hasattr(model, "access")
    }


def newest_since(earlier):
    """For each model, the newest row added since `earlier`, or else its newest row."""
    return {
        model: ([row for row in rows if row not in earlier[model]] or rows)[-1:] for model, rows in records().items()
    }
