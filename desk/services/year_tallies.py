"""Keeping each year's counts ready, for a register too large to count for each report."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from desk.models import YearRecount, YearTally
from desk.services.figures import Figures, are_few, state_of_records, total
from desk.services.year_counts import count_year
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.claims import claim_due
from slopes.models import Slope

YEARS_KEPT = 15
# If its process dies, another takes over after this long.
CLAIM = timedelta(minutes=30)
# This year and the last rest for this many times as long as they took. Earlier ones seldom change, and rest for a day.
REST = 30


class YearCounts(NamedTuple):
    counts: Counter[str]
    counted_at: datetime | None = None  # None if they were counted for this report


def counts_for(user: User, figures: Figures, year: int) -> YearCounts:
    """With no stored counts, they are counted now, however long that takes."""
    stored = YearRecount.objects.filter(year=year).exclude(counted_at=None).first()
    if stored is None or are_few(figures.slopes):
        return YearCounts(total(count_year(figures.slopes, year).values()))
    if figures.of_whole_agency:
        return YearCounts(Counter(stored.counts), stored.counted_at)
    tallies = visible(YearTally.objects.filter(year=year), user)
    if figures.district_ids is not None:
        tallies = tallies.filter(district__in=figures.district_ids)
    return YearCounts(total(tallies.values_list("counts", flat=True)), stored.counted_at)


def recount_next_year() -> None:
    """One year at a time, so that it never holds a worker for long."""
    now, this_year = timezone.now(), timezone.localdate().year
    years = range(this_year - YEARS_KEPT + 1, this_year + 1)
    if missing := set(years) - set(YearRecount.objects.values_list("year", flat=True)):
        YearRecount.objects.bulk_create(
            [YearRecount(year=year, not_before=now) for year in missing], ignore_conflicts=True
        )
    due = YearRecount.objects.filter(year__in=years, not_before__lte=now).exclude(state=state_of_records())
    year = due.order_by("not_before", "-year").values_list("year", flat=True).first()
    # The last minute's task may have taken it since.
    if year and claim_due(YearRecount.objects.filter(year=year), "not_before", CLAIM):
        _recount(year, is_recent=year >= this_year - 1)


def _recount(year: int, is_recent: bool) -> None:
    began, state = timezone.now(), state_of_records()
    counts = count_year(Slope.objects.all(), year)
    tallies = [(year, pk, bulk.as_json(theirs)) for pk, theirs in counts.items() if pk is not None]
    rest = REST * (timezone.now() - began) if is_recent else timedelta(days=1)
    with transaction.atomic():
        # Written first: its lock keeps two recounts from mixing their rows.
        YearRecount.objects.filter(year=year).update(
            state=state, counted_at=began, not_before=timezone.now() + rest, counts=total(counts.values())
        )
        YearTally.objects.filter(year=year).delete()
        bulk.insert(YearTally, ("year", "district_id", "counts"), tallies)
