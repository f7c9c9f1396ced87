from decimal import Decimal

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
        ("monitoring", "0001_initial"),
        ("scoring", "0001_initial"),
        ("slopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
            name="Measure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "need",
                    models.CharField(
                        choices=[
                            ("D1", "Clear drains and weepholes"),
                            ("D2", "Seal or rebuild the channel"),
                            ("S1", "Repair the frame"),
                            ("S2", "Regrade and replant"),
                            ("S3", "Repair the facing"),
                            ("S4", "Remove harmful vegetation"),
                            ("R1", "Repair wall cracks and joints"),
                            ("R2", "Grout and monitor the wall crack"),
                            ("R3", "Patch the wall top"),
                            ("R4", "Restrain the sliding wall"),
                            ("R5", "Underpin the wall"),
                            ("works", "Repair the protection works"),
                            ("drain", "Drain the slope"),
                            ("cut_back", "Cut the face back"),
                            ("unload", "Unload the crest"),
                            ("anchor", "Anchor the slope"),
                            ("strengthen", "Strengthen to an engineer's design"),
                            ("shallow", "Lay non-swelling cover with flexible support"),
                            ("rock", "Scale, net or bolt the rock face"),
                            ("failure", "Close off, clear and rebuild"),
                            ("alarm", "Investigate the instrument alarm"),
                            ("urgent_report", "Attend the urgent report"),
                        ],
                        max_length=20,
                        verbose_name="purpose",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="When blank, it is named after its purpose.",
                        max_length=200,
                        verbose_name="own name",
                    ),
                ),
                (
                    "unit_cost",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="When blank, the measure is unpriced, which is not free.",
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="unit cost",
                    ),
                ),
                (
                    "fixed_cost",
                    models.DecimalField(
                        decimal_places=2,
                        default=0,
                        help_text="Added once for each slope, as for setting up a site.",
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="fixed cost",
                    ),
                ),
                (
                    "days",
                    models.PositiveSmallIntegerField(
                        default=90,
                        help_text="Sets a work order's deadline, unless another is given.",
                        validators=[django.core.validators.MaxValueValidator(3650)],
                        verbose_name="days allowed",
                    ),
                ),
                (
                    "is_example",
                    models.BooleanField(
                        default=False,
                        help_text="Untick this once the price is the agency's own.",
                        verbose_name="example price",
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False, help_text="A retired measure is not proposed.", verbose_name="retired"
                    ),
                ),
            ],
            options={
                "verbose_name": "measure",
                "verbose_name_plural": "measures and prices",
            },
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
            name="Sizing",
            fields=[
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="slopes.slope",
                    ),
                ),
                ("inputs", models.CharField(max_length=40)),
                ("per_metre", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="DueVisit",
            fields=[],
            options={
                "verbose_name": "next visit",
                "verbose_name_plural": "next visits",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("scoring.score",),
        ),
        migrations.CreateModel(
            name="Programme",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "budget",
                    models.DecimalField(
                        decimal_places=2,
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="budget",
                    ),
                ),
                (
                    "cost",
                    models.DecimalField(
                        decimal_places=2,
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="estimated cost",
                    ),
                ),
                ("risk_reduction", models.PositiveIntegerField(verbose_name="risk removed")),
                ("accepted_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="accepted")),
                (
                    "accepted_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="accepted by",
                    ),
                ),
            ],
            options={
                "verbose_name": "programme",
                "verbose_name_plural": "accepted programmes",
            },
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("storm_seen_at", models.DateTimeField(editable=False, null=True)),
                ("due_on", models.DateField(verbose_name="due on")),
                ("called_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="called")),
                (
                    "called_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="called by",
                    ),
                ),
                (
                    "storm",
                    models.OneToOneField(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="monitoring.storm",
                        verbose_name="storm",
                    ),
                ),
            ],
            options={
                "verbose_name": "round",
                "verbose_name_plural": "rounds",
            },
        ),
        migrations.CreateModel(
            name="WorkOrder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "need",
                    models.CharField(
                        choices=[
                            ("D1", "Clear drains and weepholes"),
                            ("D2", "Seal or rebuild the channel"),
                            ("S1", "Repair the frame"),
                            ("S2", "Regrade and replant"),
                            ("S3", "Repair the facing"),
                            ("S4", "Remove harmful vegetation"),
                            ("R1", "Repair wall cracks and joints"),
                            ("R2", "Grout and monitor the wall crack"),
                            ("R3", "Patch the wall top"),
                            ("R4", "Restrain the sliding wall"),
                            ("R5", "Underpin the wall"),
                            ("works", "Repair the protection works"),
                            ("drain", "Drain the slope"),
                            ("cut_back", "Cut the face back"),
                            ("unload", "Unload the crest"),
                            ("anchor", "Anchor the slope"),
                            ("strengthen", "Strengthen to an engineer's design"),
                            ("shallow", "Lay non-swelling cover with flexible support"),
                            ("rock", "Scale, net or bolt the rock face"),
                            ("failure", "Close off, clear and rebuild"),
                            ("alarm", "Investigate the instrument alarm"),
                            ("urgent_report", "Attend the urgent report"),
                        ],
                        max_length=20,
                        verbose_name="purpose",
                    ),
                ),
                (
                    "quantity",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000.0),
                        ],
                        verbose_name="quantity",
                    ),
                ),
                (
                    "estimated_cost",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="Blank means unpriced.",
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="estimated cost",
                    ),
                ),
                (
                    "actual_cost",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        max_digits=24,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="actual cost",
                    ),
                ),
                ("deadline", models.DateField(verbose_name="deadline")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Not started"),
                            ("started", "Under way"),
                            ("finished", "Finished"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="open",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                ("notes", models.TextField(blank=True, max_length=10000, verbose_name="notes")),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="raised")),
                ("finished_on", models.DateField(blank=True, null=True, verbose_name="finished on")),
                ("closed_at", models.DateTimeField(editable=False, null=True)),
                ("fos_when_finished", models.FloatField(default=0, editable=False)),
                (
                    "flag",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="work_orders",
                        to="scoring.flag",
                        verbose_name="flag",
                    ),
                ),
                (
                    "measure",
                    models.ForeignKey(
                        null=True,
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
                    "programme",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="work_orders",
                        to="maintenance.programme",
                        verbose_name="programme",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="work_orders",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "work order",
                "verbose_name_plural": "work orders",
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("routine", "Routine visit"),
                            ("round", "Round"),
                            ("rain", "After heavy rain"),
                            ("after_works", "Re-inspection after works"),
                        ],
                        max_length=20,
                        verbose_name="purpose",
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, verbose_name="place in the round")),
                ("wet_fos", models.FloatField(null=True, verbose_name="factor of safety when wet")),
                ("due_on", models.DateField(verbose_name="due on")),
                ("since", models.DateField(default=django.utils.timezone.localdate)),
                ("called_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="called")),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "To do"), ("done", "Done"), ("cancelled", "Cancelled")],
                        default="open",
                        max_length=10,
                        verbose_name="status",
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned to",
                    ),
                ),
                (
                    "inspection",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inspections.inspection",
                        verbose_name="inspection",
                    ),
                ),
                (
                    "round",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="maintenance.round",
                        verbose_name="round",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
                (
                    "work_order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="maintenance.workorder",
                        verbose_name="work order",
                    ),
                ),
            ],
            options={
                "verbose_name": "visit",
                "verbose_name_plural": "called visits",
            },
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
        migrations.AddIndex(
            model_name="workorder",
            index=models.Index(fields=["status", "deadline"], name="orders_by_deadline"),
        ),
        migrations.AddConstraint(
            model_name="workorder",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ("open", "started"))),
                fields=("slope", "need"),
                name="one_unfinished_order_a_need",
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                condition=models.Q(("status", "open")), fields=["due_on", "position"], name="open_visits"
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("round", "slope"), name="one_visit_a_round"),
        ),
    ]
