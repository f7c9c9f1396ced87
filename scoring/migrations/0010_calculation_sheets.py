import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0009_load_cases"),
        ("slopes", "0018_load_cases"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="CalculationSheet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pages", models.JSONField(editable=False)),
                ("checksum", models.CharField(editable=False, max_length=64, verbose_name="checksum")),
                ("program", models.CharField(editable=False, max_length=100, verbose_name="version of the program")),
                ("prepared_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="prepared")),
                ("checked_at", models.DateTimeField(null=True, verbose_name="checked")),
                ("checker_name", models.CharField(blank=True, max_length=500, verbose_name="checker's name")),
                (
                    "assessment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sheet",
                        to="slopes.assessment",
                        verbose_name="engineer's assessment",
                    ),
                ),
                (
                    "checked_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="checked by",
                    ),
                ),
                (
                    "prepared_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="prepared by",
                    ),
                ),
            ],
            options={
                "verbose_name": "calculation sheet",
                "verbose_name_plural": "calculation sheets",
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("checked_by", models.F("prepared_by")), _negated=True),
                        name="checked_by_another",
                    )
                ],
            },
        ),
    ]
