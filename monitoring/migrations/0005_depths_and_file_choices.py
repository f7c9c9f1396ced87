import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0004_acceleration_and_rapid_movement"),
        ("slopes", "0009_documents"),
    ]

    operations = [
        migrations.AddField(
            model_name="instrument",
            name="borehole",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="depths",
                to="monitoring.instrument",
                verbose_name="inclinometer",
            ),
        ),
        migrations.AddField(
            model_name="instrument",
            name="depth",
            field=models.FloatField(editable=False, null=True, verbose_name="depth (m)"),
        ),
        migrations.AddField(
            model_name="instrument",
            name="file_choices",
            field=models.JSONField(default=dict, editable=False, verbose_name="how its files are read"),
        ),
        migrations.AddField(
            model_name="instrument",
            name="last_totals",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddConstraint(
            model_name="instrument",
            constraint=models.UniqueConstraint(fields=("borehole", "depth"), name="one_series_at_a_depth"),
        ),
    ]
