from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers, viewsets
from rest_framework.response import Response

from inspections.indicators import BY_CODE, Group
from inspections.models import IndicatorRule
from scoring.rules import rule_set_in_use
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer
from slopes.models import RuleSet


class IndicatorSerializer(serializers.Serializer):
    """What is measured, and the values that an inspection may give it."""

    name = serializers.CharField(source="label")
    group = serializers.ChoiceField(Group.choices)
    unit = serializers.CharField(allow_blank=True)
    how_to_measure = serializers.CharField(source="help_text")
    low = serializers.FloatField()
    high = serializers.FloatField()
    whole = serializers.BooleanField()
    structural = serializers.BooleanField()

    def get_attribute(self, instance: IndicatorRule) -> Any:
        return BY_CODE[instance.code]


class IndicatorRuleSerializer(ModelSerializer):
    indicator = IndicatorSerializer()

    class Meta:
        model = IndicatorRule
        fields = ["code", "b_from", "c_from", "d_from", "weight", "indicator"]


@extend_schema_serializer(many=False)
class RuleSetSerializer(ModelSerializer):
    indicators = IndicatorRuleSerializer(source="indicator_rules", many=True)

    class Meta:
        model = RuleSet
        exclude = ["id"]


class RulesViewSet(viewsets.ViewSet):
    """The rule set in use, with the values at which each indicator's grades B, C and D begin."""

    @extend_schema(responses=RuleSetSerializer)
    def list(self, request: Any) -> Response:
        return Response(RuleSetSerializer(rule_set_in_use()).data)


router.register("rules", RulesViewSet, basename="rules")
