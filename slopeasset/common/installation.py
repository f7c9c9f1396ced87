"""What the database remembers of the installation itself: its time zone, and what its clock last showed."""

import logging
import os
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError, connection, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, Access
from slopeasset.common.clock import SKEW
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record

logger = logging.getLogger(__name__)
# A clock that has moved on by less may only have been switched off.
LONGEST_REST = timedelta(days=7)
ZONE_CONFLICT = gettext_noop(
    "SLOPEASSET_TIME_ZONE is %(asked)s, but the data is kept in %(stored)s, which is used instead. "
    "Correct the setting, or change the data's zone with: slopeasset set_time_zone %(asked)s"
)


class Installation(Record):
    """There is one row. It is stored when the database is first put to use, with the time zone of that process."""

    access = Access(view=ADMINISTRATORS_ONLY)
    unaudited_fields = ("clock_seen_at", "clock_jumped_from", "clock_jumped_to", "backup_not_before", "is_zone_guessed")

    time_zone = models.CharField(_("time zone"), max_length=100)
    # `migrate` took it from the machine. It may have been run without the server's settings, which then still decide.
    is_zone_guessed = models.BooleanField(default=False)
    clock_seen_at = models.DateTimeField(default=timezone.now)
    clock_jumped_from = models.DateTimeField(null=True)
    clock_jumped_to = models.DateTimeField(null=True)
    backup_not_before = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("system status")
        verbose_name_plural = _("system status")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def get(cls, is_zone_guessed: bool = False) -> "Installation":
        if stored := cls.objects.first():
            return stored
        # Of two processes that start together, the first decides. It is nobody's change, so it is not logged.
        first = cls(pk=1, time_zone=settings.TIME_ZONE, is_zone_guessed=is_zone_guessed)
        Installation.objects.bulk_create([first], ignore_conflicts=True)
        return cls.objects.get()


def adopt_time_zone() -> None:
    """Run in the stored zone, having first stored this process's if there is none."""
    stored = Installation.get()
    if stored.is_zone_guessed:
        zone = settings.TIME_ZONE_ASKED_FOR or stored.time_zone
        Installation.objects.filter(is_zone_guessed=True).update(time_zone=zone, is_zone_guessed=False)
        stored.refresh_from_db()
    use_time_zone(stored.time_zone)


def adopt_after_migrating(**signal: object) -> None:
    """An upgraded or restored database takes its zone at once. An empty one waits until it is first used."""
    has_tables = Installation._meta.db_table in connection.introspection.table_names()
    if has_tables and AuditEntry.objects.exists():
        Installation.get(is_zone_guessed=not settings.TIME_ZONE_ASKED_FOR)


def follow_stored_time_zone(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Called for each new connection, so every kind of process follows a change within about a minute."""
    # Until the database is migrated it has no such table.
    with suppress(DatabaseError), connection.cursor() as cursor:
        cursor.execute(f"SELECT time_zone, is_zone_guessed FROM {Installation._meta.db_table}")
        for name, is_guessed in cursor.fetchall():
            if not (is_guessed and settings.TIME_ZONE_ASKED_FOR):
                use_time_zone(name)


def use_time_zone(name: str) -> None:
    """Django reads its zone from the settings, which are loaded before there is a database to ask."""
    if name == settings.TIME_ZONE:
        return
    settings.TIME_ZONE = name
    timezone.get_default_timezone.cache_clear()  # type: ignore[attr-defined]
    # As Django does at its start, for `date.today()` and the log. Windows cannot.
    if hasattr(time, "tzset"):
        os.environ["TZ"] = name
        time.tzset()
    if settings.TIME_ZONE_ASKED_FOR not in ("", name):
        logger.warning(ZONE_CONFLICT % {"asked": settings.TIME_ZONE_ASKED_FOR, "stored": name})


def database_is_read_only() -> bool:
    """As a standby is, which a failover may leave us talking to."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute("SHOW transaction_read_only")
        return cursor.fetchone() == ("on",)


def note_clock() -> None:
    """Remember what the clock shows, and whether it has jumped since the last look."""
    seen_at, now = Installation.get().clock_seen_at, timezone.now()
    has_jumped = not seen_at - SKEW <= now <= seen_at + LONGEST_REST
    jump = {"clock_jumped_from": seen_at, "clock_jumped_to": now} if has_jumped else {}
    # Another process may have looked meanwhile. Its time is then the later one.
    Installation.objects.filter(clock_seen_at=seen_at).update(clock_seen_at=now, **jump)
