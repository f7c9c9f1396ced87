from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("desk", "0003_tallies_of_years"),
    ]

    operations = [
        migrations.AddField(
            model_name="digest",
            name="is_premature",
            field=models.BooleanField(default=False),
        ),
    ]
