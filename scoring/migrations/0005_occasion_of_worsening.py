from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scoring", "0004_first_and_declined")]

    operations = [
        migrations.AddField("scorechange", "occasion", models.CharField(blank=True, default="", max_length=20))
    ]
