from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_in(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    readings, notices = apps.get_model("monitoring.Reading").objects, apps.get_model("slopeasset.Notice").objects
    for alarm in apps.get_model("monitoring.Alarm").objects.select_related("instrument"):
        instrument = alarm.instrument
        if instrument.kind != "rain":
            # The datum may have been reset since. An alarm for a value shows what it was then.
            reading = readings.filter(instrument=instrument, time=int(alarm.read_at.timestamp())).first()
            alarm.datum = reading.value - alarm.value if reading and alarm.cause == "value" else instrument.datum or 0
            alarm.save(update_fields=["datum"])
        if alarm.slope_id is None:
            told = notices.filter(key=f"alarm:{alarm.pk}").values_list("districts", flat=True)
            alarm.districts.add(*(pk for pk in (instrument.district_id, *told) if pk is not None))


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0002_discarded_readings_and_alarm_basis"), ("slopeasset", "0002_initial")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
