"""Whether what the pages show can be relied on: scores that are out of date, and the state of the runs."""

import logging
from datetime import timedelta
from typing import NamedTuple

from django.db import Error as DatabaseFault
from django.db.models import QuerySet
from django.utils import timezone

from scoring.models import Run
from scoring.services.basis import current_basis, out_of_date
from slopeasset.common.choices import Status
from slopes.models import Slope

logger = logging.getLogger(__name__)
# A day, and time for the next night's run to finish.
RUN_IS_OLD_AFTER = timedelta(hours=25)


def out_of_date_slopes() -> QuerySet[Slope]:
    """Slopes in use that have no score, or one that the next run would redo."""
    try:
        slopes = out_of_date(current_basis(), timezone.localdate())
    except DatabaseFault:
        raise
    except Exception:
        # With a damaged model no score can be confirmed. The pages must still open, to say so.
        logger.exception("The models in use cannot be loaded")
        slopes = Slope.objects.all()
    return slopes.filter(retired=False)


class Runs(NamedTuple):
    last: Run | None  # the last to have ended
    under_way: Run | None

    @property
    def failed(self) -> bool:
        return self.last is not None and self.last.status == Status.FAILED

    @property
    def is_old(self) -> bool:
        return self.last is not None and self.last.started_at < timezone.now() - RUN_IS_OLD_AFTER


def state_of_runs() -> Runs:
    latest = Run.objects.all()[:2]
    return Runs(
        next((run for run in latest if not run.active), None), next((run for run in latest if run.active), None)
    )
