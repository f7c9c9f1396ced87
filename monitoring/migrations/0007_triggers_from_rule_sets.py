from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# Each field of the rule set: its level, its window and its starter value.
FIELDS = {
    "rain_12h": ("watch", 12, 50),
    "rain_6h": ("patrol", 6, 50),
    "rain_3h": ("patrol", 3, 50),
    "rain_3h_extreme": ("close", 3, 100),
    "rain_day": ("watch", 24, 50),
    "rain_day_extreme": ("patrol", 24, 100),
}


def keep_edited_values(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Those of the rule set in use take the starters' places. Those of other rule sets are kept as retired triggers.

    The starters that nobody edited are added after migrating.
    """
    rule_sets, trigger = apps.get_model("slopes.RuleSet").objects, apps.get_model("monitoring.RainTrigger")
    in_use = rule_sets.exclude(put_in_use_at=None).order_by("-put_in_use_at").first()
    trigger.objects.bulk_create(
        trigger(
            level=level,
            hours=hours,
            millimetres=getattr(rules, name),
            source=rules.name,
            starter=name if rules == in_use else "",
            retired=rules != in_use,
        )
        for rules in rule_sets.order_by("pk")
        for name, (level, hours, starter) in FIELDS.items()
        if getattr(rules, name) != starter
    )


class Migration(migrations.Migration):
    dependencies = [("monitoring", "0006_rain_triggers_and_forecasts")]

    operations = [migrations.RunPython(keep_edited_values, migrations.RunPython.noop)]
