import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0007_screening"),
        ("slopes", "0017_limits_of_learned_chances"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Backtest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="made")),
                ("as_of", models.DateField(verbose_name="list as of")),
                ("until", models.DateField(verbose_name="failures until")),
                ("results", models.JSONField(verbose_name="results")),
                ("file", models.FileField(upload_to="backtests", verbose_name="file")),
            ],
            options={
                "verbose_name": "back-test",
                "verbose_name_plural": "back-tests",
            },
        ),
        migrations.RemoveConstraint(
            model_name="basis",
            name="one_basis",
        ),
        migrations.AddField(
            model_name="basis",
            name="failure_model",
            field=models.CharField(blank=True, default="", max_length=100, verbose_name="model of failures"),
        ),
        migrations.AlterField(
            model_name="trainedmodel",
            name="task",
            field=models.CharField(
                choices=[
                    ("stability", "Failure likelihood"),
                    ("fos", "Second opinion on the factor of safety"),
                    ("health", "Health grade"),
                    ("failures", "Yearly chance of failure"),
                ],
                max_length=10,
                verbose_name="purpose",
            ),
        ),
        migrations.AddConstraint(
            model_name="basis",
            constraint=models.UniqueConstraint(
                fields=("rule_set", "stability_model", "health_model", "failure_model", "program"), name="one_basis"
            ),
        ),
        migrations.AddField(
            model_name="backtest",
            name="draft",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="slopes.ruleset",
                verbose_name="compared with",
            ),
        ),
        migrations.AddField(
            model_name="backtest",
            name="rule_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="slopes.ruleset",
                verbose_name="rule set",
            ),
        ),
        migrations.AddField(
            model_name="backtest",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="user",
            ),
        ),
    ]
