"""The nightly backup. It is a job, so one whose process dies is started again, and its failure is kept."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext_noop

from slopeasset.accounts.models import User
from slopeasset.backup.folder import add_backup, kept_backups
from slopeasset.common import claims
from slopeasset.common.choices import UNFINISHED, Status
from slopeasset.common.clock import happened_since, last_time_it_was, latest_believable
from slopeasset.common.installation import Installation
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopeasset.common.task_queue import app

WORK = "back_up"
TRY_AGAIN_AFTER = timedelta(hours=3)


def work(job: Job) -> None:
    # A backup holds its own job, unfinished, so this also runs once after a restore.
    if settings.BACKUPS_KEPT:
        add_backup()


@transaction.atomic
def start_backup(user: User | None) -> Job:
    """Returns the backup that is under way, if one is."""
    Installation.get().lock()
    under_way = Job.objects.filter(work=WORK, status__in=UNFINISHED).first()
    return under_way or start_job(gettext_noop("Back up"), WORK, user)


@app.task
def back_up_if_due() -> None:
    if not settings.BACKUPS_KEPT:
        return
    due_at, row = last_time_it_was(settings.BACKUP_AT), Installation.objects.all()
    if Installation.get().backup_not_before is None:
        # A new installation waits for its first night, which leaves time to choose the folder.
        row.update(backup_not_before=due_at + timedelta(days=1))
    if _has_backed_up_since(due_at):
        return
    with transaction.atomic():
        if claims.claim_due(row, "backup_not_before", TRY_AGAIN_AFTER):
            start_backup(None)


def _has_backed_up_since(moment: datetime) -> bool:
    """A file alone does not show it: a clone of this machine that shares the folder names its backups alike."""
    done = Job.objects.filter(work=WORK, status=Status.DONE, finished_at__range=(moment, latest_believable()))
    return done.exists() and any(happened_since(backup.made_at, moment) for backup in kept_backups())


app.add_periodic_task(settings.LEASE_SECONDS / 2, back_up_if_due.s(), name="back-up")
