from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0013_answers_by_their_inputs"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="every_visit_from",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="visits_judged",
            field=models.JSONField(null=True),
        ),
    ]
