from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("maintenance", "0003_visits_at_once_and_lapses"),
    ]

    operations = [
        migrations.AlterField(
            model_name="measure",
            name="need",
            field=models.CharField(
                choices=[
                    ("D1", "Clear drains and weepholes"),
                    ("D2", "Seal or rebuild the channel"),
                    ("S1", "Repair the frame"),
                    ("S2", "Regrade and replant"),
                    ("S3", "Repair the facing"),
                    ("S4", "Remove harmful vegetation"),
                    ("R1", "Repair wall cracks and joints"),
                    ("R2", "Grout and monitor the wall crack"),
                    ("R3", "Patch the wall top"),
                    ("R4", "Restrain the sliding wall"),
                    ("R5", "Underpin the wall"),
                    ("works", "Repair the protection works"),
                    ("drain", "Drain the slope"),
                    ("cut_back", "Cut the face back"),
                    ("unload", "Unload the crest"),
                    ("anchor", "Anchor the slope"),
                    ("strengthen", "Strengthen to an engineer's design"),
                    ("shallow", "Lay non-swelling cover with flexible support"),
                    ("rock", "Scale, net or bolt the rock face"),
                    ("debris", "Clear the debris and make the face good"),
                    ("failure", "Close off, clear and rebuild"),
                    ("alarm", "Investigate the instrument alarm"),
                    ("urgent_report", "Attend the urgent report"),
                ],
                max_length=20,
                verbose_name="purpose",
            ),
        ),
        migrations.AlterField(
            model_name="workorder",
            name="need",
            field=models.CharField(
                choices=[
                    ("D1", "Clear drains and weepholes"),
                    ("D2", "Seal or rebuild the channel"),
                    ("S1", "Repair the frame"),
                    ("S2", "Regrade and replant"),
                    ("S3", "Repair the facing"),
                    ("S4", "Remove harmful vegetation"),
                    ("R1", "Repair wall cracks and joints"),
                    ("R2", "Grout and monitor the wall crack"),
                    ("R3", "Patch the wall top"),
                    ("R4", "Restrain the sliding wall"),
                    ("R5", "Underpin the wall"),
                    ("works", "Repair the protection works"),
                    ("drain", "Drain the slope"),
                    ("cut_back", "Cut the face back"),
                    ("unload", "Unload the crest"),
                    ("anchor", "Anchor the slope"),
                    ("strengthen", "Strengthen to an engineer's design"),
                    ("shallow", "Lay non-swelling cover with flexible support"),
                    ("rock", "Scale, net or bolt the rock face"),
                    ("debris", "Clear the debris and make the face good"),
                    ("failure", "Close off, clear and rebuild"),
                    ("alarm", "Investigate the instrument alarm"),
                    ("urgent_report", "Attend the urgent report"),
                ],
                max_length=20,
                verbose_name="purpose",
            ),
        ),
    ]
