from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0014_system_status"),
    ]

    operations = [
        migrations.AlterField(
            model_name="token",
            name="scope",
            field=models.CharField(
                choices=[
                    ("full", "All that its user may do"),
                    ("readings", "Only posting readings"),
                    ("map", "Only reading the map layers, as a GIS does"),
                ],
                default="full",
                max_length=10,
                verbose_name="allows",
            ),
        ),
    ]
