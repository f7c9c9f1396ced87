"""Free space, and storing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from pathlib import Path
from typing import ClassVar, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.move import file_move_safe
from django.core.files.storage import FileSystemStorage

from slopeasset.common.outages import Outage

MB, GB = 2**20, 2**30
POSTGRESQL_DISK_FULL = "53100"
DRAFT_SUFFIX = ".unfinished"
# PostgreSQL's disk cannot be measured from here, so it is known to be full only when a write is refused.
database_out_of_space = Outage(seconds=60)


class Space(NamedTuple):
    """A disk's bytes. As it fills, backups stop first, then people are warned, and then files are refused.

    What is left then is for the database, so that inspections and alarms are the last to be lost.
    """

    free: int
    total: int

    @classmethod
    def at(cls, path: Path) -> "Space":
        """Of the nearest folder that can be reached. Unlike `Path.exists`, this never raises for one that cannot."""
        usage = shutil.disk_usage(next(filter(os.path.exists, (path, *path.parents))))
        return cls(usage.free, usage.total)

    @property
    def room_for_backups(self) -> int:
        return self.free - min(self.total // 5, 10 * GB)

    @property
    def is_low(self) -> bool:
        return self.free < min(self.total // 10, 2 * GB)

    @property
    def room_for_files(self) -> int:
        return self.free - min(self.total // 50, 50 * MB)


def data_space() -> Space:
    """Photos may have been given a disk of their own. This is the fuller one."""
    return min(Space.at(settings.DATA_DIR), Space.at(Path(settings.MEDIA_ROOT)))


def is_full() -> bool:
    return data_space().room_for_files <= 0 or database_out_of_space.is_recent


def note_if_out_of_space(error: BaseException | None) -> bool:
    """Whether a write failed for lack of space. If PostgreSQL said so, `is_full` says so for a while."""
    cause = error and error.__cause__
    if getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL":
        return True
    if getattr(cause, "sqlstate", "") == POSTGRESQL_DISK_FULL:
        database_out_of_space.note()
        return True
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


class WholeFileStorage(FileSystemStorage):
    """A file gets its name only once all of it is on the disk."""

    # By the folder of each kind of file: why this process could not store its latest, unless for lack of space.
    last_errors: ClassVar[dict[str, str]] = {}

    def _save(self, name: str, content: File) -> str:
        folder = self.path(Path(name).parts[0])
        try:
            name = self._save_whole(name, content)
        except OSError as error:
            if not note_if_out_of_space(error):
                self.last_errors[folder] = error.strerror or type(error).__name__
            raise
        self.last_errors.pop(folder, None)
        return name

    def _save_whole(self, name: str, content: File) -> str:
        if content.size > Space.at(Path(self.path(name))).room_for_files:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        draft = f"{name}.{secrets.token_hex(4)}{DRAFT_SUFFIX}"
        try:
            super()._save(draft, content)  # type: ignore[misc]
            # A phone drops its copy on our reply, so ours must outlast a power cut.
            with self.open(draft, "rb+") as written:
                os.fsync(written.fileno())
            name = self.get_available_name(name)
            file_move_safe(self.path(draft), self.path(name))
        finally:
            self.delete(draft)
        return name.replace("\\", "/")
