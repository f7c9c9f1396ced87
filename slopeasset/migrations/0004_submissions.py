import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0003_stored_code_paths"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("location", models.TextField()),
                ("messages", models.TextField()),
            ],
        ),
    ]
