from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def settle_superseded(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Note what each superseded inspection was before, and move its photos to the slope of its approved revision."""
    inspections = apps.get_model("inspections", "Inspection").objects
    entries = apps.get_model("slopeasset", "AuditEntry").objects.filter(kind="inspections.inspection", action="changed")
    for pk, slope in list(inspections.filter(status="superseded").values_list("pk", "slope")):
        for changes in entries.filter(slope=slope, record_id=str(pk)).values_list("changes", flat=True):
            before, after = changes.get("status", (None, None))
            if after == "superseded":
                inspections.filter(pk=pk).update(status_set_aside=before)
    for revision in inspections.filter(status="approved").exclude(revises=None).order_by("pk"):
        earlier = revision.revises
        while earlier:
            earlier.photos.exclude(slope=revision.slope_id).update(slope=revision.slope_id)
            earlier = earlier.revises


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0003_stored_code_paths"),
        ("inspections", "0002_withdrawal"),
    ]

    operations = [
        migrations.AddField(
            model_name="inspection",
            name="status_set_aside",
            field=models.CharField(
                blank=True,
                choices=[
                    ("submitted", "Awaiting review"),
                    ("approved", "Approved"),
                    ("returned", "Returned"),
                    ("superseded", "Superseded"),
                    ("withdrawn", "Withdrawn"),
                ],
                editable=False,
                max_length=10,
                verbose_name="status set aside",
            ),
        ),
        migrations.AddField(
            model_name="urgentreport",
            name="put_slope_back_in_use",
            field=models.BooleanField(default=False, editable=False, verbose_name="put its retired slope back in use"),
        ),
        migrations.RunPython(settle_superseded, migrations.RunPython.noop),
    ]
