from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0010_calculation_sheets"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="likelihood_if_sound",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="likelihood_if_strengthened",
            field=models.PositiveSmallIntegerField(null=True),
        ),
    ]
