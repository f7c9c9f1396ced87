import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0019_failures_by_date"),
    ]

    operations = [
        migrations.AlterField(
            model_name="slope",
            name="consequence",
            field=models.IntegerField(
                blank=True,
                help_text="5 is the worst. When blank, it follows the road, or else the safety class.",
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="consequence",
            ),
        ),
        migrations.AlterField(
            model_name="stretch",
            name="gauge",
            field=models.CharField(
                blank=True,
                help_text="The code of the gauge that measures this stretch's rain.",
                max_length=100,
                verbose_name="rain gauge",
            ),
        ),
    ]
