import django.core.validators
from django.db import migrations, models

import slopeasset.common.quantities
import slopes.models.register


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0005_back_in_use"),
    ]

    operations = [
        migrations.AddField(
            model_name="slope",
            name="benches",
            field=models.CharField(blank=True, max_length=200, verbose_name="benches"),
        ),
        migrations.AddField(
            model_name="slope",
            name="berm_width",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(200),
                ],
                verbose_name="berm width (m)",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="length",
            field=models.FloatField(
                blank=True,
                help_text="Along the road. When blank, it is taken from the chainages.",
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.1),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="length (m)",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="prior_likelihood",
            field=models.IntegerField(
                blank=True,
                help_text="The agency's own rating, as a likelihood from 1 to 5, the worst. A complete visit replaces it.",
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(5),
                ],
                verbose_name="earlier rating",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="prior_rated_on",
            field=models.DateField(
                blank=True,
                null=True,
                validators=[slopes.models.register.validate_not_future],
                verbose_name="earlier rating made on",
            ),
        ),
        migrations.AddField(
            model_name="slope",
            name="slope_type",
            field=models.CharField(
                blank=True,
                choices=[
                    ("cut", "Cutting"),
                    ("fill", "Embankment"),
                    ("natural", "Natural slope"),
                    ("wall", "Retaining wall"),
                ],
                max_length=10,
                verbose_name="kind of slope",
            ),
        ),
        migrations.AlterField(
            model_name="slope",
            name="material",
            field=models.CharField(
                blank=True,
                choices=[
                    ("soil", "Soil"),
                    ("expansive_soil", "Expansive soil"),
                    ("rock", "Rock"),
                    ("mixed", "Soil and rock"),
                ],
                max_length=20,
                verbose_name="material",
            ),
        ),
    ]
