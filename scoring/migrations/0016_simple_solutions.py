from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0015_finding_the_out_of_date"),
    ]

    operations = [
        migrations.AddField(
            model_name="solution",
            name="simple_results",
            field=models.JSONField(default=dict),
        ),
    ]
