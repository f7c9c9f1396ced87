"""Importing a file: the one workflow behind the command line, the admin and the API."""

from pathlib import Path

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection, transaction

from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.tabular.options import Options
from slopeasset.tabular.parser import Progress, parse
from slopeasset.tabular.readers.sheet import SheetNeeded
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
    progress: Progress = lambda done, total: None,
) -> Report:
    """Store every row or none, unless bad ones are to be skipped. No user means the command line."""
    if not table.is_open_to(user):
        raise PermissionDenied
    try:
        # Storing is the second half. It is one transaction, inside which no progress can be seen.
        rows = parse(table, path, options or Options(), lambda done, total: progress(done, 2 * total))
    except ValidationError as refusal:
        unread = Report(sheets=refusal.names if isinstance(refusal, SheetNeeded) else [])
        unread.add(Problem(None, "", "", " ".join(refusal.messages)), blocking=True)
        return unread
    report = rows.report
    progress(1, 2)
    if not dry_run and report.allows(rows.options.skip_bad):
        with audit.acting(user, f"{table.name}: {file_name or path.name}"):
            _store(table, rows, user)
    elif not report.blocked:
        table.store(rows, user, False)
    report.sort()
    return report


def _store(table: Table, rows: Rows, user: User | None) -> None:
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Two imports at once would each take the other's rows for new. SQLite has one writer anyway.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s, hashtext(%s))", [IMPORT_LOCK, table.name])
        table.store(rows, user, True)
        rows.report.stored = rows.report.allows(rows.options.skip_bad)
        transaction.set_rollback(not rows.report.stored)
