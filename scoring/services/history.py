"""Which slopes got worse in a period: each one's score at its end, against its score at its start."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import pairwise, takewhile
from typing import NamedTuple

from django.db.models import Exists, Max, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from scoring.models import ScoreChange
from scoring.worsening import Change, Snapshot, has_worsened, what_worsened
from slopeasset.common import bulk
from slopes.models import Slope

# For `values_list`, in the order of a Snapshot.
SNAPSHOT_COLUMNS = tuple(Cast(name, TextField()) if name == "reasons" else name for name in Snapshot._fields)
SLOPES_A_QUERY = 5000


class Period(NamedTuple):
    since: datetime
    until: datetime | None = None  # None is now

    @property
    def changes(self) -> QuerySet[ScoreChange]:
        later = ScoreChange.objects.filter(scored_at__gt=self.since)
        return later.filter(scored_at__lte=self.until) if self.until else later


class Step(NamedTuple):
    score: Snapshot
    at: datetime
    is_first: bool
    occasion: str


class Decline(NamedTuple):
    before: Snapshot
    after: Snapshot
    occasions: list[str]


def steps(changes: QuerySet[ScoreChange]) -> Iterator[Step]:
    for at, is_first, occasion, *columns in changes.values_list("scored_at", "is_first", "occasion", *SNAPSHOT_COLUMNS):
        yield Step(Snapshot._make(columns), at, is_first, occasion)


def worsenings(slope_ids: Collection[int], period: Period) -> dict[int, list[Change]]:
    """What got worse, for each of these slopes that did."""
    return {
        one.after.slope_id: what_worsened(one.before, one.after, one.occasions) for one in _declines(slope_ids, period)
    }


def worsened_among(slopes: QuerySet[Slope], period: Period) -> QuerySet[Slope]:
    """The slopes for which `worsenings` finds something, without reading every score that changed.

    Most changed only once in the period, and scoring has already made that comparison.
    """
    declines = period.changes.filter(declined=True)
    # The database takes recent declines to be a handful, and would fetch the slope of each in the whole agency.
    if len(ids := slopes.order_by().values_list("pk", flat=True)[: SLOPES_A_QUERY + 1]) <= SLOPES_A_QUERY:
        declines = declines.filter(slope__in=bulk.among(ids))
    another_change = Exists(period.changes.filter(slope=OuterRef("slope")).exclude(pk=OuterRef("pk")))
    several = set(declines.filter(another_change, slope__in=slopes).values_list("slope", flat=True))
    counted = Q(worsened=True)
    if several:
        counted &= ~Q(slope__in=bulk.among(several))
        counted |= Q(slope__in=bulk.among(one.after.slope_id for one in _declines(several, period)))
    return slopes.filter(pk__in=declines.filter(counted).values("slope"))


def _declines(slope_ids: Collection[int], period: Period) -> Iterator[Decline]:
    """The scores at the start and the end of the period, of those slopes whose second is the worse."""
    ids = list(slope_ids)
    for start in range(0, len(ids), SLOPES_A_QUERY):
        for history in _histories(ids[start : start + SLOPES_A_QUERY], period).values():
            before, after = _starting_score(history), history[-1].score
            if has_worsened(before, after):
                yield Decline(before, after, _occasions(before, history))


def _occasions(start: Snapshot, history: list[Step]) -> list[str]:
    """Those of the steps since the slope was last no worse than at the start. What was put right explains nothing."""
    if not any(step.occasion for step in history):
        return []
    lasting = takewhile(lambda step: has_worsened(start, step.score), reversed(history))
    return [step.occasion for step in lasting][::-1]


def _histories(slope_ids: list[int], period: Period) -> dict[int, list[Step]]:
    """For each slope that changed in the period: its score as that began, if it had one, and then its changes."""
    histories = defaultdict(list)
    for step in steps(period.changes.filter(slope__in=bulk.among(slope_ids)).order_by("pk")):
        histories[step.score.slope_id].append(step)
    earlier = ScoreChange.objects.filter(slope__in=bulk.among(histories), scored_at__lte=period.since)
    at_start = ScoreChange.objects.filter(pk__in=earlier.values("slope").annotate(last=Max("pk")).values("last"))
    for step in steps(at_start):
        histories[step.score.slope_id].insert(0, step)
    return histories


def _starting_score(history: list[Step]) -> Snapshot:
    """A new slope starts from where its first import left it, unless that would hide bad news which came between."""
    start = history[0].score
    for previous, step in pairwise(history):
        if step.is_first and not has_worsened(start, previous.score):
            start = step.score
    return start
