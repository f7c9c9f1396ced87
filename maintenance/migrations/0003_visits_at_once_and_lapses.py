from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0002_hand_tables_to_desk"),
    ]

    operations = [
        migrations.AddField(
            model_name="visit",
            name="lapse",
            field=models.CharField(
                blank=True,
                choices=[("retired", "Cancelled: slope retired"), ("no_cause", "No longer called for")],
                editable=False,
                max_length=10,
            ),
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
                    ("alarm", "Visit at once: instrument alarm"),
                    ("urgent_report", "Visit at once: urgent report"),
                    ("failure", "Visit at once: failure"),
                ],
                max_length=20,
                verbose_name="purpose",
            ),
        ),
    ]
