from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_those_with_forecasts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    states = apps.get_model("monitoring", "InstrumentState").objects
    states.exclude(failure_earliest=None).update(accelerating=True)


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0003_datums_and_districts_of_alarms"),
    ]

    operations = [
        migrations.AddField(
            model_name="instrumentstate",
            name="accelerating",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="alarm",
            name="cause",
            field=models.CharField(
                choices=[
                    ("value", "Value"),
                    ("rate", "Rate"),
                    ("forecast", "Failure forecast"),
                    ("rapid", "Rapid movement"),
                ],
                max_length=10,
                verbose_name="cause",
            ),
        ),
        migrations.RunPython(mark_those_with_forecasts, migrations.RunPython.noop),
    ]
