"""Periodic work. Each task finds what is due in the database, so a missed or repeated one does no harm."""

from contextlib import suppress

from django.conf import settings

from maintenance.services import order_upkeep, schedules, visit_upkeep
from slopeasset.common.task_queue import app
from slopes.models import Slope


@app.task
def settle_visits() -> None:
    visit_upkeep.settle()
    order_upkeep.settle()


@app.task
def raise_upkeep() -> None:
    schedules.raise_all_due()


@app.task
def call_rain_rounds() -> None:
    from maintenance.services import rain_rounds

    rain_rounds.call_rounds()


@app.task
def tell_storm_advice() -> None:
    from maintenance.services import storm_board

    storm_board.tell_advice()


@app.task
def judge_slopes_wet() -> None:
    """Have the storm page's worst slopes ready, wherever rain or a forecast reaches a trigger."""
    from maintenance.services import storm_board, wet

    for slopes in storm_board.slopes_to_judge_wet():
        wet.bring_up_to_date(slopes)


@app.task
def size_measures(slope_ids: list[int] | None = None) -> None:
    """Have the solver's quantities ready before a manager asks for a programme. It yields its queue after a minute."""
    from maintenance.services import programme, proposals, quantities

    with suppress(quantities.TooSlow):
        proposals.propose(slope_ids or programme.flagged(Slope.objects.all()), seconds=60, in_request=False)


@app.task
def count_failures() -> None:
    from maintenance.services import failure_record

    failure_record.keep_count()


app.add_periodic_task(60, count_failures.s(), name="count-failures", expires=60)
app.add_periodic_task(settings.LEASE_SECONDS / 2, call_rain_rounds.s(), name="call-rain-rounds")
app.add_periodic_task(60, tell_storm_advice.s(), name="tell-storm-advice")
app.add_periodic_task(300, judge_slopes_wet.s(), name="judge-slopes-wet")
app.add_periodic_task(3600, size_measures.s(), name="size-measures")
app.add_periodic_task(settings.LEASE_SECONDS * 5, settle_visits.s(), name="settle-visits")
app.add_periodic_task(600, raise_upkeep.s(), name="raise-upkeep", expires=600)
