"""Periodic work. Each task finds what is due in the database, so a missed or repeated one does no harm."""

from contextlib import suppress

from django.conf import settings

import maintenance.desk.tasks  # noqa: F401 (registers the recount)
from maintenance import digest, visits
from slopeasset.celery import app
from slopeasset.notices.sending import send_notices
from slopes.models import Slope


@app.task
def store_digest() -> None:
    digest.store_digest()


@app.task
def settle_visits() -> None:
    visits.settle()


@app.task
def call_rain_rounds() -> None:
    from maintenance import rain

    rain.call_rounds()


@app.task
def size_measures() -> None:
    """Have the solver's quantities ready before a manager asks for a programme. It yields its queue after a minute."""
    from maintenance import programme, proposals, sizing

    with suppress(sizing.TooSlow):
        proposals.propose(programme.flagged(Slope.objects.all()), seconds=60)


app.add_periodic_task(settings.LEASE_SECONDS / 2, call_rain_rounds.s(), name="call-rain-rounds")
app.add_periodic_task(3600, size_measures.s(), name="size-measures")
app.add_periodic_task(30, send_notices.s(), name="send-notices")
app.add_periodic_task(settings.LEASE_SECONDS / 2, store_digest.s(), name="store-digest")
app.add_periodic_task(settings.LEASE_SECONDS * 5, settle_visits.s(), name="settle-visits")
