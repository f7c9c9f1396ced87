from django.db import migrations

COLUMNS = ("D1", "D2", "S1", "S2", "S3", "S4", "R1", "R2", "R3", "R4", "R5", "C1", "C2", "C3")


class Migration(migrations.Migration):
    dependencies = [("inspections", "0007_fill_checklists_and_answers")]
    operations = [migrations.RemoveField("inspection", name) for name in COLUMNS]
