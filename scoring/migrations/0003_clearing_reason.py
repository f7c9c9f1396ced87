from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0002_likelihood_left"),
    ]

    operations = [
        migrations.AddField(
            model_name="flag",
            name="clearing_reason",
            field=models.TextField(blank=True, max_length=10000, verbose_name="engineer's reason for clearing"),
        ),
    ]
