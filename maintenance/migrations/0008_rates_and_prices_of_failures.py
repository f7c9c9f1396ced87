import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0007_orders_to_find_out"),
    ]

    operations = [
        migrations.CreateModel(
            name="FailureCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("state", models.CharField(blank=True, max_length=200)),
                ("not_before", models.DateTimeField()),
                ("record", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="LossRules",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "rate_1",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.001.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="failures a year at likelihood 1",
                    ),
                ),
                (
                    "rate_2",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.003.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="failures a year at likelihood 2",
                    ),
                ),
                (
                    "rate_3",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.01.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="failures a year at likelihood 3",
                    ),
                ),
                (
                    "rate_4",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.03.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="failures a year at likelihood 4",
                    ),
                ),
                (
                    "rate_5",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.1.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="failures a year at likelihood 5",
                    ),
                ),
                (
                    "repair_cost",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 100,000.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(1000000000000.0),
                        ],
                        verbose_name="cost of repairing one failure",
                    ),
                ),
                (
                    "closure_hours",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 12.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="hours that one failure closes the road",
                    ),
                ),
                (
                    "casualties",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 0.002.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1e-06),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="people hurt by one failure, for each 1,000 vehicles a day",
                    ),
                ),
                (
                    "detour_price",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 2.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="price of one vehicle's kilometre of detour",
                    ),
                ),
                (
                    "trip_price",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 200.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="price of a trip that cannot be made",
                    ),
                ),
                (
                    "casualty_price",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 1,000,000.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(10000000000000.0),
                        ],
                        verbose_name="price put on one person hurt or killed",
                    ),
                ),
                (
                    "unknown_traffic",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, our starter value is assumed: 20,000.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="vehicles a day where not known, at consequence 5",
                    ),
                ),
                (
                    "records_from",
                    models.DateField(
                        blank=True,
                        help_text="Set it if earlier records are incomplete. When blank, the last ten years count.",
                        null=True,
                        validators=[slopes.models.register.validate_not_future],
                        verbose_name="count failures from",
                    ),
                ),
            ],
            options={
                "verbose_name": "failure rates and prices",
                "verbose_name_plural": "failure rates and prices",
            },
        ),
    ]
