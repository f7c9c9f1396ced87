from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from slopeasset.common import jobs
from slopeasset.common.models import Job
from slopes.models import Route

pytestmark = pytest.mark.usefixtures("db")


def add_route(job, name):
    if not name:
        raise ValidationError("Give a name.")
    Route.objects.create(name=name.strip())
    return "/result/"


jobs.register_work("add_route", add_route)


@pytest.mark.parametrize(
    ("name", "status", "error"), [("G209", "done", ""), ("", "failed", "Give a name."), (5, "failed", "AttributeError")]
)
def test_a_job_ends_visibly_and_a_second_delivery_does_nothing(name, status, error):
    job = jobs.start_job("Add", "add_route", None, name=name)
    jobs.run_job(job.pk)
    job.refresh_from_db()
    assert (job.status, job.attempts, job.error.partition(":")[0]) == (status, 1, error)


@pytest.mark.parametrize(
    ("status", "attempts", "silent_minutes", "outcome"),
    [("running", 1, 0, "running"), ("running", 1, 5, "done"), ("queued", 0, 5, "done"), ("running", 3, 5, "failed")],
)
def test_a_job_that_died_or_was_never_delivered_is_started_again(status, attempts, silent_minutes, outcome):
    alive_at = timezone.now() - timedelta(minutes=silent_minutes)
    work = {"work": "add_route", "arguments": {"name": "G209"}}
    Job.objects.create(status=status, attempts=attempts, alive_at=alive_at, **work)
    jobs.resume_jobs()
    assert Job.objects.get().status == outcome
