import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import slopeasset.tabular.models


class Migration(migrations.Migration):
    dependencies = [
        ("slopeasset", "0006_notices_of_corrections"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="carried",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="carried_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="slopeasset.import"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="first_entry_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="journal",
            field=models.FileField(blank=True, upload_to=slopeasset.tabular.models._stored_name),
        ),
        migrations.AddField(
            model_name="import",
            name="last_entry_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="offered_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="slopeasset.import"
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="sample",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="undo_report",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_at",
            field=models.DateTimeField(null=True, verbose_name="undone"),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="user",
            ),
        ),
    ]
