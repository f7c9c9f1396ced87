from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0011_likelihoods_ahead"),
    ]

    operations = [
        migrations.AlterField(
            model_name="trainedmodel",
            name="task",
            field=models.CharField(
                choices=[
                    ("stability", "Failure likelihood"),
                    ("fos", "Second opinion on the factor of safety"),
                    ("health", "Health grade"),
                    ("failures", "Yearly chance of failure"),
                    ("deterioration", "Deterioration"),
                ],
                max_length=20,
                verbose_name="purpose",
            ),
        ),
    ]
