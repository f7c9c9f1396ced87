"""Importing a file: the one workflow behind the command line, the admin and the API."""

from dataclasses import asdict
from pathlib import Path

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import Progress, parse
from slopeasset.tabular.readers.sheet import SheetNeeded
from slopeasset.tabular.recall import earlier_words
from slopeasset.tabular.report import Problem, Report
from slopeasset.tabular.table import Rows, Table

IMPORT_LOCK = 5_107_531  # any number that nothing else locks


def import_file(
    table: Table,
    path: Path,
    options: Options | None = None,
    user: User | None = None,
    *,
    dry_run: bool = False,
    file_name: str = "",
    upload: Import | None = None,
    progress: Progress = lambda done, total: None,
) -> Report:
    """Store every row or none, unless bad ones are to be skipped. No user means the command line."""
    if not table.is_open_to(user):
        raise PermissionDenied
    try:
        table = table.with_custom_fields(options)
        # Storing is the second half. It is one transaction, inside which no progress can be seen.
        rows = parse(
            table,
            path,
            options or Options(),
            lambda done, total: progress(done, 2 * total),
            earlier_words(table, user),
            user,
        )
    except ValidationError as refusal:
        unread = Report(sheets=refusal.names if isinstance(refusal, SheetNeeded) else [])
        unread.add(Problem(None, "", "", " ".join(refusal.messages)), blocking=True)
        return unread
    report = rows.report
    progress(1, 2)
    if not dry_run and report.allows(rows.options.skip_bad):
        name = (file_name or path.name)[:255]
        record = upload or Import(user=user, table=table.name, file_name=name, options=asdict(rows.options))
        with audit.acting(user, record.audit_source):
            _store(table, rows, user, record)
    elif not report.blocked:
        table.store(rows, user, False)
    report.sort()
    return report


def wait_for_other_imports(table: Table) -> None:
    """Two imports at once would each take the other's rows for new. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [IMPORT_LOCK, table.name])


@transaction.atomic
def _store(table: Table, rows: Rows, user: User | None, record: Import) -> None:
    wait_for_other_imports(table)
    report, first_entry_id = rows.report, _last_entry_id() + 1
    table.store(rows, user, True)
    report.stored = report.allows(rows.options.skip_bad)
    if not report.stored:
        transaction.set_rollback(True)
    elif record.pk or report.new or report.changed:  # a command run by the clock often has nothing to undo
        _mark_stored(record, rows, first_entry_id)


def _mark_stored(record: Import, rows: Rows, first_entry_id: int) -> None:
    if record.pk is None:
        record.save()
    if rows.journal:
        record.journal.save("journal.bin", ContentFile(rows.journal), save=False)
    rows.report.sort()
    is_first = Import.objects.filter(pk=record.pk, stored_at=None).update(
        stored_at=timezone.now(),
        first_entry_id=first_entry_id,
        last_entry_id=_last_entry_id(),
        options=asdict(rows.options),  # in which each word now stands under our own name for its column
        journal=record.journal.name or "",
        **Import.fields_from(rows.report),
    )
    if not is_first:
        raise ValidationError(str(Import.objects.get(pk=record.pk).why_closed))
    rows.report.import_id = record.pk


def _last_entry_id() -> int:
    return AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0
