import django.core.validators
import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import slopeasset.common.quantities

# The starter as it stood then. Later changes to it must not reach rule sets that are frozen.
FIELDS = ("mechanism", "load_case", "factor", "source", "safety_class", "temporary", "roads")
STARTER = (
    ("slip", "normal", 1.35, "gb_50330_quoted", 1, False, ""),
    ("slip", "normal", 1.3, "gb_50330_quoted", 2, False, ""),
    ("slip", "normal", 1.25, "gb_50330_quoted", 3, False, ""),
    ("slip", "normal", 1.25, "gb_50330_quoted", 1, True, ""),
    ("slip", "normal", 1.2, "gb_50330_quoted", 2, True, ""),
    ("slip", "normal", 1.15, "gb_50330_quoted", 3, True, ""),
    ("slip", "storm", 1.05, "ours", None, None, ""),
    ("slip", "seismic", 1.15, "ours", 1, None, ""),
    ("slip", "seismic", 1.1, "ours", 2, None, ""),
    ("slip", "seismic", 1.05, "ours", 3, None, ""),
    ("sliding", "normal", 1.3, "gb_50330_recalled", None, None, ""),
    ("sliding", "storm", 1.1, "ours", None, None, ""),
    ("sliding", "seismic", 1.1, "gb_50330_recalled", None, None, ""),
    ("overturning", "normal", 1.6, "gb_50330_recalled", None, None, ""),
    ("overturning", "storm", 1.3, "ours", None, None, ""),
    ("overturning", "seismic", 1.3, "gb_50330_recalled", None, None, ""),
    ("bearing", "normal", 2.0, "ours", None, None, ""),
    ("bearing", "storm", 1.5, "ours", None, None, ""),
    ("bearing", "seismic", 1.5, "ours", None, None, ""),
)


def give_required_factors(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Each rule set keeps the figures of its own fields, and gains the starter's for storms and walls."""
    model = apps.get_model("scoring", "RequiredFactor")
    for rule_set in apps.get_model("slopes", "RuleSet").objects.all():
        for values in STARTER:
            row = model(rule_set=rule_set, **dict(zip(FIELDS, values, strict=True)))
            if row.safety_class:
                kind = "seismic" if row.load_case == "seismic" else "temporary" if row.temporary else "permanent"
                if (factor := getattr(rule_set, f"{kind}_{row.safety_class}")) != row.factor:
                    row.factor, row.source = factor, "agency"
            row.save()


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0008_backtests_and_learned_chances"),
        ("slopeasset", "0009_notices_of_storm_nights"),
        ("slopes", "0017_limits_of_learned_chances"),
    ]

    operations = [
        migrations.CreateModel(
            name="Solution",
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
                ("results", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="score",
            name="load_case",
            field=models.CharField(blank=True, default="", max_length=20, verbose_name="load case"),
        ),
        migrations.AddField(
            model_name="score",
            name="method",
            field=models.CharField(blank=True, default="", max_length=20, verbose_name="method"),
        ),
        migrations.AddField(
            model_name="score",
            name="storm_fos",
            field=models.FloatField(null=True, verbose_name="storm factor of safety"),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="load_case",
            field=models.CharField(blank=True, default="", max_length=20, verbose_name="load case"),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="method",
            field=models.CharField(blank=True, default="", max_length=20, verbose_name="method"),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="storm_fos",
            field=models.FloatField(null=True, verbose_name="storm factor of safety"),
        ),
        migrations.CreateModel(
            name="RequiredFactor",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "mechanism",
                    models.CharField(
                        choices=[
                            ("slip", "slip through the ground"),
                            ("planar", "slab sliding on a joint"),
                            ("wedge", "wedge sliding between joints"),
                            ("sliding", "wall sliding on its base"),
                            ("overturning", "wall overturning"),
                            ("bearing", "ground failing under the wall's base"),
                        ],
                        max_length=20,
                        verbose_name="Way of failing",
                    ),
                ),
                (
                    "load_case",
                    models.CharField(
                        choices=[
                            ("normal", "normal conditions"),
                            ("storm", "in a storm"),
                            ("seismic", "in an earthquake"),
                        ],
                        max_length=20,
                        verbose_name="load case",
                    ),
                ),
                (
                    "safety_class",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(3),
                        ],
                        verbose_name="safety class",
                    ),
                ),
                (
                    "temporary",
                    models.BooleanField(
                        blank=True,
                        choices=[(False, "permanent"), (True, "temporary")],
                        null=True,
                        verbose_name="temporary",
                    ),
                ),
                (
                    "roads",
                    models.CharField(
                        blank=True,
                        choices=[("major", "Expressway or class 1 road"), ("other", "Any lesser road")],
                        max_length=10,
                        verbose_name="road",
                    ),
                ),
                (
                    "factor",
                    models.FloatField(
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ],
                        verbose_name="required factor",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("gb_50330_quoted", "Quoted: GB 50330-2013, read second-hand."),
                            ("gb_50330_recalled", "Recalled: GB 50330, not checked against its text."),
                            ("jtg_d30_recalled", "Recalled: JTG D30, not checked against its text."),
                            ("ours", "Ours: a starting value for an engineer to confirm."),
                            ("agency", "The agency's own."),
                        ],
                        default="agency",
                        max_length=20,
                        verbose_name="source",
                    ),
                ),
                (
                    "rule_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="required_factors",
                        to="slopes.ruleset",
                    ),
                ),
            ],
            options={
                "verbose_name": "required factor",
                "verbose_name_plural": "Required factors of safety",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="LongAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("question", models.CharField(max_length=20)),
                ("inputs", models.CharField(max_length=40)),
                ("figures", models.JSONField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="slopeasset.job"
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="slopes.slope"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("slope", "question"), name="one_long_answer")],
            },
        ),
        migrations.RunPython(give_required_factors, migrations.RunPython.noop),
    ]
