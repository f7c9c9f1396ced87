import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("slopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Instrument",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=100, unique=True, verbose_name="code")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("rain", "Rain gauge"),
                            ("displacement", "Displacement"),
                            ("crack", "Crack"),
                            ("water_level", "Water level"),
                        ],
                        db_index=True,
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                (
                    "longitude",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(-180),
                            django.core.validators.MaxValueValidator(180),
                        ],
                        verbose_name="longitude (°)",
                    ),
                ),
                (
                    "latitude",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(-90),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="latitude (°)",
                    ),
                ),
                (
                    "warning",
                    models.FloatField(
                        blank=True,
                        help_text="Movement in mm, either way from the datum; water in m above the toe; rain in mm in 24 hours.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(-500),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="warning level",
                    ),
                ),
                (
                    "alarm",
                    models.FloatField(
                        blank=True,
                        help_text="Movement in mm, either way from the datum; water in m above the toe; rain in mm in 24 hours.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(-500),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="alarm level",
                    ),
                ),
                (
                    "rate_warning",
                    models.FloatField(
                        blank=True,
                        help_text="Movement in mm a day; rising water in m a day.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="warning rate",
                    ),
                ),
                (
                    "rate_alarm",
                    models.FloatField(
                        blank=True,
                        help_text="Movement in mm a day; rising water in m a day.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="alarm rate",
                    ),
                ),
                (
                    "datum",
                    models.FloatField(
                        blank=True,
                        help_text="Taken off each reading: the starting value, or for water the level of the toe. Blank is 0.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(-1000000.0),
                            django.core.validators.MaxValueValidator(1000000.0),
                        ],
                        verbose_name="datum",
                    ),
                ),
                (
                    "reach",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, 10 km.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(200),
                        ],
                        verbose_name="serves slopes within (km)",
                    ),
                ),
                (
                    "interval",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, it is judged from the readings.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(600000),
                        ],
                        verbose_name="time between readings (min)",
                    ),
                ),
                (
                    "silent_after",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, three times the time between readings, and at least a day.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.25),
                            django.core.validators.MaxValueValidator(30000),
                        ],
                        verbose_name="silent after (h)",
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="It keeps its readings and any open alarm, but is no longer checked.",
                        verbose_name="retired",
                    ),
                ),
                (
                    "registered_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="registered"),
                ),
                (
                    "district",
                    models.ForeignKey(
                        blank=True,
                        help_text="The district that looks after a gauge which stands on no slope.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.district",
                        verbose_name="district",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="instruments",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "instrument",
                "verbose_name_plural": "instruments",
            },
        ),
        migrations.CreateModel(
            name="Storm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField(db_index=True, verbose_name="began")),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "storm",
                "verbose_name_plural": "storms",
            },
        ),
        migrations.CreateModel(
            name="InstrumentState",
            fields=[
                (
                    "instrument",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="state",
                        serialize=False,
                        to="monitoring.instrument",
                    ),
                ),
                ("read_at", models.DateTimeField(null=True, verbose_name="last reading")),
                ("value", models.FloatField(null=True)),
                ("interval", models.BigIntegerField(default=86400)),
                ("velocity", models.FloatField(null=True)),
                ("velocity_margin", models.FloatField(null=True)),
                ("acceleration", models.FloatField(null=True)),
                ("failure_earliest", models.DateTimeField(null=True)),
                ("failure_likeliest", models.DateTimeField(null=True)),
                ("failure_latest", models.DateTimeField(null=True)),
                ("warned_at", models.DateTimeField(null=True)),
                ("water_level", models.FloatField(null=True)),
                ("silent_from", models.DateTimeField(db_index=True, null=True)),
                ("silent", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Gauge",
            fields=[],
            options={
                "verbose_name": "rain gauge",
                "verbose_name_plural": "rain gauges",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("monitoring.instrument",),
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "instrument", "time", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("time", models.BigIntegerField()),
                ("value", models.FloatField()),
                (
                    "instrument",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="monitoring.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "reading",
                "verbose_name_plural": "readings",
            },
        ),
        migrations.CreateModel(
            name="Alarm",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "cause",
                    models.CharField(
                        choices=[("value", "Value"), ("rate", "Rate"), ("forecast", "Failure forecast")],
                        max_length=10,
                        verbose_name="cause",
                    ),
                ),
                ("value", models.FloatField(verbose_name="value")),
                ("level", models.FloatField(verbose_name="alarm level")),
                ("read_at", models.DateTimeField(verbose_name="time of the reading")),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="raised")),
                ("told", models.BooleanField(default=False)),
                ("cleared_at", models.DateTimeField(null=True, verbose_name="cleared")),
                ("cleared_through", models.DateTimeField(null=True)),
                ("note", models.TextField(blank=True, max_length=10000, verbose_name="what was found")),
                (
                    "cleared_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="cleared by",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="alarms",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="alarms",
                        to="monitoring.instrument",
                        verbose_name="instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "alarm",
                "verbose_name_plural": "alarms",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("cleared_at", None)), fields=("instrument", "slope"), name="one_open_alarm"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="OwnGauge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="own_gauge",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
                (
                    "gauge",
                    models.ForeignKey(
                        blank=True,
                        help_text="When blank, every gauge within reach serves the slope.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="named_by",
                        to="monitoring.gauge",
                        verbose_name="rain gauge",
                    ),
                ),
            ],
            options={
                "verbose_name": "slope's own gauge",
                "verbose_name_plural": "slopes' own gauges",
            },
        ),
        migrations.CreateModel(
            name="Downpour",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField(db_index=True, verbose_name="first reached a trigger")),
                ("ended_at", models.DateTimeField(verbose_name="last reached a trigger")),
                ("level", models.PositiveSmallIntegerField(verbose_name="level")),
                ("hours", models.PositiveSmallIntegerField(verbose_name="hours")),
                ("total", models.FloatField(verbose_name="rain (mm)")),
                (
                    "storm",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="downpours",
                        to="monitoring.storm",
                        verbose_name="storm",
                    ),
                ),
                (
                    "gauge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="downpours",
                        to="monitoring.gauge",
                        verbose_name="rain gauge",
                    ),
                ),
            ],
            options={
                "verbose_name": "heavy rain",
                "verbose_name_plural": "heavy rain",
            },
        ),
    ]
