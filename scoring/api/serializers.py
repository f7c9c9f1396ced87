import math
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from inspections.api.checklist import ChecklistItemSerializer
from inspections.models.checklist import checklist_of
from monitoring.services.starters import agency_level
from scoring.choices import Evidence
from scoring.engine.learning.catalogue import TRAINABLE
from scoring.engine.stability.load_cases import LoadCase, Way
from scoring.engine.stability.method import Mechanism
from scoring.models import Case, Flag, RequiredFactor, Run, RunError, Score, ScoreChange, ScreeningRule, TrainedModel
from scoring.services import flags
from scoring.services.basis import out_of_date_among
from scoring.services.sections import checked_joints, checked_section
from scoring.services.training import registry
from scoring.verdicts.reasons import Reason, StoredReason
from scoring.verdicts.required import Demand
from scoring.verdicts.state import SlopeFacts
from scoring.wording import Kind, word
from slopeasset.common.api.serializers import ModelSerializer, Serializer
from slopeasset.common.types import Json, Values
from slopes.api.fields import SlopeField
from slopes.choices import StabilityState
from slopes.models import CrossSection, JointSurvey, RuleSet, Slope
from slopes.quantities import SIX_PARAMETERS


class ReasonSerializer(serializers.Serializer):
    """`code` and `values` are for programs. `text` and `measure` are for people, in their language."""

    code = serializers.CharField()
    values = serializers.DictField()
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    text = serializers.CharField()
    measure = serializers.CharField(allow_blank=True)

    def to_representation(self, instance: StoredReason) -> dict[str, object]:
        values = dict(instance)
        return {"code": values.pop("code"), "values": values} | word(Reason.read(instance))._asdict()


SCORE_FIELDS = [
    "code",
    "fos",
    "storm_fos",
    "seismic_fos",
    "method",
    "load_case",
    "required_fos",
    "stability_state",
    "failure_likelihood",
    "health_grade",
    "health_grade_text",
    "partial",
    "ground_grade",
    "ground_grade_text",
    "ground_partial",
    "basis",
    "screening",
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
    "failure_model",
]


class BaseScoreSerializer(ModelSerializer):
    code = serializers.CharField(source="slope.code")
    health_grade_text = serializers.CharField(allow_blank=True)
    ground_grade_text = serializers.CharField()
    basis = serializers.ChoiceField(
        Evidence.values, source="evidence", allow_blank=True, help_text="What the verdict on stability rests on."
    )
    reasons = ReasonSerializer(many=True)
    rule_set = serializers.CharField(source="basis.rule_set.name")
    stability_model = serializers.CharField(source="basis.stability_model")
    failure_model = serializers.CharField(source="basis.failure_model", allow_blank=True)
    health_model = serializers.CharField(source="basis.health_model", allow_blank=True)


class ScoreSerializer(BaseScoreSerializer):
    out_of_date = serializers.SerializerMethodField(help_text="Whether the next run would score it again.")

    class Meta:
        model = Score
        fields = [*SCORE_FIELDS, "visit_due_on", "out_of_date"]

    @cached_property
    def out_of_date_ids(self) -> set[int]:
        """Asked once for a whole page."""
        shown = self.root.instance or []
        return out_of_date_among(score.pk for score in ([shown] if isinstance(shown, Score) else shown))

    def get_out_of_date(self, score: Score) -> bool:
        return score.pk in self.out_of_date_ids


class ScoreChangeSerializer(BaseScoreSerializer):
    class Meta:
        model = ScoreChange
        fields = ["id", *SCORE_FIELDS, "worsened"]


class FlagSerializer(ModelSerializer):
    slope = SlopeField()
    reasons = ReasonSerializer(many=True)
    is_held = serializers.BooleanField(help_text="Its cause is no longer seen, so an engineer may clear it.")

    class Meta:
        model = Flag
        exclude = ["grounds"]


class FlagClearingSerializer(Serializer):
    reason = serializers.CharField(max_length=flags.LONGEST_REASON)


class DeferralSerializer(FlagClearingSerializer):
    until = serializers.DateField()


COUNTS = ("slopes", "to_score", "scored", "changed", "failed")


