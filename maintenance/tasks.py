"""Periodic work. Each task finds what is due in the database, so a missed or repeated one does no harm."""

from django.conf import settings

from maintenance import digest, visits
from slopeasset.celery import app
from slopeasset.notices.sending import send_notices


@app.task
def store_digest() -> None:
    digest.store_digest()


@app.task
def settle_visits() -> None:
    visits.settle()


app.add_periodic_task(30, send_notices.s(), name="send-notices")
app.add_periodic_task(settings.LEASE_SECONDS / 2, store_digest.s(), name="store-digest")
app.add_periodic_task(settings.LEASE_SECONDS * 5, settle_visits.s(), name="settle-visits")
