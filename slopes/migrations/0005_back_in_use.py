from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("slopes", "0004_inputs_vouched_for"),
    ]

    operations = [
        migrations.AddField(
            model_name="failure",
            name="put_slope_back_in_use",
            field=models.BooleanField(default=False, editable=False, verbose_name="put its retired slope back in use"),
        ),
    ]
