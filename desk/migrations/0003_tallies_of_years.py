import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("desk", "0002_digests"),
        ("slopes", "0019_failures_by_date"),
    ]

    operations = [
        migrations.CreateModel(
            name="YearRecount",
            fields=[
                ("year", models.PositiveSmallIntegerField(primary_key=True, serialize=False)),
                ("state", models.CharField(blank=True, max_length=200)),
                ("counted_at", models.DateTimeField(null=True)),
                ("not_before", models.DateTimeField()),
                ("counts", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="YearTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("year", models.PositiveSmallIntegerField()),
                ("counts", models.JSONField()),
                (
                    "district",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="slopes.district",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("year", "district"), name="one_tally_a_year")],
            },
        ),
    ]
