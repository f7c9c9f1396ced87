import django.core.validators
import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def index_kept_text(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Let PostgreSQL search kept text without reading every slope. SQLite has no such index."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute(
            "CREATE INDEX slope_kept_text ON slopes_slope USING gin ("
            "upper(jsonb_path_query_array(extra, '$.*')::text) gin_trgm_ops, "
            "upper(jsonb_path_query_array(original_text, '$.*')::text) gin_trgm_ops)"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0011_joint_surveys"),
    ]

    operations = [
        migrations.CreateModel(
            name="CustomField",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=100, verbose_name="label")),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        help_text="What files and the API call it. When blank, it is made from the label.",
                        max_length=50,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[^\\W_]+(_[^\\W_]+)*\\Z", "Use letters and digits, with single underscores."
                            )
                        ],
                        verbose_name="column name",
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("number", "Number"),
                            ("date", "Date"),
                            ("choice", "Choice"),
                            ("yes_no", "Yes or no"),
                        ],
                        help_text="You may change it later. No value is lost.",
                        max_length=10,
                        verbose_name="type",
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        blank=True,
                        help_text="Of a number. Changing it does not convert stored numbers.",
                        max_length=20,
                        verbose_name="unit",
                    ),
                ),
                ("choices", models.JSONField(blank=True, default=list, verbose_name="choices")),
                (
                    "header",
                    models.CharField(
                        blank=True,
                        help_text="Text that imports have kept under this header becomes the field's values.",
                        max_length=200,
                        unique=True,
                        verbose_name="kept column",
                    ),
                ),
                (
                    "retired",
                    models.BooleanField(
                        default=False,
                        help_text="Its values stay with each slope's other columns, as text.",
                        verbose_name="retired",
                    ),
                ),
            ],
            options={
                "verbose_name": "custom field",
                "verbose_name_plural": "custom fields",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="FieldValue",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.CharField(max_length=200, null=True)),
                ("number", models.FloatField(null=True)),
                ("code", models.CharField(max_length=100)),
                (
                    "field",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="slopes.customfield",
                    ),
                ),
                (
                    "slope",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="field_values",
                        to="slopes.slope",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("text__isnull", False)),
                        fields=["field", "text", "code", "slope"],
                        name="field_text",
                    ),
                    models.Index(
                        condition=models.Q(("number__isnull", False)),
                        fields=["field", "number", "code", "slope"],
                        name="field_number",
                    ),
                    models.Index(
                        condition=models.Q(("number__isnull", True), ("text__isnull", True)),
                        fields=["field"],
                        name="field_misfits",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("slope", "field"), name="one_value_a_field")],
            },
        ),
        migrations.RunPython(index_kept_text, migrations.RunPython.noop),
    ]
