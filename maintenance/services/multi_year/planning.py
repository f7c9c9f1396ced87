"""The job that gives each of a programme's items its year. Money is in whole cents here, so its sums are exact."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple, TypedDict

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from inspections.engine.grades import B
from maintenance.choices import Funding
from maintenance.engine.jobs import Task, jobs_of
from maintenance.engine.neighbours import groups_of
from maintenance.engine.planner import NEVER, NOTHING, SECONDS, Jobs, plan, reordered
from maintenance.models import MultiYearProgramme, ProgrammeItem
from maintenance.services.forecasts import DISCOUNT
from maintenance.services.multi_year.needs import Basis, Key, Work, works_of
from maintenance.services.network import Inputs, load_inputs
from scoring.services.basis import is_out_of_date
from slopeasset.common import bulk
from slopeasset.common.models import Job
from slopes.models import Slope

STEPS = 4


class Facts(TypedDict):
    """Counts of the programme's area when it was planned."""

    slopes: int
    in_doubt: int  # on the assessment list
    out_of_date: int
    orders_in_hand: int


class Placed(NamedTuple):
    """What planning made of one work. These are the last columns of its item."""

    year: int | None = None
    cost: str | None = None
    allowance: str = "0"
    shared: str = "0"
    together_with_id: int | None = None
    loss_saved: float | None = None


COLUMNS = ("slope_id", "task", "lines", "is_example", "is_urgent", "must_do", "by_year", "deferred_until")
COLUMNS_OF_RESULT = ("outcome", "assumed", *Placed._fields)


def plan_version(job: Job, programme_id: int, version: int, seconds: float = SECONDS) -> None:
    """Plan it and store its items, unless a later version has been asked for meanwhile."""
    waiting = MultiYearProgramme.objects.filter(pk=programme_id, version=version, planned_at=None)
    if (programme := waiting.first()) is None:
        return
    # The basis is read first, so that whatever changes while this runs counts as changed since.
    began, slopes = timezone.now(), programme.slopes
    basis = Basis.of(slopes)
    inputs = load_inputs(slopes)
    job.report(1, STEPS)
    row_of = {slope_id: row for row, slope_id in enumerate(inputs.slope_ids.tolist())}
    found = works_of(slopes, inputs.proposals.values(), inputs.upkeep)
    in_turn = sorted((row_of[slope_id], task, slope_id) for slope_id, task in found if slope_id in row_of)
    works = {(slope_id, task): found[slope_id, task] for _row, task, slope_id in in_turn}
    job.report(2, STEPS)
    placed = _place(programme, inputs, works, seconds) if works and programme.open_years else {}
    job.report(3, STEPS)
    items = list(_items(programme, inputs, works, placed))
    facts = Facts(
        slopes=len(row_of),
        in_doubt=slopes.filter(score__needs_assessment=True).count(),
        out_of_date=slopes.filter(is_out_of_date()).count(),
        orders_in_hand=len(basis.orders),
    )
    with transaction.atomic():
        if waiting.update(planned_at=began, basis=basis.digests, facts=facts):
            bulk.insert(ProgrammeItem, COLUMNS + COLUMNS_OF_RESULT, items, programme_id=programme_id)


def _place(programme: MultiYearProgramme, inputs: Inputs, works: dict[Key, Work], seconds: float) -> dict[Key, Placed]:
    years, must_do = programme.open_years, dict(programme.must_do)
    keys, jobs = _jobs(inputs, works, years)
    price = np.array([_cents(works[key].cost) for key in keys])
    set_up = np.array([_cents(works[key].set_up) for key in keys])
    cost = jobs.cost + price[:, None]
    for job, (slope_id, task) in enumerate(keys):
        # Naming a slope as must-do overrules its deferral.
        if (until := works[slope_id, task].deferred_until) and slope_id not in must_do:
            cost[job, np.array(years) <= until.year] = np.inf
    slope_ids = [slope_id for slope_id, _task in keys]
    sharing = {slope_id for slope_id, amount in zip(slope_ids, set_up, strict=True) if amount}
    group = _neighbours(programme.slopes, sharing, programme.neighbours_within)
    site = np.array([group.get(slope_id, NOTHING) for slope_id in slope_ids], dtype=int)
    is_named = np.array([slope_id in must_do for slope_id in slope_ids], dtype=bool)
    jobs = replace(jobs, cost=cost, must_do=jobs.must_do | is_named, site=site, set_up=set_up)

    # Must-do jobs take their money in this order: emergencies, and then the earliest due.
    due = [0 if task == Task.ATTEND else must_do.get(slope_id) or years.stop for slope_id, task in keys]
    order = np.argsort(due, kind="stable")
    schedule = plan(reordered(jobs, order), [_cents(programme.budget_by_year[year]) for year in years], seconds)
    back = np.argsort(order)
    year, paid = schedule.year[back].tolist(), schedule.cost[back].tolist()

    together = _together(slope_ids, site.tolist(), year)
    placed = {}
    for job, key in enumerate(keys):
        if (at := year[job]) == NEVER:
            placed[key] = Placed(cost=_money(price[job]), loss_saved=float(jobs.saving[job, 0]))
        else:
            allowance, shared = _money(cost[job, at] - price[job]), _money(cost[job, at] - paid[job])
            saved = float(jobs.saving[job, at])
            placed[key] = Placed(years[at], _money(paid[job]), allowance, shared, together.get(job), saved)
    return placed


