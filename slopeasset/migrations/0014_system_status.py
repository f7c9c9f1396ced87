import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0013_tokens_at_upgrade"),
    ]

    operations = [
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time_zone", models.CharField(max_length=100, verbose_name="time zone")),
                ("is_zone_guessed", models.BooleanField(default=False)),
                ("clock_seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("clock_jumped_from", models.DateTimeField(null=True)),
                ("clock_jumped_to", models.DateTimeField(null=True)),
                ("backup_not_before", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "system status",
                "verbose_name_plural": "system status",
            },
        ),
        migrations.CreateModel(
            name="Pulse",
            fields=[
                ("part", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.AlterField(
            model_name="notice",
            name="kind",
            field=models.CharField(
                choices=[
                    ("urgent_report", "Urgent report"),
                    ("failure", "Slope failure"),
                    ("report_withdrawn", "Report withdrawn"),
                    ("new_slope", "New slope"),
                    ("alarm", "Instrument alarm"),
                    ("alarm_corrected", "Alarm's reading corrected"),
                    ("silent_instrument", "Silent instrument"),
                    ("rain", "Heavy rain"),
                    ("rain_corrected", "Rain corrected"),
                    ("road_advice", "Storm advice"),
                    ("road_closed", "Road closed"),
                    ("road_reopened", "Road reopened"),
                    ("closure_corrected", "Closure corrected"),
                    ("patrol", "Patrol"),
                    ("digest", "Morning digest"),
                    ("run_failed", "Scoring run failed"),
                    ("undelivered", "Notices are not getting through"),
                    ("system", "The system needs attention"),
                    ("escalation", "Not acknowledged"),
                    ("urgent_visit", "Urgent visit assigned"),
                    ("work_reported", "Work reported done"),
                    ("own_order", "News for an order's owner"),
                    ("token_expiring", "A token will stop soon"),
                    ("token_refused", "A token is being refused"),
                ],
                max_length=20,
                verbose_name="kind",
            ),
        ),
    ]
