import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0008_rates_and_prices_of_failures"),
    ]

    operations = [
        migrations.AddField(
            model_name="measure",
            name="effect",
            field=models.CharField(
                blank=True,
                choices=[
                    ("grade_a", "Brings it to grade A"),
                    ("grade_b", "Brings it to grade B"),
                    ("strengthens", "Mends its stability"),
                    ("attends", "Ends the emergency"),
                    ("finds_out", "Only finds out"),
                ],
                default="",
                help_text="When blank, ours is assumed: upkeep brings a slope to grade A, and a repair to grade B.",
                max_length=12,
                verbose_name="effect",
            ),
        ),
        migrations.AddField(
            model_name="measure",
            name="service_life",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="How long the slope keeps its new grade before it ages again, or how long strengthening lasts. When blank, ours is assumed.",
                null=True,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(200)],
                verbose_name="service life (years)",
            ),
        ),
    ]
