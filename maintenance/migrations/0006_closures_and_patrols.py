import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0005_needs_by_item_code"),
        ("slopes", "0007_stretches_and_severity"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="WetVerdict",
            fields=[
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="wet_verdict",
                        serialize=False,
                        to="slopes.slope",
                    ),
                ),
                ("slope_revision", models.BigIntegerField()),
                ("judged_at", models.DateTimeField()),
                ("fos", models.FloatField(null=True)),
                ("risk", models.PositiveSmallIntegerField()),
                ("margin", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Closure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("closed_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="closed at")),
                ("reason", models.TextField(blank=True, verbose_name="why it was closed")),
                (
                    "advice",
                    models.CharField(
                        blank=True,
                        choices=[("watch", "Watch"), ("patrol", "Patrol"), ("close", "Close")],
                        max_length=10,
                        verbose_name="advice when closed",
                    ),
                ),
                ("reopened_at", models.DateTimeField(null=True, verbose_name="reopened at")),
                ("reopening_reason", models.TextField(blank=True, verbose_name="why it was reopened")),
                ("shortfalls", models.JSONField(default=list, verbose_name="reopened in spite of")),
                ("withdrawn", models.BooleanField(default=False, verbose_name="withdrawn")),
                ("correction", models.TextField(blank=True, verbose_name="why it was corrected")),
                (
                    "closed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="closed by",
                    ),
                ),
                (
                    "reopened_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reopened by",
                    ),
                ),
                (
                    "stretch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="closures",
                        to="slopes.stretch",
                        verbose_name="stretch",
                    ),
                ),
            ],
            options={
                "verbose_name": "road closure",
                "verbose_name_plural": "road closures",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("reopened_at", None), ("withdrawn", False)),
                        fields=("stretch",),
                        name="one_closure_in_force",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Patrol",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("called_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="called")),
                ("reported_at", models.DateTimeField(null=True, verbose_name="reported at")),
                (
                    "finding",
                    models.CharField(
                        blank=True,
                        choices=[("clear", "Road clear"), ("danger", "Road blocked or in danger")],
                        max_length=10,
                        verbose_name="finding",
                    ),
                ),
                ("notes", models.TextField(blank=True, verbose_name="notes")),
                ("withdrawn", models.BooleanField(default=False, verbose_name="withdrawn")),
                ("withdrawal_reason", models.TextField(blank=True, verbose_name="why it was withdrawn")),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="assigned to",
                    ),
                ),
                (
                    "called_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="called by",
                    ),
                ),
                (
                    "reported_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reported by",
                    ),
                ),
                (
                    "stretch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="patrols",
                        to="slopes.stretch",
                        verbose_name="stretch",
                    ),
                ),
            ],
            options={
                "verbose_name": "patrol",
                "verbose_name_plural": "patrols",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("reported_at", None), ("withdrawn", False)),
                        fields=("stretch",),
                        name="one_patrol_out",
                    )
                ],
            },
        ),
    ]
