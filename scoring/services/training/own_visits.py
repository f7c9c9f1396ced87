"""Learning from the agency's own visits how fast grades worsen, and the card that says how it went."""

from collections.abc import Callable
from datetime import date

import numpy as np

from scoring.engine.deterioration.backtest import FITTED, Backtest, backtest
from scoring.engine.deterioration.fit import fit
from scoring.engine.deterioration.hidden_chain import reading_matrix
from scoring.engine.deterioration.model import DeteriorationModel
from scoring.engine.deterioration.rates import RANGE
from scoring.engine.deterioration.visits import Link, Visits
from scoring.engine.learning.catalogue import DETERIORATION, USABLE, Card, ResultRow
from scoring.services.deterioration import Kind, approved_inspections, require_pairs
from scoring.services.graded_visits import read_visits
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.training.in_use import models_in_use
from scoring.services.training.samples import refusing
from slopeasset.common.models import DemoMark

READING_SHARE = 0.6  # of the time that training takes


def learn(seed: int, progress: Callable[[float, float], None]) -> tuple[Card, bytes]:
    rule_set, approved = rule_set_in_use(), approved_inspections().count()
    rules = load_rules(rule_set, models_in_use())
    sample = read_visits(rules, seed, lambda done, total: progress(READING_SHARE * done, total))
    visits = sample.visits
    require_pairs(len(visits.pairs))
    with refusing():
        test = backtest(visits, len(Kind), seed)
        progress((1 + READING_SHARE) / 2, 1)
        model = DeteriorationModel(Kind.values, fit(visits, len(Kind), seed))
    card: Card = {
        "results": [_result(test)],
        "rates": [_of_kind(model, kind, visits.where(visits.kinds == number)) for number, kind in enumerate(Kind)],
        "first": date.fromordinal(visits.days.min()).isoformat(),
        "last": date.fromordinal(visits.days.max()).isoformat(),
        "pairs": len(visits.pairs),
        "left_out": int(np.count_nonzero(visits.links == Link.AFTER_WORKS)),
        "slopes": sample.slopes,
        "of_slopes": sample.of_slopes,
        "approved": approved,
        "rule_set": rule_set.pk,
        "seed": seed,
        "simulated": DemoMark.objects.exists(),
    }
    return card, model.to_bytes()


def _result(test: Backtest | None) -> ResultRow:
    row: ResultRow = {"method": USABLE[DETERIORATION], "task": DETERIORATION, "split": "later_years"}
    if test is None:
        return row | {"rps": None, "intervals": {}}
    return row | {
        "rps": test.scores[FITTED].value,
        "intervals": {"rps": [test.scores[FITTED].low, test.scores[FITTED].high]},
        "learned_until": date.fromordinal(test.last_day).isoformat(),
        "pairs": test.pairs,
        "tested": test.tested,
        "scores": {name: figure._asdict() for name, figure in test.scores.items()},
        "behind": {name: figure._asdict() for name, figure in test.behind.items()},
    }


def _of_kind(model: DeteriorationModel, kind: Kind, visits: Visits) -> dict[str, object]:
    rates = model.rates(kind)
    low, high = np.quantile(rates.draws, RANGE, axis=0).tolist()
    read_right = reading_matrix(model.fit.parameters[model.kinds.index(kind)]).diagonal()
    return {
        "kind": kind.value,
        "pairs": len(visits.pairs),
        "rates": rates.rates.tolist(),
        "low": low,
        "high": high,
        "assumed": rates.assumed,
        "misread": (1 - read_right).tolist(),
    }
