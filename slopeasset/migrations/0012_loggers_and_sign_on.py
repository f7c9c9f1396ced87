import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("monitoring", "0007_triggers_from_rule_sets"),
        ("slopeasset", "0011_contractors"),
        ("slopes", "0018_load_cases"),
    ]

    operations = [
        migrations.CreateModel(
            name="ResetRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name_digest", models.CharField(max_length=64)),
                ("address", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SignOnGroup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="Its name or id, exactly as the provider sends it.",
                        max_length=255,
                        unique=True,
                        verbose_name="group name",
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("engineer", "Engineer"),
                            ("manager", "Manager"),
                            ("inspector", "Inspector"),
                            ("contractor", "Contractor"),
                            ("viewer", "Viewer"),
                        ],
                        help_text="When blank, the group only adds districts to the role that another group gives.",
                        max_length=10,
                        verbose_name="role",
                    ),
                ),
                (
                    "all_districts",
                    models.BooleanField(
                        default=False,
                        help_text="Also shows slopes that have no district.",
                        verbose_name="all districts",
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
            ],
            options={
                "verbose_name": "sign-on group",
                "verbose_name_plural": "sign-on groups",
            },
        ),
        migrations.CreateModel(
            name="Logger",
            fields=[],
            options={
                "verbose_name": "logger",
                "verbose_name_plural": "loggers",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("slopeasset.user",),
        ),
        migrations.AlterModelManagers(
            name="user",
            managers=[],
        ),
        migrations.AddField(
            model_name="token",
            name="last_refused_at",
            field=models.DateTimeField(editable=False, null=True, verbose_name="last refused"),
        ),
        migrations.AddField(
            model_name="token",
            name="refusals",
            field=models.PositiveSmallIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="token",
            name="sends_readings",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="instruments",
            field=models.ManyToManyField(
                blank=True, related_name="loggers", to="monitoring.instrument", verbose_name="instruments"
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="is_logger",
            field=models.BooleanField(default=False, editable=False, verbose_name="logger"),
        ),
        migrations.AddField(
            model_name="user",
            name="password_reset_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="sso_issuer",
            field=models.CharField(blank=True, editable=False, max_length=255, verbose_name="single sign-on provider"),
        ),
        migrations.AddField(
            model_name="user",
            name="sso_subject",
            field=models.CharField(
                blank=True,
                help_text="The provider's id for this person, which it calls the subject. Whoever has it signs in as this user, and their groups set the role and districts each time.",
                max_length=255,
                verbose_name="single sign-on id",
            ),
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
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("sso_subject", ""), _negated=True),
                fields=("sso_issuer", "sso_subject"),
                name="one_user_a_subject",
            ),
        ),
        migrations.AddField(
            model_name="signongroup",
            name="districts",
            field=models.ManyToManyField(blank=True, related_name="+", to="slopes.district", verbose_name="districts"),
        ),
    ]
