"""The failures that a model may learn from, and whether they are enough."""

from collections import Counter

from django.db.models.functions import ExtractYear
from django.utils import timezone

from scoring.engine.learning.failure_years import split_years
from scoring.services.training.samples import refusing
from slopes.models import Failure
from slopes.models.incidents import MINOR


def failed_years() -> set[tuple[int, int]]:
    """Each slope's id with each finished calendar year in which it failed."""
    failures = Failure.objects.standing().filter(~MINOR, date__year__lt=timezone.localdate().year).exclude(slope=None)
    return set(failures.values_list("slope", ExtractYear("date")))


def years_for(failed: set[tuple[int, int]]) -> tuple[range, range]:
    """The years to learn from and those to test on. It refuses too few failures, and says how many more it takes."""
    with refusing():
        return split_years(Counter(year for _slope, year in failed))
