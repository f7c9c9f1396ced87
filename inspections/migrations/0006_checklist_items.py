import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import slopeasset.common.quantities


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0005_photos_of_failures_off_the_register"),
        ("slopes", "0009_documents"),
    ]

    operations = [
        migrations.RenameModel("IndicatorRule", "ChecklistItem"),
        migrations.AlterModelOptions(
            name="checklistitem",
            options={
                "ordering": ["position", "pk"],
                "verbose_name": "checklist item",
                "verbose_name_plural": "checklist items",
            },
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="advice",
            field=models.CharField(
                blank=True,
                help_text="Shown beside the defect. When blank, the measure is shown.",
                max_length=200,
                verbose_name="advice in English",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="advice_zh",
            field=models.CharField(blank=True, max_length=200, verbose_name="advice in Chinese"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="asked_since",
            field=models.DateField(editable=False, null=True, verbose_name="asked since"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="choices",
            field=models.TextField(
                blank=True,
                help_text="Blank for a number. Otherwise one to a line, soundest first, as: damp | 潮湿 | B. To reword one, keep its old word after a slash: moist / damp | 潮湿 | B.",
                max_length=2000,
                verbose_name="choices",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="extent",
            field=models.CharField(
                choices=[
                    ("slope", "One for the slope"),
                    ("measured", "The value measured"),
                    ("share_of_face", "That percentage of the face's area"),
                    ("face", "The face's area"),
                    ("length", "The slope's length"),
                ],
                default="slope",
                help_text="Its price is per unit of this. If you change it, check the price.",
                max_length=20,
                verbose_name="quantity of the measure",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="from_datum",
            field=models.BooleanField(
                default=False,
                help_text="Values from before a datum reset no longer count.",
                verbose_name="measured from the datum",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="group",
            field=models.CharField(
                default="",
                help_text="The name of a group that is on the form, or a name of your own.",
                max_length=50,
                verbose_name="group",
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="group_zh",
            field=models.CharField(blank=True, max_length=50, verbose_name="own group's name in Chinese"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="guidance",
            field=models.CharField(
                blank=True,
                help_text="One line on where to look and how to measure.",
                max_length=300,
                verbose_name="guidance in English",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="guidance_zh",
            field=models.CharField(blank=True, max_length=300, verbose_name="guidance in Chinese"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="headers",
            field=models.CharField(
                blank=True,
                help_text="What else a file may call it, with commas between.",
                max_length=300,
                verbose_name="other headers",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="high",
            field=models.FloatField(
                default=10000,
                validators=[slopeasset.common.quantities.validate_finite, django.core.validators.MinValueValidator(0)],
                verbose_name="highest value",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="low",
            field=models.FloatField(
                default=0,
                validators=[slopeasset.common.quantities.validate_finite, django.core.validators.MinValueValidator(0)],
                verbose_name="lowest value",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="materials",
            field=models.JSONField(blank=True, default=list, verbose_name="materials"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="measure",
            field=models.CharField(
                blank=True,
                help_text="What is proposed at C or D. It joins the price list.",
                max_length=200,
                verbose_name="measure in English",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="measure_zh",
            field=models.CharField(blank=True, max_length=200, verbose_name="measure in Chinese"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="name",
            field=models.CharField(default="", max_length=100, verbose_name="name in English"),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="name_zh",
            field=models.CharField(blank=True, max_length=100, verbose_name="name in Chinese"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="position",
            field=models.PositiveSmallIntegerField(
                default=1000, help_text="Lowest first.", verbose_name="place on the form"
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="register_field",
            field=models.CharField(
                blank=True,
                choices=[("free_swell", "free swell ratio"), ("height", "height"), ("slope_angle", "slope angle")],
                help_text="For a weighted item that describes the site, and need not be measured at each visit.",
                max_length=20,
                verbose_name="register's value that stands in",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="retired",
            field=models.BooleanField(
                default=False,
                help_text="It leaves the form and the grades. Its stored values are kept.",
                verbose_name="retired",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="role",
            field=models.CharField(
                choices=[
                    ("weighted", "Health of the works, by its weight"),
                    ("severe", "Health of the works, only at C or D"),
                    ("ground", "Ground grade"),
                    ("screening", "Screening only"),
                ],
                default="ground",
                max_length=10,
                verbose_name="counts towards",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="severe",
            field=models.BooleanField(
                default=False,
                help_text="The works' grade is never better than this item's C or D.",
                verbose_name="severe",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="shows_movement",
            field=models.BooleanField(
                default=False,
                help_text="At C or D the slope also needs assessment, and a favourable one ends. For items of the ground.",
                verbose_name="shows movement",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="sketch",
            field=models.CharField(
                blank=True,
                choices=[
                    ("crack", "Ground crack"),
                    ("step", "Step or settlement"),
                    ("bulge", "Bulge"),
                    ("seepage", "Seepage"),
                    ("gully", "Gully"),
                    ("debris", "Slip debris"),
                    ("block", "Loose block"),
                    ("fall", "Rockfall"),
                    ("ditch", "Catch ditch"),
                    ("joints", "Rock joints"),
                    ("net", "Net or fence"),
                    ("anchor", "Anchor head"),
                    ("pile", "Pile"),
                ],
                max_length=20,
                verbose_name="sketch",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="slope_types",
            field=models.JSONField(blank=True, default=list, verbose_name="types of slope"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="source",
            field=models.CharField(
                blank=True,
                choices=[
                    ("ours", "Ours"),
                    ("gb_50112", "Quoted: GB 50112-2013"),
                    ("usmp", "Quoted: FHWA's Unstable Slope Management Program"),
                    ("usmp_c_and_d", "C and D quoted from FHWA's Unstable Slope Management Program; B is ours"),
                    ("subgrade_index", "B quoted from China's subgrade condition index; C and D are ours"),
                ],
                editable=False,
                max_length=20,
                verbose_name="source of the limits",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="unit",
            field=models.CharField(blank=True, max_length=10, verbose_name="unit"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="whole",
            field=models.BooleanField(default=False, verbose_name="whole numbers only"),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="works",
            field=models.CharField(
                blank=True,
                choices=[
                    ("drains", "drains"),
                    ("surface", "surface protection"),
                    ("wall", "retaining wall or piles"),
                    ("anchors", "anchors"),
                ],
                help_text="It is not asked where the register says that there are none.",
                max_length=10,
                verbose_name="works",
            ),
        ),
        migrations.AddField(
            model_name="checklistitem",
            name="worse",
            field=models.CharField(
                choices=[("high", "Higher is worse"), ("low", "Lower is worse")],
                default="high",
                max_length=4,
                verbose_name="direction",
            ),
        ),
        migrations.AddField(
            model_name="inspection",
            name="answers",
            field=models.JSONField(blank=True, default=dict, verbose_name="values"),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="b_from",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[slopeasset.common.quantities.validate_finite, django.core.validators.MinValueValidator(0)],
                verbose_name="B from",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="c_from",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[slopeasset.common.quantities.validate_finite, django.core.validators.MinValueValidator(0)],
                verbose_name="C from",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="code",
            field=models.CharField(
                help_text="Inspections keep their values under it, and it heads the item's column in files.",
                max_length=8,
                validators=[
                    django.core.validators.RegexValidator(
                        "^[A-Z]{1,5}[0-9]{1,3}\\Z", "Write capital letters and then a number, such as G7."
                    )
                ],
                verbose_name="code",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="d_from",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[slopeasset.common.quantities.validate_finite, django.core.validators.MinValueValidator(0)],
                verbose_name="D from",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="importance",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Its rank for AHP; higher matters more.",
                null=True,
                validators=[django.core.validators.MaxValueValidator(100)],
                verbose_name="importance",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="rule_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="checklist_items",
                to="slopes.ruleset",
                verbose_name="rule set",
            ),
        ),
        migrations.AlterField(
            model_name="checklistitem",
            name="weight",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    slopeasset.common.quantities.validate_finite,
                    django.core.validators.MinValueValidator(0.001),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="weight",
            ),
        ),
        migrations.AlterField(
            model_name="photo",
            name="indicator",
            field=models.CharField(blank=True, max_length=8, verbose_name="indicator"),
        ),
    ]
