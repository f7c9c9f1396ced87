from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0010_notice_of_new_slope"),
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
                    ("escalation", "Not acknowledged"),
                    ("urgent_visit", "Urgent visit assigned"),
                    ("work_reported", "Work reported done"),
                    ("own_order", "News for an order's owner"),
                ],
                max_length=20,
                verbose_name="kind",
            ),
        ),
        migrations.AlterField(
            model_name="user",
            name="role",
            field=models.CharField(
                choices=[
                    ("inspector", "Inspector"),
                    ("engineer", "Engineer"),
                    ("manager", "Manager"),
                    ("viewer", "Viewer"),
                    ("contractor", "Contractor"),
                ],
                default="viewer",
                max_length=10,
                verbose_name="role",
            ),
        ),
    ]
