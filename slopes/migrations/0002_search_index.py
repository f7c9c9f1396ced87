from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def create_index(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Let PostgreSQL find part of a code or name without reading every slope. SQLite has no such index."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        # A database of format 1 has it already.
        schema_editor.execute(
            "CREATE INDEX IF NOT EXISTS slope_search ON slopes_slope "
            "USING gin (upper(code::text) gin_trgm_ops, upper(name::text) gin_trgm_ops)"
        )


class Migration(migrations.Migration):
    dependencies = [("slopes", "0001_initial")]
    operations = [migrations.RunPython(create_index, migrations.RunPython.noop)]
