import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0010_failures_off_the_register"),
    ]

    operations = [
        migrations.CreateModel(
            name="JointSurvey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "face_direction",
                    models.FloatField(
                        help_text="The bearing in which the face looks, clockwise from north.",
                        validators=[
                            slopeasset.common.quantities.validate_finite,
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(360),
                        ],
                        verbose_name="dip direction of the face (°)",
                    ),
                ),
                ("joints", models.JSONField(verbose_name="joint sets")),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="Retired joint sets are kept, and count for nothing.",
                        verbose_name="retired",
                    ),
                ),
                (
                    "slope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="joint_survey",
                        to="slopes.slope",
                        verbose_name="slope",
                    ),
                ),
            ],
            options={
                "verbose_name": "joint survey",
                "verbose_name_plural": "joint surveys",
            },
        ),
    ]
