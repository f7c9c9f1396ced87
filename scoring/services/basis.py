"""What scores are made with at present, and which slopes' scores are out of date."""

import hashlib
import logging
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path

from django.apps import apps
from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from scoring.engine.learning.catalogue import FAILURES, HEALTH, STABILITY
from scoring.models import Basis, Score, TrainedModel
from scoring.services.rules import rule_set_in_use
from scoring.services.training.model_files import DamagedModel, read_checked, starter_version
from slopeasset.common.bulk import among, one_of
from slopeasset.common.clock import latest_believable
from slopeasset.common.types import Values
from slopes.models import NewRevision, OwedRevision, Slope
from slopes.models.revisions import is_owed_a_revision

logger = logging.getLogger(__name__)
MOST_SUSPECTS = 5000
APPS_THAT_SCORE = ("slopeasset", "slopes", "inspections", "monitoring", "scoring")


def current_basis() -> Basis:
    """Raises DamagedModel if the file of a model that scores is missing or altered."""
    parts = _parts_in_use()
    basis, _ = Basis.objects.get_or_create(**parts)
    basis.rule_set = parts["rule_set"]
    return basis


def _parts_in_use() -> Values:
    promoted, rule_set = TrainedModel.in_use(), rule_set_in_use()
    stability, health, failures = promoted.get(STABILITY), promoted.get(HEALTH), promoted.get(FAILURES)
    for model in filter(None, (stability, health, failures)):
        read_checked(model)
    return {
        "rule_set": rule_set,
        "stability_model": stability.version if stability else starter_version(),
        "health_model": health.version if health else "",
        "failure_model": failures.version if failures else "",
        "program": program_digest(),
    }


def _basis_to_confirm() -> Basis | None:
    """For pages, so it stores nothing. None if no score can be confirmed."""
    try:
        return Basis.objects.filter(**_parts_in_use()).first()
    except (DamagedModel, OSError):
        # The pages must still open, to say so.
        logger.exception("The models in use cannot be loaded")
        return None


def out_of_date(basis: Basis, today: date | None = None) -> QuerySet[Slope]:
    """Slopes whose records, rules or models have changed; with `today`, also those that the date may change."""
    return Slope.objects.filter(Q(retired=False) & _stale(basis, today) | Q(retired=True, score__isnull=False))


def _stale(basis: Basis, today: date | None) -> Q:
    changed = Q(score=None) | ~Q(score__slope_revision=F("revision")) | ~Q(score__basis=basis)
    if today is None:
        return changed
    # A score made while the clock was ahead has let failures fade that are still recent.
    return changed | Q(score__recheck_on__lte=today) | Q(score__scored_at__gt=latest_believable())


def is_out_of_date() -> Q:
    """Slopes in use that have no score, or one that the next run would redo. Every page and answer says this."""
    if (basis := _basis_to_confirm()) is None:
        return Q(retired=False)
    return Q(retired=False) & (_stale(basis, timezone.localdate()) | is_owed_a_revision())


def out_of_date_column() -> Case:
    """The same as a value, which is never null."""
    return Case(When(is_out_of_date(), then=True), default=False)


def out_of_date_slopes() -> QuerySet[Slope]:
    return Slope.objects.filter(is_out_of_date())


def out_of_date_list() -> QuerySet[Slope]:
    """The same slopes. Where they are a few among many, they are found without comparing every slope with its score."""
    slopes = out_of_date_slopes()
    if not Slope.objects.all()[MOST_SUSPECTS:].exists() or (basis := _basis_to_confirm()) is None:
        return slopes
    scores = Score.objects.values_list("slope", flat=True)
    # One for each way to be out of date. Each is asked in its index's order, so that the database starts from that.
    leads = (
        OwedRevision.objects.values_list("slope", flat=True),
        NewRevision.objects.values_list("slope", flat=True),
        scores.filter(basis__lt=basis.pk).order_by("basis_id"),
        scores.filter(basis__gt=basis.pk).order_by("basis_id"),
        scores.filter(basis=basis, scored_at__gt=latest_believable()).order_by("scored_at"),
        scores.filter(recheck_on__lte=timezone.localdate()).order_by("recheck_on"),
    )
    suspects: list[int] = []
    for lead in leads:
        suspects += lead[: MOST_SUSPECTS + 1]
        if len(suspects) > MOST_SUSPECTS:
            return slopes
    return slopes.filter(pk__in=among(suspects))


def forget_scored_revisions() -> None:
    """A note is stored with its revision, so whoever sees the one sees the other, and none is deleted too soon."""
    scored = NewRevision.objects.filter(Q(slope__score__slope_revision=F("slope__revision")) | Q(slope__retired=True))
    # The ids are read first. If PostgreSQL last saw one row here, it runs a deletion's join again for every row.
    # And on SQLite even a deletion of no rows waits for the one writer.
    if ids := list(scored.values_list("pk", flat=True)):
        NewRevision.objects.filter(one_of("pk", ids)).delete()


def out_of_date_among(slope_ids: Iterable[int]) -> set[int]:
    return set(out_of_date_slopes().filter(pk__in=among(slope_ids)).values_list("pk", flat=True))


@cache
def program_digest() -> str:
    """Changes with the code, so that an upgrade re-scores without anyone remembering to ask.

    It covers scoring and every app beneath it, since a list of the files that matter would fall behind.
    """
    folders = (Path(apps.get_app_config(label).path) for label in APPS_THAT_SCORE)
    sources = (path for folder in folders for path in sorted(folder.rglob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
