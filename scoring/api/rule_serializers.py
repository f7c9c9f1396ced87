"""The rule set in use, as the API gives it."""

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from inspections.api.checklist import ChecklistItemSerializer
from inspections.models.checklist import checklist_of
from monitoring.services.starters import agency_level
from scoring.engine.stability.load_cases import LoadCase, Way
from scoring.engine.stability.method import Mechanism
from scoring.models import RequiredFactor, ScreeningRule
from scoring.verdicts.required import Demand
from slopeasset.common.api.serializers import ModelSerializer
from slopes.models import RuleSet


class IndicatorSerializer(serializers.Serializer):
    """What is measured, and the values that an inspection may give it."""

    name = serializers.CharField(source="label")
    group = serializers.CharField()
    unit = serializers.CharField(allow_blank=True)
    how_to_measure = serializers.CharField(source="help_text")
    low = serializers.FloatField()
    high = serializers.FloatField()
    whole = serializers.BooleanField()
    structural = serializers.BooleanField(source="severe")


class WeightedItemSerializer(serializers.Serializer):
    code = serializers.CharField()
    b_from = serializers.FloatField(allow_null=True)
    c_from = serializers.FloatField(allow_null=True)
    d_from = serializers.FloatField(allow_null=True)
    weight = serializers.FloatField()
    indicator = IndicatorSerializer(source="*")


class ScreeningRuleSerializer(ModelSerializer):
    class Meta:
        model = ScreeningRule
        exclude = ["id", "rule_set"]


class RainLevelField(serializers.FloatField):
    """Rain triggers were once fields of the rule set. Each such field answers with the agency's like trigger."""

    def __init__(self) -> None:
        super().__init__(read_only=True, allow_null=True, help_text="From /rain-triggers/. Null if it has none such.")

    def get_attribute(self, instance: RuleSet) -> float | None:
        return agency_level(str(self.field_name))


@extend_schema_serializer(many=False)
class RequiredFactorSerializer(ModelSerializer):
    class Meta:
        model = RequiredFactor
        exclude = ["id", "rule_set"]


class SlipFactorField(serializers.FloatField):
    """What the rows require of a slip, on the road that asks most."""

    def __init__(self, case: LoadCase, demand: Demand) -> None:
        super().__init__(read_only=True)
        self.way, self.demand = Way(Mechanism.SLIP, case), demand

    def get_attribute(self, instance: RuleSet) -> float:
        return self.context["required"].of(self.demand)[self.way]


@extend_schema_serializer(many=False)
class RuleSetSerializer(ModelSerializer):
    rain_12h = RainLevelField()
    rain_6h = RainLevelField()
    rain_3h = RainLevelField()
    rain_3h_extreme = RainLevelField()
    rain_day = RainLevelField()
    rain_day_extreme = RainLevelField()
    indicators = serializers.SerializerMethodField(help_text="The items that make the weighted grade.")
    checklist = serializers.SerializerMethodField(help_text="Every item, in the order of the form.")

    @extend_schema_field(WeightedItemSerializer(many=True))
    def get_indicators(self, rule_set: RuleSet) -> object:
        return WeightedItemSerializer(checklist_of(rule_set).weighted, many=True).data

    @extend_schema_field(ChecklistItemSerializer(many=True))
    def get_checklist(self, rule_set: RuleSet) -> object:
        return ChecklistItemSerializer(checklist_of(rule_set), many=True).data

    screening_rules = ScreeningRuleSerializer(many=True)
    required_factors = RequiredFactorSerializer(many=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        cases = {"permanent": LoadCase.NORMAL, "temporary": LoadCase.NORMAL, "seismic": LoadCase.SEISMIC}
        of_slips = {
            f"{name}_{safety_class}": SlipFactorField(case, Demand(safety_class, temporary=name == "temporary"))
            for name, case in cases.items()
            for safety_class in (1, 2, 3)
        }
        return super().get_fields() | of_slips

    class Meta:
        model = RuleSet
        exclude = ["id"]
