from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0015_tokens_for_maps"),
    ]

    operations = [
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
                    ("programme", "Programme of several years"),
                    ("token_expiring", "A token will stop soon"),
                    ("token_refused", "A token is being refused"),
                ],
                max_length=20,
                verbose_name="kind",
            ),
        ),
    ]
