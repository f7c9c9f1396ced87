from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0005_occasion_of_worsening"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="ground_grade",
            field=models.CharField(
                blank=True,
                choices=[
                    ("A", "A – sound"),
                    ("B", "B – minor defects"),
                    ("C", "C – needs repair"),
                    ("D", "D – needs urgent work"),
                ],
                default="",
                max_length=1,
                verbose_name="ground grade",
            ),
        ),
        migrations.AddField(
            model_name="score",
            name="ground_partial",
            field=models.BooleanField(default=False, verbose_name="partial ground grade"),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="ground_grade",
            field=models.CharField(
                blank=True,
                choices=[
                    ("A", "A – sound"),
                    ("B", "B – minor defects"),
                    ("C", "C – needs repair"),
                    ("D", "D – needs urgent work"),
                ],
                default="",
                max_length=1,
                verbose_name="ground grade",
            ),
        ),
        migrations.AddField(
            model_name="scorechange",
            name="ground_partial",
            field=models.BooleanField(default=False, verbose_name="partial ground grade"),
        ),
        migrations.AlterField(
            model_name="flag",
            name="cause",
            field=models.CharField(
                choices=[
                    ("failure", "Failure"),
                    ("alarm", "Instrument alarm"),
                    ("urgent_report", "Urgent report"),
                    ("stability", "Stability"),
                    ("health", "Health of the works"),
                    ("ground", "Ground"),
                ],
                max_length=20,
                verbose_name="cause",
            ),
        ),
    ]
