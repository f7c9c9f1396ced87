"""Training a method by name: judging it, fitting it to everything, and storing it with its card."""

import json
from collections.abc import Callable
from hashlib import sha256
from itertools import count

from django.core.files.base import ContentFile

from inspections.services.review import confirmed_inspections
from scoring.engine.learning import exhibits, storage
from scoring.engine.learning.catalogue import (
    DETERIORATION,
    FAILURES,
    HEALTH,
    METHODS,
    STABILITY,
    STARTER_CARD_FILE,
    STARTER_CHECKSUM_FILE,
    STARTER_FILE,
    TRAINABLE,
    USABLE,
    Card,
)
from scoring.engine.learning.evaluation import FAMILY, FOLDS, RANDOM, Evaluator
from scoring.models import TrainedModel
from scoring.services.rules import grading_of, rule_set_in_use
from scoring.services.training import own_failures, own_visits, registry
from scoring.services.training.samples import samples_for
from slopeasset.accounts.models import User
from slopeasset.common.models import DemoMark

Progress = Callable[[float, float], None]
STARTER_REPEATS = 5


def train(
    method: str, user: User | None = None, seed: int = 0, progress: Progress = lambda done, total: None
) -> TrainedModel:
    """The forest goes into use at once, as do GS-SVM and deterioration if they earn it. Others wait to be promoted."""
    if (task := TRAINABLE[method].task) == FAILURES:
        (card, data), extension = own_failures.learn(seed, progress), "json"
    elif task == DETERIORATION:
        (card, data), extension = own_visits.learn(seed, progress), "json"
    else:
        card, extension, data = _fit(method, seed, 1, progress)
    checksum = sha256(data).hexdigest()
    model = TrainedModel.objects.create(
        method=method,
        task=task,
        trained_by=user,
        file=ContentFile(data, f"{method}-{checksum[:12]}.{extension}"),
        checksum=checksum,
        libraries=storage.library_versions(),
        card=card,
    )
    registry.promote_if_automatic(model)
    return model


def rebuild_starter(seed: int, progress: Progress) -> Card:
    """Overwrite the model that the package ships, from the stored cases. Returns its card."""
    card, _, data = _fit(USABLE[STABILITY], seed, STARTER_REPEATS, progress)
    STARTER_FILE.write_bytes(data)
    STARTER_CHECKSUM_FILE.write_text(sha256(data).hexdigest() + "\n")
    STARTER_CARD_FILE.write_text(json.dumps(card | {"libraries": storage.library_versions()}) + "\n")
    return card


def _fit(method: str, seed: int, repeats: int, progress: Progress) -> tuple[Card, str, bytes]:
    task, rules = METHODS[method].task, rule_set_in_use()
    grading = grading_of(rules)
    samples = samples_for(task, grading)
    # A random split is only there to compare with the papers, and no published figure for health survives.
    splits = (FAMILY,) if task == HEALTH else (RANDOM, FAMILY)
    fits, all_fits = count(1), len(splits) * repeats * FOLDS[task] + 2
    evaluator = Evaluator(grading, seed, repeats, lambda: progress(next(fits), all_fits))
    results = [evaluator.cross_validate(method, samples, split) for split in splits]
    estimator = evaluator.fit(method, samples)
    card: Card = {
        "results": [result.as_row() for result in results],
        "exhibits": exhibits.of_results(results) + exhibits.of_estimator(estimator),
        "seed": seed,
    }
    if method == USABLE[STABILITY]:
        card["threshold"] = estimator.model_.threshold
    if task == HEALTH:
        rival = Evaluator(grading, seed, repeats).cross_validate("weighted_grade", samples, FAMILY)
        card |= {
            "rival": rival.as_row(),
            "rule_set": rules.pk,
            "confirmed": confirmed_inspections().count(),
            "simulated": DemoMark.objects.exists(),
        }
    return card, *storage.dumps(estimator)
