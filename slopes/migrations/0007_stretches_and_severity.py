import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0006_kinds_sizes_and_ratings"),
    ]

    operations = [
        migrations.AddField(
            model_name="failure",
            name="casualties",
            field=models.IntegerField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="people hurt or killed",
            ),
        ),
        migrations.AddField(
            model_name="failure",
            name="chainage",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(20000000),
                ],
                verbose_name="chainage (m)",
            ),
        ),
        migrations.AddField(
            model_name="failure",
            name="closure_hours",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="hours closed",
            ),
        ),
        migrations.AddField(
            model_name="failure",
            name="cost",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(10000000000000.0),
                ],
                verbose_name="cost",
            ),
        ),
        migrations.AddField(
            model_name="failure",
            name="district",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="slopes.district",
                verbose_name="district",
            ),
        ),
        migrations.AddField(
            model_name="failure",
            name="reached_road",
            field=models.BooleanField(blank=True, null=True, verbose_name="reached the road"),
        ),
        migrations.AddField(
            model_name="failure",
            name="route",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="slopes.route",
                verbose_name="route",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="busy_from",
            field=models.FloatField(
                default=10.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(10000),
                ],
                verbose_name="add 1 when a vehicle is below the slope for (per cent of the time)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="consequence_class_1",
            field=models.IntegerField(
                default=3,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="consequence of a class 1 road",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="consequence_expressway",
            field=models.IntegerField(
                default=4,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="consequence of an expressway",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="consequence_local",
            field=models.IntegerField(
                default=1,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="consequence of a class 4, local or farm road",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="consequence_trunk",
            field=models.IntegerField(
                default=2,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="consequence of a trunk, class 2 or class 3 road",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="long_detour_from",
            field=models.FloatField(
                default=30.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.1),
                    django.core.validators.MaxValueValidator(10000),
                ],
                verbose_name="add 1 for a detour from (km)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="longest_exposed",
            field=models.FloatField(
                default=400.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(10),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="most of a slope's length that counts (m)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="slowest_speed",
            field=models.FloatField(
                default=20.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(200),
                ],
                verbose_name="lowest speed that counts (km/h)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="very_busy_from",
            field=models.FloatField(
                default=100.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(10000),
                ],
                verbose_name="add 2 when a vehicle is below the slope for (per cent of the time)",
            ),
        ),
        migrations.AlterField(
            model_name="failure",
            name="slope",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                to="slopes.slope",
                verbose_name="slope",
            ),
        ),
        migrations.CreateModel(
            name="Stretch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "chainage_start",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(20000000),
                        ],
                        verbose_name="chainage from (m)",
                    ),
                ),
                (
                    "chainage_end",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(20000000),
                        ],
                        verbose_name="chainage to (m)",
                    ),
                ),
                (
                    "road_class",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("expressway", "Expressway"),
                            ("class_1", "Class 1 road"),
                            ("trunk", "Trunk road"),
                            ("class_2", "Class 2 road"),
                            ("class_3", "Class 3 road"),
                            ("class_4", "Class 4 road"),
                            ("local", "Local road"),
                            ("farm", "Farm road"),
                        ],
                        max_length=20,
                        verbose_name="road class",
                    ),
                ),
                (
                    "aadt",
                    models.FloatField(
                        blank=True,
                        help_text="The annual average daily traffic (AADT), both ways together.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="vehicles a day",
                    ),
                ),
                (
                    "speed",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(400),
                        ],
                        verbose_name="speed (km/h)",
                    ),
                ),
                (
                    "detour_km",
                    models.FloatField(
                        blank=True,
                        help_text="How much further traffic must go if the stretch is closed. Leave it blank if there is no way round.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="detour (km)",
                    ),
                ),
                (
                    "gauge",
                    models.CharField(
                        blank=True,
                        help_text="The code of the gauge that speaks for this stretch.",
                        max_length=100,
                        verbose_name="rain gauge",
                    ),
                ),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="A retired stretch is kept, but counts for nothing.",
                        verbose_name="retired",
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.route", verbose_name="route"
                    ),
                ),
            ],
            options={
                "verbose_name": "stretch",
                "verbose_name_plural": "stretches",
            },
        ),
    ]
