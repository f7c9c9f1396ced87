"""Prometheus metrics. They are read from the database and the disk, so any web process gives the same answer."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from scoring.choices import Tier
from scoring.models import Run, Score
from slopeasset.common.choices import Status
from slopeasset.common.clock import seconds_since
from slopeasset.common.models import Job
from slopeasset.notices.tokens import measure_tokens
from slopeasset.operations.metrics import measure_system


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    offered = request.headers.get("Authorization", "")
    if not settings.METRICS_TOKEN or not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponseForbidden()
    registry = CollectorRegistry()

    def gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"slopeasset_{name}", description, labels, registry=registry)

    good, last = Run.objects.filter(status=Status.DONE).first(), Run.objects.filter(active=None).first()
    age = seconds_since(good.finished_at if good else None)
    gauge("last_good_run_age_seconds", "Time since a scoring run last ended well.").set(age)
    gauge("last_run_failed", "1 if the latest scoring run failed.").set(bool(last and last.status == Status.FAILED))
    gauge("last_run_slope_errors", "Slopes that the latest run could not fully score.").set(last.failed if last else 0)

    by_tier = dict(Score.objects.order_by().values_list("tier").annotate(total=Count("*")))
    slopes = gauge("slopes", "Scored slopes, by their part of the risk list.", "list")
    for tier in Tier:
        slopes.labels(tier.name.lower()).set(by_tier.get(tier, 0))
    measure_tokens(gauge)
    by_status = dict(Job.objects.values_list("status").annotate(total=Count("*")))
    jobs = gauge("jobs", "Background jobs, by status.", "status")
    for status in Status.values:
        jobs.labels(status).set(by_status.get(status, 0))
    measure_system(gauge)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