def _jobs(inputs: Inputs, works: dict[Key, Work], years: range) -> tuple[list[Key], Jobs]:
    """The priced works. Each job's cost is only the allowance for its waiting until each of these years."""
    network, slope_ids = inputs.network, inputs.slope_ids.tolist()
    # The forecast also keeps up a slope once its repairs in hand are done. Nothing calls for that today.
    treat_cost = network.treat_cost.copy()
    treat_cost[[(slope_id, Task.TREAT) not in works for slope_id in slope_ids], B:] = np.nan
    this_year = timezone.localdate().year
    assumptions = inputs.assumptions(DISCOUNT / 100)
    jobs, rows, tasks = jobs_of(replace(network, treat_cost=treat_cost), assumptions, years.stop - this_year)
    keys = [(slope_ids[row], Task(task)) for row, task in zip(rows.tolist(), tasks.tolist(), strict=True)]
    allowance = np.round((jobs.cost - jobs.cost[:, :1]) * 100).clip(min=0)
    ahead = years.start - this_year
    return keys, replace(jobs, cost=allowance[:, ahead:], saving=jobs.saving[:, ahead:])


def _neighbours(slopes: QuerySet[Slope], slope_ids: Collection[int], within: int | None) -> dict[int, int]:
    if within is None:
        return {}
    located = slopes.filter(pk__in=bulk.among(slope_ids), route__isnull=False).order_by()
    places = []
    for slope_id, route_id, *ends in bulk.read(located, "pk", "route", "chainage_start", "chainage_end"):
        if known := [end for end in ends if end is not None]:
            places.append((route_id, min(known), max(known), slope_id))
    return groups_of(places, within)


def _together(slope_ids: list[int], site: list[int], year: list[int]) -> dict[int, int]:
    """For each job that is done with others of its site, the first slope among them, which names the group."""
    visits = {job: visit for job, visit in enumerate(zip(site, year, strict=True)) if site[job] != NOTHING}
    size, first = Counter(visits.values()), {visit: slope_ids[job] for job, visit in reversed(visits.items())}
    return {job: first[visit] for job, visit in visits.items() if size[visit] > 1}


def _items(
    programme: MultiYearProgramme, inputs: Inputs, works: dict[Key, Work], placed: dict[Key, Placed]
) -> Iterator[tuple[object, ...]]:
    must_do, assumed = dict(programme.must_do), _assumed(inputs)
    for (slope_id, task), work in works.items():
        result = placed.get((slope_id, task)) or Placed(cost=None if work.cost is None else str(work.cost))
        is_urgent = task == Task.ATTEND
        is_needed = is_urgent or slope_id in must_do
        if result.year:
            outcome = Funding.MUST_DO if is_needed else Funding.FUNDED
        elif result.cost is None:
            outcome = Funding.UNPRICED
        else:
            outcome = Funding.DEFERRED if work.deferred_until and slope_id not in must_do else Funding.UNFUNDED
        what = (slope_id, task.value, bulk.as_json(work.stored_lines), work.is_example)
        when = (is_urgent, is_needed, must_do.get(slope_id), work.deferred_until)
        yield *what, *when, outcome.value, assumed[slope_id], *result


def _assumed(inputs: Inputs) -> dict[int, float]:
    """By slope, the share of a saving in which the ageing, the rate of failure or the cost of one is assumed."""
    today = inputs.today
    likelihood = today.likelihood[np.arange(len(today)), today.stage, today.grade]
    of_ageing = np.array([kind.assumed for kind in inputs.ageing])[today.kind]
    known = (1 - of_ageing) * (1 - inputs.pricing.rates.assumed[likelihood - 1]) * (1 - inputs.loss_assumed)
    return dict(zip(inputs.slope_ids.tolist(), (1 - known).tolist(), strict=True))


def _cents(amount: Decimal | None) -> float:
    return np.nan if amount is None else float(amount * 100)


def _money(cents: float) -> str:
    return str(Decimal(round(cents)).scaleb(-2))
