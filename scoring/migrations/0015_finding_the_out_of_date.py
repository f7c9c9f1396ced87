from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0014_visits_judged"),
        ("slopes", "0021_notes_of_revisions"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="score",
            index=models.Index(fields=["basis", "scored_at"], name="scores_by_basis"),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("recheck_on__isnull", False)), fields=["recheck_on"], name="scores_to_recheck"
            ),
        ),
        migrations.RunSQL(
            "INSERT INTO slopes_newrevision (slope_id) "
            "SELECT id FROM slopes_slope LEFT JOIN scoring_score ON slope_id = id "
            "WHERE NOT retired AND (slope_id IS NULL OR slope_revision <> revision)",
            migrations.RunSQL.noop,
        ),
    ]
