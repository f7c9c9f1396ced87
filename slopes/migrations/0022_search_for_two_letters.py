from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def index_spaced_text(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """See `SpacedText` in slopes/services/search.py. SQLite has no such index."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "CREATE INDEX slope_spaced_text ON slopes_slope USING gin (upper(regexp_replace("
            "code || name || jsonb_path_query_array(extra, '$.*')::text "
            "|| jsonb_path_query_array(original_text, '$.*')::text, '', '0', 'g')) gin_trgm_ops)"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0021_notes_of_revisions"),
    ]

    operations = [migrations.RunPython(index_spaced_text, migrations.RunPython.noop)]