class RunSerializer(ModelSerializer):
    """The counts are of the whole agency, so they are null unless you see all districts."""

    percent = serializers.IntegerField()

    class Meta:
        model = Run
        fields = ["id", "trigger", "status", "percent", "started_at", "finished_at", "error", *COUNTS]
        extra_kwargs = {name: {"allow_null": True} for name in COUNTS}

    def to_representation(self, instance: Run) -> dict[str, object]:
        hidden = () if self.context["request"].user.sees_all_districts else COUNTS
        return super().to_representation(instance) | dict.fromkeys(hidden)


class RunErrorSerializer(ModelSerializer):
    slope = SlopeField()

    class Meta:
        model = RunError
        fields = ["id", "run", "slope", "message"]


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


class CaseSerializer(ModelSerializer):
    class Meta:
        model = Case
        fields = ["id", "code", *(each.name for each in SIX_PARAMETERS), "status", "reported_fos", "family", "retired"]


class GatheredSerializer(Serializer):
    made = serializers.IntegerField()
    left_out = serializers.IntegerField()


class TrainedModelSerializer(ModelSerializer):
    in_use = serializers.SerializerMethodField()
    objection = serializers.SerializerMethodField(help_text="Why it may not be put in use; empty if it may.")
    results = serializers.JSONField(source="card.results")

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "method", "task", "trained_at", "checksum", "libraries", "results"),
            *("in_use", "objection", "preview", "promoted_at", "rolled_back_at"),
        ]

    def get_in_use(self, model: TrainedModel) -> bool:
        if "in_use" not in self.context:  # one query for a whole list
            self.context["in_use"] = TrainedModel.in_use()  # type: ignore[index]
        return self.context["in_use"].get(model.task) == model

    def get_objection(self, model: TrainedModel) -> str:
        return registry.objection(model)


class TrainingSerializer(Serializer):
    method = serializers.ChoiceField(list(TRAINABLE))


REGISTER_ONLY = (
    "id",
    "district_id",
    "revision",
    "registered_on",
    "retired",
    "datum_reset_on",
    "stabilised_on",
    "length",
    "prior_likelihood",
    "prior_rated_on",
)


class UnregisteredSlopeSerializer(ModelSerializer):
    code = serializers.CharField(max_length=100, required=False, help_text="When left out, its place in the list.")

    class Meta:
        model = Slope
        fields = [name for name in SlopeFacts._fields if name not in REGISTER_ONLY]

    def validate(self, attrs: Values) -> Values:
        # The model's own check is of the position, which is not asked for.
        return attrs


class AssessedSerializer(serializers.Serializer):
    code = serializers.CharField(allow_blank=True)
    fos = serializers.FloatField(allow_null=True)
    storm_fos = serializers.FloatField(allow_null=True)
    seismic_fos = serializers.FloatField(allow_null=True)
    method = serializers.CharField(allow_blank=True)
    load_case = serializers.CharField(allow_blank=True)
    required_fos = serializers.FloatField()
    stability_state = serializers.ChoiceField(StabilityState.choices)
    failure_likelihood = serializers.FloatField(allow_null=True)
    needs_measures = serializers.BooleanField()
    needs_assessment = serializers.BooleanField()
    reasons = ReasonSerializer(many=True)


class CrossSectionSerializer(ModelSerializer):
    slope = SlopeField()
    geometry = serializers.DictField(help_text="One section, written as for the `assess` command.")

    class Meta:
        model = CrossSection
        fields = ["id", "slope", "geometry", "includes_supports", "retired"]

    def validate_slope(self, slope: Slope) -> Slope:
        if isinstance(self.instance, CrossSection) and slope != self.instance.slope:
            raise serializers.ValidationError(_("A cross-section cannot move to another slope."))
        return slope

    def validate_geometry(self, geometry: dict[str, object]) -> dict[str, object]:
        return checked_section(geometry).to_dict()


class JointSurveySerializer(ModelSerializer):
    slope = SlopeField()
    joints = serializers.ListField(
        child=serializers.DictField(), help_text="Up to 8 joint sets, written as a section's for the `assess` command."
    )

    class Meta:
        model = JointSurvey
        fields = ["id", "slope", "face_direction", "joints", "retired"]

    def validate_slope(self, slope: Slope) -> Slope:
        if isinstance(self.instance, JointSurvey) and slope != self.instance.slope:
            raise serializers.ValidationError(_("A joint survey cannot move to another slope."))
        return slope

    def validate_joints(self, joints: list[dict[str, Json]]) -> list[dict[str, Json]]:
        return checked_joints(joints)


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
