import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0014_checked_benches"),
    ]

    operations = [
        migrations.CreateModel(
            name="LibraryMaterial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                (
                    "source",
                    models.CharField(
                        help_text="The report, test or standard that they come from. A calculation sheet prints it.",
                        max_length=300,
                        verbose_name="source of the values",
                    ),
                ),
                (
                    "unit_weight",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(35),
                        ],
                        verbose_name="unit weight (kN/m³)",
                    ),
                ),
                (
                    "cohesion",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="cohesion (kPa)",
                    ),
                ),
                (
                    "friction_angle",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(70),
                        ],
                        verbose_name="friction angle (°)",
                    ),
                ),
                (
                    "saturated_unit_weight",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(35),
                        ],
                        verbose_name="saturated unit weight (kN/m³)",
                    ),
                ),
                (
                    "saturated_cohesion",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="saturated cohesion (kPa)",
                    ),
                ),
                (
                    "saturated_friction_angle",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(70),
                        ],
                        verbose_name="saturated friction angle (°)",
                    ),
                ),
                (
                    "sigma_ci",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                        verbose_name="strength of the intact rock σci (kPa)",
                    ),
                ),
                (
                    "gsi",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="geological strength index GSI",
                    ),
                ),
                (
                    "mi",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="rock constant mi",
                    ),
                ),
                (
                    "d",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="disturbance D",
                    ),
                ),
                (
                    "unit_weight_sd",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10),
                        ],
                        verbose_name="standard deviation of unit weight (kN/m³)",
                    ),
                ),
                (
                    "cohesion_sd",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="standard deviation of cohesion (kPa)",
                    ),
                ),
                (
                    "friction_angle_sd",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(30),
                        ],
                        verbose_name="standard deviation of friction angle (°)",
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="It is no longer offered. Layers that took its values keep them.",
                        verbose_name="retired",
                    ),
                ),
            ],
            options={
                "verbose_name": "library material",
                "verbose_name_plural": "library of materials",
                "ordering": ["name"],
            },
        ),
    ]
