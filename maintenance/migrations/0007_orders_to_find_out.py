import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0006_closures_and_patrols"),
        ("scoring", "0008_backtests_and_learned_chances"),
    ]

    operations = [
        migrations.AddField(
            model_name="workorder",
            name="is_called_for",
            field=models.BooleanField(default=True, editable=False),
        ),
        migrations.AlterField(
            model_name="visit",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("routine", "Routine visit"),
                    ("round", "Round"),
                    ("rain", "After heavy rain"),
                    ("after_works", "Re-inspection after works"),
                    ("screening", "Screening visit: see every item of the ground"),
                    ("alarm", "Visit at once: instrument alarm"),
                    ("urgent_report", "Visit at once: urgent report"),
                    ("failure", "Visit at once: failure"),
                ],
                max_length=20,
                verbose_name="purpose",
            ),
        ),
        migrations.AlterField(
            model_name="workorder",
            name="flag",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="work_orders",
                to="scoring.flag",
                verbose_name="flag",
            ),
        ),
    ]
