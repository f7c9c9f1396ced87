"""Undoing an import: the one workflow behind its page, the API and the command line."""

from dataclasses import asdict

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.jobs import start_job
from slopeasset.common.models import AuditEntry, Job
from slopeasset.tabular.importer import wait_for_other_imports
from slopeasset.tabular.models import Import
from slopeasset.tabular.reversal import Undoing, UndoReport
from slopeasset.tabular.table import all_tables

UNDO_SOURCE = "undo of "  # how the source of its audit entries begins
UNDONE_AT_ONCE_ROWS = 5000  # more are undone by a job, not in the request


def obstacle(record: Import) -> str:
    """Why nobody can undo this import now, if there is a reason."""
    if record.undone_at:
        return _("This import has already been undone. Nothing more was changed.")
    if record.stored_at is None:
        return _("This file was not imported, so there is nothing to undo.")
    if all_tables()[record.table].undo is None:
        return _("This import only made a draft rule set. Leave it unused, or put the earlier rule set back in use.")
    if record.last_entry_id is None:
        return _("This import was stored by an earlier version, which kept too little to undo it.")
    return ""


def preview(record: Import, user: User | None) -> UndoReport:
    """What an undo would do now."""
    return _run(record, user, write=False).report


def start(record: Import, user: User) -> None:
    """Undo a small import at once, and a large one by a job."""
    with transaction.atomic():
        record.refresh_from_db(from_queryset=Import.objects.select_for_update())
        _check(record, user)
        if record.state == Import.State.WORKING:
            raise ValidationError(_("This import is already being undone."))
        if record.report["new"] + record.report["changed"] > UNDONE_AT_ONCE_ROWS:
            record.job = start_job(gettext_noop("Undo an import"), "undo_import", user, import_id=record.pk)
            record.save(update_fields=["job"])
        else:
            undo_import(record, user)
    record.refresh_from_db()


def work(job: Job, import_id: int) -> str:
    record = Import.objects.get(pk=import_id)
    if record.undone_at is None:
        undo_import(record, job.user)
    return record.get_absolute_url()


@transaction.atomic
def undo_import(record: Import, user: User | None) -> UndoReport:
    """No user means the command line."""
    # A second click waits here, and then finds the import undone.
    record.refresh_from_db(from_queryset=Import.objects.select_for_update())
    wait_for_other_imports(all_tables()[record.table])
    with audit.acting(user, UNDO_SOURCE + record.audit_source):
        undoing = _run(record, user, write=True)
        record.undone_at, record.undone_by, record.undo_report = undoing.at, user, asdict(undoing.report)
        record.save(update_fields=["undone_at", "undone_by", "undo_report"])
        entry = (record.pk, record.file_name, None, {"undone_at": [None, record.undone_at]})
        audit.log_many(Import, AuditEntry.Action.CHANGED, [entry])
    return undoing.report


def _check(record: Import, user: User | None) -> None:
    is_theirs = user is None or user.is_superuser or user.pk == record.user_id
    if not is_theirs or not all_tables()[record.table].is_open_to(user):
        raise PermissionDenied
    if reason := obstacle(record):
        raise ValidationError(reason)


def _run(record: Import, user: User | None, write: bool) -> Undoing:
    _check(record, user)
    reason = _("The import of %(file)s was undone.") % {"file": record.file_name}
    undoing = Undoing(user, write, reason, record.entries(), record.later_entries(), record.journal)
    if undo := all_tables()[record.table].undo:
        undo(undoing)
    return undoing
