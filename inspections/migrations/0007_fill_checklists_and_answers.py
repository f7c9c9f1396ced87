"""Every rule set gets the whole starter checklist, and each inspection's 14 columns move into its answers."""

from pathlib import Path

import orjson
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

# The starter as it stood then. Later changes to it must not reach rule sets that are frozen.
STARTER = Path(__file__).with_name("0007_starter_checklist.json")
COLUMNS = ("D1", "D2", "S1", "S2", "S3", "S4", "R1", "R2", "R3", "R4", "R5", "C1", "C2", "C3")
LIMITS = ("b_from", "c_from", "d_from")
THE_AGENCYS = (*LIMITS, "importance", "weight")


def fill_checklists(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    model = apps.get_model("inspections", "ChecklistItem")
    for rule_set in apps.get_model("slopes", "RuleSet").objects.all():
        stored = {row.code: row for row in model.objects.filter(rule_set=rule_set)}
        for place, values in enumerate(orjson.loads(STARTER.read_bytes()), start=1):
            if row := stored.get(values["code"]):
                if any(getattr(row, name) != values[name] for name in LIMITS):
                    values["source"] = ""
                values |= {name: getattr(row, name) for name in THE_AGENCYS} | {"pk": row.pk}
            model(**values, rule_set=rule_set, position=10 * place).save()


def follow_the_new_name(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    entries = apps.get_model("slopeasset", "AuditEntry").objects
    entries.filter(slope=None, kind="inspections.indicatorrule").update(kind="inspections.checklistitem")


def _as_answers(*values: float | None) -> str:
    return orjson.dumps({code: one for code, one in zip(COLUMNS, values, strict=True) if one is not None}).decode()


def move_answers(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    connection = schema_editor.connection
    if connection.vendor == "sqlite":
        # SQLite's own JSON functions keep only 15 digits of a number.
        connection.connection.create_function("as_answers", len(COLUMNS), _as_answers)
        answers = f"as_answers({', '.join(COLUMNS)})"
    else:
        pairs = ", ".join(f"'{code}', {schema_editor.quote_name(code)}" for code in COLUMNS)
        answers = f"jsonb_strip_nulls(jsonb_build_object({pairs}))"
    schema_editor.execute(f"UPDATE inspections_inspection SET answers = {answers}")


class Migration(migrations.Migration):
    dependencies = [("inspections", "0006_checklist_items"), ("slopeasset", "0007_undo_and_carried_choices")]
    operations = [migrations.RunPython(step) for step in (fill_checklists, follow_the_new_name, move_answers)]
