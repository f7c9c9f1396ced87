import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def put_each_at_the_top(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    district = apps.get_model("slopes", "District")
    district.objects.update(path=models.F("name"))
    link = district.inner.through
    ids = district.objects.values_list("pk", flat=True)
    link.objects.bulk_create(link(from_district_id=pk, to_district_id=pk) for pk in ids)


class Migration(migrations.Migration):
    dependencies = [("slopes", "0007_stretches_and_severity")]

    operations = [
        migrations.AlterModelOptions(
            name="district",
            options={"ordering": ["path"], "verbose_name": "district", "verbose_name_plural": "districts"},
        ),
        migrations.AlterField("district", "name", models.CharField(max_length=100, verbose_name="name")),
        migrations.AddField(
            "district",
            "parent",
            models.ForeignKey(
                blank=True,
                help_text="Those who work in that district see this one too. When blank, this one is at the top.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="children",
                to="slopes.district",
                verbose_name="part of",
            ),
        ),
        migrations.AddField(
            "district", "inner", models.ManyToManyField(editable=False, related_name="outer", to="slopes.district")
        ),
        migrations.AddField("district", "path", models.CharField(default="", max_length=500), preserve_default=False),
        migrations.RunPython(put_each_at_the_top, migrations.RunPython.noop),
        migrations.AlterField(
            "district", "path", models.CharField(editable=False, max_length=500, unique=True, verbose_name="district")
        ),
    ]
