"""How the installation stands now. The status page, the metrics, the banner and the notices all read this."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.sign_on import provider
from slopeasset.backup.folder import Kept, kept_backups
from slopeasset.common import disk
from slopeasset.common.choices import UNFINISHED, Status
from slopeasset.common.clock import happened_within, seconds_since
from slopeasset.common.installation import ZONE_CONFLICT, Installation, database_is_read_only
from slopeasset.common.models import Job
from slopeasset.common.task_queue import broker_takes_tasks
from slopeasset.operations import backups
from slopeasset.operations.models import Pulse
from slopeasset.operations.pulses import SILENT_AFTER_SECONDS

BACKUP_IS_OLD_AFTER = timedelta(hours=30)  # a day, and time for a large backup to be made
JUMP_IS_SHOWN_FOR = timedelta(days=1)
TITLES = {
    "disk": _("Disk"),
    "files": _("Photos and files"),
    "database": _("Database"),
    "broker": _("Broker (Redis)"),
    **dict(Pulse.Part.choices),
    "sign_on": _("Single sign-on"),
    "backup": _("Backups"),
    "clock": _("Clock"),
    "time_zone": _("Time zone"),
}
MESSAGES = {
    "free": _("%(free)s free of %(total)s."),
    "low": _("Only %(free)s is free. When the disk is full, nothing can be saved. Free some space."),
    "full": _("The disk is full, so records and photos cannot be saved. Phones keep theirs. Free some space."),
    "stored": _("They are checked only as they are saved."),
    "not_stored": _(
        "The last photo or file could not be saved in %(folder)s: %(error)s. This shows until one is saved there."
    ),
    "read_only": _("It is read-only, so nothing can be saved, and no notice sent. Point DATABASE_URL at the primary."),
    "no_broker": _("None is needed: tasks run inside the server."),
    "answers": _("It answers."),
    "no_answer": _(
        "It does not answer, or takes no tasks, so imports, the nightly run and periodic checks wait. "
        "The web server's log gives the cause."
    ),
    "heard": _("Last heard from at %(time)s."),
    "silent": _("Not heard from since %(time)s, so its work is not being done. Look in its log, and restart it."),
    "never_heard": _("Never heard from, so its work is not being done. Start it."),
    "sign_on_off": _("It is turned off."),
    "sign_on_on": _("It is turned on, and is checked only when somebody signs in."),
    "sign_on_failed": _(
        "A sign-in failed at %(time)s, and none has succeeded since. The provider may be down, "
        "or this site's client secret may have expired. The web server's log gives the cause."
    ),
    "backups_off": _("Scheduled backups are turned off."),
    "first_backup": _("None has been made yet. The first is made tonight."),
    "backed_up": _("The last was made at %(time)s."),
    "backup_failed": _("The last try failed. Earlier backups are kept. The cause: %(error)s"),
    "backup_old": _("None was made last night. The last bears the time %(time)s."),
    "no_backup": _("There is none in %(folder)s."),
    "backup_incomplete": _(
        "The last lacks photos or other files, which were not found in %(folder)s or could not be read. "
        "Put them back from an earlier backup, and back up again."
    ),
    "backups_unreadable": _("The folder %(folder)s cannot be read: %(error)s"),
    "clock": _("It shows %(time)s."),
    "clock_back": _(
        "The server's clock went back from %(before)s to %(time)s. Scoring and notices go on. "
        "Check that it is now right, and check the dates of what was saved while it was wrong."
    ),
    "clock_ahead": _(
        "The server's clock jumped from %(before)s to %(time)s. "
        "Unless the server was off for that long, or a backup was restored, correct the clock. "
        "While it is ahead, new readings count as old, so their alarms are listed but not sent."
    ),
    "zone": _("%(stored)s. It is kept with the data, and so in backups."),
    "zone_conflict": _(ZONE_CONFLICT),
}


@dataclass(frozen=True)
class Finding:
    """One part of the system. It is worded when shown, in its reader's language."""

    part: str  # a key of TITLES
    code: str  # a key of MESSAGES
    values: dict[str, str]
    is_wrong: bool

    @property
    def title(self) -> str:
        return str(TITLES[self.part])

    @property
    def message(self) -> str:
        return MESSAGES[self.code] % self.values


def _fine(part: str, code: str, **values: str) -> Finding:
    return Finding(part, code, values, is_wrong=False)


