"""Learning from the agency's own failures: slope-years from the past, a test on the later ones, and the card."""

from collections.abc import Callable
from datetime import date
from random import Random

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from scoring.engine.learning.catalogue import FAILURES, USABLE, Card, ResultRow
from scoring.engine.learning.failure_training import SlopeYears, bands, fit
from scoring.engine.learning.orders import compare_orders, with_usual
from scoring.services.backtests.results import HEIGHT, MODEL, SCREENING
from scoring.services.past_state import Past
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.runs import CHUNK_SIZE
from scoring.services.training.failure_counts import failed_years, years_for
from scoring.services.training.in_use import starter_models
from scoring.services.training.samples import refusing
from scoring.verdicts.chance import NEVER_MISSING, inputs_of, table_of
from scoring.verdicts.judge import judge_screening
from slopeasset.common.models import DemoMark
from slopes.models import Slope

# Of the slopes that never failed, so many are drawn, and each stands for its share of the rest.
MOST_THAT_STOOD = 10_000
# Recency is a day's ordinal, so this keeps it below the last decimal of a screening.
RECENCY_STEPS = 1e8
Progress = Callable[[float, float], None]


def learn(seed: int, progress: Progress) -> tuple[Card, bytes]:
    failed = failed_years()
    earlier, later = years_for(failed)
    rows, inputs = _slope_years(failed, range(earlier.start, later.stop), seed, progress)
    # A slope that had been retired has no row, though it may have a failure.
    earlier, later = years_for(set(zip(*(ids[rows.failed].tolist() for ids in (rows.slopes, rows.years)), strict=True)))
    training, test = rows.where(np.isin(rows.years, earlier)), rows.where(np.isin(rows.years, later))
    if test.failed.all():
        raise ValidationError(
            _("Every slope failed, so no order is better than another. Register the slopes that stood too.")
        )
    may_be_missing = np.array([name not in NEVER_MISSING for name in inputs])
    with refusing():
        trial, _importance = fit(training, inputs, may_be_missing, seed)
        progress(7, 10)
        model, importance = fit(rows, inputs, may_be_missing, seed)
    progress(9, 10)
    columns = dict(zip(inputs, test.table.T, strict=True))
    chances = trial.chances(table_of(columns, trial.inputs))
    scores = {MODEL: chances, SCREENING: test.screening, HEIGHT: with_usual(columns["height"])}
    orders = compare_orders(test.failed, scores, test.slopes, test.weights)
    figures = orders[MODEL]["figures"]
    result: ResultRow = {"method": USABLE[FAILURES], "task": FAILURES, "split": "later_years"}
    result |= {name: one["value"] for name, one in figures.items()}
    card: Card = {
        "results": [result | {"intervals": {name: [one["low"], one["high"]] for name, one in figures.items()}}],
        "orders": orders,
        "bands": [band._asdict() for band in bands(chances, test)],
        "importance": importance,
        "learned": _extent(training, earlier),
        "tested": _extent(test, later),
        "seed": seed,
        "simulated": DemoMark.objects.exists(),
    }
    return card, model.to_bytes()


def _extent(rows: SlopeYears, years: range) -> dict[str, int]:
    counts = {"slope_years": round(rows.weights.sum()), "failed": int(rows.failed.sum())}
    return counts | {"first": years.start, "last": years.stop - 1}


def _slope_years(
    failed: set[tuple[int, int]], years: range, seed: int, progress: Progress
) -> tuple[SlopeYears, list[str]]:
    """Each slope as each year began, and the names of the table's columns."""
    rules, have_failed = load_rules(rule_set_in_use(), starter_models()), {pk for pk, year in failed if year in years}
    stood = sorted(set(Slope.objects.values_list("pk", flat=True)) - have_failed)
    drawn = Random(seed).sample(stood, min(len(stood), MOST_THAT_STOOD))
    ids, parts, inputs = sorted([*have_failed, *drawn]), [], []
    for start in range(0, len(ids), CHUNK_SIZE):
        chunk = ids[start : start + CHUNK_SIZE]
        past = Past(chunk, date(years.start, 1, 1), date(years.stop - 1, 1, 1))
        for done, year in enumerate(years):
            progress(0.5 * (start + len(chunk) * done / len(years)), len(ids))
            if not (states := past.states(date(year, 1, 1))):
                continue
            columns, pks = inputs_of(states, rules.checklist), [state.slope.id for state in states]
            _grounds, histories, screenings = judge_screening(states, rules)
            # As on the list, the more recent failure breaks a tie.
            rival = [one.score + its.recency / RECENCY_STEPS for one, its in zip(screenings, histories, strict=True)]
            inputs = list(columns)
            part = SlopeYears(
                table_of(columns, inputs).astype(np.float32),
                failed=np.array([(pk, year) in failed for pk in pks]),
                slopes=np.array(pks),
                years=np.full(len(pks), year),
                weights=np.array([1.0 if pk in have_failed else len(stood) / len(drawn) for pk in pks]),
                screening=np.array(rival),
            )
            parts.append(part)
    if not parts:
        raise ValidationError(_("No slope was in use in the years of these failures."))
    return SlopeYears(*map(np.concatenate, zip(*parts, strict=True))), inputs
