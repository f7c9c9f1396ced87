from decimal import Decimal

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0011_forecasts"),
        ("slopeasset", "0016_programmes_of_several_years"),
        ("slopes", "0019_failures_by_date"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ProgrammeItem",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("task", models.PositiveSmallIntegerField()),
                ("lines", models.JSONField()),
                ("is_example", models.BooleanField()),
                ("is_urgent", models.BooleanField()),
                ("must_do", models.BooleanField()),
                ("by_year", models.PositiveSmallIntegerField(null=True)),
                ("deferred_until", models.DateField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("must_do", "Funded: must be done"),
                            ("funded", "Funded"),
                            ("unfunded", "Unfunded"),
                            ("unpriced", "Unpriced"),
                            ("deferred", "Deferred"),
                        ],
                        max_length=10,
                    ),
                ),
                ("year", models.PositiveSmallIntegerField(null=True)),
                (
                    "cost",
                    models.DecimalField(
                        decimal_places=2,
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
                    "allowance",
                    models.DecimalField(
                        decimal_places=2,
                        default=0,
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="allowance for worsening",
                    ),
                ),
                (
                    "shared",
                    models.DecimalField(
                        decimal_places=2,
                        default=0,
                        max_digits=24,
                        validators=[
                            django.core.validators.MinValueValidator(Decimal("0")),
                            django.core.validators.MaxValueValidator(Decimal("1000000000000")),
                        ],
                        verbose_name="set-up saved",
                    ),
                ),
                ("loss_saved", models.FloatField(null=True)),
                ("assumed", models.FloatField()),
            ],
            options={
                "verbose_name": "programme item",
                "verbose_name_plural": "programme items",
            },
        ),
        migrations.AddField(
            model_name="programme",
            name="year",
            field=models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="year"),
        ),
        migrations.CreateModel(
            name="MultiYearProgramme",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("first_year", models.PositiveSmallIntegerField(verbose_name="first year")),
                ("budgets", models.JSONField(verbose_name="budgets")),
                ("must_do", models.JSONField(blank=True, default=list, verbose_name="must-do slopes")),
                (
                    "neighbours_within",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Slopes this close along one route pay one set-up cost, if they are done in the same year. The set-up cost is a measure's fixed cost. When blank, each slope pays its own.",
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(10000)],
                        verbose_name="neighbours within (m)",
                    ),
                ),
                ("is_withdrawn", models.BooleanField(default=False, verbose_name="Withdrawn")),
                ("version", models.PositiveIntegerField(default=0, verbose_name="version")),
                ("planned_at", models.DateTimeField(null=True, verbose_name="planned")),
                ("basis", models.JSONField(default=dict)),
                ("facts", models.JSONField(default=dict)),
                (
                    "district",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.district",
                        verbose_name="district",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="slopeasset.job"
                    ),
                ),
                (
                    "made_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="made by",
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="slopes.route",
                        verbose_name="route",
                    ),
                ),
            ],
            options={
                "verbose_name": "programme of several years",
                "verbose_name_plural": "programmes of several years",
            },
        ),
        migrations.AddField(
            model_name="programme",
            name="part_of",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="accepted_years",
                to="maintenance.multiyearprogramme",
                verbose_name="programme of several years",
            ),
        ),
        migrations.AddConstraint(
            model_name="programme",
            constraint=models.UniqueConstraint(fields=("part_of", "year"), name="a_year_is_accepted_once"),
        ),
        migrations.AddField(
            model_name="programmeitem",
            name="programme",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="maintenance.multiyearprogramme",
            ),
        ),
        migrations.AddField(
            model_name="programmeitem",
            name="slope",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="slopes.slope"
            ),
        ),
        migrations.AddField(
            model_name="programmeitem",
            name="together_with",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="slopes.slope",
            ),
        ),
        migrations.AddIndex(
            model_name="programmeitem",
            index=models.Index(fields=["programme", "year", "outcome"], name="items_by_year"),
        ),
    ]
