from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0008_backtests"),
        ("slopes", "0015_model_of_failures"),
    ]

    operations = [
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
    ]
