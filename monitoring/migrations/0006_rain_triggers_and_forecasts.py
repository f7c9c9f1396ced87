import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0005_depths_and_file_choices"),
        ("slopes", "0007_stretches_and_severity"),
    ]

    operations = [
        migrations.CreateModel(
            name="RainTrigger",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "level",
                    models.CharField(
                        choices=[("watch", "Watch"), ("patrol", "Patrol"), ("close", "Close")],
                        max_length=10,
                        verbose_name="level",
                    ),
                ),
                (
                    "hours",
                    models.IntegerField(
                        blank=True,
                        help_text="When blank, continuous rain: the total since the last three hours of 2 mm an hour or less.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(720),
                        ],
                        verbose_name="window (h)",
                    ),
                ),
                (
                    "millimetres",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5000),
                        ],
                        verbose_name="rain (mm)",
                    ),
                ),
                (
                    "share",
                    models.FloatField(
                        blank=True,
                        help_text="Wet ground fails sooner. With 0.3, three tenths of the rain before the window counts too.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="share of earlier rain",
                    ),
                ),
                (
                    "earlier_hours",
                    models.IntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2160),
                        ],
                        verbose_name="earlier rain counts for (h)",
                    ),
                ),
                (
                    "hourly",
                    models.FloatField(
                        blank=True,
                        help_text="When given, the last hour must have this much too.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(500),
                        ],
                        verbose_name="and in the last hour (mm)",
                    ),
                ),
                ("source", models.CharField(blank=True, max_length=300, verbose_name="source")),
                ("starter", models.CharField(blank=True, editable=False, max_length=20)),
                ("retired", models.BooleanField(default=False, verbose_name="retired")),
                (
                    "gauge",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="monitoring.gauge",
                        verbose_name="rain gauge",
                    ),
                ),
                (
                    "stretch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.stretch",
                        verbose_name="stretch",
                    ),
                ),
            ],
            options={
                "verbose_name": "rain trigger",
                "verbose_name_plural": "rain triggers",
            },
        ),
        migrations.CreateModel(
            name="RainForecast",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issued_at", models.DateTimeField(verbose_name="issued")),
                ("edges", models.JSONField()),
                ("rain", models.JSONField()),
                ("withdrawn", models.BooleanField(default=False, verbose_name="withdrawn")),
                (
                    "gauge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="monitoring.gauge",
                        verbose_name="rain gauge",
                    ),
                ),
            ],
            options={
                "verbose_name": "rain forecast",
                "verbose_name_plural": "rain forecasts",
                "indexes": [models.Index(fields=["gauge", "issued_at"], name="forecasts_by_issue")],
            },
        ),
    ]
