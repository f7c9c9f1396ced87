"""The desk app takes these tables over, with their rows."""

from django.db import migrations

MODELS = ("districttally", "mapcell", "recount")


class Migration(migrations.Migration):
    dependencies = [("maintenance", "0001_initial")]
    operations = [
        *(migrations.AlterModelTable(name, f"desk_{name}") for name in MODELS),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel(name) for name in MODELS]),
    ]
