import uuid

import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0009_effects_and_service_lives"),
        ("slopes", "0019_failures_by_date"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="OwnOrder",
            fields=[],
            options={
                "verbose_name": "work order",
                "verbose_name_plural": "work orders",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("maintenance.workorder",),
        ),
        migrations.AddField(
            model_name="workorder",
            name="before_finishing",
            field=models.JSONField(editable=False, encoder=django.core.serializers.json.DjangoJSONEncoder, null=True),
        ),
        migrations.AddField(
            model_name="workorder",
            name="instructions",
            field=models.TextField(
                blank=True,
                help_text="A contractor sees these, but no notes or costs.",
                max_length=2000,
                verbose_name="instructions",
            ),
        ),
        migrations.AddField(
            model_name="workorder",
            name="origin",
            field=models.CharField(
                choices=[
                    ("called_for", "The slope needed measures or assessment"),
                    ("chosen", "Ordered by choice"),
                    ("upkeep", "Recurring upkeep"),
                ],
                default="called_for",
                editable=False,
                max_length=10,
                verbose_name="origin",
            ),
        ),
        migrations.CreateModel(
            name="UpkeepSchedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="For example: drains before the wet season.", max_length=200, verbose_name="name"
                    ),
                ),
                (
                    "quantity",
                    models.FloatField(
                        blank=True,
                        help_text="In the measure's unit. When blank, it is worked out for each slope where that can be done.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="quantity on each slope",
                    ),
                ),
                ("next_due_on", models.DateField(verbose_name="next due on")),
                (
                    "every_months",
                    models.PositiveSmallIntegerField(
                        default=12,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(240),
                        ],
                        verbose_name="months between rounds",
                    ),
                ),
                (
                    "days_ahead",
                    models.PositiveSmallIntegerField(
                        default=21,
                        help_text="A round's orders are raised this many days before it is due.",
                        verbose_name="days ahead",
                    ),
                ),
                ("instructions", models.TextField(blank=True, max_length=2000, verbose_name="instructions")),
                (
                    "status",
                    models.CharField(
                        choices=[("active", "Running"), ("paused", "Paused"), ("ended", "Ended")],
                        default="active",
                        editable=False,
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "district",
                    models.ForeignKey(
                        blank=True,
                        help_text="Only slopes in it get orders. Those who see all districts may leave it blank.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.district",
                        verbose_name="district",
                    ),
                ),
                (
                    "measure",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="maintenance.measure",
                        verbose_name="measure",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        blank=True,
                        help_text="Every slope that is on it at each round, but for those known to lack the works to be kept up.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.route",
                        verbose_name="route",
                    ),
                ),
                (
                    "slopes",
                    models.ManyToManyField(blank=True, related_name="+", to="slopes.slope", verbose_name="slopes"),
                ),
            ],
            options={
                "verbose_name": "upkeep schedule",
                "verbose_name_plural": "recurring upkeep",
            },
        ),
        migrations.CreateModel(
            name="WorkReport",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("finished_on", models.DateField(verbose_name="finished on")),
                (
                    "quantity",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="quantity",
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("reported_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="received")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Awaiting acceptance"),
                            ("accepted", "Accepted"),
                            ("returned", "Returned"),
                            ("lapsed", "Order cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="decided by",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="reports",
                        to="maintenance.workorder",
                        verbose_name="work order",
                    ),
                ),
                (
                    "reported_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reported by",
                    ),
                ),
            ],
            options={
                "verbose_name": "report of work",
                "verbose_name_plural": "reports of work",
                "ordering": ["-reported_at"],
            },
        ),
        migrations.CreateModel(
            name="WorkPhoto",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("file", models.FileField(upload_to="work_photos/%Y/%m", verbose_name="photo")),
                ("taken_at", models.DateTimeField(null=True, verbose_name="taken")),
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
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="photos", to="maintenance.workreport"
                    ),
                ),
            ],
            options={
                "verbose_name": "photo",
                "verbose_name_plural": "photos",
            },
        ),
        migrations.CreateModel(
            name="UpkeepRound",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_on", models.DateField(verbose_name="due on")),
                ("was_paused", models.BooleanField(default=False)),
                ("orders", models.ManyToManyField(related_name="upkeep_rounds", to="maintenance.workorder")),
                (
                    "schedule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rounds",
                        to="maintenance.upkeepschedule",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("schedule", "due_on"), name="one_round_a_due_date")],
            },
        ),
        migrations.AddConstraint(
            model_name="workreport",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "waiting")), fields=("order",), name="one_waiting_report_an_order"
            ),
        ),
    ]
