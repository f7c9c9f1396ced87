import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.benches


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0013_screening"),
    ]

    operations = [
        migrations.AlterField(
            model_name="slope",
            name="benches",
            field=models.CharField(
                blank=True,
                help_text="Each bench as height@face, from the toe up: 8@1:0.75/8@1:1. A face may be in degrees.",
                max_length=200,
                validators=[slopes.benches.validate_benches],
                verbose_name="benches",
            ),
        ),
        migrations.AlterField(
            model_name="slope",
            name="berm_width",
            field=models.FloatField(
                blank=True,
                help_text="The level strip between two benches. When blank, none is assumed.",
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(200),
                ],
                verbose_name="berm width (m)",
            ),
        ),
    ]
