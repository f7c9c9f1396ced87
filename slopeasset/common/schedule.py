"""When beat sends its tasks. The database knows what was missed, so beat keeps no file of its own."""

from datetime import datetime, time

from celery.beat import Scheduler
from celery.schedules import BaseSchedule, schedstate, schedule
from django.utils import timezone

from slopeasset.common.clock import last_time_it_was


class Daily(BaseSchedule):
    """At a local time. Unlike a crontab, it follows the stored time zone and is never skipped by daylight saving."""

    def __init__(self, at: time) -> None:
        super().__init__()
        self.at = at

    def is_due(self, last_run_at: datetime) -> schedstate:
        return schedstate(is_due=last_run_at < last_time_it_was(self.at), next=1)


class RestartingScheduler(Scheduler):
    """Sends every repeating task at its start, and starts again if the clock goes back.

    Celery's own would send nothing until the clock had caught up.
    """

    _ticked_at: datetime

    def setup_schedule(self) -> None:
        super().setup_schedule()
        self._start()

    def tick(self, *args: object, **kwargs: object) -> float:
        now = timezone.now()
        if now < self._ticked_at:
            self._start()
        self._ticked_at = now
        return super().tick(*args, **kwargs)

    def _start(self) -> None:
        self._ticked_at = now = timezone.now()
        for entry in self.schedule.values():
            entry.last_run_at = now - entry.schedule.run_every if isinstance(entry.schedule, schedule) else now
        self.populate_heap()
