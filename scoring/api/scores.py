from functools import cached_property
from typing import Any

from django_filters import rest_framework as filters
from rest_framework import serializers

from scoring.api.reasons import ReasonSerializer
from scoring.models import Score, ScoreChange
from slopeasset.rest.filters import MomentFilter, SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer
from slopeasset.rest.views import ANY_CODE, ReadViewSet
from slopes.models import RuleSet

RESULT_FIELDS = [
    "code",
    "fos",
    "seismic_fos",
    "required_fos",
    "stability_state",
    "failure_likelihood",
    "health_grade",
    "health_grade_text",
    "partial",
    "likelihood",
    "consequence",
    "risk",
    "tier",
    "needs_measures",
    "needs_assessment",
    "reasons",
    "scored_at",
    "inspection",
    "rule_set",
    "stability_model",
    "health_model",
]


class ResultSerializer(ModelSerializer):
    code = serializers.CharField(source="slope.code")
    health_grade_text = serializers.CharField(source="get_health_grade_display", allow_blank=True)
    reasons = ReasonSerializer(many=True)
    rule_set = serializers.CharField(source="basis.rule_set.name")
    stability_model = serializers.CharField(source="basis.stability_model")
    health_model = serializers.CharField(source="basis.health_model", allow_blank=True)


class ScoreSerializer(ResultSerializer):
    out_of_date = serializers.SerializerMethodField(help_text="Its records or the rules changed after it was scored.")

    class Meta:
        model = Score
        fields = [*RESULT_FIELDS, "visit_due_on", "out_of_date"]

    @cached_property
    def rule_set_id(self) -> int:
        return RuleSet.in_use().pk

    def get_out_of_date(self, score: Score) -> bool:
        return score.slope_revision != score.slope.revision or score.basis.rule_set_id != self.rule_set_id


class ScoreFilter(SlopeRecordFilter):
    route = filters.CharFilter("slope__route__name")
    min_risk = filters.NumberFilter("risk", "gte", min_value=1, max_value=25)
    since = MomentFilter("scored_at", "gte")

    class Meta:
        model = Score
        fields = ["stability_state", "health_grade", "tier", "needs_measures", "needs_assessment"]


class ScoreViewSet(ReadViewSet):
    """The risk list, worst first. A null figure was not worked out, which never means that it is good."""

    queryset: Any = Score.objects.select_related("slope", "basis__rule_set")
    serializer_class = ScoreSerializer
    filterset_class = ScoreFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "slope__code", "code", ANY_CODE


class ScoreChangeSerializer(ResultSerializer):
    class Meta:
        model = ScoreChange
        fields = ["id", *RESULT_FIELDS, "worsened"]


class ScoreChangeFilter(SlopeRecordFilter):
    since = MomentFilter("scored_at", "gte")

    class Meta:
        model = ScoreChange
        fields = ["worsened"]


class ScoreChangeViewSet(ReadViewSet):
    """Each score as it stood after a change, newest first."""

    queryset = ScoreChange.objects.select_related("slope", "basis__rule_set").order_by("-pk")
    serializer_class = ScoreChangeSerializer
    filterset_class = ScoreChangeFilter


router.register("scores", ScoreViewSet)
router.register("score-history", ScoreChangeViewSet)
