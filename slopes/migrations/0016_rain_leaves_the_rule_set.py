from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0007_triggers_from_rule_sets"),
        ("slopes", "0015_library_of_materials"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_12h",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_3h",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_3h_extreme",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_6h",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_day",
        ),
        migrations.RemoveField(
            model_name="ruleset",
            name="rain_day_extreme",
        ),
    ]
