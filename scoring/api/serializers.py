from functools import cached_property

from django.utils.translation import gettext as _
from rest_framework import serializers

from scoring.choices import Evidence
from scoring.engine.learning.catalogue import TRAINABLE
from scoring.models import Case, Flag, Run, RunError, Score, ScoreChange, TrainedModel
from scoring.services import flags
from scoring.services.basis import out_of_date_among
from scoring.services.sections import checked_joints, checked_section
from scoring.services.training import registry
from scoring.verdicts.reasons import Reason, StoredReason
from scoring.verdicts.state import SlopeFacts
from scoring.wording import Kind, word
from slopeasset.common.api.serializers import ModelSerializer, Serializer
from slopeasset.common.types import Json, Values
from slopes.api.fields import SlopeField
from slopes.choices import StabilityState
from slopes.models import CrossSection, JointSurvey, Slope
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
    rates = serializers.JSONField(
        source="card.rates",
        allow_null=True,
        help_text="Of deterioration alone: each kind's yearly rates from A, B and C, with their 90 % ranges.",
    )

    class Meta:
        model = TrainedModel
        fields = [
            *("id", "method", "task", "trained_at", "checksum", "libraries", "results", "rates"),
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
