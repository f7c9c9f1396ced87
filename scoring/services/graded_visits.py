"""The grade that each past visit gave its slope, read in bulk, for deterioration to be fitted to.

The grade that ages is the worse of the works' and the ground's, since either at C calls for repair. Only approved
inspections count. To count those that await review only when they are bad would make slopes seem to age faster.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import attrgetter
from random import Random
from typing import NamedTuple

import numpy as np
import orjson
from django.db.models import Count

from inspections.checklist import Answer
from inspections.choices import Role
from inspections.engine.grades import NO_GRADE, A
from scoring.engine.deterioration.visits import Link, Visits
from scoring.services.deterioration import Kind, approved_inspections, kind_of, works_sources
from scoring.verdicts.ground import judge_ground
from scoring.verdicts.health import judge_health
from scoring.verdicts.rules import Rules
from scoring.verdicts.state import InspectionFacts, SlopeFacts, SlopeState
from slopeasset.common.bulk import among, read
from slopes.models import Slope

# Of a kind with more visits, whole slopes are drawn at random. More would narrow a rate's range of about 3 % to no
# purpose, and this bounds the time and memory on a register of any size.
MOST_VISITS_A_KIND = 40_000
VISITS_A_BATCH = 5000


class Sample(NamedTuple):
    visits: Visits
    slopes: int  # that were read
    of_slopes: int  # that have enough visits


class GradedVisit(NamedTuple):
    slope: SlopeFacts
    day: date
    works: int
    ground: int

    @property
    def grade(self) -> int:
        return max(self.works, self.ground)

    @property
    def parts_graded(self) -> tuple[bool, bool]:
        return self.works != NO_GRADE, self.ground != NO_GRADE


def read_visits(rules: Rules, seed: int, progress: Callable[[float, float], None], fewest_visits: int = 2) -> Sample:
    """Retired slopes count too: to leave out those that were rebuilt would flatter the rest."""
    revisited = approved_inspections().values("slope").annotate(visits=Count("pk")).filter(visits__gte=fewest_visits)
    counts = dict(revisited.values_list("slope", "visits"))
    drawn = _draw(counts, seed)
    tables, done = [np.empty((0, len(Visits._fields)), dtype=np.int64)], 0
    for batch in _batches(drawn, counts):
        rows = list(_linked(_graded(batch, rules), _days_of_works(batch)))
        tables.append(np.array(rows, dtype=np.int64).reshape(-1, len(Visits._fields)))
        done += len(batch)
        progress(done, len(drawn))
    return Sample(Visits(*np.concatenate(tables).T), len(drawn), len(counts))


def _draw(counts: dict[int, int], seed: int) -> list[int]:
    slopes = read(Slope.objects.order_by("pk"), "pk", "slope_type", "material")
    Random(seed).shuffle(slopes)
    room, drawn = dict.fromkeys(Kind, MOST_VISITS_A_KIND), []
    for pk, slope_type, material in slopes:
        if pk in counts and room[kind := kind_of(slope_type, material)] > 0:
            room[kind] -= counts[pk]
            drawn.append(pk)
    return sorted(drawn)


def _batches(slope_ids: Sequence[int], counts: dict[int, int]) -> Iterator[list[int]]:
    batch, visits = [], 0
    for pk in slope_ids:
        batch.append(pk)
        visits += counts[pk]
        if visits >= VISITS_A_BATCH or pk == slope_ids[-1]:
            yield batch
            batch, visits = [], 0


def _graded(slope_ids: Collection[int], rules: Rules) -> list[GradedVisit]:
    states = list(_states_after_each_visit(slope_ids, rules))
    judged = zip(states, judge_health(states, rules), judge_ground(states, rules.checklist), strict=True)
    visits = (GradedVisit(state.slope, state.as_of, health.grade, ground.grade) for state, health, ground in judged)
    return [visit for visit in visits if visit.grade != NO_GRADE]


def _states_after_each_visit(slope_ids: Collection[int], rules: Rules) -> Iterator[SlopeState]:
    """Each has one inspection, which also holds the last value of whatever that visit did not see.

    That grades as the whole history up to then would, in a time that does not grow with the history's length.
    """
    facts = map(SlopeFacts._make, read(Slope.objects.filter(pk__in=among(slope_ids)), *SlopeFacts._fields))
    slopes = {slope.id: slope for slope in facts}
    graded = {item.code for item in rules.checklist if item.role != Role.SCREENING and not item.is_of_site}
    from_datum = {item.code for item in rules.checklist if item.from_datum}
    in_order = approved_inspections().filter(slope__in=among(slope_ids)).order_by("slope", "date", "time", "pk")
    carried: dict[int, dict[str, Answer]] = defaultdict(dict)
    for slope_id, pk, day, grade, stored in read(in_order, "slope", "pk", "date", "grade", "answers"):
        slope, answers = slopes[slope_id], orjson.loads(stored)
        if graded.isdisjoint(answers) and not grade:  # it says nothing of how the slope has aged
            continue
        if slope.datum_reset_on and day >= slope.datum_reset_on:
            carried[slope_id] = {code: one for code, one in carried[slope_id].items() if code not in from_datum}
            slopes[slope_id] = slope._replace(datum_reset_on=None)
        carried[slope_id] = carried[slope_id] | answers
        visit = InspectionFacts(pk, day, None, None, True, False, grade, carried[slope_id])
        # On the day of a visit, no later reset had yet set its values aside.
        yield SlopeState(slope._replace(datum_reset_on=None) if slope.datum_reset_on else slope, day, [visit])


def _days_of_works(slope_ids: Collection[int]) -> dict[int, list[date]]:
    found, slopes = defaultdict(list), Slope.objects.filter(pk__in=among(slope_ids))
    on_register = [*read(slopes, "pk", "stabilised_on"), *read(slopes, "pk", "datum_reset_on")]
    for slope_id, day in [*on_register, *(works for source in works_sources for works in source(slope_ids))]:
        if day:
            found[slope_id].append(day)
    return found


def _linked(visits: Iterable[GradedVisit], works: dict[int, list[date]]) -> Iterator[tuple[int, ...]]:
    """Rows of `Visits`. Of several visits on one day, the worst counts."""
    number_of, before = {kind: number for number, kind in enumerate(Kind)}, None
    for (slope_id, day), of_day in groupby(visits, attrgetter("slope.id", "day")):
        visit = max(of_day, key=attrgetter("grade"))
        # A grade may fall only because the ground was looked at for the first time. That is not ageing.
        if before is None or before.slope.id != slope_id or before.parts_graded != visit.parts_graded:
            link = Link.FIRST
        # Works on the day of a visit may have come before it or after.
        elif any(before.day <= finished_on <= day for finished_on in works.get(slope_id, ())):
            link = Link.AFTER_WORKS
        else:
            link = Link.CONTINUES
        kind = number_of[kind_of(visit.slope.slope_type, visit.slope.material)]
        yield slope_id, kind, day.toordinal(), visit.grade - A, link
        before = visit
