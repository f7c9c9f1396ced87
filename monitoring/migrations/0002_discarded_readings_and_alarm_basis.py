import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("monitoring", "0001_initial"),
        ("slopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="alarm",
            name="basis",
            field=models.CharField(
                choices=[
                    ("standing", "The reading behind this alarm stands."),
                    (
                        "revised",
                        "The reading behind this alarm was corrected or withdrawn, but the alarm level was still reached.",
                    ),
                    (
                        "disproved",
                        "The reading behind this alarm was corrected or withdrawn, and no other reaches the alarm level.",
                    ),
                ],
                default="standing",
                max_length=10,
                verbose_name="readings",
            ),
        ),
        migrations.AddField(
            model_name="alarm",
            name="datum",
            field=models.FloatField(default=0, verbose_name="datum"),
        ),
        migrations.AddField(
            model_name="alarm",
            name="districts",
            field=models.ManyToManyField(related_name="+", to="slopes.district"),
        ),
        migrations.CreateModel(
            name="DiscardedReading",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("time", models.BigIntegerField()),
                ("value", models.FloatField()),
                ("withdrawn", models.BooleanField()),
                ("reason", models.TextField()),
                ("discarded_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "discarded_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "instrument",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="monitoring.instrument",
                    ),
                ),
            ],
            options={
                "verbose_name": "discarded reading",
                "verbose_name_plural": "discarded readings",
                "constraints": [models.UniqueConstraint(fields=("instrument", "time", "value"), name="discarded_once")],
            },
        ),
    ]
