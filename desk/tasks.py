"""The desk's periodic work: the morning digest, and recounting a large register so that no page has to."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from desk.models import DistrictTally, MapCell, Recount
from desk.services import digest, map_cells, year_tallies
from desk.services.counts import count_grade_steps, count_slopes
from desk.services.figures import are_few, state_of_records, total
from maintenance.services.losses import Pricing
from maintenance.services.yearly_losses import count_losses
from scoring.services.basis import forget_scored_revisions
from slopeasset.common import bulk
from slopeasset.common.claims import bring_forward, claim_due
from slopeasset.common.clock import happened_within
from slopeasset.common.task_queue import app
from slopes.models import Slope

# If its process dies, another takes over after this long.
CLAIM = timedelta(minutes=10)
# A change that commits out of order can leave the state of the records as it was.
EVEN_IF_UNCHANGED = timedelta(hours=1)
# It rests for this many times as long as it worked, to leave the database to others.
REST = 9
LONGEST_REST = timedelta(hours=1)


@app.task
def recount_if_due() -> None:
    forget_scored_revisions()
    if are_few(Slope.objects.all()):
        return
    now = timezone.now()
    last, _ = Recount.objects.get_or_create(pk=1, defaults={"not_before": now})
    row = Recount.objects.filter(pk=1)
    bring_forward(row, "not_before", LONGEST_REST)
    if happened_within(last.counted_at, EVEN_IF_UNCHANGED) and last.state == state_of_records():
        row.update(checked_at=now)
    elif claim_due(row, "not_before", CLAIM):  # the last minute's task may still be counting
        recount()


def recount() -> None:
    began, state = timezone.now(), state_of_records()
    counts, steps = count_slopes(Slope.objects.all()), count_grade_steps(Slope.objects.all())
    for district, sums in count_losses(Slope.objects.all(), Pricing()).items():
        counts[district].update(sums)
    squares = list(map_cells.cells_to_store())
    tallies = [(pk, bulk.as_json(counts[pk]), bulk.as_json(steps[pk])) for pk in counts if pk is not None]
    figures = {"counts": total(counts.values()), "grade_steps": total(steps.values())}
    not_before = timezone.now() + REST * (timezone.now() - began)
    with transaction.atomic():
        # Written first: its lock keeps two recounts from mixing their rows.
        Recount.objects.update_or_create(
            pk=1,
            defaults=figures | {"state": state, "counted_at": began, "checked_at": began, "not_before": not_before},
        )
        DistrictTally.objects.all().delete()
        bulk.insert(DistrictTally, ("district_id", "counts", "grade_steps"), tallies)
        MapCell.objects.all().delete()
        bulk.insert(MapCell, ("zoom", *map_cells.KEY, *map_cells.VALUES), squares)


@app.task
def recount_a_year() -> None:
    if not are_few(Slope.objects.all()):
        year_tallies.recount_next_year()


@app.task
def store_digest() -> None:
    digest.store_digest()


app.add_periodic_task(settings.LEASE_SECONDS / 2, store_digest.s(), name="store-digest")
app.add_periodic_task(60, recount_a_year.s(), name="recount-a-year", expires=60)
app.add_periodic_task(60, recount_if_due.s(), name="recount", expires=60)
