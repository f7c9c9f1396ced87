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
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="District",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
            ],
            options={
                "verbose_name": "district",
                "verbose_name_plural": "districts",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
            ],
            options={
                "verbose_name": "route",
                "verbose_name_plural": "routes",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="RuleSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("notes", models.TextField(blank=True, max_length=10000, verbose_name="notes")),
                ("put_in_use_at", models.DateTimeField(editable=False, null=True, verbose_name="put in use")),
                (
                    "permanent_1",
                    models.FloatField(
                        default=1.35,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="permanent, class 1",
                    ),
                ),
                (
                    "permanent_2",
                    models.FloatField(
                        default=1.3,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="permanent, class 2",
                    ),
                ),
                (
                    "permanent_3",
                    models.FloatField(
                        default=1.25,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="permanent, class 3",
                    ),
                ),
                (
                    "temporary_1",
                    models.FloatField(
                        default=1.25,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="temporary, class 1",
                    ),
                ),
                (
                    "temporary_2",
                    models.FloatField(
                        default=1.2,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="temporary, class 2",
                    ),
                ),
                (
                    "temporary_3",
                    models.FloatField(
                        default=1.15,
                        help_text="Quoted: GB 50330-2013, read second-hand.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="temporary, class 3",
                    ),
                ),
                (
                    "seismic_1",
                    models.FloatField(
                        default=1.15,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="seismic, class 1",
                    ),
                ),
                (
                    "seismic_2",
                    models.FloatField(
                        default=1.1,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="seismic, class 2",
                    ),
                ),
                (
                    "seismic_3",
                    models.FloatField(
                        default=1.05,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="seismic, class 3",
                    ),
                ),
                (
                    "basically_stable_from",
                    models.FloatField(
                        default=1.05,
                        help_text="Standard: GB/T 32864-2016, table 7.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="basically stable from",
                    ),
                ),
                (
                    "assumed_ru",
                    models.FloatField(
                        default=0.25,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="ru assumed when blank",
                    ),
                ),
                (
                    "assessment_years",
                    models.IntegerField(
                        default=5,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(50),
                        ],
                        verbose_name="years that a favourable assessment lasts",
                    ),
                ),
                (
                    "shallow_depth",
                    models.FloatField(
                        default=2.0,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="depth of the weathered zone (m)",
                    ),
                ),
                (
                    "softened_share",
                    models.FloatField(
                        default=0.5,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="share of cohesion left after softening",
                    ),
                ),
                (
                    "shallow_required",
                    models.FloatField(
                        default=1.1,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="required factor, shallow check",
                    ),
                ),
                (
                    "grade_b_from",
                    models.FloatField(
                        default=1.5,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4),
                        ],
                        verbose_name="grade B from a weighted mean of",
                    ),
                ),
                (
                    "grade_c_from",
                    models.FloatField(
                        default=2.2,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4),
                        ],
                        verbose_name="grade C from a weighted mean of",
                    ),
                ),
                (
                    "grade_d_from",
                    models.FloatField(
                        default=3.0,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4),
                        ],
                        verbose_name="grade D from a weighted mean of",
                    ),
                ),
                (
                    "visit_months_a",
                    models.IntegerField(
                        default=12,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="months between visits, grade A",
                    ),
                ),
                (
                    "visit_months_b",
                    models.IntegerField(
                        default=6,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="months between visits, grade B",
                    ),
                ),
                (
                    "visit_months_c",
                    models.IntegerField(
                        default=3,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="months between visits, grade C",
                    ),
                ),
                (
                    "visit_months_d",
                    models.IntegerField(
                        default=1,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="months between visits, grade D",
                    ),
                ),
                (
                    "visit_months_flagged",
                    models.IntegerField(
                        default=3,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(120),
                        ],
                        verbose_name="most months between visits when measures are needed",
                    ),
                ),
                (
                    "rain_12h",
                    models.FloatField(
                        default=50.0,
                        help_text="Quoted: China's rainstorm signals, which are weather warnings and not failure thresholds.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="rain in 12 hours (mm)",
                    ),
                ),
                (
                    "rain_6h",
                    models.FloatField(
                        default=50.0,
                        help_text="Quoted: China's rainstorm signals, which are weather warnings and not failure thresholds.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="rain in 6 hours (mm)",
                    ),
                ),
                (
                    "rain_3h",
                    models.FloatField(
                        default=50.0,
                        help_text="Quoted: China's rainstorm signals, which are weather warnings and not failure thresholds.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="rain in 3 hours (mm)",
                    ),
                ),
                (
                    "rain_3h_extreme",
                    models.FloatField(
                        default=100.0,
                        help_text="Quoted: China's rainstorm signals, which are weather warnings and not failure thresholds.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="extreme rain in 3 hours (mm)",
                    ),
                ),
                (
                    "rain_day",
                    models.FloatField(
                        default=50.0,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="rain in a day, for daily gauges (mm)",
                    ),
                ),
                (
                    "rain_day_extreme",
                    models.FloatField(
                        default=100.0,
                        help_text="Ours: a starting value for an engineer to confirm.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2000),
                        ],
                        verbose_name="extreme rain in a day, for daily gauges (mm)",
                    ),
                ),
            ],
            options={
                "verbose_name": "rule set",
                "verbose_name_plural": "rule sets",
            },
        ),
        migrations.CreateModel(
            name="Slope",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=100, unique=True, verbose_name="code")),
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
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
                    "side",
                    models.CharField(
                        blank=True,
                        choices=[("left", "Left"), ("right", "Right"), ("both", "Both sides")],
                        max_length=5,
                        verbose_name="side",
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
                ("outline", models.JSONField(blank=True, null=True, verbose_name="outline (GeoJSON geometry)")),
                (
                    "material",
                    models.CharField(
                        blank=True,
                        choices=[("soil", "Soil"), ("expansive_soil", "Expansive soil"), ("rock", "Rock")],
                        max_length=20,
                        verbose_name="material",
                    ),
                ),
                (
                    "safety_class",
                    models.IntegerField(
                        blank=True,
                        help_text="1 is the most demanding, and is assumed when blank.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="safety class",
                    ),
                ),
                (
                    "consequence",
                    models.IntegerField(
                        blank=True,
                        help_text="5 is the worst. When blank, it follows the safety class.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ],
                        verbose_name="consequence",
                    ),
                ),
                ("temporary", models.BooleanField(blank=True, null=True, verbose_name="temporary")),
                (
                    "height",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(4000),
                        ],
                        verbose_name="height (m)",
                    ),
                ),
                (
                    "slope_angle",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(90),
                        ],
                        verbose_name="slope angle (°)",
                    ),
                ),
                (
                    "unit_weight",
                    models.FloatField(
                        blank=True,
                        null=True,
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
                    "ru",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, the rule set's value is assumed.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="pore-pressure ratio ru",
                    ),
                ),
                (
                    "kh",
                    models.FloatField(
                        blank=True,
                        help_text="When given, an earthquake load case is checked too.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                        verbose_name="seismic coefficient kh",
                    ),
                ),
                (
                    "firm_base_depth",
                    models.FloatField(
                        blank=True,
                        help_text="When blank, two heights are assumed.",
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(8000),
                        ],
                        verbose_name="firm base below the toe (m)",
                    ),
                ),
                (
                    "free_swell",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(500),
                        ],
                        verbose_name="free swell ratio (%)",
                    ),
                ),
                (
                    "softened_cohesion",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="softened cohesion (kPa)",
                    ),
                ),
                (
                    "softened_friction_angle",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(70),
                        ],
                        verbose_name="softened friction angle (°)",
                    ),
                ),
                (
                    "weathered_depth",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0.1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="depth of the weathered zone (m)",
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
                    "ru_sd",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(0.5),
                        ],
                        verbose_name="standard deviation of ru",
                    ),
                ),
                ("drains", models.BooleanField(blank=True, null=True, verbose_name="drains")),
                ("surface", models.BooleanField(blank=True, null=True, verbose_name="surface protection")),
                ("wall", models.BooleanField(blank=True, null=True, verbose_name="retaining wall or piles")),
                ("anchors", models.BooleanField(blank=True, null=True, verbose_name="anchors")),
                (
                    "datum_reset_on",
                    models.DateField(
                        blank=True,
                        help_text="After completed works. Sliding and settlement measured before this day no longer count.",
                        null=True,
                        validators=[slopes.models.register.validate_not_future],
                        verbose_name="wall datum reset on",
                    ),
                ),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
                (
                    "original_text",
                    models.JSONField(blank=True, default=dict, verbose_name="original text of interpreted values"),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="A retired slope keeps its records, but leaves the lists.",
                        verbose_name="retired",
                    ),
                ),
                (
                    "registered_on",
                    models.DateField(
                        default=django.utils.timezone.localdate, editable=False, verbose_name="registered on"
                    ),
                ),
                ("revision", models.BigIntegerField(default=slopes.models.register.new_revision, editable=False)),
                (
                    "district",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="slopes.district",
                        verbose_name="district",
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="slopes.route",
                        verbose_name="route",
                    ),
                ),
            ],
            options={
                "verbose_name": "slope",
                "verbose_name_plural": "slopes",
            },
        ),
        migrations.CreateModel(
            name="Failure",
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
                ("kind", models.CharField(blank=True, max_length=100, verbose_name="type")),
                (
                    "volume",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000000000),
                        ],
                        verbose_name="volume (m³)",
                    ),
                ),
                ("is_history", models.BooleanField(default=False, editable=False, verbose_name="history")),
                ("extra", models.JSONField(blank=True, default=dict, verbose_name="other columns")),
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
                "verbose_name": "failure",
                "verbose_name_plural": "failures",
            },
        ),
        migrations.CreateModel(
            name="CrossSection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("geometry", models.JSONField(verbose_name="geometry")),
                (
                    "includes_supports",
                    models.BooleanField(
                        default=False,
                        help_text="Until it does, a supported slope's factor of safety is only indicative.",
                        verbose_name="includes the slope's wall or piles",
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="The six parameters are used in place of a retired section.",
                        verbose_name="retired",
                    ),
                ),
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="section",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "cross-section",
                "verbose_name_plural": "cross-sections",
            },
        ),
        migrations.CreateModel(
            name="Assessment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "date",
                    models.DateField(
                        default=django.utils.timezone.localdate,
                        validators=[slopes.models.register.validate_not_future],
                        verbose_name="date",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("stable", "Stable"),
                            ("basically_stable", "Basically stable"),
                            ("under_stable", "Under-stable"),
                            ("unstable", "Unstable"),
                        ],
                        help_text="Give a finding, a factor of safety, or both. The worse one counts.",
                        max_length=20,
                        verbose_name="finding",
                    ),
                ),
                (
                    "fos",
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
                    "expires_on",
                    models.DateField(
                        blank=True,
                        help_text="When blank, the rule set's term applies. An adverse finding never expires.",
                        null=True,
                        verbose_name="expires on",
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=200, verbose_name="author or report")),
                ("notes", models.TextField(blank=True, max_length=10000, verbose_name="notes")),
                (
                    "recorded_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="recorded"),
                ),
                ("conditions", models.JSONField(default=dict, editable=False)),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
                    ),
                ),
            ],
            options={
                "verbose_name": "engineer's assessment",
                "verbose_name_plural": "engineers' assessments",
            },
        ),
        migrations.AddIndex(
            model_name="slope",
            index=models.Index(fields=["route", "chainage_start"], name="slope_along_route"),
        ),
        migrations.AddIndex(
            model_name="slope",
            index=models.Index(fields=["longitude", "latitude"], name="slope_position"),
        ),
    ]
