"""A backup is a zip file that any supported database can restore.

    manifest.json          the format, the migrations applied, each table's columns and row count, and missing files
    tables/<model>.jsonl   a JSON list for each row
    files/...              photos, models and uploaded tables

Both directions use the models as they stood at those migrations, so an old backup opens in a newer program.
"""

from typing import NotRequired, TypedDict

from django.db import models
from django.db.migrations.loader import MigrationLoader

FORMAT = 1
MANIFEST = "manifest.json"
FILES = "files"


class TableShape(TypedDict):
    columns: list[str]
    rows: int


class Manifest(TypedDict):
    format: int
    made: str
    migrations: list[tuple[str, str]]
    tables: dict[str, TableShape]
    files: int
    missing_files: NotRequired[list[str]]  # named by rows, and not found or not readable


def models_at(loader: MigrationLoader, migrations: list[tuple[str, str]]) -> list[type[models.Model]]:
    every = loader.project_state(migrations).apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


def missing_in_words(manifest: Manifest) -> str:
    """Blank if nothing is missing."""
    if not (names := manifest.get("missing_files")):
        return ""
    return f"The backup lacks {len(names)} of the files that its records name, such as {names[0]}."


def table_entry(model: type[models.Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"
