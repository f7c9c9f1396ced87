from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="likelihood_left",
            field=models.PositiveSmallIntegerField(default=1),
        ),
    ]
