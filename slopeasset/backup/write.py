import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedWriter
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import orjson
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from slopeasset.backup import FILES, FORMAT, MANIFEST, Manifest, TableShape, models_at, table_entry
from slopeasset.common.disk import DRAFT_SUFFIX

ROWS_AT_ONCE = 5000


def write_backup(path: Path, require_room: Callable[[int], None] = lambda size: None) -> Manifest:
    """Write the backup whole or not at all, readable by its owner alone, and return its manifest.

    One that lacks files is still written, since its records may be the only copy. The manifest names those files.
    `require_room` is told, time and again, how many bytes at least are still to come. It may raise to stop the backup.
    """
    loader = MigrationLoader(connection)
    migrations = sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)
    if not migrations:
        raise ValidationError(f"There is nothing to back up in {settings.DATA_DIR}.")
    if len(migrations) < len([app for app, _name in loader.applied_migrations if app in loader.migrated_apps]):
        raise ValidationError("The database was made by a newer slopeasset. Back it up with that one.")
    require_room(sum(file.stat().st_size for file in _stored_files()))
    with TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            with _snapshot():
                every_model = models_at(loader, migrations)
                tables = {one._meta.label_lower: _write_table(archive, one, require_room) for one in every_model}
                named = {name for model in every_model for name in _files_named_by(model)}
            # Files are stored before their rows and never changed, so those copied now cover the snapshot.
            files = {file.relative_to(settings.MEDIA_ROOT).as_posix(): file for file in _stored_files()}
            for name, file in files.items():
                require_room(file.stat().st_size)
                archive.write(file, f"{FILES}/{name}", ZIP_STORED)
            manifest: Manifest = {
                "format": FORMAT,
                "made": timezone.now().isoformat(),
                "migrations": migrations,
                "tables": tables,
                "files": len(files),
                "missing_files": sorted(named - files.keys()),
            }
            archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
        with draft.open("r+b") as written:
            os.fsync(written)
        with ZipFile(draft) as archive:
            if damaged := archive.testzip():
                raise ValidationError(f"The backup was not stored as it was written: {damaged} is damaged.")
        draft.replace(path)
    return manifest


def _stored_files() -> list[Path]:
    """Those that can be read."""
    found = Path(settings.MEDIA_ROOT).rglob("*")
    return sorted(file for file in found if file.suffix != DRAFT_SUFFIX and os.access(file, os.R_OK) and file.is_file())


def _files_named_by(model: type[models.Model]) -> Iterator[str]:
    for field in model._meta.concrete_fields:
        if isinstance(field, models.FileField):
            yield from filter(None, model._base_manager.order_by().values_list(field.name, flat=True).iterator())


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as it stood at one moment, while others go on writing."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            # An atomic block would take SQLite's one write lock.
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def _write_table(archive: ZipFile, model: type[models.Model], require_room: Callable[[int], None]) -> TableShape:
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with archive.open(table_entry(model), "w", force_zip64=True) as entry, BufferedWriter(entry, 1 << 20) as lines:
        for row in model._base_manager.order_by().values_list(*columns).iterator(chunk_size=ROWS_AT_ONCE):
            if count % ROWS_AT_ONCE == 0:
                require_room(0)
            lines.write(orjson.dumps(row, default=str, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    return {"columns": columns, "rows": count}
