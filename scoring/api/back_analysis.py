from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.api.studies import AnswersLater
from scoring.api.study_serializers import WorkingSerializer
from scoring.services.sections import checked_section
from slopeasset.accounts.access import user_of
from slopeasset.common.api.serializers import Number, Serializer, validated
from slopes import quantities


class BackAnalysisSerializer(Serializer):
    geometry = serializers.DictField(help_text="A section, with the known slip as its `circle` or `polyline`.")
    layer = serializers.IntegerField(min_value=1, default=1, help_text="Counted from 1.")
    fos = Number(default=1.0, validators=[quantities.FOS.validate], help_text="The factor that the slip is to have.")
    seismic = serializers.BooleanField(default=False, help_text="Whether the section's `kh` acts.")
    friction_angle = Number(required=False, validators=[quantities.FRICTION_ANGLE.validate])
    cohesion = Number(required=False, validators=[quantities.COHESION.validate])


class FoundStrengthSerializer(serializers.Serializer):
    """Write it into a layer as it is, or post it with a `name` to `materials/`."""

    unit_weight = serializers.FloatField()
    cohesion = serializers.FloatField()
    friction_angle = serializers.FloatField()
    source = serializers.CharField()  # type: ignore[assignment]  # DRF takes declared fields off the class


class StrengthsSerializer(serializers.Serializer):
    for_friction_angle = FoundStrengthSerializer(allow_null=True)
    for_cohesion = FoundStrengthSerializer(allow_null=True)
    curve = FoundStrengthSerializer(many=True)


class BackAnalysisViewSet(AnswersLater, viewsets.ViewSet):
    @extend_schema(request=BackAnalysisSerializer, responses={200: StrengthsSerializer, 202: WorkingSerializer})
    def create(self, request: Request) -> Response:
        """The strength of one layer that gives a known slip a chosen factor. Nothing is stored.

        `for_friction_angle` has the cohesion that goes with the friction angle given, or else with the layer's own.
        `for_cohesion` is the reverse. Either is null if no strength gives the factor.
        """
        from scoring.services.back_analysis import back_analyse

        asked = validated(BackAnalysisSerializer, request)
        section = checked_section(asked.pop("geometry"))
        return Response(StrengthsSerializer(back_analyse(section, user_of(request), **asked)).data)
