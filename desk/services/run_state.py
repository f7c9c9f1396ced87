"""Whether scoring has been running as it should, for the warning above each page."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from scoring.models import Run
from slopeasset.common.choices import Status
from slopeasset.common.clock import latest_believable

# A day, and time for the next night's run to finish.
RUN_IS_OLD_AFTER = timedelta(hours=25)


class RunState(NamedTuple):
    last: Run | None  # the last to have ended
    under_way: Run | None

    @property
    def failed(self) -> bool:
        return self.last is not None and self.last.status == Status.FAILED

    @property
    def is_old(self) -> bool:
        return self.last is not None and self.last.started_at < timezone.now() - RUN_IS_OLD_AFTER

    @property
    def is_ahead_of_clock(self) -> bool:
        return self.last is not None and self.last.started_at > latest_believable()


def state_of_runs() -> RunState:
    latest = Run.objects.all()[:2]
    return RunState(
        next((run for run in latest if not run.active), None), next((run for run in latest if run.active), None)
    )
