import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0009_documents"),
    ]

    operations = [
        migrations.AddField(
            model_name="failure",
            name="named_slope",
            field=models.CharField(blank=True, editable=False, max_length=100, verbose_name="slope first named"),
        ),
        migrations.AlterField(
            model_name="failure",
            name="closure_hours",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="road closed for (h)",
            ),
        ),
        migrations.AlterField(
            model_name="failure",
            name="resolved_on",
            field=models.DateField(
                blank=True,
                help_text="Only for a failure that has been dealt with already. Nobody is then told of it.",
                null=True,
                validators=[slopes.models.register.validate_not_future],
                verbose_name="resolved on",
            ),
        ),
    ]
