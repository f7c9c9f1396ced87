import django.db.models.deletion
from django.db import migrations, models


def note_of_a_slope(name: str) -> migrations.CreateModel:
    key = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
    slope = models.ForeignKey(
        db_constraint=False,
        db_index=False,
        on_delete=django.db.models.deletion.DO_NOTHING,
        related_name="+",
        to="slopes.slope",
    )
    return migrations.CreateModel(name=name, fields=[("id", key), ("slope", slope)], options={"abstract": False})


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0020_plainer_help"),
    ]

    operations = [
        note_of_a_slope("NewRevision"),
        note_of_a_slope("OwedRevision"),
        # A slope that has never been scored is found by its note alone.
        migrations.RunSQL(
            "INSERT INTO slopes_newrevision (slope_id) SELECT id FROM slopes_slope", migrations.RunSQL.noop
        ),
    ]
