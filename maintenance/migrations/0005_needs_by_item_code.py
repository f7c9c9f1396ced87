from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0004_clearing_debris"),
    ]

    operations = [
        migrations.AlterField(
            model_name="measure",
            name="need",
            field=models.CharField(max_length=20, verbose_name="purpose"),
        ),
        migrations.AlterField(
            model_name="workorder",
            name="need",
            field=models.CharField(max_length=20, verbose_name="purpose"),
        ),
    ]
