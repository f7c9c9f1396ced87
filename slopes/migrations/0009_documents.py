import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import slopes.models.documents


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0008_nested_districts"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Document",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withdrawn_at", models.DateTimeField(editable=False, null=True, verbose_name="withdrawn")),
                (
                    "withdrawal_reason",
                    models.TextField(blank=True, editable=False, verbose_name="why it was withdrawn"),
                ),
                ("version", models.PositiveIntegerField(default=1, editable=False, verbose_name="version")),
                (
                    "title",
                    models.CharField(
                        blank=True, help_text="When blank, the file's name.", max_length=255, verbose_name="title"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("report", "Report"),
                            ("borehole_log", "Borehole log"),
                            ("drawing", "Drawing"),
                            ("other", "Other document"),
                        ],
                        default="report",
                        max_length=20,
                        verbose_name="kind",
                    ),
                ),
                ("file", models.FileField(upload_to=slopes.models.documents.stored_name, verbose_name="file")),
                ("file_name", models.CharField(editable=False, max_length=255, verbose_name="file name")),
                ("size", models.PositiveIntegerField(editable=False, verbose_name="size in bytes")),
                ("sha256", models.CharField(editable=False, max_length=64, verbose_name="SHA-256")),
                (
                    "added_at",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False, verbose_name="added"),
                ),
                (
                    "added_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="added by",
                    ),
                ),
                (
                    "assessment",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="slopes.assessment",
                        verbose_name="engineer's assessment",
                    ),
                ),
                (
                    "first_version",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="later_versions",
                        to="slopes.document",
                        verbose_name="first version",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="slopes.slope", verbose_name="slope"
                    ),
                ),
                (
                    "withdrawn_by",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="withdrawn by",
                    ),
                ),
                (
                    "work_order",
                    models.PositiveBigIntegerField(
                        blank=True,
                        db_column="work_order_id",
                        db_index=True,
                        null=True,
                        verbose_name="work order",
                    ),
                ),
            ],
            options={
                "verbose_name": "document",
                "verbose_name_plural": "documents",
                "default_related_name": "documents",
                "constraints": [
                    models.UniqueConstraint(fields=("first_version", "version"), name="one_of_each_version")
                ],
            },
        ),
    ]
