"""A checklist's items, as the API and the field app are given them."""

from rest_framework import serializers

from inspections.choices import Direction, Grade, Role, Sketch, Works


class OptionSerializer(serializers.Serializer):
    value = serializers.CharField(source="word", help_text="What an inspection gives.")
    text = serializers.CharField(source="label")
    grade = serializers.ChoiceField(Grade.choices)
    spellings = serializers.ListField(child=serializers.CharField(), help_text="Every word that means this choice.")


class ChecklistItemSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField(source="label")
    group = serializers.CharField()
    group_name = serializers.CharField(source="group_label")
    guidance = serializers.CharField(source="help_text", allow_blank=True)
    sketch = serializers.ChoiceField(Sketch.choices, allow_blank=True)
    slope_types = serializers.ListField(
        child=serializers.CharField(), help_text="Empty for all. It applies too where the slope's is blank."
    )
    materials = serializers.ListField(child=serializers.CharField(), help_text="As `slope_types`.")
    works = serializers.ChoiceField(
        Works.choices, allow_blank=True, help_text="It is not asked where this field of the slope is false."
    )
    choices = OptionSerializer(source="options", many=True, help_text="Soundest first. Empty for a number.")
    unit = serializers.CharField(allow_blank=True)
    low = serializers.FloatField()
    high = serializers.FloatField()
    whole = serializers.BooleanField()
    worse = serializers.ChoiceField(Direction.choices)
    b_from = serializers.FloatField(allow_null=True, help_text="Null for a grade that is skipped.")
    c_from = serializers.FloatField(allow_null=True)
    d_from = serializers.FloatField(allow_null=True)
    role = serializers.ChoiceField(Role.choices, help_text="What it counts towards. `screening` shows no grade.")
    severe = serializers.BooleanField(source="is_severe")
    shows_movement = serializers.BooleanField()
    register_field = serializers.CharField(allow_blank=True, help_text="The slope's field that stands in for it.")
    measure = serializers.CharField(source="measure_label", allow_blank=True)
