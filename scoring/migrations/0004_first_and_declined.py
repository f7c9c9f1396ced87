from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def mark_declines(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The first release also called a slope's first score worsened, if it was flagged. That is no decline."""
    changes = apps.get_model("scoring", "ScoreChange").objects
    earlier = changes.filter(slope=models.OuterRef("slope"), pk__lt=models.OuterRef("pk"))
    changes.filter(models.Exists(earlier), worsened=True).update(declined=True)


class Migration(migrations.Migration):
    dependencies = [("scoring", "0003_clearing_reason")]

    operations = [
        migrations.RemoveIndex("scorechange", "worsened_since"),
        migrations.AddField("scorechange", "declined", models.BooleanField(default=False)),
        migrations.AddField("scorechange", "is_first", models.BooleanField(default=False)),
        migrations.AddIndex(
            "scorechange",
            models.Index(
                fields=["scored_at"],
                condition=models.Q(declined=True) | models.Q(worsened=True),
                name="declined_since",
            ),
        ),
        migrations.RunPython(mark_declines, migrations.RunPython.noop),
    ]
