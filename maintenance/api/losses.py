"""Risk in money, and what finished orders bought."""

from functools import cached_property

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from maintenance.choices import Gap, Showing
from maintenance.models import LossRules, WorkOrder
from maintenance.models.losses import STARTERS
from maintenance.services.loss_figures import figures_in_use
from maintenance.services.losses import Pricing
from maintenance.services.outcomes import Outcome, outcomes_by_order
from maintenance.services.yearly_losses import SlopeLoss, slope_losses
from scoring.api.filtersets import ScoreFilter
from scoring.models import Score
from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import ANY_CODE, ReadViewSet, WriteViewSet
from slopeasset.common.types import Values

ASSUMED_HELP = "The share that rests on assumed figures, from 0 to 1."


class FigureInUseSerializer(serializers.Serializer):
    name = serializers.CharField()
    starting = serializers.FloatField()
    is_starter = serializers.BooleanField(help_text="The starting value is not the agency's own.")
    in_use = serializers.FloatField()
    assumed = serializers.FloatField(help_text=ASSUMED_HELP)
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    failures = serializers.IntegerField(allow_null=True, help_text="Given only to those who see every district.")
    slope_years = serializers.FloatField(allow_null=True)


class LossRulesSerializer(ModelSerializer):
    figures = serializers.SerializerMethodField()

    class Meta:
        model = LossRules
        fields = ["id", *STARTERS, "records_from", "figures"]

    @extend_schema_field(FigureInUseSerializer(many=True))
    def get_figures(self, rules: LossRules) -> list[Values]:
        return [figure._asdict() for figure in figures_in_use(Pricing(), self.context["request"].user)]


class LossRulesViewSet(WriteViewSet):
    """The one row of failure rates and prices. Null means that a starter is assumed. A change re-scores nothing."""

    queryset = LossRules.objects.all()
    serializer_class = LossRulesSerializer
    http_method_names = ["get", "head", "patch"]


class YearlyLossSerializer(serializers.Serializer):
    loss = serializers.FloatField(help_text="Expected in a year.")
    low = serializers.FloatField(help_text="With `high`, a 90 % range for that average. One year may lie far outside.")
    high = serializers.FloatField()
    assumed = serializers.FloatField(help_text=ASSUMED_HELP)
    failures = serializers.FloatField(help_text="Expected in a year.")


class SlopeLossSerializer(YearlyLossSerializer):
    repair = serializers.FloatField(help_text="Of one failure, as are `closure` and `harm`.")
    closure = serializers.FloatField()
    harm = serializers.FloatField()
    vehicles = serializers.FloatField()
    detour_km = serializers.FloatField(allow_null=True)
    gaps = serializers.ListField(child=serializers.ChoiceField(Gap.values))


class ScoreInMoneySerializer(ModelSerializer):
    yearly = serializers.SerializerMethodField()

    class Meta:
        model = Score
        fields = ["code", "likelihood", "consequence", "risk", "yearly"]

    @cached_property
    def losses(self) -> dict[int, SlopeLoss]:
        """Worked out once for a whole page."""
        shown = self.root.instance or []
        return slope_losses([score.pk for score in ([shown] if isinstance(shown, Score) else shown)])

    @cached_property
    def loss_serializer(self) -> SlopeLossSerializer:
        return SlopeLossSerializer()

    @extend_schema_field(SlopeLossSerializer)
    def get_yearly(self, score: Score) -> Values:
        return self.loss_serializer.to_representation(self.losses[score.pk])


class LossViewSet(ReadViewSet):
    """Each scored slope's risk in money, in the risk list's order."""

    queryset = Score.objects.select_related("slope")
    serializer_class = ScoreInMoneySerializer
    filterset_class = ScoreFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "slope__code", "code", ANY_CODE


class StandingSerializer(serializers.Serializer):
    risk = serializers.IntegerField()
    likelihood = serializers.IntegerField()
    health_grade = serializers.CharField(allow_blank=True)
    partial = serializers.BooleanField()  # type: ignore[assignment]  # named as in a score
    ground_grade = serializers.CharField(allow_blank=True)
    ground_partial = serializers.BooleanField()
    loss = serializers.FloatField(help_text="A year, at today's rates, prices and traffic.")
    loss_assumed = serializers.FloatField(help_text=ASSUMED_HELP)


class OutcomeSerializer(serializers.Serializer):
    showing = serializers.ChoiceField(Showing.values)
    orders = serializers.ListField(
        source="order_ids", child=serializers.IntegerField(), help_text="All that share this outcome. Count it once."
    )
    cost = serializers.DecimalField(24, 2, allow_null=True, help_text="Of them all. Null if any is unpriced.")
    is_estimate = serializers.BooleanField()
    before = StandingSerializer(allow_null=True)
    after = StandingSerializer(allow_null=True)
    shown_on = serializers.DateField(allow_null=True)


@extend_schema_field(OutcomeSerializer(allow_null=True))
class OutcomeField(serializers.Field):
    """What a finished order bought."""

    def __init__(self) -> None:
        super().__init__(source="*", read_only=True, allow_null=True)

    @cached_property
    def outcomes(self) -> dict[int, Outcome]:
        """Worked out once for a whole page."""
        shown = self.root.instance or []
        return outcomes_by_order([shown] if isinstance(shown, WorkOrder) else shown)

    @cached_property
    def outcome_serializer(self) -> OutcomeSerializer:
        return OutcomeSerializer()

    def to_representation(self, order: WorkOrder) -> Values | None:
        outcome = self.outcomes.get(order.pk)
        return self.outcome_serializer.to_representation(outcome) if outcome else None
