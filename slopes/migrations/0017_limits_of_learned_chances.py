import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0016_rain_leaves_the_rule_set"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="chance_3",
            field=models.FloatField(
                default=2.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 3 from a learned yearly chance of (per cent)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="chance_4",
            field=models.FloatField(
                default=5.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 4 from a learned yearly chance of (per cent)",
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="chance_5",
            field=models.FloatField(
                default=20.0,
                help_text="Ours: a starting value for an engineer to confirm.",
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.01),
                    django.core.validators.MaxValueValidator(100),
                ],
                verbose_name="likelihood 5 from a learned yearly chance of (per cent)",
            ),
        ),
    ]
