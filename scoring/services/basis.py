"""What scores are made with at present, and which slopes' scores are out of date."""

import hashlib
from datetime import date
from functools import cache
from pathlib import Path

from django.apps import apps
from django.db.models import F, Q, QuerySet

from scoring.models import Basis
from scoring.services.rules import rule_set_in_use
from slopes.models import Slope

APPS_THAT_SCORE = ("slopeasset", "slopes", "inspections", "monitoring", "scoring")


def current_basis() -> Basis:
    from scoring.services.training.in_use import models_in_use

    models, rule_set = models_in_use(), rule_set_in_use()
    basis, _ = Basis.objects.get_or_create(
        rule_set=rule_set,
        stability_model=models.stability_version,
        health_model=models.health_version,
        program=_program_digest(),
    )
    basis.rule_set = rule_set
    return basis


def out_of_date(basis: Basis, today: date | None = None) -> QuerySet[Slope]:
    """Slopes whose records, rules or models have changed; with `today`, also those that the date may change."""
    stale = Q(score=None) | ~Q(score__slope_revision=F("revision")) | ~Q(score__basis=basis)
    if today:
        stale |= Q(score__recheck_on__lte=today)
    return Slope.objects.filter(Q(retired=False) & stale | Q(retired=True, score__isnull=False))


@cache
def _program_digest() -> str:
    """Changes with the code, so that an upgrade re-scores without anyone remembering to ask.

    It covers scoring and every app beneath it, since a list of the files that matter would fall behind.
    """
    folders = (Path(apps.get_app_config(label).path) for label in APPS_THAT_SCORE)
    sources = (path for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
