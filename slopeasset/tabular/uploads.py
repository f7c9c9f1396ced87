"""An uploaded file's way from preview to stored, for the admin and the API."""

from dataclasses import asdict
from pathlib import Path

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopeasset.tabular import limits, recall
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.formats import is_plain_text
from slopeasset.tabular.table import Table, all_tables

READ_AT_ONCE_BYTES = 500_000  # a larger file is read by a job, not in the request
LARGE_TEXT_BYTES = 2_000_000


def open_tables(user: User) -> dict[str, Table]:
    return {name: table for name, table in all_tables().items() if table.is_open_to(user)}


def receive(user: User, table: Table, file: UploadedFile) -> Import:
    if not table.is_open_to(user):
        raise PermissionDenied
    limits.check_bytes(file.size or 0, limits.MAX_FILE_BYTES)
    return Import.objects.create(user=user, table=table.name, file=file, file_name=(file.name or "")[:255])


def preview_upload(record: Import, mends: Import | None = None, choices: Options | None = None) -> None:
    """Check a new upload with the choices that carry over to it. `choices` are those on the page of `mends`."""
    record.carried_from = mends
    record.save(update_fields=["carried_from"])
    start(record, choices or Options(), store=False, recall_choices=True)


def use_choices(record: Import, source: Import | None) -> None:
    """Check the file again with another import's choices, or with none."""
    with transaction.atomic():
        _lock_idle(record)
        options = recall.choices_of(source) if source else Options()
        recall.carry(record, options, source)
        record.offered_from = None
        record.save(update_fields=["carried", "carried_from", "offered_from"])
    start(record, options, store=False)


def start(record: Import, options: Options, *, store: bool, as_job: bool = False, recall_choices: bool = False) -> None:
    """Check the file with these options, and store it if `store`."""
    with transaction.atomic():
        _lock_idle(record)
        record.options, record.job = asdict(options), None
        record.save(update_fields=["options", "job"])
        if as_job or record.file.size > READ_AT_ONCE_BYTES:
            title = gettext_noop("Import a file") if store else gettext_noop("Check a file")
            arguments = {"import_id": record.pk, "store": store, "recall_choices": recall_choices}
            record.job = start_job(title, "import_file", record.user, **arguments)
            record.save(update_fields=["job"])
    if record.job is None:
        work(None, record.pk, store, recall_choices)
    record.refresh_from_db()


def _lock_idle(record: Import) -> None:
    current = Import.objects.select_for_update().get(pk=record.pk)
    if not current.is_open:
        raise ValidationError(str(current.why_closed))


def is_large(job: Job) -> bool:
    """Checking and storing a table can take a hundred times its size in memory, and more if the file is packed."""
    file = Path(Import.objects.only("file").get(pk=job.arguments["import_id"]).file.path)
    return file.exists() and file.stat().st_size > (LARGE_TEXT_BYTES if is_plain_text(file) else READ_AT_ONCE_BYTES)


def work(job: Job | None, import_id: int, store: bool, recall_choices: bool = False) -> str:
    record = Import.objects.select_related("user").get(pk=import_id)
    if record.stored_at is None:
        # A job shows no progress until its file has been read.
        if job and job.attempts > 1 and not job.percent:
            message = gettext(
                "The server stopped while this file was being read, perhaps for lack of memory. "
                "It was not tried again. Check it again, or split it."
            )
            raise ValidationError(message)
        if recall_choices:
            recall.recall(record)
            record.save(update_fields=["options", "carried", "carried_from", "offered_from"])
        report = import_file(
            all_tables()[record.table],
            Path(record.file.path),
            Options(**record.options),
            record.user,
            dry_run=not store,
            upload=record,
            progress=job.report if job else lambda done, total: None,
        )
        if not report.stored:
            # Another tab may have stored it meanwhile, and then its report stands.
            Import.objects.filter(pk=record.pk, stored_at=None).update(**Import.fields_from(report))
    return record.get_absolute_url()
