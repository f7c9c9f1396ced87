from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.response import Response

from scoring.api.reasons import ReasonSerializer
from scoring.judging.facts import SlopeFacts
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, validated_rows
from slopes.models import RuleSet, Slope, StabilityState

# Each keeps a request to a few seconds. The `assess` command takes more.
MOST_SLOPES = 10_000
MOST_SECTIONS = 100
REGISTER_ONLY = ("id", "district_id", "revision", "registered_on", "retired", "datum_reset_on")


class UnregisteredSlopeSerializer(ModelSerializer):
    code = serializers.CharField(max_length=100, required=False, help_text="When left out, its place in the list.")

    class Meta:
        model = Slope
        fields = [name for name in SlopeFacts._fields if name not in REGISTER_ONLY]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # The model's own check is of the position, which is not asked for.
        return attrs


class AssessedSerializer(serializers.Serializer):
    code = serializers.CharField(allow_blank=True)
    fos = serializers.FloatField(allow_null=True)
    seismic_fos = serializers.FloatField(allow_null=True)
    required_fos = serializers.FloatField()
    stability_state = serializers.ChoiceField(StabilityState.choices)
    failure_likelihood = serializers.FloatField(allow_null=True)
    needs_measures = serializers.BooleanField()
    needs_assessment = serializers.BooleanField()
    reasons = ReasonSerializer(many=True)


class AssessViewSet(viewsets.ViewSet):
    @extend_schema(request=UnregisteredSlopeSerializer(many=True), responses=AssessedSerializer(many=True))
    @action(detail=False, methods=["post"])
    def slopes(self, request: Any) -> Response:
        """The stability of up to 10,000 slopes, by the rules and model in use. Nothing is stored."""
        from scoring.assessing import assess_slopes

        rows = validated_rows(UnregisteredSlopeSerializer, request, MOST_SLOPES)
        return _answer(assess_slopes, [{"code": str(number)} | row for number, row in enumerate(rows, 1)])

    @extend_schema(
        request={"application/json": {"type": "array", "items": {"type": "object"}, "maxItems": MOST_SECTIONS}},
        responses=AssessedSerializer(many=True),
    )
    @action(detail=False, methods=["post"])
    def sections(self, request: Any) -> Response:
        """The stability of up to 100 cross-sections, written as for the `assess` command. Nothing is stored."""
        from scoring.assessing import assess_sections

        if isinstance(request.data, list) and len(request.data) > MOST_SECTIONS:
            raise serializers.ValidationError(
                _("Give at most %(limit)s sections at a time.") % {"limit": MOST_SECTIONS}
            )
        return _answer(assess_sections, request.data)


def _answer(assess: Any, given: Any) -> Response:
    from scoring.training.in_use import models_in_use

    return Response(AssessedSerializer(assess(given, RuleSet.in_use(), models_in_use()), many=True).data)


router.register("assess", AssessViewSet, basename="assess")
