import os
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from slopeasset.backup import FILES, FORMAT, MANIFEST, Manifest, models_at, table_entry
from slopeasset.common import bulk
from slopeasset.common.types import Json

# Every record that a person enters leaves an audit entry, and needs one of the others to exist.
TABLES_OF_USERS_DATA = ("slopeasset_auditentry", "slopeasset_user", "slopes_slope")
PLAIN_FIELDS = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.BooleanField)


def holds_data() -> bool:
    with connection.cursor() as cursor:
        for table in set(TABLES_OF_USERS_DATA) & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def restore_backup(path: Path) -> Manifest:
    """Replace the database and files. If the backup cannot be loaded whole, nothing changes."""
    try:
        with ZipFile(path) as archive, TemporaryDirectory(dir=settings.DATA_DIR, prefix=".restore-") as staging:
            manifest = _read_manifest(archive)
            archive.extractall(staging, [name for name in archive.namelist() if name.startswith(f"{FILES}/")])
            with connection.constraint_checks_disabled(), transaction.atomic():
                _load_database(archive, manifest)
            _move_files_in(Path(staging))
    except (BadZipFile, zlib.error, KeyError, ValueError, DatabaseError) as error:
        raise ValidationError(f"{path} cannot be restored, and nothing was changed: {error}") from error
    call_command("migrate", verbosity=0, interactive=False)
    return manifest


def _read_manifest(archive: ZipFile) -> Manifest:
    manifest = orjson.loads(archive.read(MANIFEST))
    manifest["migrations"] = [tuple(key) for key in manifest["migrations"]]
    known = MigrationExecutor(connection).loader.graph.nodes
    if manifest["format"] > FORMAT or not set(manifest["migrations"]) <= known.keys():
        raise ValueError("it was made by a newer slopeasset. Upgrade this one first.")
    return manifest


def _load_database(archive: ZipFile, manifest: Manifest) -> None:
    loader = MigrationExecutor(connection).loader
    ours = [
        model._meta.db_table for model in models_at(loader, [*loader.applied_migrations.keys() & loader.graph.nodes])
    ]
    with connection.cursor() as cursor:
        cascade = "CASCADE" if connection.vendor == "postgresql" else ""
        for table in [*ours, "django_migrations"]:
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} {cascade}")
        # Only each app's last migration is a target: naming an earlier one would undo those after it.
        executor, applied = MigrationExecutor(connection), set(manifest["migrations"])
        children = {key: {child.key for child in executor.loader.graph.node_map[key].children} for key in applied}
        executor.migrate(sorted(key for key in applied if not children[key] & applied))

        # Migrations leave some of PostgreSQL's foreign keys checked at once. This defers them all again.
        connection.check_constraints()

        restored = models_at(executor.loader, manifest["migrations"])
        for model in restored:
            shape = manifest["tables"][model._meta.label_lower]
            # A migration may have stored starter rows, which the backup holds too.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
            bulk.insert(model, shape["columns"], _rows(archive, model, shape["columns"]))
            if model._base_manager.count() != shape["rows"]:
                raise ValueError(f"rows of {model._meta.label_lower} are missing.")
        for statement in connection.ops.sequence_reset_sql(no_style(), restored):
            cursor.execute(statement)
        connection.check_constraints()
        cursor.execute("ANALYZE")


def _rows(archive: ZipFile, model: type[models.Model], columns: list[str]) -> Iterator[tuple[object, ...]]:
    fields = (model._meta.get_field(name) for name in columns)
    converters = [(index, convert) for index, field in enumerate(fields) if (convert := _converter(field))]
    for line in BufferedReader(archive.open(table_entry(model))):  # type: ignore[type-var]
        row = orjson.loads(line)
        for index, convert in converters:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield tuple(row)


def _converter(field: Any) -> Callable[[Json], object] | None:
    """From a column's JSON form to this database's, where the two differ."""
    if field.is_relation:
        return _converter(field.target_field)
    if isinstance(field, PLAIN_FIELDS):
        return None
    if isinstance(field, models.JSONField):
        return bulk.as_json
    return lambda value: field.get_db_prep_save(field.to_python(value), connection)


def _move_files_in(staging: Path) -> None:
    """Add the backup's files. Others stay: no restored row names them, and they may be the only copy."""
    if (staging / FILES).is_dir():
        copytree(staging / FILES, settings.MEDIA_ROOT, dirs_exist_ok=True, copy_function=os.replace)
