"""An uploaded file's way from preview to stored, for the admin and the API."""

from dataclasses import asdict
from pathlib import Path

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopeasset.tabular import limits
from slopeasset.tabular.importer import import_file
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Options
from slopeasset.tabular.table import Table, all_tables

READ_AT_ONCE_BYTES = 500_000  # a larger file is read by a job, not in the request


def open_tables(user: User) -> dict[str, Table]:
    return {name: table for name, table in all_tables().items() if table.is_open_to(user)}


def receive(user: User, table: Table, file: UploadedFile) -> Import:
    if not table.is_open_to(user):
        raise PermissionDenied
    limits.check_bytes(file.size or 0, limits.MAX_FILE_BYTES)
    return Import.objects.create(user=user, table=table.name, file=file, file_name=(file.name or "")[:255])


def remembered_mapping(user: User, table: Table) -> dict[str, str]:
    """What the user has said of headers in earlier files that were stored. Each import hands it on to the next."""
    earlier = Import.objects.filter(user=user, table=table.name).exclude(stored_at=None).order_by("-stored_at")
    mapping: dict[str, str] = {}
    for options in list(earlier.values_list("options", flat=True)[:20])[::-1]:
        mapping |= options["remembered"] | options["mapping"]
    return mapping


def start(record: Import, options: Options, *, store: bool, as_job: bool = False) -> None:
    """Check the file with these options, and store it if `store`."""
    with transaction.atomic():
        state = Import.objects.select_for_update().get(pk=record.pk).state
        if state in (Import.State.WORKING, Import.State.STORED):
            raise ValidationError(_("This import is already under way, or done."))
        record.options, record.job = asdict(options), None
        record.save(update_fields=["options", "job"])
        if as_job or record.file.size > READ_AT_ONCE_BYTES:
            title = gettext_noop("Import a file") if store else gettext_noop("Check a file")
            record.job = start_job(title, "import_file", record.user, import_id=record.pk, store=store)
            record.save(update_fields=["job"])
    if record.job is None:
        work(None, record.pk, store)
    record.refresh_from_db()


def work(job: Job | None, import_id: int, store: bool) -> str:
    record = Import.objects.select_related("user").get(pk=import_id)
    if record.stored_at is None:
        report = import_file(
            all_tables()[record.table],
            Path(record.file.path),
            Options(**record.options),
            record.user,
            dry_run=not store,
            file_name=record.file_name,
            progress=job.report if job else lambda done, total: None,
        )
        record.report, record.error_count = report.as_data(), report.error_count
        record.stored_at = timezone.now() if report.stored else None
        record.save(update_fields=["report", "error_count", "stored_at"])
    return record.get_absolute_url()
