import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0009_load_cases"),
        ("slopes", "0017_limits_of_learned_chances"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="ruleset",
            name="permanent_1",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="permanent_2",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="permanent_3",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="seismic_1",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="seismic_2",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="seismic_3",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="temporary_1",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="temporary_2",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="temporary_3",
        ),
        migrations.AddField(
            model_name="ruleset",
            name="storm_ru_most",
            field=models.FloatField(
                default=0.5,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="most that an assumed storm raises ru to",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="storm_ru_rise",
            field=models.FloatField(
                default=0.15,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="rise of ru in an assumed storm",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="saturated_cohesion",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(10000),
                ],
                verbose_name="saturated cohesion (kPa)",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="saturated_friction_angle",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(70),
                ],
                verbose_name="saturated friction angle (°)",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="saturated_unit_weight",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(8),
                    django.core.validators.MaxValueValidator(35),
                ],
                verbose_name="saturated unit weight (kN/m³)",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="storm_ru",
            field=models.FloatField(
                blank=True,
                help_text="When blank, a storm is assumed, and a shortfall in it means only that the slope needs assessment.",
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="ru in a storm",
            ),
        ),
    ]
