"""The tables exist already: they come from the maintenance app."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0002_hand_tables_to_desk"),
    ]

    models_taken_over = [
        migrations.CreateModel(
            name="DistrictTally",
            fields=[
                (
                    "district",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="slopes.district",
                    ),
                ),
                ("counts", models.JSONField()),
                ("grade_steps", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Recount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("state", models.CharField(blank=True, max_length=200)),
                ("counted_at", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                ("not_before", models.DateTimeField()),
                ("counts", models.JSONField(default=dict)),
                ("grade_steps", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="MapCell",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("zoom", models.PositiveSmallIntegerField()),
                ("x", models.IntegerField()),
                ("y", models.IntegerField()),
                ("tier", models.PositiveSmallIntegerField(null=True)),
                ("needs_assessment", models.BooleanField(null=True)),
                ("slopes", models.PositiveIntegerField()),
                ("risk", models.PositiveSmallIntegerField(null=True)),
                ("longitudes", models.FloatField()),
                ("latitudes", models.FloatField()),
                (
                    "district",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="slopes.district",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["zoom", "x", "y"], name="cell_in_view")],
            },
        ),
    ]
    operations = [migrations.SeparateDatabaseAndState(state_operations=models_taken_over)]
