import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0012_custom_fields"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="high_rock",
            field=models.FloatField(
                default=30.0,
                help_text="Recalled: JTG D30, not checked against its text.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(4000),
                ],
                verbose_name="a rock slope is high above (m)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="high_soil",
            field=models.FloatField(
                default=20.0,
                help_text="Recalled: JTG D30, not checked against its text.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(4000),
                ],
                verbose_name="a soil slope is high above (m)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="history_3",
            field=models.FloatField(
                default=0.3,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 3 from this many failures, once faded",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="history_4",
            field=models.FloatField(
                default=0.8,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 4 from this many failures, once faded",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="history_5",
            field=models.FloatField(
                default=2.5,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 5 from this many failures, once faded",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="history_years",
            field=models.IntegerField(
                default=10,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="years over which a failure fades",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="minor_share",
            field=models.FloatField(
                default=0.2,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="share of a failure that a minor fall counts as",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="screening_2",
            field=models.FloatField(
                default=8.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 2 from a screening of",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="screening_3",
            field=models.FloatField(
                default=18.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 3 from a screening of",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="screening_4",
            field=models.FloatField(
                default=35.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 4 from a screening of",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="screening_5",
            field=models.FloatField(
                default=55.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 5 from a screening of",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="stabilised_on",
            field=models.DateField(
                blank=True,
                help_text="When stabilising works were last finished. Earlier failures no longer raise its likelihood.",
                null=True,
                validators=[slopes.models.register.validate_not_future],
                verbose_name="stabilised on",
            ),
        ),
    ]
