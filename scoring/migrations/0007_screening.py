import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import slopeasset.common.quantities
from scoring.models.screening import starter_screening_rules


def give_starter_rules(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    model = apps.get_model("scoring", "ScreeningRule")
    names = [field.name for field in model._meta.fields if field.name not in ("id", "rule_set")]
    for rule_set in apps.get_model("slopes", "RuleSet").objects.all():
        for rule in starter_screening_rules():
            model.objects.create(rule_set=rule_set, **{name: getattr(rule, name) for name in names})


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
