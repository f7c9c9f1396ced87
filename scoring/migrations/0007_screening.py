import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import slopeasset.common.quantities

# The starter as it stood then. Later changes to it must not reach rule sets that are frozen.
FIELDS = ("item", "source", "at_3", "at_9", "at_27", "at_81", "on_soil", "on_rock", "on_walls")
STARTER = (
    ("height", "height", 7.6, 15.2, 22.9, 30.5, True, True, True),
    ("slope angle", "slope_angle", 20, 27, 34, 45, True, False, False),
    ("slope angle", "slope_angle", 45, 55, 65, 75, False, True, False),
    ("drainage", "G4", 0, 1, 2, 3, True, True, True),
    ("cracks and steps", "G1", 0, 25, 50, 100, True, False, True),
    ("cracks and steps", "G2", 0, 25, 50, 100, True, False, True),
    ("block size", "K1", 0.3, 0.6, 0.9, 1.2, False, True, True),
    ("ditch", "K3", 0, 1, 2, 3, False, True, True),
    ("joints", "K4", 0, 1, 2, 3, False, True, True),
    ("how often it fails", "F1", 0, 1, 2, 3, True, True, True),
    ("how often it fails", "failures", 0.1, 0.2, 0.5, 1, True, True, True),
)


def give_starter_rules(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    model = apps.get_model("scoring", "ScreeningRule")
    for rule_set in apps.get_model("slopes", "RuleSet").objects.all():
        for rule in STARTER:
            model.objects.create(rule_set=rule_set, **dict(zip(FIELDS, rule, strict=True)))


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0006_ground_grade"),
        ("slopes", "0013_screening"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="evidence",
            field=models.CharField(
                blank=True,
                choices=[
                    ("assessment", "An engineer's assessment"),
                    ("analysis", "Analysis"),
                    ("screening", "Screening"),
                    ("none", "Nothing known"),
                ],
                default="",
                max_length=10,
                verbose_name="rests on",
            ),
        ),
        migrations.AddField(
            model_name="score",
            name="screening",
            field=models.FloatField(null=True, verbose_name="screening"),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="evidence",
            field=models.CharField(
                blank=True,
                choices=[
                    ("assessment", "An engineer's assessment"),
                    ("analysis", "Analysis"),
                    ("screening", "Screening"),
                    ("none", "Nothing known"),
                ],
                default="",
                max_length=10,
                verbose_name="rests on",
            ),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="screening",
            field=models.FloatField(null=True, verbose_name="screening"),
        ),
        migrations.CreateModel(
            name="ScreeningRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("item", models.CharField(max_length=60, verbose_name="item")),
                ("source", models.CharField(max_length=20, verbose_name="read from")),
                (
                    "at_3",
                    models.FloatField(
                        validators=[slopeasset.common.quantities.validate_finite], verbose_name="scores 3"
                    ),
                ),
                (
                    "at_9",
                    models.FloatField(
                        validators=[slopeasset.common.quantities.validate_finite], verbose_name="scores 9"
                    ),
                ),
                (
                    "at_27",
                    models.FloatField(
                        validators=[slopeasset.common.quantities.validate_finite], verbose_name="scores 27"
                    ),
                ),
                (
                    "at_81",
                    models.FloatField(
                        validators=[slopeasset.common.quantities.validate_finite], verbose_name="scores 81"
                    ),
                ),
                ("on_soil", models.BooleanField(default=True, verbose_name="soil")),
                ("on_rock", models.BooleanField(default=True, verbose_name="rock")),
                ("on_walls", models.BooleanField(default=True, verbose_name="walls too")),
                (
                    "rule_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="screening_rules", to="slopes.ruleset"
                    ),
                ),
            ],
            options={
                "verbose_name": "screening rule",
                "verbose_name_plural": "screening rules",
                "ordering": ["pk"],
            },
        ),
        migrations.RunPython(give_starter_rules, migrations.RunPython.noop),
    ]
