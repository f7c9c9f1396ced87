import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("inspections", "0001_initial"),
        ("slopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Case",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=100, unique=True, verbose_name="code")),
                (
                    "unit_weight",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(8),
                            django.core.validators.MaxValueValidator(35),
                        ],
                        verbose_name="unit weight (kN/m³)",
                    ),
                ),
                (
                    "cohesion",
                    models.FloatField(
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
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(70),
                        ],
                        verbose_name="friction angle (°)",
                    ),
                ),
                (
                    "slope_angle",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="slope angle (°)",
                    ),
                ),
                (
                    "height",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(4000),
                        ],
                        verbose_name="height (m)",
                    ),
                ),
                (
                    "ru",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="pore-pressure ratio ru",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        blank=True,
                        choices=[("stable", "Stable"), ("failed", "Failed")],
                        max_length=10,
                        verbose_name="outcome",
                    ),
                ),
                (
                    "reported_fos",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="factor of safety",
                    ),
                ),
                (
                    "family",
                    models.CharField(
                        blank=True,
                        help_text="Cases of one slope share a family. Near-duplicates are found without it.",
                        max_length=100,
                        verbose_name="family",
                    ),
                ),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                ("retired", models.BooleanField(default=False, verbose_name="retired")),
            ],
            options={
                "verbose_name": "case",
                "verbose_name_plural": "cases",
            },
        ),
        migrations.CreateModel(
            name="Basis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("stability_model", models.CharField(max_length=100, verbose_name="stability model")),
                ("health_model", models.CharField(blank=True, max_length=100, verbose_name="health model")),
                ("program", models.CharField(max_length=40, verbose_name="program")),
                (
                    "rule_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.ruleset", verbose_name="rule set"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "cause",
                    models.CharField(
                        choices=[
                            ("failure", "Failure"),
                            ("alarm", "Instrument alarm"),
                            ("urgent_report", "Urgent report"),
                            ("stability", "Stability"),
                            ("health", "Health of the works"),
                        ],
                        max_length=20,
                        verbose_name="cause",
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("acknowledged", "Acknowledged"),
                            ("acted_on", "Acted on"),
                            ("deferred", "Deferred"),
                            ("cleared", "Cleared"),
                            ("withdrawn", "Withdrawn: slope retired"),
                        ],
                        default="open",
                        max_length=20,
                        verbose_name="status",
                    ),
                ),
                ("likelihood", models.PositiveSmallIntegerField(verbose_name="likelihood")),
                ("reasons", models.JSONField(verbose_name="reasons")),
                ("grounds", models.JSONField(default=dict)),
                ("opened_at", models.DateTimeField(verbose_name="opened")),
                ("cleared_at", models.DateTimeField(null=True, verbose_name="cleared")),
                ("deferred_until", models.DateField(blank=True, null=True, verbose_name="deferred until")),
                (
                    "deferral_reason",
                    models.TextField(blank=True, max_length=10000, verbose_name="reason for deferring"),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
                    ),
                ),
            ],
            options={
                "verbose_name": "flag",
                "verbose_name_plural": "flags",
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "trigger",
                    models.CharField(
                        choices=[("nightly", "Nightly"), ("on_demand", "On demand"), ("changes", "After changes")],
                        max_length=10,
                        verbose_name="trigger",
                    ),
                ),
                ("from_scratch", models.BooleanField(default=False, verbose_name="reuses no score")),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("active", models.BooleanField(default=True, null=True, unique=True)),
                (
                    "started_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name="started"),
                ),
                ("finished_at", models.DateTimeField(null=True, verbose_name="finished")),
                ("alive_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("slopes", models.PositiveIntegerField(default=0, verbose_name="slopes")),
                ("to_score", models.PositiveIntegerField(default=0, verbose_name="to score")),
                ("scored", models.PositiveIntegerField(default=0, verbose_name="scored")),
                ("changed", models.PositiveIntegerField(default=0, verbose_name="changed")),
                ("failed", models.PositiveIntegerField(default=0, verbose_name="could not be scored")),
                ("error", models.TextField(blank=True, verbose_name="error")),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="started by",
                    ),
                ),
            ],
            options={
                "verbose_name": "scoring run",
                "verbose_name_plural": "scoring runs",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="RunChunk",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slope_ids", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("alive_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="chunks", to="scoring.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RunError",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("message", models.TextField(verbose_name="error")),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="errors",
                        to="scoring.run",
                        verbose_name="run",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "scoring error",
                "verbose_name_plural": "scoring errors",
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                ("fos", models.FloatField(null=True, verbose_name="factor of safety")),
                ("seismic_fos", models.FloatField(null=True, verbose_name="seismic factor of safety")),
                ("required_fos", models.FloatField(verbose_name="required factor")),
                (
                    "stability_state",
                    models.CharField(
                        choices=[
                            ("stable", "Stable"),
                            ("basically_stable", "Basically stable"),
                            ("under_stable", "Under-stable"),
                            ("unstable", "Unstable"),
                            ("not_assessed", "Not assessed"),
                        ],
                        max_length=20,
                        verbose_name="stability",
                    ),
                ),
                ("failure_likelihood", models.FloatField(null=True, verbose_name="failure likelihood")),
                (
                    "health_grade",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("A", "A – sound"),
                            ("B", "B – minor defects"),
                            ("C", "C – needs repair"),
                            ("D", "D – needs urgent work"),
                        ],
                        max_length=1,
                        verbose_name="health",
                    ),
                ),
                ("partial", models.BooleanField(verbose_name="partial grade")),
                ("likelihood", models.PositiveSmallIntegerField(verbose_name="likelihood")),
                ("consequence", models.PositiveSmallIntegerField(verbose_name="consequence")),
                ("risk", models.PositiveSmallIntegerField(verbose_name="risk")),
                (
                    "tier",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Urgent"), (1, "Needs measures"), (2, "Needs assessment"), (3, "Not flagged")],
                        verbose_name="list",
                    ),
                ),
                ("needs_measures", models.BooleanField(verbose_name="needs measures")),
                ("needs_assessment", models.BooleanField(verbose_name="needs assessment")),
                ("reasons", models.JSONField(verbose_name="reasons")),
                ("scored_at", models.DateTimeField(verbose_name="scored")),
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
                ("slope_revision", models.BigIntegerField()),
                ("recheck_on", models.DateField(null=True)),
                ("visit_due_on", models.DateField(verbose_name="visit due")),
                ("rank", models.FloatField()),
                ("code", models.CharField(max_length=100, verbose_name="code")),
                (
                    "basis",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scoring.basis",
                    ),
                ),
                (
                    "inspection",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inspections.inspection",
                    ),
                ),
            ],
            options={
                "verbose_name": "score",
                "verbose_name_plural": "risk list",
                "ordering": ["rank", "code"],
            },
        ),
        migrations.CreateModel(
            name="ScoreChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("fos", models.FloatField(null=True, verbose_name="factor of safety")),
                ("seismic_fos", models.FloatField(null=True, verbose_name="seismic factor of safety")),
                ("required_fos", models.FloatField(verbose_name="required factor")),
                (
                    "stability_state",
                    models.CharField(
                        choices=[
                            ("stable", "Stable"),
                            ("basically_stable", "Basically stable"),
                            ("under_stable", "Under-stable"),
                            ("unstable", "Unstable"),
                            ("not_assessed", "Not assessed"),
                        ],
                        max_length=20,
                        verbose_name="stability",
                    ),
                ),
                ("failure_likelihood", models.FloatField(null=True, verbose_name="failure likelihood")),
                (
                    "health_grade",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("A", "A – sound"),
                            ("B", "B – minor defects"),
                            ("C", "C – needs repair"),
                            ("D", "D – needs urgent work"),
                        ],
                        max_length=1,
                        verbose_name="health",
                    ),
                ),
                ("partial", models.BooleanField(verbose_name="partial grade")),
                ("likelihood", models.PositiveSmallIntegerField(verbose_name="likelihood")),
                ("consequence", models.PositiveSmallIntegerField(verbose_name="consequence")),
                ("risk", models.PositiveSmallIntegerField(verbose_name="risk")),
                (
                    "tier",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Urgent"), (1, "Needs measures"), (2, "Needs assessment"), (3, "Not flagged")],
                        verbose_name="list",
                    ),
                ),
                ("needs_measures", models.BooleanField(verbose_name="needs measures")),
                ("needs_assessment", models.BooleanField(verbose_name="needs assessment")),
                ("reasons", models.JSONField(verbose_name="reasons")),
                ("scored_at", models.DateTimeField(verbose_name="scored")),
                ("worsened", models.BooleanField(verbose_name="worsened")),
                (
                    "basis",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scoring.basis",
                    ),
                ),
                (
                    "inspection",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="inspections.inspection",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="score_changes",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "score change",
                "verbose_name_plural": "score history",
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("method", models.CharField(max_length=30, verbose_name="method")),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("stability", "Failure likelihood"),
                            ("fos", "Second opinion on the factor of safety"),
                            ("health", "Health grade"),
                        ],
                        max_length=10,
                        verbose_name="purpose",
                    ),
                ),
                ("trained_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="trained")),
                ("file", models.FileField(upload_to="models", verbose_name="file")),
                ("checksum", models.CharField(max_length=64, verbose_name="SHA-256 checksum")),
                ("libraries", models.JSONField(verbose_name="library versions")),
                ("card", models.JSONField(verbose_name="card")),
                ("preview", models.JSONField(null=True, verbose_name="changes if put in use")),
                ("promoted_at", models.DateTimeField(null=True, verbose_name="put in use")),
                ("rolled_back_at", models.DateTimeField(null=True, verbose_name="rolled back")),
                (
                    "trained_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="trained by",
                    ),
                ),
            ],
            options={
                "verbose_name": "model",
                "verbose_name_plural": "models",
            },
        ),
        migrations.AddConstraint(
            model_name="basis",
            constraint=models.UniqueConstraint(
                fields=("rule_set", "stability_model", "health_model", "program"), name="one_basis"
            ),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cleared_at", None)), fields=("slope", "cause"), name="one_open_flag_a_cause"
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                fields=["rank", "code", "health_grade", "stability_state", "likelihood"], name="risk_order"
            ),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(fields=["visit_due_on", "code"], name="visits_in_due_order"),
        ),
        migrations.AddIndex(
            model_name="scorechange",
            index=models.Index(condition=models.Q(("worsened", True)), fields=["scored_at"], name="worsened_since"),
        ),
    ]
