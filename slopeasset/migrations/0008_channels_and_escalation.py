import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import slopeasset.notices.models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0007_undo_and_carried_choices"),
        ("slopes", "0013_screening"),
    ]

    operations = [
        migrations.CreateModel(
            name="Escalation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "minutes",
                    models.PositiveSmallIntegerField(
                        default=15,
                        help_text="An urgent notice that nobody has acknowledged or dealt with by then is sent again, up to three times.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes to wait",
                    ),
                ),
            ],
            options={
                "verbose_name": "escalation",
                "verbose_name_plural": "escalation",
            },
        ),
        migrations.AlterModelOptions(
            name="webhook",
            options={"verbose_name": "channel", "verbose_name_plural": "chat, SMS and webhooks"},
        ),
        migrations.RemoveConstraint(
            model_name="delivery",
            name="one_mail_a_notice",
        ),
        migrations.RemoveConstraint(
            model_name="delivery",
            name="one_post_a_notice",
        ),
        migrations.AddField(
            model_name="notice",
            name="acknowledged_at",
            field=models.DateTimeField(null=True, verbose_name="acknowledged"),
        ),
        migrations.AddField(
            model_name="notice",
            name="acknowledged_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="acknowledged by",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="escalates_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="notice",
            name="escalations",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="notice",
            name="is_urgent",
            field=models.BooleanField(default=False, verbose_name="urgent"),
        ),
        migrations.AddField(
            model_name="notice",
            name="original",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="slopeasset.notice"
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="mobile",
            field=models.CharField(
                blank=True,
                help_text="With its country code. Urgent notices are sent to it, if an SMS gateway is set.",
                max_length=16,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A\\+[1-9][0-9]{6,14}\\Z", "Write it as +8613800138000, with no spaces."
                    )
                ],
                verbose_name="mobile number",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="account",
            field=models.CharField(
                blank=True, help_text="The gateway's id for the key or account.", max_length=100, verbose_name="account"
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="next_send_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="webhook",
            name="sender",
            field=models.CharField(
                blank=True,
                help_text="The approved signature name, or the sending number.",
                max_length=100,
                verbose_name="sender",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="service",
            field=models.CharField(
                choices=[
                    ("webhook", "Webhook"),
                    ("wecom", "WeCom"),
                    ("dingtalk", "DingTalk"),
                    ("feishu", "Feishu"),
                    ("teams", "Teams"),
                    ("slack", "Slack"),
                    ("alibaba_sms", "SMS by Alibaba Cloud"),
                    ("twilio", "SMS by Twilio"),
                ],
                default="webhook",
                max_length=20,
                verbose_name="service",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="template",
            field=models.CharField(
                blank=True, help_text="Only for Alibaba Cloud.", max_length=100, verbose_name="template code"
            ),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="webhook",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="slopeasset.webhook",
                verbose_name="channel",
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
                    ("alarm", "Instrument alarm"),
                    ("alarm_corrected", "Alarm's reading corrected"),
                    ("silent_instrument", "Silent instrument"),
                    ("rain", "Heavy rain"),
                    ("rain_corrected", "Rain corrected"),
                    ("digest", "Morning digest"),
                    ("run_failed", "Scoring run failed"),
                    ("undelivered", "Notices are not getting through"),
                    ("escalation", "Not acknowledged"),
                    ("urgent_visit", "Urgent visit assigned"),
                ],
                max_length=20,
                verbose_name="kind",
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="secret",
            field=models.CharField(
                blank=True,
                default=slopeasset.notices.models.new_secret,
                help_text="A DingTalk or Feishu robot's secret, if it has one, or an SMS gateway's key. For a webhook, one is made if you leave this blank.",
                max_length=200,
                verbose_name="signing secret",
            ),
        ),
        migrations.AlterField(
            model_name="webhook",
            name="url",
            field=models.CharField(
                help_text="Paste the whole address that the service gives you.",
                max_length=1000,
                validators=[
                    django.core.validators.URLValidator(["http", "https"]),
                    slopeasset.notices.models.validate_no_password,
                ],
                verbose_name="address",
            ),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                condition=models.Q(("escalates_at__isnull", False)), fields=["escalates_at"], name="notices_to_escalate"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("webhook", None)), fields=("notice", "user"), name="one_mail_a_notice"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("user", None)), fields=("notice", "webhook"), name="one_post_a_notice"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(fields=("notice", "user", "webhook"), name="one_sms_a_notice"),
        ),
        migrations.AddField(
            model_name="escalation",
            name="people",
            field=models.ManyToManyField(
                blank=True,
                help_text="Each hears only of their own districts. Where none of them can, its managers and the administrators do. The second and third time, all its engineers and managers hear.",
                limit_choices_to=models.Q(
                    ("role__in", ["engineer", "manager"]), ("is_superuser", True), _connector="OR"
                ),
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="tell first",
            ),
        ),
    ]
