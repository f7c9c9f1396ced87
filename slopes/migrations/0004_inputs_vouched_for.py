"""Format 1 kept only an assessed slope's height, angle, ru and section. The audit log supplies the rest."""

from collections.abc import Iterable

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

SECTION_INPUTS = ("unit_weight", "cohesion", "friction_angle", "slope_angle", "height", "ru", "firm_base_depth")
ASSESSED_INPUTS = (
    *SECTION_INPUTS,
    *("kh", "material", "wall", "anchors", "drains"),
    *("softened_cohesion", "softened_friction_angle", "weathered_depth", "free_swell"),
)


def undone(values: dict[str, object], edits: Iterable[dict[str, list[object]]]) -> dict[str, object]:
    for changes in edits:
        values = values | {name: before for name, (before, _after) in changes.items() if name in values}
    return values


def recover_inputs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    slopes = apps.get_model("slopes", "Slope").objects
    log = apps.get_model("slopeasset", "AuditEntry").objects.order_by("-pk")
    edits = log.filter(kind="slopes.slope", action="changed").values_list("changes", flat=True)

    for assessment in apps.get_model("slopes", "Assessment").objects.all():
        own, recorded_at = edits.filter(slope=assessment.slope_id), assessment.recorded_at
        now = slopes.values(*ASSESSED_INPUTS).get(pk=assessment.slope_id)
        when_recorded = undone(now, own.filter(at__gt=recorded_at)) | assessment.conditions
        assessment.conditions = undone(when_recorded, own.filter(at__lte=recorded_at, at__date__gt=assessment.date))
        assessment.save(update_fields=["conditions"])

    for section in apps.get_model("slopes", "CrossSection").objects.all():
        saved = log.filter(kind="slopes.crosssection", slope=section.slope_id).first()
        since = edits.filter(slope=section.slope_id, pk__gt=saved.pk if saved else 0)
        section.register_when_saved = undone(slopes.values(*SECTION_INPUTS).get(pk=section.slope_id), since)
        section.save(update_fields=["register_when_saved"])


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0003_stored_code_paths"),
        ("slopes", "0003_withdrawal"),
    ]

    operations = [
        migrations.AlterField(
            model_name="assessment",
            name="reference",
            field=models.CharField(
                blank=True,
                help_text="Without one, a favourable finding does not overrule a failing calculation.",
                max_length=200,
                verbose_name="author or report",
            ),
        ),
        migrations.AlterField(
            model_name="crosssection",
            name="register_when_saved",
            field=models.JSONField(default=dict, editable=False, verbose_name="the register when it was saved"),
        ),
        migrations.RunPython(recover_inputs),
    ]
