import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0004_index_revisions_alone"),
        ("slopes", "0007_stretches_and_severity"),
    ]

    operations = [
        migrations.AlterField(
            model_name="photo",
            name="slope",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
            ),
        ),
    ]
