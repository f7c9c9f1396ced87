from django_filters import rest_framework as filters

from scoring.choices import Evidence
from scoring.models import Flag, Score, ScoreChange
from slopeasset.common.api.filtersets import MomentFilter, SlopeRecordFilter
from slopes.models import CrossSection, JointSurvey


class ScoreFilter(SlopeRecordFilter):
    route = filters.CharFilter("slope__route__name", "iexact")
    basis = filters.ChoiceFilter("evidence", choices=Evidence.choices)
    min_risk = filters.NumberFilter("risk", "gte", min_value=1, max_value=25)
    since = MomentFilter("scored_at", "gte")

    class Meta:
        model = Score
        fields = [
            "stability_state",
            "health_grade",
            "partial",
            "ground_grade",
            "ground_partial",
            "tier",
            "needs_measures",
            "needs_assessment",
        ]


class ScoreChangeFilter(SlopeRecordFilter):
    since = MomentFilter("scored_at", "gte")

    class Meta:
        model = ScoreChange
        fields = ["worsened"]


class FlagFilter(SlopeRecordFilter):
    cleared = filters.BooleanFilter("cleared_at", "isnull", exclude=True)
    since = MomentFilter("opened_at", "gte")

    class Meta:
        model = Flag
        fields = ["cause", "status"]


class RunErrorFilter(SlopeRecordFilter):
    run = filters.NumberFilter("run__id", min_value=1, max_value=2**31)


class CrossSectionFilter(SlopeRecordFilter):
    class Meta:
        model = CrossSection
        fields = ["retired"]


class JointSurveyFilter(SlopeRecordFilter):
    class Meta:
        model = JointSurvey
        fields = ["retired"]
