"""What the studies of one slope answer: its slips, reliability and remedies."""

import math
from typing import Any

from rest_framework import serializers


class FloatOrNull(serializers.FloatField):
    """Null where a search failed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: float) -> float | None:  # type: ignore[override]
        return value if math.isfinite(value) else None


class CircleSerializer(serializers.Serializer):
    x = serializers.FloatField()
    y = serializers.FloatField()
    radius = serializers.FloatField()


class SlipSerializer(serializers.Serializer):
    fos = FloatOrNull(source="analysis.fos")
    method = serializers.CharField(source="analysis.method")
    circle = CircleSerializer(source="analysis.slip.circle", allow_null=True)
    polyline = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), source="analysis.slip.polyline", allow_null=True
    )
    entry = serializers.ListField(child=serializers.FloatField(), source="analysis.slip.entry", allow_null=True)
    exit = serializers.ListField(child=serializers.FloatField(), source="analysis.slip.exit", allow_null=True)
    svg = serializers.CharField()


class StudySerializer(serializers.Serializer):
    slope = serializers.CharField(source="slope.code")
    caveats = serializers.ListField(child=serializers.CharField())


class MechanismSerializer(serializers.Serializer):
    mechanism = serializers.CharField(help_text="slip, planar, wedge, sliding, overturning or bearing.")
    load_case = serializers.CharField(source="case", help_text="normal, storm, assumed_storm or seismic.")
    method = serializers.CharField()
    seismic = serializers.BooleanField()
    fos = FloatOrNull()
    required_fos = serializers.FloatField(source="required")
    parts = serializers.ListField(child=serializers.IntegerField(), help_text="Its wall or joint sets, from 1.")


class MechanismsSerializer(serializers.Serializer):
    factors = MechanismSerializer(many=True)
    toppling = serializers.ListField(child=serializers.IntegerField(), help_text="The joint sets that can topple.")
    stereonet = serializers.CharField(allow_null=True, help_text="SVG, if it has joint sets.")


class ResidualSerializer(serializers.Serializer):
    foot = serializers.FloatField(help_text="The x of the block's lower end.")
    dip = serializers.FloatField()
    weight = serializers.FloatField()
    driving = serializers.FloatField()
    resisting = serializers.FloatField()
    thrust = serializers.FloatField(help_text="Left at its foot at the required factor, in kN per metre run.")


class ThrustsSerializer(serializers.Serializer):
    method = serializers.CharField(help_text="transfer_implicit or transfer_explicit.")
    load_case = serializers.CharField(source="case")
    seismic = serializers.BooleanField()
    fos = FloatOrNull()
    required_fos = serializers.FloatField(source="required")
    blocks = ResidualSerializer(many=True)


class SlipsSerializer(StudySerializer):
    geometry = serializers.DictField(source="section.to_dict")
    static = SlipSerializer()
    storm = SlipSerializer()
    storm_is_assumed = serializers.BooleanField()
    seismic = SlipSerializer(allow_null=True)
    thrusts = ThrustsSerializer(many=True, help_text="Empty unless a critical slip is bent.")
    mechanisms = MechanismsSerializer(allow_null=True, help_text="Null unless it has walls or joint sets.")


class ScatterSerializer(serializers.Serializer):
    part_of = serializers.CharField(help_text="layers, joints or walls.")
    layer = serializers.IntegerField(help_text="Or the joint set or the wall, counted from 1.")
    parameter = serializers.CharField()
    sd = serializers.FloatField()
    defaulted = serializers.BooleanField()
    effect = FloatOrNull(help_text="The change in the factor for one standard deviation more.")


class ReliabilityFiguresSerializer(serializers.Serializer):
    mechanism = serializers.CharField()
    fos = FloatOrNull()
    fos_sd = FloatOrNull()
    index = FloatOrNull()
    probability = FloatOrNull(help_text="That the factor of safety is below 1. It is not a yearly probability.")
    scatter = ScatterSerializer(many=True)


class ReliabilitySerializer(StudySerializer):
    reliability = ReliabilityFiguresSerializer(allow_null=True, help_text="The least reliable mechanism's.")
    mechanisms = ReliabilityFiguresSerializer(many=True)


class WorkingSerializer(serializers.Serializer):
    percent = serializers.IntegerField(help_text="How far its job has come. Ask again for the answer.")


class RemedyFiguresSerializer(serializers.Serializer):
    needed = serializers.BooleanField()
    ru = serializers.FloatField(allow_null=True)
    angle = serializers.FloatField(allow_null=True)
    height = serializers.FloatField(allow_null=True)
    anchor_force = serializers.FloatField(allow_null=True, help_text="kN per metre run, all rows together.")
    anchor_rows = serializers.IntegerField()
    pile_force = serializers.FloatField(allow_null=True, help_text="kN per metre run, of one row.")
    pile_x = serializers.FloatField(allow_null=True)
    bolt_force = serializers.FloatField(allow_null=True, help_text="kN per metre run more, across every joint set.")


class RemediesSerializer(StudySerializer):
    required_fos = serializers.FloatField()
    required_seismic_fos = serializers.FloatField(allow_null=True)
    remedies = RemedyFiguresSerializer()
    earthworks_note = serializers.CharField(allow_blank=True, help_text="What `angle` and `height` do to its wall.")
