import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0012_models_of_deterioration"),
        ("slopeasset", "0014_system_status"),
    ]

    operations = [
        # Each is worked out again when it is next asked for. Two like slopes' answers would clash.
        migrations.RunSQL("DELETE FROM scoring_longanswer", migrations.RunSQL.noop),
        migrations.RemoveConstraint(
            model_name="longanswer",
            name="one_long_answer",
        ),
        migrations.RemoveField(
            model_name="longanswer",
            name="slope",
        ),
        migrations.AlterField(
            model_name="longanswer",
            name="job",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="slopeasset.job"),
        ),
        migrations.AddConstraint(
            model_name="longanswer",
            constraint=models.UniqueConstraint(fields=("question", "inputs"), name="one_long_answer"),
        ),
    ]
