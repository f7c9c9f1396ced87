import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.models.register


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("slopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Inspection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "date",
                    models.DateField(validators=[slopes.models.register.validate_not_future], verbose_name="date"),
                ),
                ("D1", models.FloatField(blank=True, null=True, verbose_name="blocked drain length (m)")),
                ("D2", models.FloatField(blank=True, null=True, verbose_name="damaged drain length (m)")),
                ("S1", models.FloatField(blank=True, null=True, verbose_name="damaged frame length (m)")),
                ("S2", models.FloatField(blank=True, null=True, verbose_name="plant loss within the frame (%)")),
                ("S3", models.FloatField(blank=True, null=True, verbose_name="damaged facing area (m²)")),
                ("S4", models.FloatField(blank=True, null=True, verbose_name="harmful vegetation cover (%)")),
                ("R1", models.FloatField(blank=True, null=True, verbose_name="through cracks in the wall top")),
                ("R2", models.FloatField(blank=True, null=True, verbose_name="widest through crack (mm)")),
                ("R3", models.FloatField(blank=True, null=True, verbose_name="damaged wall-top area (m²)")),
                ("R4", models.FloatField(blank=True, null=True, verbose_name="wall sliding (mm)")),
                ("R5", models.FloatField(blank=True, null=True, verbose_name="wall-top settlement (mm)")),
                ("C1", models.FloatField(blank=True, null=True, verbose_name="free swell ratio (%)")),
                ("C2", models.FloatField(blank=True, null=True, verbose_name="slope height (m)")),
                ("C3", models.FloatField(blank=True, null=True, verbose_name="slope angle (°)")),
                ("notes", models.TextField(blank=True, max_length=10000, verbose_name="notes")),
                (
                    "weather",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("dry", "Dry"),
                            ("rain", "Raining"),
                            ("after_rain", "After rain"),
                            ("snow", "Snow or frost"),
                        ],
                        max_length=10,
                        verbose_name="weather",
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
                ("photos_taken", models.PositiveSmallIntegerField(default=0, verbose_name="photos taken")),
                (
                    "received_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="received"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("submitted", "Awaiting review"),
                            ("approved", "Approved"),
                            ("returned", "Returned"),
                            ("superseded", "Superseded"),
                        ],
                        default="submitted",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "grade",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("A", "A – sound"),
                            ("B", "B – minor defects"),
                            ("C", "C – needs repair"),
                            ("D", "D – needs urgent work"),
                        ],
                        max_length=1,
                        verbose_name="grade confirmed by an engineer",
                    ),
                ),
                ("reviewed_at", models.DateTimeField(blank=True, null=True, verbose_name="reviewed")),
                ("review_note", models.TextField(blank=True, max_length=10000, verbose_name="reviewer's note")),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                (
                    "original_text",
                    models.JSONField(blank=True, default=dict, verbose_name="original text of interpreted values"),
                ),
                (
                    "inspector",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="inspector",
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewed by",
                    ),
                ),
                (
                    "revises",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to="inspections.inspection",
                        verbose_name="revises",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "inspection",
                "verbose_name_plural": "inspections",
            },
        ),
        migrations.CreateModel(
            name="UrgentReport",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "date",
                    models.DateField(
                        default=django.utils.timezone.localdate,
                        validators=[slopes.models.register.validate_not_future],
                        verbose_name="date",
                    ),
                ),
                ("description", models.TextField(blank=True, max_length=10000, verbose_name="description")),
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
                    "recorded_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="recorded"),
                ),
                ("resolved_on", models.DateField(editable=False, null=True, verbose_name="resolved on")),
                ("resolution", models.TextField(blank=True, editable=False, verbose_name="how it was resolved")),
                (
                    "reported_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reported by",
                    ),
                ),
                (
                    "resolved_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="resolved by",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
                    ),
                ),
            ],
            options={
                "verbose_name": "urgent report",
                "verbose_name_plural": "urgent reports",
            },
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                (
                    "indicator",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("D1", "D1"),
                            ("D2", "D2"),
                            ("S1", "S1"),
                            ("S2", "S2"),
                            ("S3", "S3"),
                            ("S4", "S4"),
                            ("R1", "R1"),
                            ("R2", "R2"),
                            ("R3", "R3"),
                            ("R4", "R4"),
                            ("R5", "R5"),
                            ("C1", "C1"),
                            ("C2", "C2"),
                            ("C3", "C3"),
                        ],
                        max_length=2,
                        verbose_name="indicator",
                    ),
                ),
                ("file", models.FileField(upload_to="photos/%Y/%m", verbose_name="photo")),
                ("taken_at", models.DateTimeField(blank=True, null=True, verbose_name="taken")),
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
                    "received_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, editable=False, verbose_name="received"
                    ),
                ),
                (
                    "failure",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="slopes.failure",
                        verbose_name="failure",
                    ),
                ),
                (
                    "inspection",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="inspections.inspection",
                        verbose_name="inspection",
                    ),
                ),
                (
                    "sent_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="sent by",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
                    ),
                ),
                (
                    "urgent_report",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="inspections.urgentreport",
                        verbose_name="urgent report",
                    ),
                ),
            ],
            options={
                "verbose_name": "photo",
                "verbose_name_plural": "photos",
                "ordering": ["received_at"],
                "default_related_name": "photos",
            },
        ),
        migrations.CreateModel(
            name="IndicatorRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "code",
                    models.CharField(
                        choices=[
                            ("D1", "D1"),
                            ("D2", "D2"),
                            ("S1", "S1"),
                            ("S2", "S2"),
                            ("S3", "S3"),
                            ("S4", "S4"),
                            ("R1", "R1"),
                            ("R2", "R2"),
                            ("R3", "R3"),
                            ("R4", "R4"),
                            ("R5", "R5"),
                            ("C1", "C1"),
                            ("C2", "C2"),
                            ("C3", "C3"),
                        ],
                        max_length=2,
                        verbose_name="indicator",
                    ),
                ),
                ("b_from", models.FloatField(verbose_name="B from")),
                ("c_from", models.FloatField(verbose_name="C from")),
                ("d_from", models.FloatField(verbose_name="D from")),
                (
                    "importance",
                    models.PositiveSmallIntegerField(
                        help_text="Its rank for AHP; higher matters more.",
                        validators=[django.core.validators.MaxValueValidator(100)],
                        verbose_name="importance",
                    ),
                ),
                (
                    "weight",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="weight",
                    ),
                ),
                (
                    "rule_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="indicator_rules", to="slopes.ruleset"
                    ),
                ),
            ],
            options={
                "verbose_name": "indicator limits",
                "verbose_name_plural": "indicator limits",
                "ordering": ["pk"],
                "constraints": [models.UniqueConstraint(fields=("rule_set", "code"), name="one_rule_an_indicator")],
            },
        ),
        migrations.AddIndex(
            model_name="inspection",
            index=models.Index(fields=["slope", "date"], name="inspection_of_slope"),
        ),
        migrations.AddIndex(
            model_name="inspection",
            index=models.Index(
                condition=models.Q(("status", "submitted")), fields=["date"], name="inspection_to_review"
            ),
        ),
        migrations.AddIndex(
            model_name="inspection",
            index=models.Index(
                condition=models.Q(("status", "returned")), fields=["inspector"], name="inspection_to_correct"
            ),
        ),
    ]
