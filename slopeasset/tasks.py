from django.conf import settings

from slopeasset.celery import app
from slopeasset.jobs import resume_jobs

app.add_periodic_task(settings.LEASE_SECONDS / 2, resume_jobs.s(), name="resume-jobs")
