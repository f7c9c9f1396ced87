"""The folder of scheduled backups. Its files, and not the database, say which backups there are."""

import re
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from slopeasset.backup.write import write_backup
from slopeasset.common.disk import Space

TIME_FORMAT = "%Y%m%dT%H%M%SZ"
INCOMPLETE = "-incomplete"  # ends the name of a backup that lacks files


class Kept(NamedTuple):
    number: int  # counts up, so the order of backups does not depend on the clock
    made_at: datetime
    path: Path

    @property
    def is_complete(self) -> bool:
        return not self.path.stem.endswith(INCOMPLETE)


def kept_backups() -> list[Kept]:
    """This installation's own, newest first. Raises OSError if the folder is there but cannot be read."""
    try:
        paths = list(settings.BACKUP_DIR.iterdir())
    except FileNotFoundError:
        return []
    own = re.compile(rf"{_prefix()}-(?P<number>\d+)-(?P<time>\d{{8}}T\d{{6}}Z)({INCOMPLETE})?\.zip")
    found = [
        Kept(int(name["number"]), datetime.strptime(name["time"], TIME_FORMAT).replace(tzinfo=UTC), path)
        for path in paths
        if (name := own.fullmatch(path.name))
    ]
    return sorted(found, reverse=True)


def add_backup() -> None:
    """Older backups are deleted only once the new one is whole, and has been read back."""
    folder: Path = settings.BACKUP_DIR
    folder.mkdir(mode=0o700, exist_ok=True)
    number = max((one.number for one in kept_backups()), default=0) + 1
    name = f"{_prefix()}-{number:05}-{timezone.now():{TIME_FORMAT}}"
    drafts = folder / f".{_prefix()}-unfinished"
    shutil.rmtree(drafts, ignore_errors=True)  # left by a process that was killed
    drafts.mkdir()
    try:
        mark = INCOMPLETE if write_backup(drafts / name, _require_room)["missing_files"] else ""
        (drafts / name).replace(folder / f"{name}{mark}.zip")
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    _delete_old()


def _prefix() -> str:
    """Marks our own files. A copy of this installation has another secret key or database, and may share the folder."""
    database = "{HOST}/{NAME}".format_map(connection.settings_dict)
    return f"slopeasset-{salted_hmac('backups', database, algorithm='sha256').hexdigest()[:8]}"


def _require_room(size: int) -> None:
    if size > Space.at(settings.BACKUP_DIR).room_for_backups:
        message = _("A backup would leave too little space in %(folder)s. Free some, or set SLOPEASSET_BACKUP_DIR.")
        raise ValidationError(message % {"folder": settings.BACKUP_DIR})


def _delete_old() -> None:
    """Keep every backup of the last few days that have one. None is deleted for its age alone.

    So one made after a mistake does not replace that morning's, nor one made after a restore the one from just before.
    The last that has all its files is always kept.
    """
    day_of = {backup: timezone.localdate(backup.made_at) for backup in kept_backups()}
    days_kept = list(dict.fromkeys(day_of.values()))[: settings.BACKUPS_KEPT]
    last_complete = next((backup for backup in day_of if backup.is_complete), None)
    for backup, day in day_of.items():
        if day not in days_kept and backup != last_complete:
            backup.path.unlink(missing_ok=True)