def _wrong(part: str, code: str, **values: str) -> Finding:
    return Finding(part, code, values, is_wrong=True)


def _written(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "Y-m-d H:i")


def disk_finding() -> Finding:
    """It needs no database, which a full disk may have stopped."""
    space = disk.data_space()
    sizes = {"free": filesizeformat(space.free), "total": filesizeformat(space.total)}
    if disk.is_full():
        return _wrong("disk", "full")
    return _wrong("disk", "low", **sizes) if space.is_low else _fine("disk", "free", **sizes)


class SystemStatus:
    def __init__(self) -> None:
        self.installation = Installation.objects.first() or Installation()
        self.pulses: dict[str, datetime] = dict(Pulse.objects.values_list("part", "at"))
        self.backups: list[Kept] = []
        self._folder_error = ""
        try:
            self.backups = kept_backups()
        except OSError as error:  # as from a network disk that has gone. All else must still be watched.
            self._folder_error = error.strerror or repr(error)
        self.last_try = Job.objects.filter(work=backups.WORK).exclude(status__in=UNFINISHED).order_by("pk").last()

    @property
    def backed_up_at(self) -> datetime | None:
        return self.backups[0].made_at if self.backups else None

    @cached_property
    def findings(self) -> list[Finding]:
        pulses = map(self._pulse, Pulse.Part.values)
        services = disk_finding(), self._files(), self._database(), self._broker()
        return [*services, *pulses, self._sign_on(), self._backup(), self._clock(), self._time_zone()]

    def _files(self) -> Finding:
        if errors := sorted(disk.WholeFileStorage.last_errors.items()):
            folder, error = errors[0]
            return _wrong("files", "not_stored", folder=folder, error=error)
        return _fine("files", "stored")

    def _database(self) -> Finding:
        return _wrong("database", "read_only") if database_is_read_only() else _fine("database", "answers")

    def _broker(self) -> Finding:
        if not settings.REDIS_URL:
            return _fine("broker", "no_broker")
        return _fine("broker", "answers") if broker_takes_tasks() else _wrong("broker", "no_answer")

    def _pulse(self, part: str) -> Finding:
        if (at := self.pulses.get(part)) is None:
            return _wrong(part, "never_heard")
        if seconds_since(at) > SILENT_AFTER_SECONDS:
            return _wrong(part, "silent", time=_written(at))
        return _fine(part, "heard", time=_written(at))

    def _sign_on(self) -> Finding:
        if not settings.OIDC_ISSUER:
            return _fine("sign_on", "sign_on_off")
        if failed_at := provider.Fault.at:
            return _wrong("sign_on", "sign_on_failed", time=_written(failed_at))
        return _fine("sign_on", "sign_on_on")

    def _backup(self) -> Finding:
        if not settings.BACKUPS_KEPT:
            return _fine("backup", "backups_off")
        if self._folder_error:
            return _wrong("backup", "backups_unreadable", folder=str(settings.BACKUP_DIR), error=self._folder_error)
        if self.last_try and self.last_try.status == Status.FAILED:
            return _wrong("backup", "backup_failed", error=self.last_try.error)
        if self.backed_up_at is None and self.last_try is None:
            return _fine("backup", "first_backup")
        if self.backed_up_at is None:
            return _wrong("backup", "no_backup", folder=str(settings.BACKUP_DIR))
        if not self.backups[0].is_complete:
            return _wrong("backup", "backup_incomplete", folder=str(settings.MEDIA_ROOT))
        if happened_within(self.backed_up_at, BACKUP_IS_OLD_AFTER):
            return _fine("backup", "backed_up", time=_written(self.backed_up_at))
        return _wrong("backup", "backup_old", time=_written(self.backed_up_at))

    def _clock(self) -> Finding:
        before, after = self.installation.clock_jumped_from, self.installation.clock_jumped_to
        if before and after and happened_within(after, JUMP_IS_SHOWN_FOR):
            code = "clock_back" if after < before else "clock_ahead"
            return _wrong("clock", code, before=_written(before), time=_written(after))
        return _fine("clock", "clock", time=_written(timezone.now()))

    def _time_zone(self) -> Finding:
        if settings.TIME_ZONE_ASKED_FOR in ("", settings.TIME_ZONE):
            return _fine("time_zone", "zone", stored=settings.TIME_ZONE)
        return _wrong("time_zone", "zone_conflict", stored=settings.TIME_ZONE, asked=settings.TIME_ZONE_ASKED_FOR)
